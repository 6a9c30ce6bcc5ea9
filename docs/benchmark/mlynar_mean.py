"""Time the Mlynář mean inside the process: mlynar_mean.py diceproof|arb N DIGITS.

Each side first does a small case, so that no import is timed.

Arb computes eⁿ·n¹⁻ⁿ·Γ(n, n), through python-flint.
"""

import json
import sys
import time
from fractions import Fraction

GUARD_BITS = 256


def by_diceproof(n: int, digits: int) -> tuple[Fraction, Fraction]:
    from symbolic import solve

    value = solve("mlynar", n=n, digits=digits, prove=False)["value"].json()
    return Fraction(value["lower"]), Fraction(value["upper"])


def by_arb(n: int, digits: int) -> tuple[Fraction, Fraction]:
    from flint import arb, ctx

    ctx.prec = digits * 10 // 3 + GUARD_BITS
    size = arb(n)
    mean = size.gamma_upper(size) * (size + (1 - size) * size.log()).exp()
    ends = (end.man_exp() for end in (mean.lower(), mean.upper()))
    lower, upper = (int(mantissa) * Fraction(2) ** int(exponent) for mantissa, exponent in ends)
    return lower, upper


def main(side: str, n: int, digits: int) -> None:
    method = by_arb if side == "arb" else by_diceproof
    method(10**9, 20)
    start = time.process_time()
    lower, upper = method(n, digits)
    seconds = time.process_time() - start
    if (upper - lower) * 10 ** (digits - 1) > lower:
        sys.exit(f"{side} gave fewer than {digits} digits")
    print(json.dumps({"value": {"lower": str(lower), "upper": str(upper)}, "seconds": seconds}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
