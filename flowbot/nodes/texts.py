"""The texts that the bot sends by itself, in the session's language."""

from flowbot.nodes.step import Step
from flowbot.nodes.types import Lazy, join_lines

_ENGLISH = {
    "prompt_wrong_answer": "Sorry, I did not understand. Please pick one of the options.",
    "unsubscribed": "You are unsubscribed, and will get no more updates from us.",
}


def built_in_text(step: Step, name: str, written: Lazy | None = None) -> str:
    """`written` is the same text where the flow's other settings give it, in no language."""
    by_language: dict[str, Lazy] = getattr(step.settings.messages, name, {})
    text = by_language.get(step.session.language) or by_language.get("default") or written
    return join_lines(text.render(step)) if text else _ENGLISH.get(name, "")
