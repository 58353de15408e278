"""`%provider:path|transformer(arguments)%` in text, compiled once to closures."""

from flowbot.language.providers import Reference
from flowbot.language.templates.template import Context, Template, compile_template
from flowbot.language.templates.urls import Url

__all__ = ["Context", "Reference", "Template", "Url", "compile_template"]
