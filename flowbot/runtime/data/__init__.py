"""Records as an operator handles them: one at a time, or by the file."""

from flowbot.runtime.data.operations import Data

__all__ = ["Data"]
