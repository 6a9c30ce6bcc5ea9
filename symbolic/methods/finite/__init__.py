"""Games with finitely many states."""
