"""Conversations as tests: reading them, playing them, and saying where they went wrong."""
