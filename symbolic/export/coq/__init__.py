"""Kernel theorems as a Coq project. `project.project_files` is the way in.

The files of `prelude/` are written by hand and know no game. All others are generated: each game
from its rules, and each proof from the kernel's, one rule at a time.
"""
