from flowbot import Incoming, Media


def test_a_file_answers_with_its_caption_and_id(bot_of):
    bot = bot_of(
        "start: {type: prompt, prompt_type: text, messages: Photo?, on_complete: resolved}"
    )
    bot.send("a", "hi")
    bot.send("a", Incoming.upload(Media(file_id="f1", caption="the dent")))
    assert bot.inspect("a")["state"]["node"]["start"] == {"text": "the dent", "fileId": "f1"}
