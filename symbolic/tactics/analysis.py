"""Elementary analysis: inequalities for the exponential, and limits from explicit rates."""

from functools import cache

from symbolic.kernel import rules
from symbolic.kernel.terms import Like, Term, exp, fun, real, sqrt, term
from symbolic.tactics.arithmetic import arith
from symbolic.tactics.logic import use
from symbolic.tactics.steps import Fact, Proof, discharged, proof_of

_A, _B, _D = real("a"), real("b"), real("d")


def exp_add(a: Like, b: Like) -> Proof:
    """exp(a + b) = exp(a)·exp(b)."""
    return rules.cite("exp_add", term(a), term(b))


def exp_tangent(a: Like) -> Proof:
    """1 + a ≤ exp(a)."""
    return rules.cite("exp_tangent", term(a))


def exp_monotone(a: Like, b: Like, *facts: Fact) -> Proof:
    """exp(a) ≤ exp(b), where the facts give a ≤ b."""
    return use(_monotone(), a=a, b=b, given=facts)


def exp_lipschitz(a: Like, b: Like, distance: Like, *facts: Fact) -> Proof:
    """exp(a) ≤ exp(b) + distance, where the facts give a ≤ 0 ≤ distance and a ≤ b + distance."""
    return use(_lipschitz(), a=a, b=b, d=distance, given=facts)


@cache
def _above_tangent() -> Proof:
    claim = exp(_A) * (1 + _B - _A) <= exp(_B)
    return arith(claim, exp_add(_A, _B - _A), exp_tangent(_B - _A))


@cache
def _monotone() -> Proof:
    return arith(exp(_A) <= exp(_B), _above_tangent(), rules.assume(_A <= _B))


@cache
def _lipschitz() -> Proof:
    negative, *near = map(rules.assume, [_A <= 0, _D >= 0, _A <= _B + _D])
    small = arith(exp(_A) <= 1, exp_monotone(_A, 0, negative))
    return arith(exp(_A) <= exp(_B) + _D, _above_tangent(), small, *near)


def within(value: Term, limit: Like, rate: Like, index: Term) -> Term:
    """The proposition that the value is within rate/√index of the limit."""
    error = term(rate) / sqrt(index)
    return (term(limit) - error <= value) & (value <= term(limit) + error)


def converges(rate: Fact, index: Term, start: Like) -> Proof:
    """The limit, from a fact of the form `within` whose hypotheses hold from `start` on."""
    proof, late = proof_of(rate), rules.assume(term(start) <= index)
    value, above = proof.conclusion.args[1].args
    limit, error = above.args
    others = [each for each in proof.hypotheses if index not in each.free]
    guarded = discharged(proof, [each for each in proof.hypotheses if each not in others])
    near = use(guarded, given=[late, *map(rules.assume, others)])
    squeeze = rules.cite("limit_from_rate", fun(index, value), limit, error.args[0], term(start))
    always = rules.generalise(index, rules.discharge(late.conclusion, near))
    return rules.modus_ponens(squeeze, always)
