"""Proofs of a user's claims about a game, from the theorems of its formulas."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from symbolic.core.budget import allowing
from symbolic.core.errors import Declined, InternalError, NoAnswer
from symbolic.engine import allowances
from symbolic.engine.facts import Answer
from symbolic.engine.translate import from_sympy
from symbolic.kernel import games, rules
from symbolic.kernel.terms import REAL, Term, equal, floor, fresh, implies, subterms
from symbolic.prove.arithmetic.arith import attempt
from symbolic.prove.arithmetic.definitions import atoms
from symbolic.prove.arithmetic.power_laws import exponent_laws
from symbolic.prove.certify import Certifier
from symbolic.prove.failure import searching
from symbolic.prove.logic.steps import Proof, discharged, instance


class ClaimProver:
    """Proves claims about the game whose value is `game`, for the sizes that meet `given`.

    `formulas` is called only if a claim speaks of the game.
    """

    def __init__(
        self, game: Term, given: Sequence[Term], formulas: Callable[[], Answer | None]
    ) -> None:
        self.game, self.given, self._formulas = game, given, formulas
        self._theorem = cache(self._certified)

    def pays_whole(self) -> bool:
        """Whether the kernel agrees that only whole payoffs have a chance, at all these sizes."""
        x = fresh("x", REAL, self.game)
        proof = self._by_formulas(implies(games.pmf(self.game, x) > 0, equal(x, floor(x))), [])
        return proof is not None and set(self._narrowed(proof).hypotheses) <= set(self.given)

    def prove(
        self, claim: Term, needs: Sequence[Term], supposed: Sequence[Term]
    ) -> tuple[Proof, list[Term]]:
        """The theorem `given → further → supposed → claim`, and the `further` hypotheses.

        Those are what a formula supposes, and the `needs` of the claim, unless they can be proved.
        """
        further: list[Term] = []
        proof = self._by_formulas(implies(*supposed, claim), [])
        unmet: list[Term] = []
        for need in needs:
            met = self._by_formulas(need, unmet) or self._by_formulas(implies(*supposed, need), [])
            if met is not None:
                further += self._narrowed(met).hypotheses
            elif need.free <= self.game.free and not _speaks_of_game(need):
                unmet.append(need)
            else:
                raise Declined("the claim is not shown to have a value")
        if proof is None and unmet:
            proof = self._by_formulas(implies(*supposed, claim), unmet)
        if proof is None:
            raise Declined("the tactics find no proof of the claim")
        proof = self._narrowed(proof)
        further = sorted({*further, *unmet, *proof.hypotheses} - set(self.given), key=str)
        proof = discharged(proof, (*self.given, *further))
        if proof.hypotheses or proof.conclusion is not implies(
            *self.given, *further, *supposed, claim
        ):
            raise InternalError(f"the tactics proved {proof}, and not {claim}")
        return proof, further

    def _narrowed(self, proof: Proof) -> Proof:
        """Without the hypotheses that follow from those given."""
        for hypothesis in sorted(set(proof.hypotheses) - set(self.given), key=str):
            if met := _step(hypothesis, list(map(rules.assume, self.given))):
                proof = rules.modus_ponens(rules.discharge(hypothesis, proof), met)
        return proof

    def _by_formulas(self, goal: Term, assumed: Sequence[Term]) -> Proof | None:
        """By as few of the formulas as will do."""
        known = list(map(rules.assume, (*self.given, *assumed)))
        if proof := _step(goal, known):
            return proof
        for name, values in self._relevant(goal):
            if theorem := self._theorem(name):
                known += [instance(theorem, values), *map(rules.assume, theorem.hypotheses)]
                if proof := _step(goal, known):
                    return proof
        return None

    @cached_property
    def _certifier(self) -> tuple[Answer, Certifier] | None:
        found = self._formulas()
        return (found, Certifier(found)) if found else None

    def _certified(self, name: str) -> Proof | None:
        if self._certifier and name in self._certifier[0].facts:
            with suppress(NoAnswer):
                return self._certifier[1].certify(self._certifier[0].facts[name])
        return None

    def _relevant(self, goal: Term) -> Iterator[tuple[str, dict[Term, Term]]]:
        """The formulas for the goal's quantities, the simplest first, and where to use them."""
        found = [atom for atom in atoms(goal) if atom.op == "game"]
        if not found or self._certifier is None:
            return
        x = from_sympy(self._certifier[0].setting.argument)
        quantities = {atom.data.quantity for atom in found}
        laws = (atom for atom in found if atom.data.quantity in ("pmf", "cdf"))
        yield from ((atom.data.quantity, {x: atom.args[-1]}) for atom in laws)
        yield from [("variance_by_mean", {})] * ("variance" in quantities)
        yield from [("mean", {})] * bool(quantities & {"value", "variance"})
        yield from [("variance", {})] * ("variance" in quantities)


def _speaks_of_game(claim: Term) -> bool:
    return any(part.op == "game" for part in subterms(claim))


def _step(goal: Term, known: Sequence[Proof]) -> Proof | None:
    with suppress(NoAnswer), searching(), allowing("proof", allowances.CLAIM_PROOF_STEP):
        powers = (atom.args for atom in atoms(goal) if atom.op == "^" and atom.args[1].free)
        inverses = [base**-exponent for base, exponent in powers]
        laws = exponent_laws(goal, *inverses, *(fact.conclusion for fact in known))
        return attempt(goal, *known, *laws)
    return None
