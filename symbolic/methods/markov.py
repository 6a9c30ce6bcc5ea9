"""Games without choices whose states can be listed, though their chances are symbolic.

States are eliminated one at a time, which solves every cycle. A state that remembers a face, such
as one to be rolled again, stands for a whole family: its value is found once, as a function of that
face, and then summed over it.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import sympy
from sympy import Expr
from sympy.polys.fields import sfield

from symbolic.algebra.polyhedra import Region
from symbolic.algebra.rational_functions import gathered, tidy
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import loop_heads
from symbolic.core.values import literal
from symbolic.engine.formula import (
    MEAN,
    VARIANCE,
    Derivation,
    chain,
    moment_formulas,
    payoff_symbol,
)
from symbolic.engine.working import Chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.operators import FAULT
from symbolic.equations.paths import Path, Walker, tabulate
from symbolic.equations.piecewise import settle
from symbolic.equations.weights import END, Moments, earning, moves_of
from symbolic.methods.parametric_states import Families, Node, node_of
from symbolic.methods.symmetry import Shifts

MOST_STATES = 1500
MOST_SHOWN = 8
START: Node = (0, ())
METHOD = "Each state's mean is written in terms of the next states', and the system is solved."
Rows = dict[Hashable, dict[Hashable, Moments]]


def derive_markov(setting: Setting) -> Derivation:
    code, heads, facts = setting.program.code, loop_heads(setting.program), setting.facts
    if any(isinstance(here, ir.Choose) for here in code):
        raise Declined("the game has choices")
    draws = [at for at, here in enumerate(code) if isinstance(here, ir.Draw)]
    first_draws = {next((at for at in draws if at > head), head) for head in heads}
    try:
        return _derive(Walker(setting, heads, listing=True))
    except Declined:
        setting.facts = facts
        return _derive(Walker(setting, first_draws, listing=True))


def _derive(walker: Walker) -> Derivation:
    setting, families = walker.setting, Families(walker)
    rows = _explore(walker, families)
    whole = _eliminate(rows)
    mean, variance = gathered(whole.first), gathered(whole.second - whole.first**2)
    payoff = payoff_symbol(setting)
    how = "solving these equations" if len(rows) > 1 else "summing over the faces"
    working = (
        *families.chains(),
        *_equations(rows, walker),
        chain("The mean payoff is", MEAN(payoff), (mean, how)),
        chain(
            "The second moments are found alike.",
            VARIANCE(payoff),
            (variance, "less the square of the mean"),
        ),
    )
    return Derivation.of(setting, METHOD, moment_formulas(setting, mean, variance, *working))


def _explore(walker: Walker, families: Families) -> Rows:
    setting, shifts = walker.setting, Shifts(walker)
    rows: Rows = {}
    waiting: list[Node] = [START]
    for node in waiting:
        scope = dict(zip(setting.program.live[node[0]], node[1], strict=False))
        paths = _possible(walker.paths(node[0], scope, Region()), setting)
        remembering = [path for path in paths if families.remembers(path)]

        def amounts(path: Path) -> Mapping[Hashable, Expr]:
            if path.point is None:
                return earning(path).amounts(END)
            return earning(path).amounts(shifts.earliest(node_of(walker, path), waiting))

        pieces = tabulate((path for path in paths if not families.remembers(path)), amounts)
        row = settle([*pieces, *families.ended(remembering)], setting)
        if FAULT in row.amounts:
            raise Declined("an error in the game can be reached, or play may never end")
        moves = dict.fromkeys(key[0] for key in row.amounts if isinstance(key, tuple))
        rows[node] = {move: Moments.of(row, move) for move in moves if move in moves_of(row)}
        for move, moments in rows[node].items():
            if all(symbol.is_integer for symbol in moments.chance.free_symbols):
                setting.assume(moments.chance, strict=True)
            if isinstance(move, tuple) and move not in waiting:
                waiting.append(move)
        if setting.is_sliver():
            raise Declined("each size has states of its own")
        if len(waiting) > MOST_STATES:
            raise Declined("the game has too many states to solve symbolically")
    return rows


def _possible(paths: list[Path], setting: Setting) -> list[Path]:
    """Assume that no flip is certain, so that the game ends wherever it does for the witness."""
    for path in paths:
        if (
            not path.faces
            and setting.is_constant(path.chance)
            and path.region.holds(setting.witness)
        ):
            setting.assume_sign(path.chance)
    return [path for path in paths if not (path.region & setting.facts).empty]


def _eliminate(given: Rows) -> Moments:
    """The moments of the whole game. Last found is first removed, which keeps the rows short."""
    flat = [value for row in given.values() for moments in row.values() for value in moments]
    elements = iter(sfield([*flat, sympy.Dummy()], field=True)[1])
    rows = {
        node: {move: Moments(*(next(elements) for _ in range(3))) for move in row}
        for node, row in given.items()
    }
    for node in reversed(given):
        row = rows.pop(node)
        if loop := row.pop(node, None):
            if not row:
                raise Declined("play may never end")
            again = loop.repeated()
            row = {move: again * moments for move, moments in row.items()}
        for earlier in rows.values():
            if into := earlier.pop(node, None):
                for move, moments in row.items():
                    through = into * moments
                    earlier[move] = earlier[move] + through if move in earlier else through
    return row[END].map(lambda element: element.as_expr())


def _equations(rows: Rows, walker: Walker) -> list[Chain]:
    """One equation for each state, if they are few."""
    setting = walker.setting
    if len(rows) == 1:
        return []
    letter = setting.unused("V", "W")
    names = {node: sympy.Indexed(letter, i) for i, node in enumerate(rows)}
    chains: list[Chain] = []
    for node, row in list(rows.items())[:MOST_SHOWN]:
        onward = (m.chance * names[move] for move, m in row.items() if move != END)
        right = sympy.Add(tidy(sum(m.first for m in row.values())), *onward)
        lead = f"{names[node]} is the mean still to be earned {_place(node, setting)}."
        if len(chains) == MOST_SHOWN - 1 and len(rows) > MOST_SHOWN:
            lead += f" The other {len(rows) - MOST_SHOWN} states have equations like it."
        chains.append(chain(lead, names[node], (right, "by what one round does")))
    return chains


def _place(node: Hashable, setting: Setting) -> str:
    if node == START or not isinstance(node, tuple):
        return "from the start"
    variables = zip(setting.program.live[node[0]], node[1], strict=True)
    known = ", ".join(f"{name.partition('#')[0]} = {literal(value)}" for name, value in variables)
    return f"from line {setting.program.code[node[0]].line}" + (f" with {known}" if known else "")
