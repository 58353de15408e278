"""The ways in which an author allows for a result that may be missing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from flowbot.authoring.analysis.branches import Branches
from flowbot.authoring.analysis.faulty import possible_names_in
from flowbot.authoring.analysis.reads import Read
from flowbot.authoring.analysis.routes import Edge, Routes
from flowbot.authoring.analysis.stores import StoredKeys, keys_stored_by
from flowbot.authoring.analysis.verdicts import DECIDERS, Supposed, may_take
from flowbot.flow.model import Node
from flowbot.language.lodash import split_path
from flowbot.language.values import MISSING
from flowbot.nodes.types import Mark

_TAKE_MISSING = frozenset(("default", "typeof", "length"))
_MENTION = re.compile(r"(?:node\.|NODE=)([^.%|\[]+)")


class Guards:
    def __init__(self, routes: Routes, reads: list[Read], stored: StoredKeys) -> None:
        self._routes = routes
        self._reads = reads
        self._stored = stored
        self._reads_by: dict[Node | None, list[Read]] = defaultdict(list)
        for read in reads:
            self._reads_by[read.reader].append(read)
        self._branches = Branches(routes, stored)
        self._proofs: dict[Edge, set[str]] = {}

    def tolerates(self, read: Read) -> bool:
        """Whether this read does no harm when it finds nothing."""
        if _expects_nothing(read) or _is_one_of_alternatives(read):
            return True
        keys = keys_stored_by(read.reader) if read.reader and read.template.is_whole else ()
        return read.path[-1] == "value" and any(_root(key) in self._tested_keys for key in keys)

    def proved_by(self, edge: Edge) -> set[str]:
        """The nodes that have a result whenever this edge is taken."""
        if edge not in self._proofs:
            self._proofs[edge] = set(self._proved_by(edge))
        return self._proofs[edge]

    def _proved_by(self, edge: Edge) -> Iterator[str]:
        node, name = edge.source, edge.source.kind.traits.name
        if name and name not in DECIDERS:
            return
        if node in self._routes.faulty:
            for text in possible_names_in(self._routes.faulty[node]):
                yield from _MENTION.findall(text)
            return
        tested = {("node", use.name) for use in node.uses.nodes if use.mark is Mark.SOURCE}
        tested |= {
            (r.root, r.keys[0]) for r in self._reads_by[node] if r.keys and not r.is_previous
        }
        for root, key in tested:
            if root == "store":
                yield from self._origins(key)
            elif root != "node" or not (source := self._routes.find(key)):
                continue
            elif source.name != key or not may_take(edge, _without_result(source)):
                yield source.name
            yield from self._branches.implied_by(edge, root, key)

    def _origins(self, key: str) -> Iterator[str]:
        """The results that a stored value may be a copy of. Any test of it is trusted."""
        for storer in self._stored.storers(key):
            yield storer.name
            yield from filter(None, (read.source for read in self._reads_by[storer]))

    @cached_property
    def _tested_keys(self) -> set[str]:
        stored = (read for read in self._reads if read.root == "store" and read.keys)
        return {read.keys[0] for read in stored if _expects_nothing(read)}


def _without_result(source: Node) -> Supposed:
    is_lookup = "on_not_found" in source.kind.traits.routes
    return Supposed("node", source.name, None if is_lookup else MISSING)


def _expects_nothing(read: Read) -> bool:
    if not _TAKE_MISSING.isdisjoint(read.reference.transformers):
        return True
    if read.reader is None:
        return False
    if not read.reader.kind.traits.name:
        return True  # It may have been meant as a test.
    depth = len(read.reader.params_path)
    is_param = read.path[:depth] == read.reader.params_path and len(read.path) > depth
    return is_param and (read.reader.kind.traits.name in DECIDERS or read.path[depth] == "vars")


def _is_one_of_alternatives(read: Read) -> bool:
    """`%state:node.a.text%%state:node.b.text%` gives whichever of the two has run."""
    text, start = read.template.source, read.reference.offset
    end = start + len(read.reference.source)
    return text[:start].endswith("%") or text.startswith(("%state:", "%DATA_BOT_NODE="), end)


def _root(key: str) -> str:
    return "".join(split_path(key)[:1])
