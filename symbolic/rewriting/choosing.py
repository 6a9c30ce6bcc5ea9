"""Find the function that plays one game."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from symbolic.core.errors import BadInput
from symbolic.frontend.syntax import suggestion
from symbolic.rewriting.arguments import Arguments
from symbolic.rewriting.libraries import is_draw
from symbolic.rewriting.printing import printed
from symbolic.rewriting.simulation import TOP, Function, Simulation
from symbolic.rewriting.trees import (
    Comprehension,
    Node,
    callee,
    is_none,
    reads,
    spelled,
    statements,
    stem,
    walk,
)

MANY = 100
"""A loop with at least so many rounds, around a function that rolls, is taken for the trials."""

WHOLE_SCRIPT = "__main__"
_TRIAL_WORDS = re.compile("trial|sim|iter|games|runs|sample|experiment|rep", re.IGNORECASE)
_MAPS = ("map", "imap", "imap_unordered", "starmap")


def titles(simulation: Simulation) -> dict[str, str]:
    """The name by which `--function` knows each function that it can name."""
    found = {key: stem(key) for key in simulation.functions if simulation.owners.get(key) == TOP}
    for home in simulation.classes.values():
        found |= {
            full: f"{stem(home.name)}.{word}"
            for word, full in home.methods.items()
            if word[:2] != "__"
        }
    return found | {TOP: WHOLE_SCRIPT}


def returns_a_value(function: Function) -> bool:
    return any(isinstance(n, ast.Return) and not is_none(n.value) for n in walk(function.body))


def choose_game(simulation: Simulation, wanted: str | None) -> tuple[str, bool]:
    """The function, and whether the script itself repeats it in a loop of trials."""
    named = titles(simulation)
    marked = [key for key, each in simulation.functions.items() if "symbolic.game" in each.marks]
    run = simulation.reached([TOP])
    is_run = wanted is None or wanted in (named.get(key) for key in run)
    if not marked and is_run and run & _Chooser(simulation).rolling:
        simulation.keep(run)  # What the script never calls says nothing of what it is after.
        for home in simulation.classes.values():
            home.methods = {word: full for word, full in home.methods.items() if full in run}
            home.maker = home.maker if home.maker in run else ""
    chooser = _Chooser(simulation)
    found = dict.fromkeys(marked, False) or chooser.candidates()
    if wanted is not None:
        by_title = {title: key for key, title in named.items()}
        if wanted not in by_title:
            cure = suggestion(wanted, by_title) or f"It has {', '.join(by_title)}."
            raise BadInput(f"this file has no function `{wanted}`", cure)
        return by_title[wanted], found.get(by_title[wanted], False)
    if not found:
        raise BadInput("there is no game here", "Put @game on the line above the game's `def`.")
    if len(found) > 1:
        listed = [f"`{named.get(key, stem(key))}`" for key in found]
        count = "several" if listed[2:] else "two"
        cause = f"there are {count} games here, {', '.join(listed[:-1])} and {listed[-1]}"
        line = simulation.functions[list(found)[1]].lineno if marked else None
        raise BadInput(cause, f"Name one: --function {listed[0].strip('`')}.", line=line)
    return next(iter(found.items()))


def loops_of_trials(simulation: Simulation, played: str) -> list[tuple[Function, Node]]:
    """Those that a function has, or leads to."""
    chooser = _Chooser(simulation)
    functions = (simulation.functions[key] for key in sorted(simulation.reached([played])))
    return [(each, loop) for each in functions for loop, _ in chooser.trials(each.body)]


def returns_a_table(simulation: Simulation, played: str) -> bool:
    return _Chooser(simulation).gives_a_table(simulation.functions[played])


class _Chooser:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.arguments = simulation, Arguments(simulation)
        self.titles = titles(simulation)
        self.rolling = simulation.spreading(lambda each: self.draws(each.body))

    def draws(self, root: Node) -> bool:
        """Whether a tree itself calls a function of `random`, or what looks like one."""
        methods = {
            node.func.attr
            for node in walk(root)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        }
        own = {word for home in self.simulation.classes.values() for word in home.methods}
        drawing = {
            "integers",
            "randint",
            "randrange",
            "choice",
            "choices",
            "random",
            "shuffle",
            "sample",
            "uniform",
            "permutation",
            "binomial",
            "geometric",
        }
        return any(map(is_draw, reads(root))) or bool(methods - own & drawing)

    def rollers(self, root: Node) -> set[str]:
        return self.simulation.named(root) & self.rolling

    def is_many(self, count: Node) -> bool:
        size = self.arguments.number(count)
        if size is not None:
            return size >= MANY
        return bool(_TRIAL_WORDS.search(spelled(count))) or any(
            isinstance(node, ast.BinOp)
            and isinstance(node.op, ast.Div)
            and spelled(node.right) == spelled(count)
            for each in self.simulation.functions.values()
            for node in walk(each.body)
        )

    def repeated(self, node: Node) -> list[Node] | None:
        """What a loop of trials repeats, if this is one."""
        match node:
            case ast.For(_, ast.Call(ast.Name("builtins.range"), [*_, count]), body) if (
                self.is_many(count)
            ):
                return body
            case ast.While(ast.Compare(ast.Name(word), [ast.Lt() | ast.LtE()], [count]), body) if (
                self.is_many(count)
            ):
                steps = (
                    each
                    for each in body
                    if isinstance(each, ast.AugAssign) and getattr(each.value, "value", 0) == 1
                )
                return body if any(word in reads(each) for each in steps) else None
            case ast.Call(ast.Attribute(_, word) | ast.Name(word), [function, _, *_]) if (
                word.rpartition(".")[2] in _MAPS
            ):
                return [getattr(function, "body", function)]
            case _ if (
                isinstance(node, Comprehension)
                and callee(source := node.generators[0].iter) == "builtins.range"
            ):
                parts = [
                    node.value if isinstance(node, ast.DictComp) else node.elt,
                    *node.generators[0].ifs,
                ]
                return parts if self.is_many(source.args[-1]) else None  # type: ignore[attr-defined]
        return None

    def trials(self, root: Node) -> Iterator[tuple[Node, list[Node]]]:
        """The outermost loops of trials that roll."""
        for node in root if isinstance(root, list) else [root]:
            inside = self.repeated(node)
            if inside and (self.draws(inside) or self.rollers(inside)):
                yield node, inside
            else:
                yield from self.trials(list(ast.iter_child_nodes(node)))

    def unit(self, inside: list[Node]) -> str | None:
        """The function that is all of one trial, if one is, and its result is gathered as it is."""
        rollers = self.rollers(inside) & self.titles.keys()
        if (
            self.draws(inside)
            or len(rollers) != 1
            or not returns_a_value(self.simulation.functions[only := rollers.pop()])
        ):
            return None
        mentions = [
            n
            for n in walk(inside)
            if getattr(n, "id", None) == only
            or (
                only
                in self.simulation.named(n) - self.simulation.named(list(ast.iter_child_nodes(n)))
            )
        ]
        loops = (n for n in walk(inside) if isinstance(n, ast.For | ast.While | Comprehension))
        if self.gives_a_table(self.simulation.functions[only], (ast.List, ast.ListComp)):
            return None
        if len(mentions) != 1 or any(mentions[0] in walk(loop) for loop in loops):
            return None
        return only

    def is_tested(self, inside: list[Node]) -> bool:
        """Whether a trial asks a question about a number, which the script is then after."""
        tests = (node for node in walk(inside) if isinstance(node, ast.Compare | ast.BinOp))
        results = {
            t.id
            for s in walk(inside)
            if isinstance(s, ast.Assign) and self.rollers(s.value)
            for t in walk(s.targets)
            if isinstance(t, ast.Name)
        }
        for node in tests:
            is_word = any(isinstance(getattr(p, "value", None), str | bool) for p in walk(node))
            is_sum = isinstance(getattr(node, "op", None), ast.Add)
            if (self.rollers(node) or reads(node) & results) and not is_word and not is_sum:
                return True
        return False

    def shows_a_result(self, function: Function) -> bool:
        """Whether it returns a value, or prints one outside its loops."""
        looping = {
            id(s)
            for each in statements(function.body)
            if isinstance(each, ast.For | ast.While)
            for s in statements(each.body)
        }
        values = (
            v for s in statements(function.body) if id(s) not in looping for v in printed(s) or ()
        )
        return returns_a_value(function) or any(
            not isinstance(each, ast.Constant) for each in values
        )

    def gives_a_table(
        self, function: Function, tables: Any = ast.List | ast.Dict | Comprehension
    ) -> bool:
        """Whether what it returns is all its trials' results, and not a figure made of them."""
        for node in walk(function.body):
            if isinstance(node, ast.Return) and node.value:
                values = self.arguments.given.get(getattr(node.value, "id", ""), [node.value])
                if any(
                    isinstance(each, tables)
                    or callee(each).endswith(("Counter", "zeros"))
                    or isinstance(getattr(each, "left", None), ast.List)
                    for each in values
                ):
                    return True
        return False

    def candidates(self) -> dict[str, bool]:
        simulation = self.simulation
        loops = {
            key: own
            for key, each in simulation.functions.items()
            if (own := list(self.trials(each.body)))
        }
        inner = simulation.reached(
            key for each in loops.values() for _, inside in each for key in self.rollers(inside)
        )
        found: dict[str, bool] = {}
        for key in [key for key in loops if key not in inner]:
            holder = simulation.functions[key]
            for _, inside in loops[key]:
                unit = self.unit(inside)
                asks = (
                    self.is_tested(inside)
                    and self.shows_a_result(holder)
                    and not self.gives_a_table(holder)
                )
                if unit and not asks:
                    found[unit] = True
                else:
                    found.setdefault(
                        self.user_of(key) if self.gives_a_table(holder) else key, False
                    )
        return found or dict.fromkeys(self.outermost(), False)

    def user_of(self, key: str) -> str:
        users = [
            other
            for other, each in self.simulation.functions.items()
            if key in self.simulation.named(each.body)
        ]
        return users[0] if len(users) == 1 else key

    def outermost(self) -> list[str]:
        """Without trials: the functions that roll and that no other calls, or what they pass on."""
        functions = self.simulation.functions
        rolling = [key for key in functions if key in self.rolling and key in self.titles]
        called = self.simulation.reached(
            each for key in rolling for each in self.rollers(functions[key].body) - {key}
        )
        found = [key for key in rolling if key not in called] or rolling
        plain = [key for key in found if "." not in self.titles[key]]
        found = [TOP] if TOP in found else plain or found
        return list(dict.fromkeys(each for key in found for each in self.passed_on(key, {key})))

    def passed_on(self, key: str, seen: set[str]) -> list[str]:
        """A function that only calls others, and returns nothing, stands for them."""
        function = self.simulation.functions[key]
        rollers = sorted(
            self.rollers(function.body) & self.titles.keys() - seen,
            key=lambda each: self.simulation.functions[each].lineno,
        )
        if returns_a_value(function) or self.draws(function.body) or not rollers:
            return [key]
        calls = [
            n
            for n in walk(function.body)
            if isinstance(n, ast.Call) and self.rollers(n.func) & set(rollers)
        ]
        looped = any(isinstance(n, ast.While) and self.rollers(n) for n in walk(function.body))
        combined = any(
            isinstance(n, ast.BinOp | ast.Compare | ast.AugAssign) for n in walk(function.body)
        )
        counted = any(
            isinstance(n, ast.For | Comprehension) and self.rollers(n) for n in walk(function.body)
        )
        is_game = looped or (
            combined
            and self.shows_a_result(function)
            and (len(calls) > 1 or (counted and not self.averages(function)))
        )
        return (
            [key]
            if is_game
            else [found for each in rollers for found in self.passed_on(each, seen | {each})]
        )

    def averages(self, function: Function) -> bool:
        return any(isinstance(node, ast.Div) for node in walk(function.body))
