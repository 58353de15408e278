"""Collections that are read and never written, while one with nearly that name is."""

import re

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.faulty import possible_names_in
from flowbot.authoring.analysis.records import WRITERS, collection_of
from flowbot.flow.near_names import NearNames

CODE = "misspelt-collection"


def check(analysis: Analysis) -> None:
    flow, settings = analysis.flow, analysis.flow.settings
    named = [(node, name) for node in flow.nodes.values() if (name := collection_of(node))]
    written = {name for node, name in named if node.kind.traits.name in WRITERS}
    # Another flow may write what this one declares, and a node of no known kind anything.
    meant = written | settings.collections.keys()
    for node, text in analysis.routes.faulty.items():
        meant.update(() if node.kind.traits.name else possible_names_in(text))
    reads = [((*node.params_path, "collection"), name) for node, name in named]
    reads += [(("triggers", name, "watch"), t.watch or "") for name, t in settings.triggers.items()]
    near = NearNames(sorted(written))
    for path, name in reads:
        other = name not in meant and "%" not in name and near.slip_for(name)
        # `orders_2025` beside `orders_2026` is no slip.
        if other and re.findall(r"\d+", other) == re.findall(r"\d+", name):
            message = f"`{name}` is read but never written; did you mean `{other}`?"
            analysis.report.warning(path, CODE, message)
