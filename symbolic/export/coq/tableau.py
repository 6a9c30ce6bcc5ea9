"""A proof term for a tautology, from a tableau. Coq's own `tauto` can take exponential time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from symbolic.export.coq.syntax import BINDER, Text, applied, call
from symbolic.kernel.terms import Term, all_of, any_of, implies

Signed = tuple[Term, bool]
"""A proposition or, with False, its negation."""


class Split(NamedTuple):
    """A proof that one of two things holds."""

    proof: Text
    cases: tuple[Signed, Signed]


_FORCED = {
    ("and", True): (("proj1", True), ("proj2", True)),
    ("or", False): (("not_or_left", False), ("not_or_right", False)),
    ("implies", False): (("not_implies_left", True), ("not_implies_right", False)),
    ("not", True): (("", False),),
    ("not", False): (("not_not", True),),
}
"""For each part of a connective with this truth value: the lemma that gives the part's value."""

_SPLITS = {
    ("or", True): ("", True, True),
    ("and", False): ("not_and_cases", False, False),
    ("implies", True): ("implies_cases", False, True),
}


def _binary(part: Term) -> tuple[str, tuple[Term, ...]]:
    """The connective and its parts, as Coq reads the text."""
    match part.op, part.args:
        case "and" | "or", (first, *others):
            return part.op, (first, (all_of if part.op == "and" else any_of)(*others))
        case "iff", (left, right):
            return "and", (implies(left, right), implies(right, left))
    return part.op, part.args


def _by(lemma: str, proof: Text) -> Text:
    return call(lemma, proof) if lemma else proof


def _holds(part: Term, value: bool, known: Mapping[Signed, Text]) -> bool:
    """Whether what is known gives the proposition this truth value, with no more cases."""
    if (part, value) in known or part.op == ("true" if value else "false"):
        return True
    op, parts = _binary(part)
    if forced := _FORCED.get((op, value)):
        return all(_holds(each, sign, known) for each, (_, sign) in zip(parts, forced, strict=True))
    if split := _SPLITS.get((op, value)):
        return any(_holds(each, sign, known) for each, sign in zip(parts, split[1:], strict=True))
    return False


class _Tableau:
    def __init__(self) -> None:
        self.names = (f"c{number}_" for number in count())

    def refute(
        self, new: Iterable[tuple[Signed, Text]], old: Mapping[Signed, Text], open_: Sequence[Split]
    ) -> Text:
        """A proof of False from the new facts, the old ones, and the splits not yet made."""
        pending, known, splits = list(new), dict(old), list(open_)
        while pending:
            (part, value), proof = pending.pop()
            if (other := known.get((part, not value))) is not None:
                return applied(other, proof) if value else applied(proof, other)
            if part.op == ("false" if value else "true"):
                return proof if value else applied(proof, Text("I"))
            if (part, value) in known:
                continue
            known[part, value] = proof
            op, parts = _binary(part)
            for each, (lemma, sign) in zip(parts, _FORCED.get((op, value), ()), strict=False):
                pending.append(((each, sign), _by(lemma, proof)))
            if (op, value) in _SPLITS:
                lemma, left, right = _SPLITS[op, value]
                splits.append(Split(_by(lemma, proof), ((parts[0], left), (parts[1], right))))
        return self.by_cases(known, splits)

    def by_cases(self, known: Mapping[Signed, Text], splits: Sequence[Split]) -> Text:
        """Take a split with as few live cases as can be, and drop it if a case does not need it."""
        useful = [s for s in splits if not any(_holds(*case, known) for case in s.cases)]
        chosen = max(useful, key=lambda s: sum(_holds(p, not v, known) for p, v in s.cases))
        others, branches = [each for each in useful if each is not chosen], []
        for case in chosen.cases:
            name = next(self.names)
            proof = self.refute([(case, Text(name))], known, others)
            if name not in proof.text:
                return proof
            branches.append(Text(f"fun {name} => {proof}", BINDER))
        return call("refute_cases", chosen.proof, *branches)


def proof_of(tautology: Term) -> str:
    refutation = _Tableau().refute([((tautology, False), Text("denied"))], {}, [])
    return f"refine (NNPP _ _). intro denied. exact ({refutation})."
