"""A game's Bellman equations, with its parameters left symbolic."""
