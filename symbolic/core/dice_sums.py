"""The law of a sum of dice, and of the best few of them, without listing the rolls."""

from collections import defaultdict
from math import comb

from symbolic.core.limits import exceeded, limits

Weights = dict[int, int]


def _check_size(outcomes: int, bytes_each: int) -> None:
    if outcomes * bytes_each > 4 * limits().items:
        raise exceeded("items", "this sum of dice has too many outcomes to list")


def add(a: Weights, b: Weights) -> Weights:
    """The weights of the sum of two independent values."""
    span = max(a) - min(a) + max(b) - min(b) + 1
    width = (sum(a.values()) * sum(b.values())).bit_length() // 8 + 1
    _check_size(min(span, len(a) * len(b)), width)
    if len(a) * len(b) > 8 * span:
        return _add_packed(a, b, span, width)
    total: Weights = defaultdict(int)
    for x, p in a.items():
        for y, q in b.items():
            total[x + y] += p * q
    return dict(total)


def _add_packed(a: Weights, b: Weights, span: int, width: int) -> Weights:
    """Multiply the two generating polynomials as two long integers."""

    def packed(weights: Weights) -> int:
        values = range(min(weights), max(weights) + 1)
        parts = (weights.get(value, 0).to_bytes(width, "little") for value in values)
        return int.from_bytes(b"".join(parts), "little")

    product, least = (packed(a) * packed(b)).to_bytes(span * width, "little"), min(a) + min(b)
    weights = (int.from_bytes(product[i * width : (i + 1) * width], "little") for i in range(span))
    return {least + i: weight for i, weight in enumerate(weights) if weight}


def scale(weights: Weights, factor: int) -> Weights:
    return {value * factor: weight for value, weight in weights.items()} if factor else {0: 1}


def repeat(weights: Weights, count: int) -> Weights:
    """The sum of `count` dice."""
    _check_size(count * (len(weights) - 1), count * (sum(weights.values()).bit_length() - 1) // 8)
    total = {0: 1}
    for bit in f"{count:b}":
        total = add(total, total)
        if bit == "1":
            total = add(total, weights)
    return total


def keep_highest(weights: Weights, count: int, keep: int) -> Weights:
    """The sum of the `keep` highest of `count` dice.

    Condition on the lowest face that is kept, and on the number of dice strictly above it. Those
    are an ordinary sum, and every other kept die shows that face.
    """
    if keep == 0:
        return {0: 1}
    words = 1 + count * sum(weights.values()).bit_length() // 1024
    if (keep * len(weights)) ** 2 * words > 32 * limits().items:
        raise exceeded("items", "keeping the best of these dice has too many cases")
    total: Weights = defaultdict(int)
    for face, weight in weights.items():
        higher = {other: w for other, w in weights.items() if other > face}
        lower = sum(w for other, w in weights.items() if other < face)
        above = {0: 1}
        for high in range(keep if higher else 1):
            rest, needed = count - high, keep - high
            too_few = sum(comb(rest, i) * weight**i * lower ** (rest - i) for i in range(needed))
            ways = comb(count, high) * ((weight + lower) ** rest - too_few)
            for value, w in above.items():
                total[value + needed * face] += ways * w
            above = add(above, higher) if higher else above
    return dict(total)
