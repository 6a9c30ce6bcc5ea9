"""Closed forms for a walk towards an edge, with or without choices."""
