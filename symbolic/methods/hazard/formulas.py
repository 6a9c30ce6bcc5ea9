"""The law and the moments of a game whose rounds each end it with some chance, or go on."""

from contextlib import suppress
from dataclasses import replace

from symbolic.core.errors import Declined
from symbolic.engine.facts import Answer
from symbolic.equations.recurrence import Recurrence
from symbolic.methods.hazard.counter import counter_of, simplest
from symbolic.methods.hazard.law import counter_law
from symbolic.methods.hazard.mode import counter_mode
from symbolic.methods.hazard.moments import counter_moments

MOST_ROUNDS = 3000


def solve(recurrence: Recurrence) -> Answer:
    counter = simplest(counter_of(recurrence))
    if counter.last is not None and counter.last.is_number and counter.last > MOST_ROUNDS:
        raise Declined("there are too many rounds to write out: leave their number symbolic")
    facts = counter_law(counter)
    with suppress(Declined):
        facts += counter_mode(counter)
    facts += counter_moments(counter)
    if not facts:
        raise Declined("the payoff is too intricate a function of the round")
    method = f"Round {counter.round} ends the game with chance {counter.hazard}."
    return Answer.of(counter.setting, method, (replace(fact, witness=counter) for fact in facts))
