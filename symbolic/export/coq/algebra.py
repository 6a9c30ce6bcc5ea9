"""The rules `tautology`, `field` and `combine`. Each step is a lemma about its atoms alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symbolic.export.coq.syntax import POWER, PRODUCT, Text, binders, call, infix, numeral
from symbolic.export.coq.tableau import proof_of
from symbolic.export.coq.terms import Reals
from symbolic.kernel import algebra
from symbolic.kernel.algebra import Sign
from symbolic.kernel.propositions import CONNECTIVES
from symbolic.kernel.terms import ZERO, Term, implies, subterms

_SIGNS = {Sign.ZERO: "Zero", Sign.POSITIVE: "Positive", Sign.NONNEGATIVE: "Nonnegative"}
_GAPS = {"=": "gap_equal", "<": "gap_less", "<=": "gap_at_most", "false": "gap_false"}
_NEGATED_GAPS = {"<": "gap_not_less", "<=": "gap_not_at_most"}


@dataclass(frozen=True)
class Shape:
    """A lemma that takes the atoms, and then the premises. Many steps have the same one."""

    statement: str
    proof: str
    atoms: tuple[Term, ...]


def _is_algebra(part: Term) -> bool:
    return algebra.is_arithmetic(part) or part.op in ("=", "<=", "<", "not", "false", "implies")


def _atoms(parts: Sequence[Term], inside: Callable[[Term], bool]) -> dict[Term, Text]:
    found = [part for part in subterms(*parts, enter=inside) if not inside(part)]
    return {atom: Text(f"a{place}") for place, atom in enumerate(found)}


def _shape(claim: Term, atoms: dict[Term, Text], kind: str, proof: str) -> Shape:
    bound = binders(map(str, atoms.values()), kind)
    return Shape(f"{bound} : {Reals(atoms)(claim)}", proof, tuple(atoms))


def _opening(*parts: Term) -> str:
    powers = any(
        part.op == "^" and _is_algebra(part) for part in subterms(*parts, enter=_is_algebra)
    )
    return "literal_powers. " if powers else ""


def tautology(goal: Term, premises: Sequence[Term]) -> Shape:
    claim = implies(*premises, goal)
    return _shape(
        claim, _atoms([claim], lambda part: part.op in CONNECTIVES), "Prop", proof_of(claim)
    )


def field(goal: Term, guards: Sequence[Term]) -> Shape:
    claim = implies(*guards, goal)
    proof = f"{_opening(claim)}intros. rational_identity."
    return _shape(claim, _atoms([claim], _is_algebra), "R", proof)


def combine(goal: Term, witness: Term, premises: Sequence[Term]) -> Shape:
    """The sign of the witness is built up as the kernel reads it off. Coq searches for nothing."""
    claim = implies(*premises, goal)
    atoms = _atoms([claim, witness], _is_algebra)
    show = _Polynomials(atoms)
    needed = _comparison(goal)[2]
    evidence = _Evidence(witness, premises, show).of(witness)
    if needed is Sign.NONNEGATIVE:
        evidence = call("weakly", evidence)
    compared = call(f"@by_witness {_SIGNS[needed]} _", show(witness), evidence, Text("_"))
    names = "".join(f" p{place}" for place in range(len(premises)))
    proof = f"{_opening(claim)}{f'intros{names}. ' if names else ''}"
    proof += f"refine (proj2 {_gap_lemma(goal)} ({compared})). {show.identity(goal, witness)}"
    return _shape(claim, atoms, "R", proof)


def _comparison(proposition: Term) -> tuple[Term, Term, Sign]:
    sides = algebra.comparison(proposition)
    if sides is None:
        raise ValueError(f"{proposition} is not a comparison")
    return sides


def _gap_lemma(comparison: Term) -> str:
    return _NEGATED_GAPS[comparison.args[0].op] if comparison.op == "not" else _GAPS[comparison.op]


class _Polynomials(Reals):
    """Writes literal powers as Coq's `ring` reads them, and can give each inverse a name."""

    def __init__(self, atoms: dict[Term, Text]) -> None:
        super().__init__(atoms)
        self.atoms = atoms
        self.inverses: dict[Term, Text] = {}

    def written(self, term: Term) -> Text:
        match term.op, term.args:
            case "^", (base, exponent):
                return infix("^", POWER, [self(base), self(exponent)], "none")
            case "/", (top, bottom) if bottom in self.inverses:
                return infix("*", PRODUCT, [self(top), self.inverses[bottom]])
        return super().written(term)

    def identity(self, goal: Term, witness: Term) -> str:
        """A proof that the gap of the goal multiplies out to the witness."""
        gap = algebra.gap(goal)
        divisors = algebra.denominators(gap - witness)
        if not divisors:
            return "polynomial_identity."
        named = _Polynomials(self.atoms)
        named.inverses = {each: Text(f"b{place}") for place, each in enumerate(divisors)}
        bound = binders(map(str, named.inverses.values()), "R")
        values = " ".join(f"(/ {self(each).bracketed})" for each in divisors)
        general = f"forall{bound}, {named(gap)} = {named(witness)}"
        return f"refine ((_ : {general}) {values}). intros. polynomial_identity."


class _Evidence:
    """Proofs of the signs that `algebra.signs` finds."""

    def __init__(self, witness: Term, premises: Sequence[Term], show: Reals) -> None:
        self.signs = algebra.signs(witness, premises)
        self.constants = algebra.constants(witness)
        self.show = show
        self.given: dict[tuple[Term, Sign], Text] = {}
        for place, premise in enumerate(premises):
            if sides := algebra.comparison(premise):
                low, high, sign = sides
                proof = call("proj1", Text(_gap_lemma(premise)), Text(f"p{place}"))
                self.given[high - low, sign] = proof
                if low is ZERO:
                    self.given[high, sign] = call("from_zero", proof)

    def of(self, part: Term) -> Text:
        sign = self.signs.get(part)
        if sign is None:
            return call("unsigned", self.show(part))
        if (part, sign) in self.given:
            return self.given[part, sign]
        if self.constants.get(part, -1) >= 0:
            return self.of_constant(part, sign)
        if part.op == "^":
            return self.of_power(*part.args)
        lemma = {"+": "signed_plus", "*": "signed_times", "/": "signed_over"}[part.op]
        proof, *others = map(self.of, part.args)
        for other in others:
            proof = call(lemma, proof, other)
        return proof

    def of_constant(self, part: Term, sign: Sign) -> Text:
        if part.op != "number":
            claim = call("signed", Text(_SIGNS[sign]), self.show(part))
            return Text(f"(ltac:(cbn [signed]; lra) : {claim})")
        if sign is Sign.ZERO:
            return Text("signed_zero")
        top, bottom = (
            call("signed_integer", numeral(each)) for each in part.data.as_integer_ratio()
        )
        return top if part.data.denominator == 1 else call("signed_over", top, bottom)

    def of_power(self, base: Term, exponent: Term) -> Text:
        if base in self.signs:
            return call("@signed_power _", self.show(base), self.show(exponent), self.of(base))
        return call("signed_even_power", self.show(base), Text(str(exponent.data // 2)))
