"""Two counters that race, as paths on a lattice."""
