"""Terms as text, with each game under a name of its own."""

from collections import Counter

from symbolic.kernel.games import Play
from symbolic.kernel.printing import text, variable_names
from symbolic.kernel.terms import Term, subterms


def game_names(whole: Term) -> dict[str, str]:
    """A name for each game's source: its own, and `g (2)` for a second game that is called `g`."""
    plays = (Play.of(part) for part in subterms(whole) if part.op == "game")
    own = {play.program.source: play.program.name for play in plays}
    names, seen = {}, Counter[str]()
    for source, name in own.items():
        seen[name] += 1
        names[source] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def shown(whole: Term, within: Term | None = None) -> str:
    """The term as text, with games and variables named as in the statement `within`."""
    if within is None:
        return text(whole, games=game_names(whole))
    return text(whole, games=game_names(within), names=variable_names(within))
