"""Which declaration a written node asks for."""

from typing import Any

from flowbot.flow.diagnostics import Path, Report
from flowbot.language.errors import did_you_mean
from flowbot.nodes.catalog import Catalog
from flowbot.nodes.declaration import Declaration

TYPES = ("notify", "prompt", "whatsapp:flow", "func")
PROMPT_TYPES = ("text", "choice")
KIND_KEYS = {"prompt": ("type", "prompt_type"), "func": ("type", "func_type", "func_id", "params")}
"""The keys that say what a node is, where that is more than `type`."""


def find_kind(
    written: dict[str, Any], path: Path, catalog: Catalog, report: Report
) -> type[Declaration] | None:
    def one_of(key: str, known: Any, code: str = "unknown-type") -> str | None:
        value = written.get(key)
        if isinstance(value, str) and value in known:
            return value
        if key in written:
            remedy = did_you_mean(str(value), known)
            report.error((*path, key), code, f"no `{key}` `{value}`{remedy}")
        else:
            message = f"node `{path[-1]}` needs `{key}`{did_you_mean('', known)}"
            report.error(path, "missing-key", message, key=True)
        return None

    node_type = one_of("type", TYPES)
    if node_type == "prompt":
        prompt_type = one_of("prompt_type", PROMPT_TYPES)
        return catalog.find(f"prompt:{prompt_type}") if prompt_type else None
    if node_type != "func":
        return catalog.find(node_type) if node_type else None
    if kind := catalog.find(f"{written.get('func_type')}/{written.get('func_id')}"):
        return kind
    if written.get("func_type") == "crm" and isinstance(written.get("func_id"), str):
        from flowbot.nodes.missing_crm import MissingCrm

        return MissingCrm
    funcs = [name.split("/", 1) for name in catalog.everything if "/" in name]
    func_type = one_of("func_type", {"crm", *(group for group, _ in funcs)}, "unknown-func")
    homes = [group for group, func_id in funcs if func_id == written.get("func_id")]
    if func_type and homes:
        message = f"`{written['func_id']}` is no `{func_type}` func; write `func_type: {homes[0]}`"
        report.error((*path, "func_type"), "unknown-func", message)
    elif func_type:
        one_of("func_id", [name for group, name in funcs if group == func_type], "unknown-func")
    return None
