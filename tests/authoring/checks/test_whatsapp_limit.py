import pytest

from tests.support.checking import findings, menu, messages, say


def titled(style, *titles):
    choices = [{"title": title} for title in titles]
    return menu(choices=choices, interactive=style, on_complete="resolved")


@pytest.mark.parametrize(
    ("node_of", "most"),
    [
        (lambda n: say("x" * n), 4096),
        (lambda n: say("%chat:title%" + "x" * n), 4096),
        (lambda n: say(media="https://a.example/a.png", caption="x" * n), 1024),
        (lambda n: menu("resolved", interactive="list", messages=["x" * n]), 1024),
        (lambda n: menu("resolved", interactive="list", list_title="x" * n), 20),
        (lambda n: menu(*["resolved"] * n, interactive="buttons"), 3),
        (lambda n: menu(*["resolved"] * n, interactive="list"), 10),
        (lambda n: titled("buttons", "ש" * n), 20),
        (lambda n: titled("buttons", "🍵" * n), 10),
        (lambda n: titled("list", "x" * n), 24),
    ],
)
def test_each_limit(node_of, most):
    assert findings(start=node_of(most)) == []
    assert findings(start=node_of(most + 1)) == [("start", "whatsapp-limit")]


def test_a_forms_button_is_counted_in_characters():
    form = {"type": "whatsapp:flow", "id": "1", "text": "Hi", "on_complete": "resolved"}
    assert "at most 20 characters" in messages(start=form | {"cta": "x" * 21})[0]


def test_a_plain_menu_may_be_long():
    assert findings(start=menu(*["resolved"] * 30)) == []
