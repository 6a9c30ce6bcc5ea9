"""Turn what the solvers found into kernel proofs."""
