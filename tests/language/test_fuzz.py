"""Damaged games and notation either work or fail with one of our errors."""

import os
import random
import re
from contextlib import suppress

import pytest

from symbolic import DiceproofError, Game, Limits, using
from symbolic.api.libraries import bundled_games
from symbolic.core.notation import parse_notation
from symbolic.model.machine import Chance, Machine
from symbolic.model.simulator import DirectGame
from symbolic.model.stages import stages
from tests.language.test_meaning import BODIES, HEAD, Dealer
from tests.language.twin import source

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "400"))
TOKEN = re.compile(r"\w+|\s+|[^\w\s]+?")
ODD = ["None", "()", "[]", "{}", "'d6'", "0", "-1", "0.5", "10**9", "d(6)", "*", ".", "not ", "_"]


def damaged(text, words, rng):
    tokens = TOKEN.findall(text)
    start = tokens.index("@")
    for _ in range(rng.randint(1, 2)):
        place = rng.choice([i for i in range(start, len(tokens)) if not tokens[i].isspace()])
        alike = [word for word in words if word[0].isalnum() == tokens[place][0].isalnum()]
        tokens[place] = rng.choice(rng.choice([alike, alike, ODD]))
    return "".join(tokens)


def explore(game):
    machine = Machine(game.compile(), game.defaults)
    pending = [machine.start]
    for _ in range(30):
        if pending and (state := pending.pop()[1]):
            node = machine.expand(state)
            pending += node.weights if isinstance(node, Chance) else node.edges
    stages(game.compile())
    return machine


@pytest.mark.parametrize("seed", range(3))
def test_damaged_games_fail_cleanly_or_play_as_compiled(seed):
    rng = random.Random(seed)
    texts = [Game.from_file(path).source for _, path in bundled_games().values()]
    texts += [source(body, HEAD) for body in BODIES]
    words = sorted({word for text in texts for word in TOKEN.findall(text[text.index("@") :])})
    played = 0
    with using(Limits(steps=2000, items=2000, digits=700)):
        for _ in range(ROUNDS):
            text = damaged(rng.choice(texts), [w for w in words if w.strip()], rng)
            with suppress(DiceproofError):
                game = Game.from_source(text)
                dealer = Dealer(explore(game), seed)
                assert DirectGame(game, game.defaults, None, dealer).play() == dealer.earned, text
                played += 1
    assert played > ROUNDS // 50


def test_damaged_notation_fails_cleanly_or_has_a_law():
    rng = random.Random(0)
    pieces = [*"dddd012346+-*x(){},.!%fkhlr<–− ", "kh", "dl", "..", "10", "9" * 30, "٣", "drop"]
    laws = 0
    with using(Limits(items=2000)):
        for _ in range(20 * ROUNDS):
            with suppress(DiceproofError):
                die = parse_notation("".join(rng.choices(pieces, k=rng.randint(1, 7)))).die()
                assert sum(die.weights) == die.total > 0
                laws += 1
    assert laws > ROUNDS // 4
