"""From a game's source to its transition system. Trusted; standard library only."""
