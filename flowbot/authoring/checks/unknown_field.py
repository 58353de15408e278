"""Reads of a field that a chat, a node's result or a record's model never has."""

from collections.abc import Collection

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.reads import Read
from flowbot.authoring.analysis.records import model_of
from flowbot.engine.views import CHAT_FIELDS
from flowbot.flow.near_names import NearNames

CODE = "unknown-field"


def check(analysis: Analysis) -> None:
    flow, report = analysis.flow, analysis.report
    for uses in (flow.settings_uses, *(node.uses for node in flow.nodes.values())):
        for path, template, _ in uses.templates:
            for reference in template.references:
                if reference.provider == "chat" and reference.path[0] not in CHAT_FIELDS:
                    message = _lacks("a chat", reference.path[0], CHAT_FIELDS)
                    place = report.within(path, template.source, reference.offset)
                    report.add_at(place, CODE, message, "warning")
    for read in analysis.reads:
        if message := _fault_of(analysis, read):
            analysis.warn_of(read, CODE, message)


def _fault_of(analysis: Analysis, read: Read) -> str:
    node = analysis.flow.nodes.get(read.source or "")
    if node is None or len(read.keys) < 2 or node in analysis.routes.faulty:
        return ""
    _, name, *inner = read.keys
    fields = node.kind.result_fields(node.written)
    if fields is None:
        return ""
    if name not in fields:
        whose = f"the result of `{node.name}`"
        if name == "response" and node.kind.traits.http:
            return f"{whose} has no `response`; give that node `keepResponse: true`"
        return _lacks(whose, name, fields)
    model = model_of(analysis.flow, node) if name == "data" and inner else None
    if model and inner[0] not in model:
        return _lacks(f"the model of what `{node.name}` gives", inner[0], model)
    return ""


def _lacks(whose: str, name: str, fields: Collection[str]) -> str:
    remedy = NearNames(fields).remedy(name, "it has " + ", ".join(f"`{f}`" for f in fields))
    return f"{whose} has no `{name}`; {remedy}"
