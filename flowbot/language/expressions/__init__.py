"""Filtrex expressions: source to tokens, to a tree, to closures."""

from flowbot.language.expressions.expression import Expression, compile_expression

__all__ = ["Expression", "compile_expression"]
