"""What a class statement defines, as functions and variables."""

import ast

from symbolic.rewriting.simulation import Class, Simulation
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    call,
    callee,
    cloned,
    code,
    constant,
    name,
    placed,
    refusal,
    stem,
)

NEW = "#new"
"""`#new(class)` is an object without attributes. Each such call is a site."""

_ENUMERATIONS = ("enum.Enum", "enum.IntEnum", "enum.StrEnum")
_IGNORED = ("builtins.object", "abc.ABC")
_SPECIAL = {"__init__", "__post_init__", "__call__", "__str__", "__repr__"}


def inherit(simulation: Simulation, found: Class, marks: list[Node]) -> str:
    """Take in a class's bases and decorators. Returns what is wrong with them, if anything."""
    problem = ""
    for mark in marks:
        full = callee(mark) or getattr(mark, "id", "")
        if full in simulation.classes and not found.bases:
            found.bases.append(simulation.classes[full])
        elif full in ("dataclasses.dataclass", "typing.NamedTuple"):
            inherited = next((base.fields for base in found.lineage if base.fields), {})
            found.fields, found.is_tuple = dict(inherited), full.endswith("Tuple")
        elif full in _ENUMERATIONS:
            found.members, found.is_tuple = {}, full != _ENUMERATIONS[0]
        elif full not in _IGNORED:
            problem = f"`{stem(found.name)}` may have one base, which is a class of this file"
    return problem


def add_attribute(
    simulation: Simulation, found: Class, word: str, value: Node, annotated: bool
) -> Block:
    if found.members is not None and value:
        counted = callee(value) == "enum.auto"
        found.members[word] = constant(len(found.members) + 1, value) if counted else value
    elif found.fields is not None and annotated:
        found.fields[word] = _default(value)
    elif value:
        found.variables[word] = simulation.fresh(f"{stem(found.name)}.{word}")
        return [assign(found.variables[word], value)]
    return []


def _default(value: Node) -> Node:
    if callee(value) != "dataclasses.field":
        return value
    named = {keyword.arg: keyword.value for keyword in value.keywords}
    if made := named.get("default_factory"):
        return made.body if isinstance(made, ast.Lambda) else placed(ast.Call(made, [], []), value)
    return named.get("default", constant(None, value) if "init" in named else None)


def as_named_tuple(simulation: Simulation, found: Class, node: Node) -> Block:
    """`collections.namedtuple(name, fields)`."""
    problem, words = "", []
    match node.args[1:], node.keywords:
        case [ast.Constant(str(text))], []:
            words = text.replace(",", " ").split()
        case [ast.List(parts) | ast.Tuple(parts)], []:
            words = [str(getattr(part, "value", "")) for part in parts]
        case _:
            problem = "the fields of a named tuple must be written out, without defaults"
    found.fields, found.is_tuple = dict.fromkeys(words), True
    add_maker(simulation, found, node, problem)
    return []


def add_maker(simulation: Simulation, found: Class, at: Node, problem: str) -> None:
    """Define the function that a call of the class stands for."""
    me, start = simulation.fresh("self"), found.method("__init__")
    fields = next((each.fields for each in found.lineage if each.fields is not None), None)
    body = [assign(me, call(NEW, [constant(found.name, at)], at))]
    for each in reversed(found.lineage):
        body += [set_field(me, word, name(held, at)) for word, held in each.variables.items()]
        for word in each.methods:
            if word.startswith("__") and word.endswith("__") and word not in _SPECIAL:
                problem = f"`{word}` is not part of the game language"
    defaults: dict[str, Node] = {}
    if (start and "__init__" in found.methods) or (start and fields is None):
        function = simulation.functions[start]
        renamed = {each: simulation.fresh(each) for each in function.parameters[1:]}
        defaults = {renamed[key]: cloned(value) for key, value in function.defaults.items()}
        parameters = list(renamed.values())
        body.append(placed(ast.Expr(call(start, [name(x, at) for x in (me, *parameters)], at)), at))
    else:
        parameters = list(map(simulation.fresh, fields or ()))
        for given, (word, default) in zip(parameters, (fields or {}).items(), strict=True):
            defaults |= {given: default} if default else {}
            body.append(set_field(me, word, name(given, at)))
        if after := found.method("__post_init__"):
            body += code("F(X)", at, F=after, X=me)
    if problem:
        body.insert(0, refusal(at, problem, "Use plain methods and attributes."))
    found.maker = simulation.define(found.name, parameters, body + code("return X", at, X=me), at)
    simulation.functions[found.maker].defaults = defaults


def set_field(owner: str, word: str, value: Node) -> Node:
    return assign(field_of(name(owner, value), word), value)


def field_of(owner: Node, word: str) -> Node:
    return placed(ast.Attribute(owner, word, ast.Load()), owner)
