"""Games without choices whose states can be listed: a Markov chain with symbolic chances.

Each moment solves a linear system. A state that remembers a face, such as one to be rolled again,
stands for a whole family: its value is found once, as a function of that face, and summed over it.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import sympy
from sympy import Expr

from symbolic.algebra.rational_functions import gathered, solve_chain, tidy
from symbolic.core.errors import Declined
from symbolic.core.ir import loop_heads
from symbolic.engine.facts import Answer
from symbolic.engine.witnesses import Case, Drift
from symbolic.engine.working import MEAN, VARIANCE, Chain, chain
from symbolic.equations.assumptions import Setting
from symbolic.equations.piecewise import settle
from symbolic.equations.system import START, Equations, symbols_of
from symbolic.equations.transitions import FAULT, State, Transition, tabulate
from symbolic.equations.values import is_number, lifted
from symbolic.equations.weights import END, ORDER, Weight, moves_of
from symbolic.methods.moments import moment_facts
from symbolic.methods.parametric_states import Families

MOST_SHOWN = 8
METHOD = "Each state's mean is written in terms of the next states', and the system is solved."
Rows = dict[State, dict[Hashable, Weight]]


def solve(equations: Equations) -> Answer:
    setting = equations.setting.fork()
    families = Families(equations, setting)
    rows = _rows(equations, setting, families)
    distances = _distances(rows)
    moments = _moments(rows)
    mean = gathered(moments[START][1])
    variance, payoff = gathered(moments[START][2] - mean**2), setting.payoff
    flips = (each for state in rows for each in equations.transitions(state))
    if not all(each.is_settled(each.chance) for each in flips):
        setting.assume_no_pole(mean, variance)
    how = "solving these equations" if len(rows) > 1 else "summing over the faces"
    second = "The second moments are found alike."
    working = (
        *families.chains(),
        *_written(rows, equations),
        chain("The mean payoff is", MEAN(payoff), (mean, how)),
        chain(second, VARIANCE(payoff), (variance, "less the square of the mean")),
    )
    means = {state: found[1] for state, found in moments.items()} | {START: mean}
    plain = equations.cuts == loop_heads(setting.program) and not families.any
    witness = _drift(means, distances) if plain else None
    return Answer.of(setting, METHOD, moment_facts(setting, mean, variance, witness, *working))


def _rows(equations: Equations, setting: Setting, families: Families) -> Rows:
    rows: Rows = {}
    waiting = [START]
    for state in waiting:
        transitions = _possible(equations.transitions(state), setting)
        remembering = [each for each in transitions if symbols_of(each.target)]
        plain = (each for each in transitions if not symbols_of(each.target))
        pieces = tabulate(
            plain, lambda each: Weight.earning(each.reward).amounts(each.target or END)
        )
        row = settle([*pieces, *families.ended(remembering)], setting)
        if FAULT in row.amounts:
            raise Declined("an error in the game can be reached, or play may never end")
        moves = dict.fromkeys(key[0] for key in row.amounts if isinstance(key, tuple))
        rows[state] = {move: Weight.of(row, move) for move in moves if move in moves_of(row)}
        for move, weight in rows[state].items():
            if all(symbol.is_integer for symbol in weight.chance.free_symbols):
                setting.assume(weight.chance, strict=True)
            if isinstance(move, State) and move not in waiting:
                waiting.append(move)
        if setting.is_sliver():
            raise Declined("each size has states of its own")
    return rows


def _possible(transitions: tuple[Transition, ...], setting: Setting) -> list[Transition]:
    """Assume that no flip is certain, so that the game ends wherever it does for the sample."""
    for each in transitions:
        if setting.is_constant(each.chance) and not each.region.replace(setting.witness).empty:
            setting.assume_sign(each.chance)
    return [each for each in transitions if not (each.region & setting.facts).empty]


def _distances(rows: Rows) -> dict[Hashable, int]:
    """The fewest rounds in which the game can end from each state."""
    found: dict[Hashable, int] = {END: 0}
    sources: dict[Hashable, list[State]] = {}
    for state, row in rows.items():
        for move in row:
            sources.setdefault(move, []).append(state)
    waiting: list[Hashable] = [END]
    for reached in waiting:
        for state in (each for each in sources.get(reached, ()) if each not in found):
            found[state] = found[reached] + 1
            waiting.append(state)
    if len(found) <= len(rows):
        raise Declined("play may never end")
    return found


def _moments(rows: Rows) -> dict[State, tuple[Expr, ...]]:
    """Each order solves the same system, with the lower ones in its constant terms."""
    chances = {
        state: {to: w.chance for to, w in row.items() if isinstance(to, State)}
        for state, row in rows.items()
    }
    found: dict[State, tuple[Expr, ...]] = dict.fromkeys(rows, (sympy.S.One,))
    for order in range(1, ORDER + 1):
        constants = {
            state: sympy.Add(
                *(
                    w.carried(found[to], order) if isinstance(to, State) else w.moments[order]
                    for to, w in row.items()
                )
            )
            for state, row in rows.items()
        }
        solved = solve_chain(chances, constants)
        found = {state: (*found[state], solved[state]) for state in rows}
    return found


def _drift(means: Mapping[State, Expr], distances: Mapping[Hashable, int]) -> Drift | None:
    if not all(is_number(v) or isinstance(v, bool) for state in means for v in state.values):
        return None
    top = max(distances.values())
    cases = (
        Case(State(s.point, tuple(map(lifted, s.values))), mean, sympy.S(top - distances[s]))
        for s, mean in means.items()
    )
    return Drift(tuple(cases), sympy.S(top))


def _written(rows: Rows, equations: Equations) -> list[Chain]:
    """One equation for each state, if they are few."""
    if len(rows) == 1:
        return []
    letter = equations.setting.unused("V", "W")
    names = {state: sympy.Indexed(letter, i) for i, state in enumerate(rows)}
    chains: list[Chain] = []
    for state, row in list(rows.items())[:MOST_SHOWN]:
        onward = (w.chance * names[move] for move, w in row.items() if isinstance(move, State))
        right = sympy.Add(tidy(sum(w.moments[1] for w in row.values())), *onward)
        lead = f"{names[state]} is the mean still to be earned {equations.describe(state)}."
        if len(chains) == MOST_SHOWN - 1 and len(rows) > MOST_SHOWN:
            lead += f" The other {len(rows) - MOST_SHOWN} states have equations like it."
        chains.append(chain(lead, names[state], (right, "by what one round does")))
    return chains
