"""Games and theorems for other systems."""
