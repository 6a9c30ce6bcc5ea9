"""Read the limit of a sequence from its terms. This is a test, and never a bound.

The sequence is followed along several subsequences, at three growing scales. Along each, the steps
must shrink as a power of the size does. A slower approach, such as 1/log n, is not read at all.

The subsequences are even squares, sizes midway between squares, sizes of no pattern, and each
remainder by the constants. The scales are N, N² and N⁴, with N⁴ at least 10^(6·digits + 60), or
grow fourfold where the game does not reach so far. The limit is taken to lie within 30 times the
last step. Where the game does not reach far, extrapolation may then narrow that.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from random import Random

from flint import arb

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.algebra.balls import around_zero
from symbolic.core.budget import attempting
from symbolic.core.errors import Declined
from symbolic.engine import allowances
from symbolic.verification.extrapolation import extrapolated
from symbolic.verification.landmarks import period

DECADES = 3
"""The middle one of the far scales has this many digits for each digit of precision."""
FAR_SHRINKING = 10**6
"""From one far scale to its square, a step must shrink by this, or an infinite term grow by it."""
NEAR_SCALES = (16, 4096)
"""A game that cannot be taken far is read between these, at scales that grow fourfold."""
NEAR_SHRINKING = 1.6
SAFETY = 30
"""The limit is taken to lie within this many times the last step."""
NOISY_DIGITS = 5
MOST_MODULUS = 10**20

Terms = Callable[[int], arb]
Subsequence = Callable[[int], int]
"""Its first index from a scale on."""


class Unreadable(Exception):
    """The terms in reach do not show a limit. The argument says why."""


class NoLimit(Exception):
    """Two subsequences tend to different values, which are the arguments."""


def read_limit(terms: Terms, onset: int | None, marks: Sequence[int], digits: int) -> arb:
    """A ball for the limit. No term before `onset` is used, and `marks` may be moduli."""
    if onset is None:
        raise Unreadable("no size within reach is past the constants in it")
    modulus = math.lcm(2, *(mark for mark in marks if 0 < mark < MOST_MODULUS))
    low = max(10 ** (DECADES * digits // 2), FAR_SHRINKING**5 * onset * modulus)
    remainders = {-1, *range(period(marks)), *marks}
    try:
        along = _subsequences(modulus, remainders)
        return _joined([_far([terms(each(low**p)) for p in (1, 2, 4)], digits) for each in along])
    except (Declined, Undefined):
        return _near(terms, onset, period(marks), digits)


def _subsequences(modulus: int, remainders: set[int]) -> list[Subsequence]:
    """Even squares, sizes midway between squares, sizes of no pattern, and each remainder."""

    def root(scale: int) -> int:
        return 2 * (math.isqrt(scale - 1) // 2 + 1)

    def generic(seed: int, scale: int) -> int:
        return scale + Random(scale + seed).randrange(scale // 4)

    def leaving(remainder: int, scale: int) -> int:
        return scale + (remainder - scale) % modulus

    return [
        lambda scale: root(scale) ** 2,
        lambda scale: root(scale) * (root(scale) + 1),
        *(partial(generic, seed) for seed in range(2)),
        *(partial(leaving, each) for each in sorted({each % modulus for each in remainders})),
    ]


def _far(terms: Sequence[arb], digits: int) -> arb | None:
    for sign, infinity in ((1, arb.pos_inf()), (-1, arb.neg_inf())):
        a, b, c = (sign * term for term in terms)
        if c > b * FAR_SHRINKING and b > a * FAR_SHRINKING and a > 0 and c > FAR_SHRINKING:
            return infinity
    return _settled(terms, FAR_SHRINKING, digits)


def _settled(terms: Sequence[arb], shrinking: float, digits: int) -> arb | None:
    """The limit, if the last step is much the smaller, or is lost in the rounding."""
    early, middle, late = terms
    if early == middle == late:
        return late
    step = abs(late - middle)
    if step * shrinking <= abs(middle - early):
        return late + around_zero(SAFETY * step)
    rounding = abs(late).max(1) * arb(10) ** (NOISY_DIGITS - digits)
    return late + around_zero(SAFETY * rounding) if step <= rounding else None


def _near(terms: Terms, onset: int, modulus: int, digits: int) -> arb:
    along, scale = _subsequences(modulus, set(range(modulus))), max(NEAR_SCALES[0], onset + 1)
    rows: list[list[arb]] = []
    with suppress(Declined), attempting(allowances.CLAIM_LIMIT):
        while len(rows) < 3 or (scale <= NEAR_SCALES[1] and not _agree(rows[-2:], digits)):
            rows.append([terms(each(scale)) for each in along])
            scale *= 4
    if len(rows) < 3:
        raise Unreadable("too few sizes past the constants in it and in the rules are within reach")
    rough = _joined(
        [_settled(each, NEAR_SHRINKING, digits) for each in zip(*rows[-3:], strict=True)]
    )
    with suppress(Declined, Undefined), attempting(allowances.CLAIM_LIMIT):
        fine = extrapolated(terms, max(NEAR_SCALES[0], onset + 1), modulus)
        if rough.contains(fine):
            return fine
    return rough


def _agree(rows: list[list[arb]], digits: int) -> bool:
    hull = reduce(arb.union, (term for row in rows for term in row))
    return bool(hull.rad() < hull.abs_upper().max(1) * arb(10) ** -digits)


def _joined(limits: list[arb | None]) -> arb:
    known = [each for each in limits if each is not None]
    if known:
        least, most = min(known, key=arb.upper), max(known, key=arb.lower)
        if least < most:
            raise NoLimit(least, most)
    if len(known) < len(limits):
        raise Unreadable("its terms settle too slowly, or not at all, at the sizes within reach")
    return reduce(arb.union, known) if known[0].is_finite() else known[0]
