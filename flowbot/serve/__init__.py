"""The server: the JSON API, channels, timers and delivery, on one process or many."""
