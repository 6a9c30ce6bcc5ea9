"""The text of Theorems.v: each theorem, and a corollary that says that its quantities exist."""

from collections.abc import Iterable, Mapping, Sequence

from symbolic.export.coq.existence import Shown, has_games, is_formula
from symbolic.export.coq.games import Games
from symbolic.export.coq.syntax import IMPLICATION, NOT, comment, wrapped
from symbolic.export.coq.terms import Headline, in_order
from symbolic.kernel.terms import Term
from symbolic.prove.logic.steps import guards

_UNSHOWN = "This theorem has no `_spec`: it does not say that its quantities exist."


class Statement:
    """One kernel statement, and what is written about it."""

    def __init__(self, statement: Term, games: Games) -> None:
        self.statement, self.games, self.variables = statement, games, in_order(statement.free)
        self.needed, self.claim = guards(statement)
        self.show = Headline(games.text, [each.name for each in games.definitions], self.variables)

    def theorem(self, name: str, replayed: str) -> str:
        body = self.show(self.statement).text
        return self.stated(f"Theorem {name}", body, f"restate ({replayed} 0)")

    def corollary(
        self, name: str, replayed: str, found: Sequence[Shown] | None, lemmas: Mapping[Term, str]
    ) -> str:
        """`lemmas` names the existence lemma that each bound in `found` gives."""
        heading = f"Corollary {name}_spec"
        if is_formula(self.statement):
            body = self.guarded(self.needed, self.equals(*self.claim.args))
            return self.stated(heading, body, f"spell_out the_determined {replayed}")
        if not found:
            return comment(_UNSHOWN) + "\n" if has_games(self.claim) else ""
        parts, script = [], [f"{self.applied('intros', self.variables)}; intros"]
        for (quantity, variables, within), bound in found:
            exists = self.guarded(within, self.equals(quantity, quantity))
            parts.append(f"({self.closed(variables, exists)})" if variables else exists)
            lemma = self.applied(lemmas[bound.conclusion], in_order(bound.conclusion.free))
            opening = f"{self.applied('intros', variables)}; intros; " if variables else ""
            script.append(f"apply conj; [{opening}apply ({lemma}); assumption |]")
        script.append(f"apply ({self.applied(name, self.variables)}); assumption")
        body = self.guarded(self.needed, " /\\ ".join([*parts, self.show(self.claim).at(NOT)]))
        return self.stated(heading, body, ".\n  ".join(script))

    def equals(self, quantity: Term, number: Term) -> str:
        return f"{self.games.meaning(quantity, self.show, True)} {self.show(number).bracketed}"

    def guarded(self, needed: Iterable[Term], body: str) -> str:
        return " -> ".join([*(self.show(each).at(IMPLICATION - 1) for each in needed), body])

    def closed(self, variables: Sequence[Term], body: str) -> str:
        bound = "".join(f" ({self.show.bind(each)})" for each in variables)
        return f"forall{bound}, {body}" if bound else body

    def applied(self, head: str, variables: Iterable[Term]) -> str:
        return " ".join([head, *map(self.show.name, variables)])

    def stated(self, heading: str, body: str, proof: str) -> str:
        whole = wrapped(self.closed(self.variables, body) + ".", 2)
        return f"{heading} :\n{whole}\nProof. {proof}. Qed.\n"


def existence_lemma(name: str, bound: Term, replayed: str, games: Games) -> str:
    """From `hypotheses → quantity ≤ high`, that the quantity exists under those hypotheses."""
    about = Statement(bound, games)
    quantity, high = about.claim.args
    body = about.guarded(about.needed, about.equals(quantity, quantity))
    opening = f"{about.applied('intros', about.variables)}"
    because = f"(fun P => the_bounded P {about.show(high).bracketed})"
    return about.stated(f"Lemma {name}", body, f"{opening}; spell_out {because} {replayed}")
