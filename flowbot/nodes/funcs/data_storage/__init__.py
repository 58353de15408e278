"""Funcs of `func_type: dataStorage`."""
