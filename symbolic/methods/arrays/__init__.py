"""The solver for large finite games, which handles many states at once as numpy arrays."""
