"""Arrays of floats, for the samples that other packages ask for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def rounded_at(places: NDArray[np.intp], value: Callable[[int], Any]) -> Floats:
    """The exact value at each place, rounded once."""
    distinct, spread = np.unique(places, return_inverse=True)
    exact = (value(int(place)) for place in distinct)
    return np.array([int(x.numerator) / int(x.denominator) for x in exact], dtype=float)[spread]
