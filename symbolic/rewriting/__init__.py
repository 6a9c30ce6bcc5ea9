"""From a simulation in ordinary Python to a game file. `translation` lists the passes."""
