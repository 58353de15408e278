"""Compiles one node, as far as it can be, whatever its faults."""

import inspect
from typing import Any

from flowbot.flow.diagnostics import Path, Report
from flowbot.flow.kinds import KIND_KEYS, find_kind
from flowbot.flow.model import SELECT, Exit, Node, reads_history
from flowbot.flow.outline import UNREADABLE
from flowbot.flow.params import Bound, ParamsCompiler, Uses
from flowbot.flow.shapes import shape_of, shape_of_model
from flowbot.language.errors import did_you_mean
from flowbot.language.values import kind_of
from flowbot.nodes.catalog import Catalog
from flowbot.nodes.common import Common
from flowbot.nodes.declaration import Declaration, Func, Written
from flowbot.nodes.settings import Settings
from flowbot.nodes.types import Mark, Route

ROUTES = ("on_complete", "on_failure")
_ROUTE = shape_of(Route | None)
_COMMON_KEYS = frozenset((*Common.model_fields, *Common.older_keys))
_NOTHING_COMMON = Common.model_construct()
_NO_PARAMS = Bound(lambda _: {}, lambda _: None, None, {})


class NodeCompiler:
    def __init__(self, report: Report, settings: Settings, catalog: Catalog) -> None:
        self._report = report
        self._settings = settings
        self._catalog = catalog

    def compile(self, name: str, written: Any, path: Path) -> Node:
        uses = Uses()
        if written is UNREADABLE:
            kind = None
        elif isinstance(written, dict):
            kind = find_kind(written, path, self._catalog, self._report)
        else:
            message = f"node `{name}` must be a map with a `type`, not {kind_of(written)}"
            self._report.error(path, "invalid-value", message, key=True)
            kind, written = None, {}
        common = self._common(kind, written, path, uses)
        routes = self._routes(kind, written, path, uses)
        own_routes = len(uses.nodes)
        params, params_path = self._written_params(kind, written, path) if kind else ({}, path)
        bound = self._params(kind, params, params_path, routes, uses) if kind else _NO_PARAMS
        exits = [Exit(route, target, (*path, route)) for route, target in routes.items()]
        in_params = [use for use in uses.nodes[own_routes:] if use.mark is Mark.ROUTE]
        exits += [Exit(SELECT, use.name, use.path) for use in in_params]
        history, is_outside = reads_history(uses), kind and kind.traits.outside
        assigns = common.agent or common.department
        return Node(
            name=name,
            path=path,
            line=self._report.document.position(path, key=True).line,
            kind=kind or Declaration,
            common=common,
            written=params,
            params_path=params_path,
            params=bound,
            routes=routes,
            exits=tuple(exits),
            uses=uses,
            delay_ms=round((common.delay_complete_seconds or 0) * 1000),
            is_async=inspect.iscoroutinefunction((kind or Declaration).run),
            reads_history=history,
            is_plain=not (history or is_outside or common.properties or assigns),
        )

    def _common(
        self, kind: type[Declaration] | None, written: dict[str, Any], path: Path, uses: Uses
    ) -> Common:
        given = {key: value for key, value in written.items() if key in _COMMON_KEYS}
        if not given:
            return _NOTHING_COMMON
        compiler = ParamsCompiler(self._report, uses, templates=False)
        common: Common = compiler.bind(Common, given, path).constant or _NOTHING_COMMON
        if common.delay_complete_seconds and kind and issubclass(kind, Func):
            message = "only a notify or a prompt can be delayed; move this to one of them"
            self._report.error((*path, "delay_complete_seconds"), "unknown-key", message, key=True)
        return common

    def _routes(
        self, kind: type[Declaration] | None, written: dict[str, Any], path: Path, uses: Uses
    ) -> dict[str, str]:
        names = (*ROUTES, *kind.traits.routes) if kind else [k for k in written if k[:3] == "on_"]
        compiler = ParamsCompiler(self._report, uses, templates=False)
        targets = {
            n: compiler.compile(_ROUTE, written[n], (*path, n)) for n in names if n in written
        }
        misspelt = any(key.startswith("on") and key not in names for key in written)
        if kind and kind.traits.needs_on_complete and not (targets.get("on_complete") or misspelt):
            message = f"node `{path[-1]}` needs `on_complete`: a node, `resolved` or `handoff`"
            self._report.error(path, "missing-route", message, key=True)
        return {route: target for route, target in targets.items() if isinstance(target, str)}

    def _written_params(
        self, kind: type[Declaration], written: dict[str, Any], path: Path
    ) -> tuple[dict[str, Any], Path]:
        """A func's params stand under `params`, and any other node's on the node itself."""
        own = {*KIND_KEYS.get(written["type"], ["type"]), *ROUTES, *kind.traits.routes}
        fields = shape_of_model(kind).fields or {}
        is_func = written["type"] == "func"
        params = {}
        for key in written:
            if key in fields and not is_func:
                params[key] = written[key]
            elif key not in own and key not in _COMMON_KEYS:
                known = [*own, *Common.model_fields, *(() if is_func else fields)]
                remedy = "; move it under `params`" if key in fields else did_you_mean(key, known)
                message = f"unknown key `{key}`{remedy or '; remove it'}"
                self._report.error((*path, key), "unknown-key", message, key=True)
        if not is_func:
            return params, path
        if not isinstance(written.get("params"), dict | None):
            message = f"`params` must be a map, not {kind_of(written['params'])}"
            self._report.error((*path, "params"), "invalid-value", message)
            return {}, (*path, "params")
        return written.get("params") or {}, (*path, "params")

    def _params(
        self,
        kind: type[Declaration],
        params: dict[str, Any],
        path: Path,
        routes: dict[str, str],
        uses: Uses,
    ) -> Bound:
        for problem in kind.check(Written(kind.respell(params), routes, self._settings)):
            add = self._report.warning if problem.is_warning else self._report.error
            add((*path, *problem.path), problem.code, problem.message, key=not problem.path)
        compiler = ParamsCompiler(self._report, uses, templates=True, env=kind.traits.outside)
        return compiler.bind(kind, params, path)
