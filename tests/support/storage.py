"""Runs storage funcs on the real engine."""

from itertools import pairwise

from tests.support.funcs import func, run

NOTES = {"notes": {}}


def storage(func_id, params=None, **keys):
    """A func on record `a` of `notes`. A param given as None is left out."""
    place = {"collection": "notes"} | ({} if func_id == "list" else {"key": "a"})
    merged = {name: value for name, value in (place | (params or {})).items() if value is not None}
    return func(f"dataStorage/{func_id}", merged, **keys)


async def run_in_turn(*funcs, collections=NOTES, given=None):
    """`result` is the last one's. Templates find what is `given` at `chat:crmData`."""
    names = ["start", *(f"then_{n}" for n in range(1, len(funcs)))]
    nodes = dict(zip(names, funcs, strict=True))
    for name, following in pairwise(names):
        nodes[name] = nodes[name] | {"on_complete": following}
    chat = {"crmData": given or {}}
    ran = await run(nodes["start"], nodes=nodes, chat=chat, collections=collections)
    ran.result = ran.results.get(names[-1])
    return ran
