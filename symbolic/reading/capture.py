"""The self-contained source of a decorated function, with the helpers and constants it uses."""

import ast
import inspect
import random
import sys
import textwrap
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from symbolic.core.errors import BadInput
from symbolic.core.values import literal
from symbolic.frontend.importing import exact_value
from symbolic.frontend.script import assigned_names, parameters
from symbolic.frontend.vocabulary import LIBRARY

_STAND_INS = {"symbolic.reading.pieces": "symbolic"}
_LIBRARIES = {"math", "random", "itertools", "collections", "dataclasses", "enum", "numpy"}
_LIBRARIES |= {"statistics", "time", "typing"}
_ADVICE = "Put the game in a file or a notebook, or pass its text to Game.from_source."


def capture(function: Callable[..., Any], goal: str) -> tuple[str, tuple[int, ...]]:
    """A game file for `function`, and the line that each of its lines came from."""
    collector = _Collector(function.__name__)
    decorator = "@game" if goal == "max" else f"@game(goal={goal!r})"
    collector.add_function(function, function.__name__, decorator)
    first = function.__code__.co_firstlineno
    heading = ["from symbolic import game", *sorted(collector.imports), *collector.constants]
    lines = [(line, first) for line in dict.fromkeys(heading)] + collector.functions
    return "".join(f"{text}\n" for text, _ in lines), tuple(number for _, number in lines)


class _Collector:
    def __init__(self, game: str) -> None:
        self.game = game
        self.seen: dict[str, Any] = {}
        self.imports: set[str] = set()
        self.constants: list[str] = []
        self.functions: list[tuple[str, int]] = []

    def add_function(self, function: Any, name: str, decorator: str = "") -> None:
        try:
            raw, first = inspect.getsourcelines(function)
        except (OSError, TypeError):
            raise BadInput(f"Python has not kept the source of `{name}`", _ADVICE) from None
        indent = len(raw[0]) - len(raw[0].lstrip())
        lines = [line.removeprefix(raw[0][:indent]).rstrip() for line in raw]
        try:
            node = ast.parse("\n".join(lines)).body[0]
        except SyntaxError:
            node = ast.Pass()
        if not isinstance(node, ast.FunctionDef):
            raise BadInput(f"`{name}` must be defined with `def`")
        self.add_names(function, node)
        lines[node.lineno - 1] = lines[node.lineno - 1].replace(f" {node.name}", f" {name}", 1)
        numbered = [(text, first + i) for i, text in enumerate(lines)][node.lineno - 1 :]
        self.functions += [(text, first) for text in ["", "", *filter(None, [decorator])]]
        self.functions += numbered

    def add_class(self, kind: type, name: str) -> None:
        try:
            raw, first = inspect.getsourcelines(kind)
        except (OSError, TypeError):
            raise BadInput(f"Python has not kept the source of `{name}`", _ADVICE) from None
        lines = textwrap.dedent("".join(raw)).splitlines()
        node: Any = ast.parse("\n".join(lines)).body[0]
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
        outside, rest = vars(sys.modules[kind.__module__]), [*node.bases, *node.decorator_list]
        rest += [part for part in node.body if part not in methods]
        for word in sorted(_free_names(*rest) & outside.keys() - assigned_names(*rest)):
            self.use(word, outside[word])
        for method in methods:
            function = vars(kind)[method.name]
            self.add_names(getattr(function, "fget", None) or inspect.unwrap(function), method)
        self.functions += [("", first), *((text, first + i) for i, text in enumerate(lines))]
        self.functions += [(f"{name} = {kind.__name__}", first)] * (name != kind.__name__)

    def add_names(self, function: Any, node: ast.FunctionDef) -> None:
        outside = dict(function.__globals__)
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            try:
                outside[name] = cell.cell_contents
            except ValueError:
                outside.pop(name, None)
        defaults = parameters(node)
        declared = (part for part in ast.walk(node) if isinstance(part, ast.Global | ast.Nonlocal))
        own = assigned_names(*node.body) - {name for part in declared for name in part.names}
        free = _free_names(*node.body) - defaults.keys() - own
        used = []
        for name, given in inspect.signature(function).parameters.items():
            if isinstance(default := defaults[name], ast.Name):
                used.append((default.id, given.default))
            elif default:
                free |= _free_names(default)
        used += [(name, outside[name]) for name in free if name in outside]
        for name, value in sorted(used, key=lambda pair: pair[0]):
            self.use(name, value)

    def use(self, name: str, value: Any) -> None:
        """The file has one namespace, where Python has one for each module and closure."""
        if name in self.seen and self.seen[name] is not value and _differ(self.seen[name], value):
            cause = f"`{name}` means two different things in this game and its helpers"
            raise BadInput(cause, "Rename one of them.")
        if name not in self.seen and name != self.game:
            self.seen[name] = value
            self.add(name, value)

    def add(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            self.imports.add(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif full := _library_name(value):
            module, _, word = full.rpartition(".")
            self.imports.add(f"from {module} import {word}" + f" as {name}" * (name != word))
        elif made := _made_by_library(value):
            self.imports.add(f"import {made.partition('.')[0]}")
            self.constants.append(f"{name} = {made}")
        elif isinstance(value, type):
            self.add_class(value, name)
        elif callable(value) and isinstance(plain := inspect.unwrap(value), FunctionType):
            if plain is not value and not hasattr(value, "cache_info"):
                raise BadInput(f"the helper `{name}` has a decorator, which a game cannot follow")
            if plain is not value:
                self.imports.add("import functools")
            self.add_function(plain, name, "@functools.cache" * (plain is not value))
        else:
            self.constants.append(f"{name} = {literal(exact_value(value, f'`{name}`'))}")


def _free_names(*nodes: ast.AST) -> set[str]:
    """The names that these nodes read, apart from annotations and a comprehension's own."""
    names: set[str] = set()
    for node in nodes:
        match node:
            case ast.Name(name):
                names.add(name)
            case ast.AnnAssign(value=value):
                names |= _free_names(*filter(None, [value]))
            case ast.Lambda(args, body):
                names |= _free_names(body) - {arg.arg for arg in args.args}
            case _:
                loops = getattr(node, "generators", [])
                own = assigned_names(*(loop.target for loop in loops))
                names |= _free_names(*ast.iter_child_nodes(node)) - own
                names |= _free_names(*(loop.iter for loop in loops[:1]))
    return names


def _library_name(value: Any) -> str | None:
    module = getattr(value, "__module__", None) or type(getattr(value, "__self__", 0)).__module__
    module = "random" if module in ("random", "_random") else _STAND_INS.get(module, module)
    full = f"{module}.{getattr(value, '__name__', '')}"
    if module.startswith("numpy.random") and callable(value):
        return f"numpy.random.{value.__name__}"
    is_library = module in _LIBRARIES and callable(value)
    return full if full in LIBRARY or is_library else None


def _made_by_library(value: Any) -> str | None:
    """The call that makes a source of random numbers, or an array, like this one."""
    if isinstance(value, random.Random):
        return "random.Random()"
    if not type(value).__module__.startswith("numpy"):
        return None
    if type(value).__name__ == "ndarray":
        return f"numpy.array({literal(exact_value(value.tolist(), 'an array'))})"
    makers = {"Generator": "default_rng", "RandomState": "RandomState"}
    return (
        f"numpy.random.{makers[type(value).__name__]}()" if type(value).__name__ in makers else None
    )


def _differ(a: Any, b: Any) -> bool:
    return (a != b) is not False
