"""Fast ways to run a model on numbers, and the simulator that checks the compiler."""
