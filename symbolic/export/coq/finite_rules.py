"""The kernel's rules `finite_game` and `finite_with_tail`. Coq checks the table by computing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from symbolic.export.coq import arithmetic_games
from symbolic.export.coq.arithmetic_games import ArithmeticGame, draft_text, state_variables
from symbolic.export.coq.definitions import Definition, is_duel
from symbolic.export.coq.expressions import constant
from symbolic.export.coq.game_rules import Region
from symbolic.export.coq.games import Games
from symbolic.export.coq.python_games import PythonGame
from symbolic.export.coq.syntax import Text, binders, call, cases, numeral, rational, refuse
from symbolic.export.coq.tables import Entry, Key, Table
from symbolic.export.coq.terms import Rationals, Reals, Replayed
from symbolic.kernel.games import Play, finite
from symbolic.kernel.games.bellman import Means
from symbolic.kernel.terms import Term
from symbolic.language.machine import Machine, State
from symbolic.language.numbers import Number

ROWS_IN_A_PART = 200


class Tables:
    """Replays the rules, and keeps the text that computes: keys, drafts and rows."""

    def __init__(self, games: Games, show: Replayed) -> None:
        self.games = games
        self.show = show
        self.modules: list[str] = []

    def finite_game(self, term: Term, table: finite.Table) -> list[str]:
        module, _, value = self._add(term, table, ())
        checked = f"{module}.computed {module}.rows {rational(value)} otherwise"
        if is_duel(Play.of(term).program):
            return _by_computing(f"finite_duel _ {checked} _")
        return _by_computing(f"Finite.finite_game _ {checked} eq_refl _")

    def finite_with_tail(
        self,
        term: Term,
        table: finite.Table,
        exits: finite.Exits,
        means: Means,
        ceilings: Sequence[Term],
        floor: Term,
    ) -> list[str]:
        region = Region(self.games, self.show, term, means)
        module, rows, value = self._add(term, table, exits)
        first = len(means) * (5 if region.has_choices else 3)
        places = {(point, tuple(numbers)): first + n for n, (point, numbers, _) in enumerate(exits)}
        reached = {key: entry.value for key, entry in rows.items() if not entry.rank}
        listed = [f"({_key(region.game, key, module)}, {rational(v)})" for key, v in reached.items()]
        means_text = "(claimed claims 0 earns)"
        rule = f"Finite.finite_with_tail g {module}.computed {module}.rows _ _ inside"
        return [
            *region.opening(first + len(exits)),
            *(region.enclosed(means_text, ceilings, floor) if region.has_choices else region.enclosed_by_chance()),
            *_inside(region, module),
            f"assert (covered : Forall (is_exit {module}.state_of (region typed claims) {means_text})",
            f"  ({' :: '.join([*listed, 'nil'])})).",
            "{",
            *(_exit(region.game, module, key, worth, places[key]) for key, worth in reached.items()),
            "  apply Forall_nil. }",
            *_by_computing(f"{rule} {rational(value)} otherwise enclosed told covered _"),
        ]

    def _add(
        self, term: Term, table: finite.Table, exits: finite.Exits
    ) -> tuple[str, dict[Key, Entry], Number]:
        """Write a module with the table. Give its name, its rows and the value at the start."""
        play, game = Play.of(term), self.games.definition(term)
        machine, name = finite.machine_of(play), f"Table{len(self.modules) + 1}"
        played = game.played(play, Reals())
        if isinstance(game, PythonGame):
            expand, computed = game.explorer(machine), _computed_exactly(game, played)
        elif isinstance(game, ArithmeticGame):
            trees = {p: game.round_as_defined(play, p, state_variables(play, p)) for p in game.labels}
            expand = arithmetic_games.explorer(play, trees)
            computed = _computed_by_drafts(game, played, play, trees)
        worths = {(point, tuple(numbers)): worth for point, numbers, worth in exits}
        states = Table(expand, _value_at(machine, table, worths), worths)
        rows = states.duel() if is_duel(play.program) else states.solitary(play.sign)
        self.modules.append("\n".join([f"Module {name}.", *computed, *_rows(game, rows), f"End {name}."]))
        return name, rows, rows[0, ()].value


def _by_computing(proof: str) -> list[str]:
    return [f"refine (eq_trans ({proof}) _).", "- vm_cast_no_check (eq_refl true).", "- exact_number."]


def _value_at(
    machine: Machine, table: finite.Table, exits: Mapping[Key, Number]
) -> Callable[[Key], Number]:
    """The worth of the state at which a round begins, by the kernel's table."""

    def entered(key: Key) -> tuple[Number, State | None]:
        held = [finite.as_held(each) if type(each) is Fraction else each for each in key[1]]
        return machine.enter(key[0], held) if key[0] else machine.start

    edges = [(*entered(key), worth) for key, worth in exits.items()]
    known = {state: worth - reward for reward, state, worth in edges if state is not None}
    graph = finite.explore(machine, len(table), known) or {}
    values = {None: 0, **known, **{state: row[0] for state, row in zip(graph, table, strict=True)}}

    def value_at(key: Key) -> Number:
        reward, state = entered(key)
        if state not in values:
            refuse("a table that stops in the middle of a round")
        return reward + values[state]

    return value_at


def _key(game: Definition, key: Key, module: str = "") -> Text:
    point, values = key
    if isinstance(game, PythonGame):
        return call(game.constructor(point), *map(constant, values))
    name = ".".join(filter(None, [module, game.labels[point]]))
    return call(name, *(call("Q2Qc", rational(each)) for each in values))


def _rows(game: Definition, rows: Mapping[Key, Entry]) -> list[str]:
    """The rows, in parts that are short enough for Coq's parser."""
    lines = [
        f"  ({_key(game, key)}, Entry {rational(value)} {rational(ceiling)} {rank}) ::"
        for key, (value, ceiling, rank) in rows.items()
    ]
    parts = [lines[first : first + ROWS_IN_A_PART] for first in range(0, len(lines), ROWS_IN_A_PART)]
    text = ["Definition rows0 : list (key * entry) := nil."]
    for place, part in enumerate(reversed(parts)):
        text += [f"Definition rows{place + 1} : list (key * entry) :=", *part, f"  rows{place}."]
    return [*text, f"Definition rows := rows{len(parts)}."]


def _patterns(game: Definition, label: Callable[[int], str]) -> dict[int, tuple[str, list[str]]]:
    """For each point, a pattern for its states, and the variables that the pattern binds."""
    found = {}
    for point in game.labels:
        names = [f"v{place}" for place in range(len(game.program.live[point]) if point else 0)]
        found[point] = " ".join([label(point), *names]), names
    return found


def _keys(game: Definition, label: Callable[[int], str], same: str, digest: str) -> list[str]:
    hashes = [
        (pattern, " :: ".join([f"{point}%Z", *(f"{digest} {name}" for name in names), "nil"]))
        for point, (pattern, names) in _patterns(game, label).items()
    ]
    return [
        "Definition same (a b : key) : sumbool (a = b) (a <> b).",
        f"Proof. decide equality; apply {same}. Defined.",
        f"Definition hashed (x : key) : list Z := {cases('x', hashes)}.",
    ]


def _computed_exactly(game: PythonGame, played: Text) -> list[str]:
    return [
        f"Definition key := {game.module}.state.",
        *_keys(game, game.constructor, "Values.same_object", "Values.digest"),
        f"Definition computed : computable {played.at(0)} key := exactly _ _ _ same hashed.",
        "Import Values Values.Python.",
        *(f"Local Open Scope {each}_scope." for each in ("Z", "string", "python")),
    ]


def _computed_by_drafts(
    game: ArithmeticGame, played: Text, play: Play, trees: Mapping[int, arithmetic_games.Round]
) -> list[str]:
    """Keys with rationals in place of reals, and the rounds over them."""
    constructors, states, drafts = [], [], []
    for point, (pattern, names) in _patterns(game, game.labels.__getitem__).items():
        numbers = [call("this", Text(name)) for name in names]
        known = dict(zip(state_variables(play, point), numbers, strict=True))
        constructors.append(f"| {game.labels[point]}{binders(names, 'Qc')}")
        states.append((pattern, call(game.constructor(point), *(call("Q2R", n) for n in numbers)).text))
        drafts.append((pattern, draft_text(trees[point], known, game.labels.__getitem__).text))
    return [
        f"Inductive key := {' '.join(constructors)}.",
        *_keys(game, game.labels.__getitem__, "Qc_eq_dec", "Qnum"),
        f"Definition state_of (x : key) := {cases('x', states)}.",
        f"Definition drafted (x : key) : draft key :=\n  {cases('x', drafts)}.",
        "Lemma distinct a b : state_of a = state_of b -> a = b.",
        "Proof. destruct a, b; intros [=]; trivial; f_equal; now apply canonical_real. Qed.",
        f"Lemma alike x : shadows state_of (drafted x) (rules {played.at(0)} (state_of x)).",
        f"Proof. destruct x; lazy beta iota delta [drafted]; unfold state_of at 2;",
        f"  cbv beta iota delta [rules {game.name} {game.module}.rules]; shadow ltac:(unfold state_of). Qed.",
        f"Definition computed := Build_computable _ {played.at(0)} key",
        "  state_of drafted Start same hashed distinct eq_refl alike.",
    ]


def _inside(region: Region, module: str) -> list[str]:
    """A test of a key that holds wherever the invariant does, so that no row lies in the region."""
    branches, proofs = [], []
    patterns = _patterns(region.game, lambda point: f"{module}.{region.game.labels[point]}")
    for point, (pattern, names) in patterns.items():
        if point not in region.stages:
            branches.append((pattern, "false"))
            proofs.append("{ destruct there. }")
            continue
        stage = region.stages[point]
        exact = {v: call("this", Text(n)) for v, n in zip(stage.variables, names, strict=True)}
        real = {variable: call("Q2R", number) for variable, number in exact.items()}
        test, claim = Rationals(exact)(stage.invariant), Reals(real)(stage.invariant)
        branches.append((pattern, test.text))
        proofs.append(f"{{ refine (@tells_true {test.at(0)} {claim.at(0)} _ there). exact_number. }}")
    split = " | ".join(" ".join(names) for _, names in patterns.values())
    return [
        f"pose (inside := fun x => {cases('x', branches)}).",
        f"assert (told : forall x, region typed claims ({module}.state_of x) -> inside x = true).",
        f"{{ intros x [_ there]. destruct x as [{split}].",
        *(f"  {each}" for each in proofs),
        "}",
    ]


def _exit(game: Definition, module: str, key: Key, worth: Number, obligation: int) -> str:
    state = call(game.constructor(key[0]), *map(numeral, key[1]))
    return (
        f"  apply (exit_covered {state.at(0)} {numeral(worth).at(0)}); "
        f"[unfold {module}.state_of; f_equal; exact_number | exact_number "
        f"| split; [guarded | exact (proj1 o{obligation})] | exact (proj2 o{obligation}) |]."
    )
