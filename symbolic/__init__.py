"""Exact mathematics for dice games."""
