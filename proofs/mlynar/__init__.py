"""The Mlynář distribution."""
