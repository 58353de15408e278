"""What channels share in showing a menu."""

from collections.abc import Sequence

from flowbot.channels.text import is_blank, length, one_line
from flowbot.core.messages import Choice, Message
from flowbot.nodes.dialogue.prompt_choice import folded

WORDLESS_QUESTION = "👇"
"""No service takes buttons without text."""


def titles_of(choices: Sequence[Choice]) -> list[str]:
    return [one_line(choice.title) for choice in choices]


def fits(titles: Sequence[str], count: int, title_length: int) -> bool:
    return len(titles) <= count and all(
        length(title) <= title_length and not is_blank(title) for title in titles
    )


def are_distinct(titles: Sequence[str]) -> bool:
    return len(set(map(folded, titles))) == len(titles)


def numbered(choices: Sequence[Choice]) -> list[str]:
    """A line for each choice, which shows its number unless that would mislead.

    An answer is read as a title first. In a menu of `0`, `1` and `2`, whoever read "1. 0" and
    typed 1 would get the wrong choice, so there the lines have bullets.
    """
    answers = [folded(choice.title).removesuffix(".") for choice in choices]
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    taken = set(numbers).intersection(answers)
    lines, seen = [], set()
    for number, answer, title in zip(numbers, answers, titles_of(choices), strict=True):
        misleads = number in taken or (bool(taken) and answer.isdecimal())
        lines.append(f"• {title}" if misleads and answer not in seen else f"{number}. {title}")
        seen.add(answer)
    return lines


def written_out(message: Message) -> str:
    """The message as text alone: its menu numbered, and its file as a link."""
    link = message.media.url if message.media else ""
    paragraphs = (message.text.rstrip(), "\n".join(numbered(message.choices)), link)
    return "\n\n".join(filter(None, paragraphs))
