"""Goals about partial sums that have no closed form, such as harmonic numbers."""

from collections.abc import Callable, Collection, Iterator, Sequence

from symbolic.kernel import rules
from symbolic.kernel.terms import REAL, Term, add, equal, fresh, implies, subterms
from symbolic.prove.arithmetic.arith import arith, attempt
from symbolic.prove.arithmetic.polynomials import Ring
from symbolic.prove.logic.steps import Proof, discharged, instance, replaced

MOST_TERMS = 12
"""Between two partial sums that are compared."""
Tactic = Callable[[Term, Sequence[Proof]], Proof]


def with_partial_sums(
    goal: Term, summands: Collection[Term], known: Sequence[Proof], tactic: Tactic
) -> Proof:
    """Prove the goal with the sums of these summands as unknowns that differ by a few terms."""
    sums = [p for p in subterms(goal) if p.op == "sum" and p.args[0] in summands and not p.loose]
    if not sums:
        return tactic(goal, known)
    facts = list(_relations(sums, known))
    stated = implies(*(fact.conclusion for fact in facts), goal)
    avoided = [stated, *(each for fact in known for each in fact.hypotheses)]
    names: dict[Term, Term] = {}
    for each in sums:
        names[each] = fresh("partial", REAL, *avoided, *names.values())
    supposed = [replaced(fact.conclusion, names) for fact in facts]
    general = tactic(replaced(goal, names), [*known, *map(rules.assume, supposed)])
    found = instance(discharged(general, supposed), {name: each for each, name in names.items()})
    return rules.modus_ponens(found, *facts) if facts else found


def _relations(sums: Sequence[Term], known: Sequence[Proof]) -> Iterator[Proof]:
    """Each sum is empty, or is the shortest one like it and a few more terms."""
    for whole in sums:
        function, low, high = whole.args
        if empty := attempt(high < low, *known):
            yield rules.modus_ponens(rules.cite("sum_empty", function, low, high), empty)
            continue
        gaps = {
            other: int(gap)
            for other in sums
            if other.args[:2] == whole.args[:2]
            and (gap := Ring().read(high - other.args[2]).constant()) is not None
            and 0 <= gap <= MOST_TERMS
            and attempt(low <= other.args[2] + 1, *known)
        }
        if (shortest := max(gaps, key=gaps.__getitem__, default=whole)) is not whole:
            ends = [shortest.args[2] + more for more in range(gaps[shortest])]
            steps = [rules.cite("sum_step", function, low, end) for end in ends]
            longer = add(shortest, *(function(end + 1) for end in ends))
            yield arith(equal(whole, longer), *steps, *known, unfold=False)
