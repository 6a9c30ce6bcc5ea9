"""Games that pass through one sequence of states until chance stops them."""
