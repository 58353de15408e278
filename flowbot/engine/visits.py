"""Running one node, with all that may come before it."""

import asyncio
from functools import partial
from typing import Any

from pydantic import ValidationError

from flowbot.core.data import as_data
from flowbot.core.errors import FlowbotError, NodeError
from flowbot.core.outcomes import Done, Failed, Outcome
from flowbot.engine.history import NeedsWholeHistoryError
from flowbot.engine.tracing import UNSEEN, Seen, look_at, plain
from flowbot.engine.turn import Turn
from flowbot.flow.model import Node
from flowbot.flow.validation import explain
from flowbot.language.errors import EvaluationError, SourceError
from flowbot.language.values import MISSING

OUTSIDE_TIMEOUT_SECONDS = 300


async def _prepare(turn: Turn, node: Node) -> None:
    """Reads the history that the node looks at, and applies its properties and assignment."""
    if node.reads_history:
        await turn.read_history(whole=node.kind.traits.outside)
    common = node.common
    if common.properties:
        turn.overlay = overlay = dict(turn.session.props)
        for name, value in common.properties.items():
            overlay[name] = value.render(turn)
    turn.assign(
        common.agent.render(turn).strip() if common.agent else "",
        common.department.render(turn).strip() if common.department else "",
    )


async def visit(turn: Turn, node: Node) -> tuple[Outcome, Seen]:
    """The long way through a node: for one that needs preparing, or when a harness looks on."""
    harness, seen = turn.world.harness, UNSEEN
    try:
        await _prepare(turn, node)
        if harness.observe:
            seen = look_at(turn, node)
        rendered = node.params.render(turn)
        params: Any = node.params.constant or node.kind.model_validate(rendered)
        outcome = None
        if harness.intercept:
            outcome = harness.intercept(node, lambda: plain(rendered, node.written, turn))
        if not outcome and node.kind.traits.outside:
            outcome = await _call_outside(turn, node, params)
        elif not outcome:
            outcome = await params.run(turn) if node.is_async else params.run(turn)
    except NeedsWholeHistoryError:
        await turn.read_history(whole=True)
        return await visit(turn, node)
    except Exception as error:
        outcome = failure_from(error, turn, node)
    if node.kind.traits.outside and not node.kind.traits.http:
        _witness(turn, outcome)
    return outcome, seen


def _witness(turn: Turn, outcome: Outcome) -> None:
    if isinstance(outcome, Failed):
        turn.witness("mock", {"fail": outcome.reason})
    elif isinstance(outcome, Done):
        crm_data = {"crmData": outcome.crm_data} if outcome.crm_data else {}
        turn.witness("mock", {"result": outcome.result, **crm_data})


async def _call_outside(turn: Turn, node: Node, params: Any) -> Outcome:
    """This may be a plug-in's code, so nothing about it is taken on trust."""
    run = partial(params.run, turn)
    try:
        async with asyncio.timeout(OUTSIDE_TIMEOUT_SECONDS) as limit:
            outcome: object = await (run() if node.is_async else turn.world.services.in_thread(run))
    except TimeoutError:
        if not limit.expired():
            raise
        raise NodeError(f"it took over {OUTSIDE_TIMEOUT_SECONDS} seconds") from None
    if not isinstance(outcome, Done | Failed):
        raise NodeError(f"`run` must return Done or Failed, not {type(outcome).__name__}")
    if outcome.result is not MISSING:
        outcome.result = as_data(outcome.result, "the result")
    if isinstance(outcome, Done) and outcome.crm_data is not None:
        outcome.crm_data = as_data(dict(outcome.crm_data), "`crm_data`")
    return outcome


def failure_from(error: Exception, turn: Turn, node: Node) -> Failed:
    if isinstance(error, ValidationError) and error.title == node.kind.__name__:
        faults = explain(error, node.params.render(turn))
        return Failed("; ".join(fault.message for fault in faults))
    if isinstance(error, FlowbotError | EvaluationError | SourceError):
        return Failed(str(error))
    return Failed(f"{type(error).__name__}: {error}")
