from flowbot.core.messages import Choice, Message


def menu(*titles, text="Pick one", interactive="buttons", **more):
    choices = tuple(Choice(title, f"~menu.{index}") for index, title in enumerate(titles))
    return Message(text, choices, interactive, **more)
