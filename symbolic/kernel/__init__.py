"""The proof kernel. Trusted; standard library only."""
