"""The model of a game and its meaning. Trusted, and on the standard library alone."""
