"""Tactics: from what the methods found to proofs that the kernel checks."""
