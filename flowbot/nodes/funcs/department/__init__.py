"""Funcs of `func_type: department`."""
