"""The built-in funcs: a package for each `func_type`, a module for each `func_id`."""
