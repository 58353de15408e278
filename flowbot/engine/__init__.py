"""One turn: a chat and an event go in, the chat and its outputs come out."""
