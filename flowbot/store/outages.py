"""For how long a call waits for a store that is restarting or failing over."""

from contextvars import ContextVar

BRIEF_PATIENCE_SECONDS = 2
"""Outside a turn, the caller can simply be told to try again."""
LONG_PATIENCE_SECONDS = 30
"""Within one, giving up sends a node to `on_failure`, unsure whether its write was made."""

is_within_turn = ContextVar("is_within_turn", default=False)
