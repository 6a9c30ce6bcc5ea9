"""What only certificates of version 1 need: their game terms, and the order of their tables.

The release that wrote them let a helper's locals outlast its call, so a state could hold a stale
value that play never read. Such a table is migrated, and then checked against today's model.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symbolic.core import ir
from symbolic.core.errors import DiceproofError
from symbolic.core.limits import limits
from symbolic.core.values import Unset
from symbolic.frontend.compiler import compile_script
from symbolic.frontend.loading import script_of
from symbolic.kernel.documents import Malformed, earlier, fields, words
from symbolic.kernel.games import finite
from symbolic.kernel.games.plays import Play
from symbolic.kernel.games.sources import model_of
from symbolic.kernel.games.states import StateSpace, explore
from symbolic.kernel.terms import About, Term, is_natural, make, term
from symbolic.kernel.theorem import Rejected, Theorem


def game_term(entry: Any, args: list[Term], sources: Sequence[str]) -> Term:
    """There is no stored model, and a later start is the argument `#point`."""
    quantity, game, policy, names = fields(
        entry, "a game term", quantity=str, game=int, policy=str | None, parameters=list
    )
    source, policy = sources[earlier(game, len(sources), "game")], policy and words(policy)
    try:
        model = model_of(source, policy)
    except DiceproofError as error:
        place = f"line {error.line}: " if error.line else ""
        raise type(error)(f"game {game}: {place}{error.cause}", error.cure) from None
    start = term(0)
    if "#point" in names[: len(args)]:
        start = args.pop(names.index("#point"))
        names.remove("#point")
    if not is_natural(start):
        raise Malformed(f"play cannot start at {start}")
    about = About(quantity, model, tuple(map(words, names)), int(start.data))
    return make("game", *args, data=about)


def finite_game(*args: Any) -> Theorem:
    """The kernel's rule, on the table as it is or else on the migrated one."""
    try:
        return finite.finite_game(*args)
    except Rejected:
        if not (table := _migrated(*args)):
            raise
    return finite.finite_game(args[0], table)


def _migrated(game: Term, table: finite.Table) -> Any:
    """The table for today's states, if they may differ and it has a row for each old one.

    A state takes the least level and the least rank of the old states that agree with it. Each
    move of an old state that attains one can still lead lower.
    """
    if game.op != "game" or game.data.quantity != "value":
        return None
    now = game.data.model.program
    script = script_of((now.source, ()), now.policy)
    then = compile_script(script, now.policy, now.source, now.file, stale_locals=True)
    if then.code == now.code:
        return None
    play, today = Play.of(game), dict(zip(_waits(then), _waits(now), strict=True))
    old = explore(StateSpace(replace(play, program=then)), len(table))
    if old is None or len(old) != len(table):
        return None
    new = explore(StateSpace(play), limits().states) or {}
    wanted, masks = {}, defaultdict[int, set[tuple[str, ...]]](set)
    for state in new:
        pairs = zip(now.live[state[0]], state[1:], strict=True)
        known = {name: value for name, value in pairs if not isinstance(value, Unset)}
        wanted[state] = (state[0], *known.items())
        masks[state[0]].add(tuple(known))
    rows: dict[Any, list[Any]] = defaultdict(list)
    for (point, *values), row in zip(old, table, strict=True):
        scope = dict(zip(then.live[point], values, strict=True))
        for names in masks[today[point]]:
            rows[(today[point], *((name, scope[name]) for name in names))].append(row)
    columns = {state: zip(*rows[key], strict=True) for state, key in wanted.items() if key in rows}
    return tuple((finite.StateKey(state), *map(min, each)) for state, each in columns.items())


def _waits(program: ir.Program) -> list[int]:
    """The rolls and choices, which both lowerings keep, in one order."""
    return [at for at, here in enumerate(program.code) if isinstance(here, ir.Draw | ir.Choose)]
