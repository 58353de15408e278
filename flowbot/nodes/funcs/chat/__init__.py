"""Funcs of `func_type: chat`."""
