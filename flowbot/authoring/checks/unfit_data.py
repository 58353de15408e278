"""Writes that the collection's model will refuse, whatever their templates yield."""

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.records import SET, WRITERS, collection_of, model_of
from flowbot.core.fields import MisfitError, convert, is_blank
from flowbot.core.records import ModelField
from flowbot.flow.diagnostics import Path
from flowbot.flow.model import Node
from flowbot.flow.near_names import NearNames

CODE = "unfit-data"


def check(analysis: Analysis) -> None:
    for node in analysis.flow.nodes.values():
        if node.kind.traits.name not in WRITERS or not (model := model_of(analysis.flow, node)):
            continue
        written, whose = _fields_written(node), f"the model of `{collection_of(node)}`"
        unknown = [name for name in written if name not in model]
        for name in (name for name in unknown if "%" not in name):
            remedy = NearNames(model).remedy(name, "add it there, or leave it out here")
            message = f"{whose} has no field `{name}`, so this write fails; {remedy}"
            analysis.report.warning(written[name], CODE, message, key=True)
        for name in (name for name in written if name in model):
            if misfit := _misfit(node, name, model[name]):
                message = f"in {whose}, {misfit}, so this write fails; correct one of the two"
                analysis.report.warning(written[name], CODE, message)
        is_whole = node.kind.traits.name == SET and not node.written.get("merge")
        absent = [name for name, field in model.items() if field.required and name not in written]
        if is_whole and written and absent and not unknown:
            message = (
                f"{whose} requires `{absent[0]}`, so this write fails; give it a value, "
                "a default in the model, or use `merge: true`"
            )
            analysis.report.warning((*node.params_path, "data"), CODE, message, key=True)


def _misfit(node: Node, name: str, field: ModelField) -> str:
    """Empty if the value fits, or is known only at run time."""
    if node.kind.traits.name != SET:
        return "" if field.type == "number" else f"`{name}` is no number"
    value = node.written["data"][name]
    if is_blank(value) or field.compressed or (isinstance(value, str) and "%" in value):
        return ""
    try:
        convert(value, field.type, name)
    except MisfitError as error:
        return str(error)
    return ""


def _fields_written(node: Node) -> dict[str, Path]:
    if node.kind.traits.name == SET:
        names = data if isinstance(data := node.written.get("data"), dict) else ()
        return {name: (*node.params_path, "data", name) for name in names}
    field = node.written.get("field")
    return {field: (*node.params_path, "field")} if isinstance(field, str) else {}
