"""Random games, each held by every method against an oracle that runs it in plain Python."""
