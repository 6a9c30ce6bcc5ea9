"""Untrusted passes that give the same game a smaller state."""
