"""The bot: it leases a chat, runs a turn and commits it, and fires timers and triggers."""
