"""The Redis back end."""
