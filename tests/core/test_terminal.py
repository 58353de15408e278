from flowbot.core.terminal import printable


def test_control_characters_are_shown_and_all_else_is_kept():
    assert (
        printable("a\x1b[2J\r\x9b\u202eb\n\tשלום 👍🏽") == "a\\x1b[2J\\r\\x9b\\u202eb\n\tשלום 👍🏽"
    )
