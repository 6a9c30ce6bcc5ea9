"""Check a theorem numerically, at instances that meet its hypotheses."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symbolic.algebra.ball_arithmetic import Undefined
from symbolic.core.errors import Declined, DiceproofError
from symbolic.kernel.terms import INTEGER, Term, subterms
from symbolic.verification.term_values import INTEGERS, REALS, Meaning

MOST_INSTANCES = 16
MOST_DRAWS = 4000
SMALL = 10
"""Instances with no value above this come first."""
MOST_MISSES = 3
"""A theorem is given up after this many instances that are out of reach."""
ENOUGH_WORK = 200_000
FEWEST_INSTANCES = 4
"""This many instances are enough, once they have taken `ENOUGH_WORK` edges of games."""


@dataclass(frozen=True)
class Agreement:
    """`digits` is the least agreement among the equations and limits, or None if there are none."""

    instances: int
    digits: int | None
    counterexample: Mapping[str, Fraction] | None = None


def agreement(hypotheses: Sequence[Term], conclusion: Term, meaning: Meaning) -> Agreement:
    instances, misses, before = 0, 0, meaning.work
    digits: list[int] = []
    for values in _candidates(hypotheses, conclusion):
        try:
            if not all(meaning.of(each, values) for each in hypotheses):
                continue
            meaning.agreement = []
            holds = meaning.of(conclusion, values)
        except Declined:
            misses += 1
        except (Undefined, DiceproofError):
            continue
        else:
            if not holds:
                return Agreement(instances, None, {v.data[0]: at for v, at in values.items()})
            instances, digits = instances + 1, [*digits, *meaning.agreement]
        costly = instances >= FEWEST_INSTANCES and meaning.work - before > ENOUGH_WORK
        if costly or instances == MOST_INSTANCES or misses == MOST_MISSES:
            break
    return Agreement(instances, min(digits, default=None))


def _candidates(hypotheses: Sequence[Term], conclusion: Term) -> Iterator[dict[Term, Fraction]]:
    """Seeded draws from small numbers, and from those next to the numbers in the hypotheses."""
    variables = sorted(conclusion.free.union(*(each.free for each in hypotheses)), key=str)
    named = {part.data for part in subterms(*hypotheses) if part.op == "number"}
    near = {number + step for number in named for step in (-1, 0, 1)}
    whole = sorted({*INTEGERS, *(number for number in near if number.denominator == 1)})
    pools = [whole if each.sort is INTEGER else sorted({*REALS, *near}) for each in variables]
    chance = random.Random(0)
    draws = (tuple(map(chance.choice, pools)) for _ in range(MOST_DRAWS))
    ordered = sorted(dict.fromkeys(draws), key=lambda draw: max(draw, default=0) > SMALL)
    return (dict(zip(variables, draw, strict=True)) for draw in ordered)
