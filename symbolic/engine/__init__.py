"""Facts, and the planner that chooses the method which finds them."""
