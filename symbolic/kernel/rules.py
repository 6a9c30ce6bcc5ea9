"""All that is trusted, and the ten general rules.

A theorem is true if these are right:

    terms.py, theorem.py    what terms mean; that hypotheses and citations are passed on
    rules.py                assume, discharge, modus_ponens, generalise, specialise, tautology,
                            rewrite, field, combine and cite
    propositions.py         the decision behind `tautology`
    algebra.py              the decisions behind `field` and `combine`
    lemmas.py               the closed table behind `cite`
    games/                  the rules about games, and `symbolic.frontend`, which compiles them

To believe the output of `diceproof check`, add certificate.py and printing.py. Whatever searches
for a proof is outside, and need not be right. Python cannot seal a class, so the authority is the
replay of a certificate in a fresh process.
"""

from symbolic.kernel import algebra
from symbolic.kernel.algebra import Sign
from symbolic.kernel.lemmas import LEMMAS
from symbolic.kernel.propositions import satisfy
from symbolic.kernel.terms import PROPOSITION, IllFormed, Term, fits, forall, implies, nonzero
from symbolic.kernel.theorem import Outcome, Rejected, Theorem, require, rule


@rule
def assume(proposition: Term) -> Outcome:
    """p ⊢ p.

    >>> assume(n >= 1)
    1 <= n |- 1 <= n
    """
    return Outcome(proposition, assumes=(proposition,))


@rule
def discharge(hypothesis: Term, theorem: Theorem) -> Outcome:
    """From q, conclude p → q, which no longer depends on p."""
    return Outcome(implies(hypothesis, theorem.conclusion), discharges=(hypothesis,))


@rule
def modus_ponens(implication: Theorem, *premises: Theorem) -> Term:
    """From a → b → c, a and b, conclude c."""
    rest = implication.conclusion
    for premise in premises:
        require(rest.op == "implies", "{} is not an implication", rest)
        needed, rest = rest.args
        require(premise.conclusion is needed, "{} is needed, not {}", needed, premise.conclusion)
    return rest


@rule
def generalise(name: Term, theorem: Theorem) -> Term:
    """From p, conclude that p holds for all values of a variable that no hypothesis mentions."""
    for hypothesis in theorem.hypotheses:
        require(name not in hypothesis.free, "the hypothesis {} mentions {}", hypothesis, name)
    return forall(name, theorem.conclusion)


@rule
def specialise(theorem: Theorem, *values: Term) -> Term:
    """From p(v) for all v, conclude p(t)."""
    rest = theorem.conclusion
    for value in values:
        require(rest.op == "forall", "{} does not begin with `for all`", rest)
        rest = _apply(rest.args[0], value)
    return rest


@rule
def tautology(goal: Term, *premises: Theorem) -> Term:
    """Conclude what follows from the premises by the truth tables of the connectives."""
    require(goal.sort is PROPOSITION, "{} is not a proposition", goal)
    values = satisfy([(goal, False), *((premise.conclusion, True) for premise in premises)])
    if values is not None:
        case = ", ".join(str(atom if value else ~atom) for atom, value in [*values.items()][:12])
        raise Rejected(f"{goal} does not follow" + (f" when {case}" if case else ""))
    return goal


@rule
def rewrite(equation: Theorem, context: Term, theorem: Theorem) -> Term:
    """From a = b and p(a), conclude p(b)."""
    require(equation.conclusion.op == "=", "{} is not an equation", equation.conclusion)
    require(context.op == "fun", "the context {} is not a function", context)
    before, after = (_apply(context, side) for side in equation.conclusion.args)
    require(theorem.conclusion is before, "{} is needed, not {}", before, theorem.conclusion)
    return after


@rule
def field(goal: Term, *guards: Theorem) -> Term:
    """Conclude an identity of rational functions, given that each denominator is not 0."""
    require(goal.op == "=", "{} is not an equation", goal)
    given = {guard.conclusion for guard in guards}
    for divisor in algebra.denominators(goal):
        require(nonzero(divisor) in given, "nothing shows that {} is not 0", divisor)
    require(algebra.vanishes(algebra.gap(goal)), "{} is not an identity", goal)
    return goal


@rule
def combine(goal: Term, witness: Term, *premises: Theorem) -> Term:
    """Conclude a ≤ b when b − a multiplies out to a witness that is evidently not negative.

    The witness is made of squares and of the gaps of the premises. For a < b or for falsehood it
    must be evidently positive, and for a = b evidently 0.
    """
    sides = algebra.comparison(goal)
    if sides is None:
        raise Rejected(f"{goal} is not a comparison")
    low, high, needed = sides
    difference = algebra.polynomial(high - low - witness)
    require(not difference, "{} does not multiply out to {}", high - low, witness)
    found = algebra.sign(witness, [premise.conclusion for premise in premises])
    enough = found is needed or (found is not None and needed is Sign.NONNEGATIVE)
    require(enough, "{} is not evidently {}", witness, needed.value)
    return goal


@rule
def cite(name: str, *values: Term) -> Outcome:
    """Conclude an instance of a lemma of the table.

    >>> cite("exp_tangent", x)
    |- 1 + x <= exp(x)
    """
    if name not in LEMMAS:
        raise IllFormed(f"the table has no lemma {name[:40]!r}")
    lemma = LEMMAS[name]
    require(lemma.accepts(values), "`{}` takes ({})", name, ", ".join(lemma.kinds))
    return Outcome(lemma.statement(*values), cites=(name,) if lemma.textbook else ())


def _apply(function: Term, value: Term) -> Term:
    require(fits(value.sort, function.data), "{} is not of the sort {}", value, function.data)
    return function(value)
