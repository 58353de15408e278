"""One module a command, named after it. Each has a `command`, and imports late what is heavy."""
