"""The `Game` that users hold: from a file, from text or from a decorated function."""
