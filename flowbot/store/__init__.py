"""Chats and records: the rules, written once, over a Redis and a SQLite back end."""
