"""Rigorous numbers for studies that go beyond `solve`, `derive` and `expand`.

The names in `__all__` are public. docs/guides/libraries.md describes them.
"""

from symbolic.api.distances import enclose, limit_distance, limit_gaps
from symbolic.api.freezing import Freezing

__all__ = ["Freezing", "enclose", "limit_distance", "limit_gaps"]
