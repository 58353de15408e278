"""Carries the outbox to channels, the webhook and event streams."""
