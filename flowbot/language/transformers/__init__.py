"""The functions after a template's `|`: one declaration each, grouped by subject."""

from flowbot.language.transformers.declaration import Run, Step, settle
from flowbot.language.transformers.registry import all_transformers, compile_step

__all__ = ["Run", "Step", "all_transformers", "compile_step", "settle"]
