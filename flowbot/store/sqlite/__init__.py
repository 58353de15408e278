"""The SQLite back end, for files and for `memory://`."""
