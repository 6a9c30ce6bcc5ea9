"""The mean over a round is linear and monotone: an inequality at every leaf holds on average."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symbolic.core.rounds import Coin, End, Go, Round, Test, Throw
from symbolic.kernel import rules
from symbolic.kernel.games.rounds import mean
from symbolic.kernel.terms import ZERO, Term, equal, fun, if_else, implies, integer, make, real
from symbolic.prove.arithmetic.arith import arith, linear
from symbolic.prove.logic.schemas import Schema
from symbolic.prove.logic.steps import Proof, by_induction, instance, new_index

Leaf = Go[Term] | End[Term]
Observable = Callable[[Leaf], Term]

_B, _G, _C = real("b"), real("g"), real("c")
_N = integer("n")
_FIRST, _SECOND, _THIRD = (tuple(real(f"{name}{i}") for name in "xyz") for i in range(3))


def below(*terms: Term) -> Term:
    x, y, z, bound, gap = terms
    return x <= y + bound - gap * z


def _both(join: Callable[[Term, Term], Term]) -> Term:
    x, y, z = map(join, _FIRST, _SECOND)
    return implies(below(*_FIRST, _B, _G), below(*_SECOND, _B, _G), below(x, y, z, _B, _G))


_NOTHING = Schema((_B, _G), implies(_B >= 0, below(ZERO, ZERO, ZERO, _B, _G)))
_EQUAL = Schema(
    (*_FIRST, *_SECOND, _B, _G),
    implies(*map(equal, _FIRST, _SECOND), below(*_SECOND, _B, _G), below(*_FIRST, _B, _G)),
)
_COIN = Schema(
    (*_FIRST, *_SECOND, _B, _G, _C),
    implies((_C >= 0) & (_C <= 1), _both(lambda a, b: _C * a + (1 - _C) * b)),
)
_NO_FACES = Schema(
    (*_FIRST, _B, _G), implies(*(equal(s, 0) for s in _FIRST), below(*_FIRST, 0 * _B, _G))
)
_ONE_MORE = Schema(
    (*_FIRST, *_SECOND, *_THIRD, _B, _G, _N),
    implies(
        below(*_FIRST, _N * _B, _G),
        below(*_SECOND, _B, _G),
        *(equal(c, a + b) for a, b, c in zip(_FIRST, _SECOND, _THIRD, strict=True)),
        below(*_THIRD, (_N + 1) * _B, _G),
    ),
)
_DIVIDED = Schema(
    (*_FIRST, _B, _G, _N),
    implies(_N >= 1, below(*_FIRST, _N * _B, _G), below(*(s / _N for s in _FIRST), _B, _G)),
)


@dataclass(frozen=True)
class Average:
    """Proves `E[x] ≤ E[y] + bound − gap·E[z]` for three observables, from that at each leaf."""

    observables: tuple[Observable, Observable, Observable]
    bound: Term
    gap: Term
    at_leaf: Callable[[Leaf], Proof]
    bound_is_signed: Proof

    def means(self, tree: Round[Term]) -> list[Term]:
        return [mean(tree, each) for each in self.observables]

    def over(self, tree: Round[Term], path: Sequence[Proof] = ()) -> Proof:
        """`path` has the tests above this part of the round, which keep its chances in range."""
        match tree:
            case Go() | End():
                return self.at_leaf(tree)
            case Test(test):
                return self._either(tree, test, path)
            case Coin(chance, then, otherwise):
                given = (
                    _from_path((chance >= 0) & (chance <= 1), path),
                    self.over(then, path),
                    self.over(otherwise, path),
                )
                means = (*self.means(then), *self.means(otherwise))
                return _COIN.at(*means, self.bound, self.gap, chance, given=given)
            case Throw():
                return self._summed(tree, path)
        return _NOTHING.at(self.bound, self.gap, given=(self.bound_is_signed,))

    def _either(self, tree: Test[Term], test: Term, path: Sequence[Proof]) -> Proof:
        pairs = list(zip(self.means(tree.then), self.means(tree.otherwise), strict=True))
        goal, cases = below(*(if_else(test, *pair) for pair in pairs), self.bound, self.gap), []
        for lemma, case, side in (
            ("if_true", test, tree.then),
            ("if_false", ~test, tree.otherwise),
        ):
            known = rules.assume(case)
            chosen = tuple(rules.modus_ponens(rules.cite(lemma, test, *p), known) for p in pairs)
            values = (*(each.conclusion.args[0] for each in chosen), *self.means(side))
            given = (*chosen, self.over(side, [*path, known]))
            cases.append(
                rules.discharge(case, _EQUAL.at(*values, self.bound, self.gap, given=given))
            )
        return rules.tautology(goal, *cases)

    def _summed(self, tree: Throw[Term], path: Sequence[Proof]) -> Proof:
        """By induction on the number of faces."""
        termwise, rest = self.over(tree.then, path), (self.bound, self.gap)
        functions = [fun(tree.face, each) for each in self.means(tree.then)]
        n = new_index("n", [termwise], termwise.conclusion, tree.size)

        def sums(last: Term | int) -> list[Term]:
            return [make("sum", each, 1, last) for each in functions]

        def cited(name: str, last: Term | int, *known: Proof) -> tuple[Proof, ...]:
            lemmas = [rules.cite(name, *each.args) for each in sums(last)]
            guard = linear(lemmas[0].conclusion.args[0], *known)
            return tuple(rules.modus_ponens(lemma, guard) for lemma in lemmas)

        claim = below(*sums(n), n * self.bound, self.gap)
        base = _NO_FACES.at(*sums(0), *rest, given=cited("sum_empty", 0))
        given = (
            rules.assume(claim),
            instance(termwise, {tree.face: n + 1}),
            *cited("sum_step", n, rules.assume(n >= 0)),
        )
        step = _ONE_MORE.at(
            *sums(n), *(f(n + 1) for f in functions), *sums(n + 1), *rest, n, given=given
        )
        total = instance(by_induction(claim, n, ZERO, base, step), {n: tree.size})
        some = _from_path(tree.size >= 1, path)
        total = rules.modus_ponens(total, linear(tree.size >= 0, some))
        return _DIVIDED.at(*sums(tree.size), *rest, tree.size, given=(some, total))


def _from_path(goal: Term, path: Sequence[Proof]) -> Proof:
    near = [fact for fact in path if fact.conclusion.free & goal.free]
    return next((fact for fact in path if fact.conclusion is goal), None) or arith(goal, *near)
