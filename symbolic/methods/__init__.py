"""The methods that solve a game, each for one shape of its equations."""
