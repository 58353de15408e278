"""Funcs of `func_type: utils`."""
