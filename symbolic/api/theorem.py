"""A theorem as users hold it: a named value, proved when it is first needed."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbolic.api.files import spare_games, spare_inputs, write_atomically
from symbolic.api.results import Status
from symbolic.core.errors import BadInput
from symbolic.engine.term_text import shown
from symbolic.kernel import rules, writing
from symbolic.kernel.terms import INTEGER, Like, Term, implies, subterms
from symbolic.prove.arithmetic.arith import attempt
from symbolic.prove.logic.steps import Fact, Proof, discharged, guards, instance, proof_of
from symbolic.prove.logic.structure import by_name
from symbolic.prove.outline import Abbreviation, lemma
from symbolic.prove.sums.empty_ranges import with_empty_cases

if TYPE_CHECKING:
    import sympy


def _replayed(certificate: str) -> Proof:
    from symbolic.kernel.certificate import replay

    return replay(certificate)["theorem"]


class Theorem:
    """`hypotheses → conclusion`, for all values of its variables."""

    def __init__(self, prove: Callable[[], Fact], name: str = "theorem", doc: str = "") -> None:
        self._prove = prove
        self._files = {inspect.getfile(prove)} if inspect.isfunction(prove) else set()
        self.name = name
        self.doc = self.__doc__ = doc
        home = getattr(prove, "__module__", None)
        self.home: str | None = None if home == __name__ else home
        """The module whose function proves it, if one does."""
        self._numbered = True

    @classmethod
    def of(cls, fact: Fact, name: str = "theorem", doc: str = "") -> Theorem:
        """One without a name is, in a written proof, a step and not a numbered lemma."""
        proof = proof_of(fact)
        found = cls(lambda: proof, name, doc)
        found._numbered = name != "theorem"
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as a certificate, which the kernel replays when the proof is first needed."""
        from symbolic.kernel.writing import dumps

        return Theorem, (partial(_replayed, dumps({"theorem": self.proof})), self.name, self.doc)

    @cached_property
    def proof(self) -> Proof:
        """The kernel's theorem. What the proof supposed is in its statement, as guards."""
        proof = proof_of(self._prove())
        stated, _ = guards(proof.conclusion)
        repeated = [each for each in proof.hypotheses if each in stated]
        supposed = sorted(
            set(proof.hypotheses) - set(repeated), key=lambda h: (len(h.free), str(h))
        )
        if repeated:
            proof = rules.tautology(proof.conclusion, discharged(proof, repeated))
        proof = discharged(proof, supposed)
        if self._numbered:
            around = getattr(self._prove, "__globals__", {}).values()
            notation = [each for each in around if isinstance(each, Abbreviation)]
            lemma(proof, self.doc.partition("\n\n")[0], notation, self.name)
        return proof

    def _derived(self, proof: Proof, name: str, doc: str, *others: Theorem) -> Theorem:
        """An instance or a conjunction, which written proofs cite by the theorems behind it."""
        found = Theorem.of(proof, name, doc)
        found._files = self._files.union(*(other._files for other in others))
        found._numbered = False
        return found

    @property
    def statement(self) -> Term:
        return self.proof.conclusion

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return guards(self.statement)[0]

    @property
    def conclusion(self) -> Term:
        return guards(self.statement)[1]

    @property
    def status(self) -> Status:
        """Always "proved": asking runs the proof, which raises an error if it fails."""
        _ = self.proof
        return Status.PROVED

    @property
    def cites(self) -> tuple[str, ...]:
        """The textbook lemmas on which the proof rests."""
        return tuple(sorted(self.proof.cites))

    def __call__(self, /, **values: Like | sympy.Basic) -> Theorem:
        """The instance with these values of its variables, less the hypotheses that they settle."""
        terms = {name: _as_term(value) for name, value in values.items()}
        proof, kept = instance(self.proof, by_name(self.proof, terms)), []
        while proof.conclusion.op == "implies":
            guard = proof.conclusion.args[0]
            met = None if guard.free else attempt(guard)
            if met is None and not guard.free and attempt(~guard):
                given = ", ".join(f"{name} = {value}" for name, value in terms.items())
                raise BadInput(f"{self.name} needs {guard}, so it says nothing when {given}")
            kept += [] if met else [guard]
            proof = rules.modus_ponens(proof, met or rules.assume(guard))
        return self._derived(discharged(proof, dict.fromkeys(kept)), self.name, self.doc)

    def __and__(self, other: Theorem) -> Theorem:
        """Both conclusions, under the hypotheses of both."""
        if not isinstance(other, Theorem):
            return NotImplemented
        needed = dict.fromkeys([*self.hypotheses, *other.hypotheses])
        goal = implies(*needed, self.conclusion & other.conclusion)
        both = rules.tautology(goal, self.proof, other.proof)
        return self._derived(both, f"{self.name}_and_{other.name}", "", other)

    def to_sympy(self, *, hypotheses: bool = True) -> sympy.Basic:
        """The statement as `Implies(hypotheses, conclusion)`, or the conclusion alone.

        A sum or a product whose ends may cross becomes a `Piecewise`, with a case for no terms.
        """
        import sympy

        from symbolic.engine.translate import to_sympy

        claim = to_sympy(with_empty_cases(self.conclusion, *self.hypotheses), self.statement)
        if not (hypotheses and self.hypotheses):
            return claim
        needed = (
            to_sympy(with_empty_cases(each, *self.hypotheses[:place]), self.statement)
            for place, each in enumerate(self.hypotheses)
        )
        return sympy.Implies(sympy.And(*needed), claim, evaluate=False)

    def latex(self, *, proof: bool = False) -> str:
        """The conclusion, and then the hypotheses and the variables that are whole numbers.

        With `proof`, a fragment of TeX: the lemmas that it rests on and the theorem, each proved.
        """
        if proof:
            from symbolic.api.reporting.theorems import proof_latex

            return proof_latex(self)
        if any(
            part.op == "game" and part.args and part.args[-1].op == "fun"
            for part in subterms(self.statement)
        ):
            from symbolic.api.reporting.theorems import statement_latex

            return statement_latex(self)
        from symbolic.engine.translate import to_sympy
        from symbolic.render.formula import latex

        needed = hypotheses_latex(self.statement)
        claim = latex(to_sympy(self.conclusion, self.statement))
        return claim + (rf" \qquad ({needed})" if needed else "")

    def certificate(self) -> str:
        """The proof as the text that `diceproof check` replays."""
        return writing.dumps({self.name: self.proof})

    def save(self, path: str | Path) -> None:
        """Write the certificate to a file, other than the game's or the theorem's own."""
        spare_inputs(path, *self._files)
        spare_games(path, {t.data.source for t in subterms(self.statement) if t.op == "game"})
        write_atomically(path, self.certificate())

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def __str__(self) -> str:
        needed = ", ".join(shown(each, self.statement) for each in self.hypotheses)
        return shown(self.conclusion, self.statement) + (f"  (if {needed})" if needed else "")

    def __repr__(self) -> str:
        return f"{self.name}: {self}"


def theorem(prove: Callable[[], Fact]) -> Theorem:
    """Make a function that returns a proof into the theorem of its name.

    >>> @theorem
    ... def positive():
    ...     return arith(n >= 1, assume(n > 0))
    >>> positive
    positive: 1 <= n  (if 0 < n)
    """
    return Theorem(prove, prove.__name__, inspect.getdoc(prove) or "")


def hypotheses_latex(statement: Term, notation: Callable[[Any], Any] = lambda expr: expr) -> str:
    """All that a statement supposes, down to which of its variables are integers."""
    from symbolic.engine.translate import to_sympy
    from symbolic.render.formula import conditions_latex, integers_latex

    needed = (notation(to_sympy(each, statement)) for each in guards(statement)[0])
    whole = (to_sympy(each, statement) for each in statement.free if each.sort is INTEGER)
    return r",\ ".join(filter(None, [conditions_latex(needed), integers_latex(whole)]))


def _as_term(value: Any) -> Like:
    if isinstance(value, Term | int | Fraction) or not hasattr(value, "free_symbols"):
        return value  # type: ignore[no-any-return]
    from symbolic.engine.translate import from_sympy

    return from_sympy(value)
