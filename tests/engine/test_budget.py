"""The meter: what it refuses, and that it counts the same work in any circumstances."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from symbolic import derive
from symbolic.core.budget import allowing, attempting, once, remembered, spend
from symbolic.core.errors import Declined, NoAnswer
from symbolic.engine import allowances


def test_an_allowance_is_refused_at_its_own_block_past_any_fallback():
    fallbacks = []
    with pytest.raises(Declined, match="too much work"), attempting(10):
        with suppress(Declined), attempting(100):
            spend("algebra", 6)
            spend("arithmetic", 6)
        fallbacks.append("taken")
    assert not fallbacks


def test_an_inner_refusal_costs_the_outer_allowance_only_what_the_inner_had():
    with attempting(100) as outer:
        with pytest.raises(Declined), attempting(10):
            spend("algebra", 10**9)
        spend("proof", 10**9)
    assert outer.left == 90


def test_a_remembered_result_costs_the_same_and_a_constant_nothing():
    calls = []
    cached = remembered(lambda units: calls.append(spend("proof", units)))
    constant = once(lambda: spend("proof", 1000))
    with allowing("proof", 100) as allowance:
        cached(7), cached(7), constant()
    assert (len(calls), allowance.left) == (1, 86)


def test_a_method_without_allowance_declines(monkeypatch):
    monkeypatch.setattr("symbolic.engine.allowances.METHOD", 10)
    with pytest.raises(NoAnswer) as refusal:
        derive("mlynar", "n")
    assert "too much work" in refusal.value.reasons["a hazard rate"]


def test_the_proofs_of_a_game_share_one_allowance_and_the_mean_comes_first(monkeypatch):
    monkeypatch.setitem(allowances.PROOFS_BY_RULE, "stopping_law", (10**6, 200_000))
    with allowing("proof", 10**9) as bill:
        found = derive("mlynar", "n")
    assert (found["mean"].status, found["two_modes"].status) == ("proved", "computed")
    assert 200_000 <= bill.spent < 220_000


COUNTING = """
import json, sys, threading
from contextlib import ExitStack
import symbolic.api.claim_proofs  # Its terms are built on import, before any allowance is open.
from symbolic import derive, solve, verify
from symbolic.core.budget import allowing

TASKS = {
    "counter": lambda: derive("mlynar", "n"),
    "luck": lambda: derive("push_your_luck", "faces"),
    "finite": lambda: solve("craps"),
    "tail": lambda: solve("pig_turn", faces=4),
    "claim": lambda: verify("maximum_dice", "faces", "mean > 0", dice=2, prove=False),
}

def counted(task):
    with ExitStack() as stack:
        accounts = ("proof", "arithmetic", "algebra")
        bills = [stack.enter_context(allowing(account, 10**12)) for account in accounts]
        return [task().json(), [10**12 - bill.left for bill in bills]]

def spin():
    while not done.is_set():
        with allowing("algebra", 1):
            sum(range(1000))
        done.wait(0.001)

done, busy = threading.Event(), sys.argv[1] == "busy"
for _ in range(2 * busy):
    threading.Thread(target=spin, daemon=True).start()
order = sorted(TASKS, reverse=busy)
print(json.dumps([{name: counted(TASKS[name]) for name in order} for _ in range(2 - busy)]))
done.set()
"""


def test_answers_and_work_are_the_same_cold_warm_reordered_and_beside_busy_threads():
    def runs(mode, seed):
        env = {**os.environ, "PYTHONHASHSEED": seed}
        return json.loads(subprocess.check_output([sys.executable, "-c", COUNTING, mode], env=env))

    (cold, warm), (busy,) = runs("alone", "1"), runs("busy", "2")
    work = [{name: bills for name, (_, bills) in run.items()} for run in (cold, warm, busy)]
    assert all(map(any, work[0].values()))
    assert work[0] == work[1] == work[2]
    assert cold == warm == busy
