"""Handlebars without partials, compiled to closures, for the `hbTpl` transformer."""

from flowbot.language.handlebars.compiler import Handlebars
from flowbot.language.handlebars.frames import Escaping

__all__ = ["Escaping", "Handlebars"]
