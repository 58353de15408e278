"""Aids for those who write flows."""
