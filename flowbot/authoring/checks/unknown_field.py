"""Reads of a field that a chat, a node's result or a record's model never has."""

from collections.abc import Collection

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.reads import Read
from flowbot.authoring.analysis.records import collection_of, model_of
from flowbot.core.records import RECORD_FIELDS
from flowbot.engine.views import CHAT_FIELDS
from flowbot.flow.near_names import NearNames
from flowbot.language.expressions import Expression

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
    for node in filter(collection_of, flow.nodes.values()):
        for path, expression in node.uses.compiled:
            if path[-1] == "if" and isinstance(expression, Expression):
                for keys in sorted(expression.paths):
                    if message := _fault_in_condition(keys, model_of(flow, node)):
                        report.warning(path, CODE, message)


def _fault_in_condition(keys: tuple[str, ...], model: Collection[str] | None) -> str:
    match keys:
        case ["record", name, *_] if name not in RECORD_FIELDS:
            if model and name in model:
                return f"a record has no `{name}`; write `record.data.{name}`"
            return _lacks("a record", name, RECORD_FIELDS)
        case ["record", "data", name, *_] if model and name not in model:
            return _lacks("the record's model", name, model)
    return ""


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
        if not fields:
            return f"{whose} is a single value, with no `{name}`; end the path at `{node.name}`"
        return _lacks(whose, name, fields)
    model = model_of(analysis.flow, node) if name == "data" and inner else None
    if model and inner[0] not in model:
        return _lacks(f"the model of what `{node.name}` gives", inner[0], model)
    return ""


def _lacks(whose: str, name: str, fields: Collection[str]) -> str:
    remedy = NearNames(fields).remedy(name, "it has " + ", ".join(f"`{f}`" for f in fields))
    return f"{whose} has no `{name}`; {remedy}"
