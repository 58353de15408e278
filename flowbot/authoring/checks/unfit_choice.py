"""Choices that a customer cannot see, or cannot tell apart."""

from flowbot.authoring.analysis import Analysis
from flowbot.flow.model import Node
from flowbot.language.values import to_text
from flowbot.nodes.dialogue.prompt_choice import ChoicePrompt, folded

CODE = "unfit-choice"


def check(analysis: Analysis) -> None:
    for node in analysis.flow.nodes.values():
        if node.kind is ChoicePrompt and isinstance(node.written.get("choices"), list):
            _check_titles(analysis, node)


def _check_titles(analysis: Analysis, node: Node) -> None:
    seen = set()
    for index, choice in enumerate(node.written["choices"]):
        if not isinstance(choice, dict) or not isinstance(choice.get("title"), str | int | float):
            continue
        title = to_text(choice["title"])
        path = (*node.params_path, "choices", index, "title")
        if not (name := folded(title)):
            analysis.report.warning(path, CODE, "this title is blank, so the menu fails; write one")
        elif name in seen:
            message = f"an earlier choice has the title `{title[:60]}` too; reword one"
            analysis.report.warning(path, CODE, message)
        seen.add(name)
