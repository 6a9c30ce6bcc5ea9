"""A script, taken apart into functions and classes, while it is being rewritten."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from symbolic.core.errors import DiceproofError
from symbolic.core.exact import constant_value
from symbolic.core.ir import Value
from symbolic.frontend.compiler import Compiler
from symbolic.frontend.script import Script
from symbolic.frontend.vocabulary import LIBRARY
from symbolic.rewriting.trees import (
    Block,
    Node,
    bound,
    cloned,
    is_library,
    placed,
    reads,
    rewrite,
    stem,
    walk,
)

TOP = "script#0"
"""The top level, as a function."""


@dataclass(eq=False)
class Function:
    name: str
    parameters: list[str]
    body: Block
    lineno: int
    defaults: dict[str, Node] = field(default_factory=dict)
    marks: dict[str, Node] = field(default_factory=dict)
    """Its decorators, by their full names."""
    doc: str = ""
    rest: str | None = None
    """The parameter that is `*args`."""

    @property
    def is_generator(self) -> bool:
        return any(isinstance(node, ast.Yield) for node in walk(self.body))


@dataclass(eq=False)
class Class:
    name: str
    bases: list["Class"] = field(default_factory=list)
    methods: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    """The top-level variable that holds each attribute of the class."""
    fields: dict[str, Node] | None = None
    """For a dataclass or a named tuple, its fields and their defaults."""
    is_tuple: bool = False
    members: dict[str, Node] | None = None
    """For an enumeration, its members and their values."""
    maker: str = ""
    """The function that makes an object."""

    @property
    def lineage(self) -> list["Class"]:
        return [self, *(older for base in self.bases for older in base.lineage)]

    def method(self, word: str) -> str | None:
        return next((each.methods[word] for each in self.lineage if word in each.methods), None)


@dataclass
class Simulation:
    functions: dict[str, Function] = field(default_factory=dict)
    classes: dict[str, Class] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)
    """The function of each of the script's variables. A made-up one is local where it is bound."""
    constants: dict[str, Node] = field(default_factory=dict)
    root: str = TOP
    """The function that sets the game up and plays it."""
    played: str = TOP
    """The script's own function that `root` calls."""
    notes: list[str] = field(default_factory=list)
    """What the user must know about this reading."""
    count: int = 0

    @property
    def game(self) -> Function:
        return self.functions[self.root]

    @property
    def bodies(self) -> Block:
        """The outermost statements of all the functions."""
        return [statement for each in self.functions.values() for statement in each.body]

    def fresh(self, word: str) -> str:
        self.count += 1
        return f"{stem(word)}#{self.count}"

    def define(self, word: str, parameters: list[str], body: Block, at: Node) -> str:
        function = Function(self.fresh(word), parameters, body, at.lineno)
        self.functions[function.name] = function
        return function.name

    def variables(self, function: Function) -> set[str]:
        names = bound(function.body) | set(function.parameters)
        return {each for each in names if self.owners.get(each, function.name) == function.name}

    def outside(self, function: Function) -> set[str]:
        """The variables of other functions that this one names."""
        names = (reads(function.body) | bound(function.body)) - self.variables(function)
        names -= {*self.functions, *self.classes, *self.constants}
        return {each for each in names if "#" in each[1:]}

    def named(self, root: Node) -> set[str]:
        """The functions that a tree calls or mentions, with the methods that it may call."""
        names = reads(root)
        words = {node.attr for node in walk(root) if isinstance(node, ast.Attribute)}
        for each in self.classes.values():
            names |= {full for word, full in each.methods.items() if word in words}
            if each.name in names and each.maker:
                names |= {each.maker, *filter(None, [each.method("__call__")])}
        return names & self.functions.keys()

    def reached(self, starts: Iterable[str]) -> set[str]:
        found, pending = set[str](), list(starts)
        while pending:
            if (each := pending.pop()) not in found:
                found.add(each)
                function = self.functions[each]
                pending += self.named([*function.body, *function.defaults.values()])
        return found

    def spreading(self, holds: Callable[[Function], bool]) -> set[str]:
        """The functions of which this holds, and all that lead to them."""
        found = {key for key, function in self.functions.items() if holds(function)}
        named = {key: self.named(function.body) for key, function in self.functions.items()}
        while more := {key for key in named.keys() - found if named[key] & found}:
            found |= more
        return found

    def keep(self, names: set[str]) -> None:
        self.functions = {key: each for key, each in self.functions.items() if key in names}

    def rewrite(self, change: Callable[[Node], Node]) -> None:
        for function in list(self.functions.values()):
            function.body = rewrite(function.body, change)


def arguments(node: Node, function: Function) -> dict[str, Node] | str:
    """The argument for each parameter, in the order of evaluation, or else what is wrong."""
    words = {stem(each): each for each in function.parameters}
    called = stem(function.name)
    if any(isinstance(arg, ast.Starred) for arg in node.args):
        return f"the arguments of {called}() must be written out, without `*`"
    args = list(node.args)
    if function.rest:
        place = function.parameters.index(function.rest)
        packed = placed(ast.Tuple(args[place:], ast.Load()), function)
        args[place:] = [packed] * (len(args) >= place)
    if len(args) > len(function.parameters):
        return f"{called}() is given too many arguments"
    given = dict(zip(function.parameters, args, strict=False))
    for keyword in node.keywords:
        if keyword.arg not in words:
            return f"{called}() has no parameter `{keyword.arg or '**'}`"
        if words[keyword.arg] in given:
            return f"{called}() is given too many arguments"
        given[words[keyword.arg]] = keyword.value
    for each in function.parameters:
        if each not in given:
            if each not in function.defaults:
                return f"{called}() needs a value for `{stem(each)}`"
            given[each] = cloned(function.defaults[each])
    return given


def value_of(node: Node) -> Value | None:
    """The value of an expression without variables, if it has one."""
    if any(not (is_library(each) and each in LIBRARY) for each in reads(node)):
        return None
    try:
        return constant_value(Compiler(Script()).evaluate(node)[0], {})
    except DiceproofError:
        return None  # Not a constant. If the game needs it, the compiler says why.
