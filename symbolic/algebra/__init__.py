"""Exact mathematics that knows no game."""
