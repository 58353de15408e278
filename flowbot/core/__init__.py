"""Chats, messages and records, and the protocols through which nodes reach the world."""
