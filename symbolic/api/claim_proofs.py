"""Hand a claim that has survived its tests to the tactics."""

from collections.abc import Mapping

import sympy

from symbolic.api.theorem import Theorem
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.facts import Answer
from symbolic.engine.translate import to_sympy
from symbolic.equations.assumptions import Setting
from symbolic.kernel.terms import ZERO, Term
from symbolic.methods.formulas import derive_formulas
from symbolic.methods.hazard.counter import Counter
from symbolic.prove.claims import prove_claim
from symbolic.verification.parsing import Claim
from symbolic.verification.relations import as_relations


def claim_theorems(
    claim: Claim, program: Program, values: Mapping[str, Value]
) -> tuple[Theorem, ...]:
    """A theorem for each relation in the claim, or none unless all are proved."""
    try:
        # Translating comes first, so that no derivation is spent on what the tactics refuse.
        as_relations(claim, Setting(program, values, (claim.symbol,)).parameters, True)
        derivation = derive_formulas(program, values, (claim.symbol,))
        relations = as_relations(claim, derivation.setting.parameters, _pays_whole(derivation))
        return tuple(Theorem.of(prove_claim(derivation, each), "claim") for each in relations)
    except (NoAnswer, BadInput):  # BadInput: the kernel has no term for some part
        return ()


def conditions_of(theorems: tuple[Theorem, ...]) -> list[sympy.Basic]:
    """The hypotheses about the size alone."""
    about_size = (
        to_sympy(hypothesis)
        for theorem in theorems
        for hypothesis in theorem.hypotheses
        if not _is_about_payoff(hypothesis)
    )
    return list(dict.fromkeys(about_size))


def _is_about_payoff(hypothesis: Term) -> bool:
    """Whether it says that the claim's point has a chance, as the claim itself supposes."""
    match hypothesis.op, hypothesis.args:
        case "<", (zero, chance) if zero is ZERO and chance.op == "game":
            return bool(chance.data.quantity == "pmf" and chance.args[-1].op == "variable")
    return False


def _pays_whole(derivation: Answer) -> bool:
    counter = derivation.witness
    if not isinstance(counter, Counter):
        return False
    payoffs = (counter.payoff, counter.last_payoff)
    return all(sympy.S(each).is_integer for each in payoffs if each is not None)
