"""Funcs of `func_type: system`."""
