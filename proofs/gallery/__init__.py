"""Published dice problems, as game files."""
