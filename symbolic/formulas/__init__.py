"""Closed forms, with parameters left symbolic."""
