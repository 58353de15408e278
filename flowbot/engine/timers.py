"""What happens when time passes: delays end, customers are nudged, reminders start."""

from flowbot.core.chat import Reminder, Session, Wait
from flowbot.core.messages import Message, Notice
from flowbot.engine import sessions
from flowbot.engine.reminders import is_busy
from flowbot.engine.turn import Turn
from flowbot.engine.walk import quiet_ending, walk
from flowbot.nodes.texts import built_in_text


async def wake(turn: Turn) -> None:
    if wait := turn.session.wait:
        await (end_delay(turn, wait) if wait.on == "delay" else _chase(turn, wait))
    # Only those that are due now: a reminder that sets another must not hold the turn for ever.
    for reminder in [r for r in turn.chat.reminders if r.at <= turn.now]:
        if any(reminder is other for other in turn.chat.reminders):
            await _remind(turn, reminder)


async def end_delay(turn: Turn, wait: Wait) -> None:
    if wait.until is not None and wait.until <= turn.now:
        turn.session.wait = None
        turn.nodes_run, turn.messages_sent = wait.spent
        await walk(turn, wait.target)


async def _chase(turn: Turn, wait: Wait) -> None:
    session, settings = turn.session, turn.settings.abandoned_bot_settings
    if wait.nudge_at is not None and wait.nudge_at <= turn.now:
        wait.nudge_at = None
        first = settings.first_retry if settings else None
        if first and (text := built_in_text(turn, "abandoned_first_retry", first.text)):
            turn.send(Message(text))
    if wait.until is not None and wait.until <= turn.now:
        wait.until = None
        usual = settings.abandoned.node if settings and settings.abandoned else None
        if target := quiet_ending(turn) or usual:
            session.abandoned, session.wait = True, None
            await walk(turn, target)


async def _remind(turn: Turn, reminder: Reminder) -> None:
    chat, busy = turn.chat, is_busy(turn.chat, turn.recent)
    is_wanted = not chat.block_templates and reminder.node in turn.flow.nodes
    asks = any(node.kind.traits.waits for node in turn.flow.reachable([reminder.node]))
    if is_wanted and busy and asks and not reminder.aside:
        reminder.held = True
        return
    chat.reminders = [other for other in chat.reminders if other is not reminder]
    turn.count_afresh()
    if not is_wanted:
        why = "the customer has unsubscribed" if chat.block_templates else "that node is gone"
        turn.note(f"the reminder at `{reminder.node}` was skipped, as {why}")
    elif busy or reminder.aside:
        await _run_aside(turn, reminder)
    else:
        await walk(turn, sessions.begin(turn, reminder.node, input=reminder.input))


async def _run_aside(turn: Turn, reminder: Reminder) -> None:
    """Runs a session of its own, then puts back the chat's session and status."""
    chat, recent, first_output = turn.chat, turn.recent, len(turn.outputs)
    own = (turn.session, recent.session, recent.previous)
    standing = {name: getattr(chat, name) for name in _STANDING}
    turn.session = reminder.aside or Session("", 0, ended=True)
    if reminder.aside and reminder.aside.wait:
        recent.session = reminder.aside
        await end_delay(turn, reminder.aside.wait)
    else:
        await walk(turn, sessions.begin(turn, reminder.node, input=reminder.input))
    if (wait := turn.session.wait) and wait.on == "delay" and wait.until:
        chat.reminders = [Reminder(wait.until, reminder.node, aside=turn.session), *chat.reminders]
    turn.session, recent.session, recent.previous = own
    for name, value in standing.items():
        setattr(chat, name, value)
    turn.outputs[first_output:] = [o for o in turn.outputs[first_output:] if type(o) is not Notice]


_STANDING = (
    "status",
    "agent",
    "external_bot",
    "resolved_update_time",
    "agent_resolved_at",
    "pending_since",
    "pending_reply_at",
)
