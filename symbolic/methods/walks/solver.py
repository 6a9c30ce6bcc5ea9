"""The moments of a walk, from the roots of its characteristic polynomial.

Far from the edge each moment obeys a linear recurrence with constant coefficients, which the
equations give. As many exact values as its order then fix the formula. With choices, best play is
found from the edge outwards until it settles, and is then shown to be best at every distance.
"""

from collections.abc import Callable
from itertools import groupby

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr
from sympy.polys.matrices import DomainMatrix

from symbolic.algebra.conversion import as_ratio, as_sympy
from symbolic.algebra.root_sums import X, sequence_formula
from symbolic.asymptotics.inequalities import first_negative
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.orders import name_of
from symbolic.engine.working import Chain, chain
from symbolic.equations.system import START, user_name
from symbolic.equations.transitions import State
from symbolic.equations.walks import Walk
from symbolic.methods.moments import fact_of, quantities, subject
from symbolic.methods.strategies import policy_fact
from symbolic.methods.walks.values import Values

METHOD = "Far from the edge the moments obey a linear recurrence, which was solved by its roots."
SETTLING = 8
"""Best play must have settled within this many of the longest steps from the edge."""


def solve(walk: Walk) -> Answer:
    setting, chooses = walk.setting, walk.equations.has_choices
    values = Values(walk, 1 if chooses else setting.wanted.moments)
    if chooses:
        _settle(values)
    recurrence = _Recurrence(values)
    if not all(_stays_best(recurrence, at, x) for at in values.policy for x in walk.rows[at]):
        raise Declined("the choice that is best near the edge is not shown to stay best")
    moments, facts, least = {}, list[Fact](), values.least
    for order in range(1, values.order + 1):
        moments[order], first = recurrence.at_start(order)
        least = max(least, first)
        where = _conditions(walk, least)
        working = recurrence.working(order, moments[order])
        found = quantities(moments, order)
        facts += [
            fact_of(name, _gathered(x), where, None, working, {}) for name, x in found.items()
        ]
    facts += [_policy(values, facts[0].where)] if values.best else []
    return Answer.of(setting, METHOD, facts)


def _conditions(walk: Walk, least: int) -> tuple[sympy.Basic, ...]:
    setting = walk.setting.fork()
    setting.facts = setting.facts.at_least(walk.size, sympy.S(least)).pruned()
    return setting.conditions


def _gathered(value: Expr) -> Expr:
    """Multiplied out as a polynomial in its sums over roots."""
    names = {total: sympy.Dummy() for total in value.atoms(sympy.RootSum)}
    spread = (
        sympy.collect(
            sympy.expand(value.xreplace(names), power_exp=False),
            list(names.values()),
            sympy.factor_terms,
        )
        if names
        else sympy.expand(value)
    )
    return spread.xreplace({name: total for total, name in names.items()})


class _Recurrence:
    def __init__(self, values: Values) -> None:
        self.values, self.walk = values, values.walk
        w, rows = sympy.Dummy(), self.walk.far_rows()
        del rows[START]
        matrix, place = sympy.eye(len(rows)), {at: i for i, at in enumerate(rows)}
        for at, options in rows.items():
            for move in options[values.policy.get(at, next(iter(options)))]:
                if move.target:
                    matrix[place[at], place[move.target]] -= move.chance * w ** self.walk.step(move)
        if not all(entry.is_polynomial(w) for entry in matrix):
            raise Declined("a round may move away from the edge")
        ring = sympy.QQ[w]
        determinant = as_ratio(
            ring.to_sympy(DomainMatrix.from_Matrix(matrix).convert_to(ring).det()), w
        )
        if determinant is None or determinant.top[0] == 0:
            raise Declined("play may never end")
        self.characteristic = fmpq_poly(determinant.top.coeffs()[::-1])
        self.stride = values.span * (len(rows) + 2)

    def annihilator(self, order: int) -> fmpq_poly:
        """A moment is driven by the lower ones, times polynomials in the distance."""
        found = X - 1
        for _ in range(order):
            simple = found // found.gcd(found.derivative())
            found *= self.characteristic * simple**self.values.degree
        return found

    def first(self, order: int) -> int:
        """From here on the equations are the far ones, and so are all that they lean on."""
        return max(self.walk.far, self.values.settled) + order * self.stride

    def formulas(self, term: Callable[[int], fmpq_poly], order: int, m: Expr) -> list[Expr]:
        """The coefficient of each power of the size, at the distance m."""
        first, annihilator = self.first(order), self.annihilator(order)
        terms = [term(first + i) for i in range(annihilator.degree())]
        columns = ([each[j] for each in terms] for j in range(max(x.length() for x in terms)))
        return [sequence_formula(column, first, annihilator, m) for column in columns]

    def at_start(self, order: int) -> tuple[Expr, int]:
        """A moment of the payoff, and the least size from which the formula holds."""
        size, slope = self.walk.size, self.walk.slope
        parts = self.formulas(lambda m: self.values[START, m][order], order, slope * size)
        found = sympy.Add(*(part * size**j for j, part in enumerate(parts)))
        least = self.first(order) // slope + 1
        while least > 1:
            truth = self.values[START, slope * (least - 1)][order](least - 1)
            if not _agree(found.xreplace({size: sympy.S(least - 1)}), truth):
                break
            least -= 1
        return found, least

    def working(self, order: int, moment: Expr) -> tuple[Chain, ...]:
        setting = self.walk.setting
        x, name = sympy.Symbol(setting.unused("x")), sympy.Function(setting.unused("Q"))
        factors = self.annihilator(order).factor()[1]
        product = sympy.Mul(*(as_sympy(fmpq_poly(p.numer()), x) ** times for p, times in factors))
        lead = (
            f"Far from the edge every round follows one rule. So moment {order} of what is still to"
            " be earned obeys a linear recurrence in the distance, whose characteristic polynomial"
            f" {name(x)} we take from the determinant of those rules:"
        )
        count = self.annihilator(order).degree()
        reason = f"as a sum of powers of its roots, whose weights {count} values in a row fix"
        return (
            chain(lead, name(x), (product, "factored")),
            chain("So", subject(name_of(order), setting), (moment, reason)),
        )


def _agree(value: Expr, truth: fmpq) -> bool:
    return bool(sympy.expand(value) == as_sympy(truth))


def _settle(values: Values) -> None:
    """Fix the options that are best at the last distances tried."""
    walk = values.walk
    places = [at for at, options in walk.far_rows().items() if len(options) > 1]
    last = walk.far + SETTLING * max(1, values.span)
    for distance in range(walk.far, last + 1):
        values.reach(*((at, distance) for at in places))
    policy: dict[State, Value] = {}
    for at in places:
        late = [values.best[at, m] for m in range(last - max(1, values.span), last + 1)]
        always = [option for option in late[0] if all(option in each for each in late)]
        if not always:
            raise Declined("the best choice keeps changing with the distance from the edge")
        policy[at] = always[0]
    values.policy, values.settled = policy, last + 1


def _policy(values: Values, where: tuple[sympy.Basic, ...]) -> Fact:
    """One policy for each range of the distance from the edge."""
    walk, far = values.walk, values.policy
    gap = walk.meaning.xreplace(
        {s: sympy.Symbol(user_name(s)) for s in walk.meaning.free_symbols if "#" in s.name}
    )
    chosen: dict[State, dict[int, Value]] = {}
    for (at, m), best in values.best.items():
        chosen.setdefault(at, {})[m] = far[at] if at in far and far[at] in best else best[0]

    def at_distance(m: int) -> dict[State, Value]:
        """Where play never comes, the option of the next distance will do."""
        return {
            at: own[min((x for x in own if x >= m), default=max(own))] for at, own in chosen.items()
        }

    distances = sorted({m for _, m in values.best})
    runs = [(policy, max(run)) for policy, run in groupby(distances, key=at_distance)]
    tests = [gap <= top for _, top in runs[:-1]]
    return policy_fact(walk.setting, tests, [policy for policy, _ in runs], where)


def _stays_best(recurrence: _Recurrence, at: State, other: Value) -> bool:
    """Whether the policy's option is no worse than the other, at any distance and any size.

    It is enough that no power of the size has a negative coefficient in the advantage.
    """
    values, m = recurrence.values, sympy.Dummy(integer=True)

    def advantage(distance: int) -> fmpq_poly:
        values.reach((at, distance))
        options = values.options((at, distance))
        own = values.worth(options[values.policy[at]])
        return values.sign * (own - values.worth(options[other]))

    early = (advantage(each) for each in range(values.settled, recurrence.first(1)))
    return all(c >= 0 for gap in early for c in gap.coeffs()) and all(
        first_negative(part, m, recurrence.first(1)) is None
        for part in recurrence.formulas(advantage, 1, m)
    )
