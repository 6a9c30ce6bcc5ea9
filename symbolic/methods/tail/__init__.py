"""Games with infinitely many states, solved by the arguments of docs/infinite-games.md."""
