"""The `flowbot` command. Exit status: 0 fine, 1 faults or failed tests, 2 wrong usage."""

from flowbot.cli.group import main

__all__ = ["main"]
