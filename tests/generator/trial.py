"""One random game, put to each method and to each command, and held against the oracle."""

import random
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from time import process_time

import symbolic
from symbolic import BadInput, Limits, NoAnswer, using
from tests.generator import engine, formulas, wording
from tests.generator.oracle import FAR, Endless, Oracle, Span
from tests.generator.playing import Faulty

LIMITS = Limits(states=3000, steps=20_000, digits=300)
TIGHT = Fraction(1, 10**6)
"""A comparison is counted only if the oracle's answer is at least this tight."""
LONG = 6000
LARGEST_POOLED = 32
"""The oracle lists every way in which a pool of such dice can fall."""
COMMANDS = ("solve", "solve, uniform", "solve, proved", "derive", "expand")
METHODS = (*engine.SOLVERS, *engine.DERIVERS, *engine.EXPANDERS, *COMMANDS)
SHARES = {
    "value by summaries of lists": 0.4,
    "value by a hazard rate": 0.3,
    "value by formulas for the tail": 0.25,
    "value by a formula for large sizes": 0.01,
    "value by independent rounds": 0.01,
    "value by a table": 0.1,
    "value by a table for a proof": 0.01,
    "value by a modest table": 0.01,
    "value by arrays": 0.3,
    "value by rounded arrays": 0.3,
    "value by a rounded table": 0.1,
    "value by bounds on the tail": 0.025,
    "law by a hazard rate": 0.05,
    "law by the solved game": 0.01,
    "formulas by a guess": 0.003,
    "solve": 0.02,
    "solve, uniform": 0.03,
    "solve, proved": 0.015,
    "derive": 0.003,
    "expand": 0.01,
    **dict.fromkeys(engine.EXPANDERS, 0.015),
}
"""The share of games on which each costly check is made. Any other solver is tried on them all."""
FORMULAS, LAWS = 0.15, 0.3
"""The share for any other deriver, and that of solved games whose law is compared."""
UNBOUNDED = {"counter", "growing_total", "push_your_luck", "paid_rerolls", "chain", "race"}
SUITED = {
    "value by formulas for the tail": UNBOUNDED,
    "value by bounds on the tail": UNBOUNDED,
    "value by fused rolls": {"many_rolls", "one_throw", "counter", "fixed_rounds"},
    "value by pools face by face": {"pools", "exploding"},
    "value by symmetry": {"labels"},
    "value by symmetry among options": {"labels"},
    "value by capped counts": {"counts"},
    "value by affine variables": {"affine"},
    "value by stages": {"turns"},
    "value by a hazard rate": {"counter"},
    "value by independent rounds": {"fixed_rounds"},
    "formulas by optimal stopping": {"push_your_luck", "banking"},
    "formulas by a hazard rate": {"counter"},
    "formulas by templates": {"walk", "ladder", "countdown"},
    "formulas by a walk to an edge": {"walk", "fixed_rounds"},
    "value by a formula for large sizes": {"fixed_rounds"},
    "formulas by a work list": {"work_list"},
    "formulas by a guessed template": {"two_counters"},
    "formulas by paths on a lattice": {"two_counters"},
    "formulas by a first-order recurrence": {"ladder"},
    "formulas by backward induction": {"fixed_rounds"},
    "formulas by policy iteration": {"paid_rerolls"},
    "formulas by a finite system": {"chain", "pattern", "one_throw"},
    "law by a hazard rate": {"counter"},
    **dict.fromkeys(["expand", *engine.EXPANDERS], ("counter",)),
    "expansions by a closed form": {"one_throw", "fixed_rounds"},
}
"""On other skeletons, these methods have a tenth of their share."""


class TooSlow(BaseException):
    """Raised by the runner's timer."""


@dataclass
class Tally:
    counts: dict = field(default_factory=lambda: defaultdict(Counter))
    findings: list = field(default_factory=list)

    def add(self, other):
        for method, counts in other.counts.items():
            self.counts[method].update(counts)
        self.findings += other.findings


def _span(amount):
    if isinstance(amount, int | Fraction):
        return Span(amount, amount)
    lower, upper = amount.lower, amount.upper
    return Span(-FAR if lower is None else lower, FAR if upper is None else upper)


class Trial:
    """`effort` multiplies every share. `only` names the methods to try, on every game.

    `timer(seconds)` sets an alarm that raises `TooSlow`, and `timer(0)` clears it.
    """

    def __init__(self, sample, tally, effort=1, only=(), timer=None, seconds=0):
        self.sample, self.tally, self.effort, self.only = sample, tally, effort, only
        self.timer, self.seconds, self.oracles = timer or (lambda _: None), seconds, {}

    def run(self):
        with using(LIMITS):
            with self.trying("oracle"):
                self.game = None
                self.consult()
            with self.trying("compiler"):
                self.game = symbolic.Game.from_source(self.sample.source)
                self.counts["applied"] += 1
            if self.game is not None:
                for method, check in self.checks():
                    if self.is_due(method):
                        with self.trying(method):
                            copy_context().run(check)  # The timer may leave an allowance open.

    def checks(self):
        for method, solver in engine.SOLVERS.items():
            yield method, partial(self.force, solver)
        yield "solve", partial(self.solve, prove=False)
        if "choose(" in self.sample.source:
            yield "solve, uniform", partial(self.solve, prove=False, policy="uniform")
        yield "solve, proved", partial(self.solve, prove=True)
        for method, deriver in engine.DERIVERS.items():
            yield method, partial(self.derive, deriver)
        yield "derive", partial(self.derive, None)
        if "n" in self.sample.values:
            for method, expander in engine.EXPANDERS.items():
                yield method, partial(self.expand, expander)
            yield "expand", partial(self.expand, None)

    def is_due(self, method):
        if self.only:
            return method in self.only
        share = SHARES.get(method, FORMULAS if method in engine.DERIVERS else 1)
        if self.sample.skeleton not in SUITED.get(method, [self.sample.skeleton]):
            share /= 10
        return random.Random(f"{self.sample.seed} {method} due").random() < share * self.effort

    @contextmanager
    def trying(self, method):
        self.method, self.counts = method, self.tally.counts[method]
        self.rng, self.verdicts = random.Random(f"{self.sample.seed} {method}"), []
        self.counts["tried"] += 1
        started = process_time()
        try:
            try:
                self.timer(self.seconds)
                yield
            finally:
                self.timer(0)
        except TooSlow:
            self.counts["slow"] += 1
        except (NoAnswer, Endless):
            self.counts["declined"] += 1
        except BadInput as error:
            self.counts["declined"] += 1
            self.refused(error)
        except Exception:
            self.verdicts.append(traceback.format_exc(limit=-4))
        self.counts["seconds"] += process_time() - started
        self.counts["compared"] += bool(self.verdicts)
        if wrong := next(filter(None, self.verdicts), None):
            self.counts["wrong"] += 1
            self.tally.findings.append((self.sample, method, wrong))

    def oracle_at(self, values, uniform=False, most_runs=1200):
        """Raises what the oracle raised, if the game errs or never ends."""
        key = str(values), uniform, most_runs
        if key not in self.oracles:
            try:
                self.oracles[key] = Oracle(self.sample.source, values, most_runs, uniform)
            except (Faulty, Endless) as error:
                self.oracles[key] = error
        if isinstance(self.oracles[key], Exception):
            raise self.oracles[key]
        return self.oracles[key]

    def close_oracle(self, values, uniform=False):
        """A formula is rare enough to be worth following play further."""
        oracle = self.oracle_at(values, uniform)
        return oracle if oracle.value.is_within(TIGHT) else self.oracle_at(values, uniform, LONG)

    def consult(self):
        try:
            oracle = self.oracle_at(self.sample.values)
        except (Faulty, Endless) as error:
            kind = "erring" if isinstance(error, Faulty) else "endless"
        else:
            kind = (
                "exact"
                if oracle.is_exact
                else "tight"
                if oracle.value.is_within(TIGHT)
                else "loose"
            )
        self.counts[kind] += 1

    def refused(self, error):
        """The engine blames the game, so Python must too. The language leaves out some Python."""
        if self.method == "compiler":
            self.counts[error.cause] += 1
            return
        try:
            oracle = self.oracle_at(self.sample.values)
        except Faulty:
            self.note("errors", None)
        except Endless:
            pass
        else:
            if oracle.is_exact or not self.sample.may_err:
                self.note("errors", f"Python plays the game, but: {error}")

    def note(self, what, wrong):
        self.counts[what] += 1
        self.verdicts.append(wrong)

    def compare(self, what, said, truth, where=""):
        if said is None or not said.meets(truth):
            self.note(what, f"{what}{where}: said {said}, but it is {truth}")
        elif truth.is_within(TIGHT):
            self.note(what, None)

    @contextmanager
    def answering(self, values):
        """The engine has an answer at these values, so the game must end, and without error."""
        try:
            yield
        except Faulty as error:
            self.note("errors", f"answered at {values}, where Python raises {error}")
        except Endless as error:
            if error.certain:
                self.note("errors", f"answered at {values}, where the game may never end")

    def force(self, solver, uniform=False):
        values = self.sample.values
        try:
            solved = solver(self.game.compile(), values)
            value = solved and solved.value
        except engine.Infinite as error:
            with suppress(Faulty):
                if (truth := self.oracle_at(values, uniform).value).is_within(TIGHT):
                    self.note("values", f"the value is {truth}, but: {error}")
            raise
        if solved is None:
            raise NoAnswer("the method does not apply")
        self.counts["applied"] += 1
        with self.answering(values):
            oracle = self.oracle_at(values, uniform)
            self.compare("values", _span(value), oracle.value)
            self.play(solved, oracle)
            if self.only or self.rng.random() < LAWS * self.effort:
                self.compare_law(solved, oracle)

    def play(self, solved, oracle):
        with suppress(NoAnswer):
            if oracle.choices and (strategy := solved.strategy()):
                try:
                    wrong = next(wording.mistakes(strategy, oracle), None)
                except wording.Unreadable:
                    self.counts["unread strategies"] += 1
                else:
                    self.note("strategies", wrong and f"{strategy}: {wrong}")

    def compare_law(self, solved, oracle):
        with suppress(NoAnswer):
            self.compare("variances", _span(solved.variance()), oracle.variance)
        with suppress(NoAnswer):
            law = solved.law(4)
            for x, chance in law.chances:
                self.compare("chances", _span(chance), oracle.chance(x.__eq__), f" of {x}")
            listed = dict(law.chances)
            self.compare("chances", _span(law.rest), oracle.chance(lambda x: x not in listed))
        with suppress(NoAnswer):
            x = self.rng.choice(sorted(oracle.law[0], key=abs)[:8] or [Fraction(0)])
            for said, event in zip(solved.at(x), (x.__eq__, x.__ge__), strict=True):
                self.compare("chances", _span(said), oracle.chance(event), f" at or below {x}")

    def solve(self, **options):
        def solver(_, values):
            solution = symbolic.solve(self.game, values, **options)
            self.counts["proofs"] += solution.theorem is not None
            return solution.solved

        self.force(solver, uniform="policy" in options)

    def derive(self, deriver):
        values, symbols = self.sample.values, self.sample.symbols
        if deriver is None:
            derived = symbolic.derive(self.game, *symbols)
            self.counts["proofs"] += sum(each.theorem is not None for each in derived.values())
            found = derived.stated
        else:
            found = deriver(self.game.compile(), values, symbols)
        self.counts["applied"] += 1
        self.counts["in a chance"] += bool({"p", "q"} & set(symbols))
        for point in formulas.points(self.sample, found, self.rng):
            for name, formula in found.items():
                if formulas.holds(formula.where, point):
                    with self.answering(point), suppress(formulas.Unsettled):
                        self.compare_formula(name, formula, point)

    def compare_formula(self, name, formula, point):
        claims = formulas.claims(name, formula, point, self.close_oracle, self.sample.has_fee)
        for where, said, truth in claims:
            if said == formulas.INFINITE and not truth.is_within(TIGHT):
                continue
            if said is None or not said.meets(truth):
                where = f": {name} = {formula.everywhere} if {formula.where}, at {where}"
            self.compare("formulas", said, truth, where)

    def expand(self, expander):
        terms = self.rng.choice((1, 2))
        if expander is None:
            expanded = symbolic.expand(self.game, "n", terms=terms)
        else:
            expanded = expander(self.game.compile(), self.sample.values, "n", terms)
        self.counts["applied"] += 1

        def truth(name, size):
            if size > LARGEST_POOLED and ", d(n))" in self.sample.source:
                return None
            with suppress(Faulty, Endless):
                oracle = self.oracle_at(self.sample.values | {"n": size}, most_runs=150 * size)
                return oracle.value if name == "mean" else oracle.variance

        least = max([4, *self.sample.late]) + 1
        for name in {"mean", "variance"} & expanded.keys():
            errors = formulas.expansion_errors(expanded[name], "n", partial(truth, name), least)
            for sizes, is_false in errors:
                wrong = f"{name} = {expanded[name]!r} fails at n = {sizes}"
                self.note("expansions", wrong if is_false else None)
