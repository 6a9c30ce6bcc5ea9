"""Testing a claim about a game."""
