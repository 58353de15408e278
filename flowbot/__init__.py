"""Chatbot flows in YAML: run them, test them, serve them."""
