"""The fast path for games that roll a pool, keep some of the best dice, and roll the rest."""
