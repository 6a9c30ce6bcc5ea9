"""Functions that are handed around, and that keep the variables of the function that made them."""

import ast

from symbolic.rewriting.classes import NEW, field_of, set_field
from symbolic.rewriting.simulation import TOP, Class, Function, Simulation
from symbolic.rewriting.trees import (
    Node,
    assign,
    call,
    callee,
    cloned,
    code,
    constant,
    expression,
    name,
    refused,
    stem,
    walk,
)

_TAKE_FUNCTIONS = ("builtins.map", "builtins.filter")


def name_lambdas(simulation: Simulation) -> None:
    """A lambda stays one just where the language takes it: for `key=`, `map` and `filter`."""

    def kept(node: Node) -> Node:
        if isinstance(node, ast.keyword) and node.arg == "key":
            node.value = _as_lambda(simulation, node.value)
        elif callee(node) in _TAKE_FUNCTIONS and len(node.args) == 2:
            node.args[0] = _as_lambda(simulation, node.args[0])
        return node

    def named(node: Node) -> Node:
        if not isinstance(node, ast.Lambda) or hasattr(node, "stays"):
            return node
        if not all(isinstance(each, ast.Constant) for each in node.args.defaults):
            return refused(node, "the default of a lambda must be a constant", "Write a `def`.")
        parameters = [arg.arg for arg in node.args.args]
        found = simulation.define("function", parameters, code("return X", node, X=node.body), node)
        given = node.args.defaults
        defaults = zip(parameters[len(parameters) - len(given) :], given, strict=True)
        simulation.functions[found].defaults = dict(defaults)
        return name(found, node)

    simulation.rewrite(kept)
    simulation.rewrite(named)


def _as_lambda(simulation: Simulation, function: Node) -> Node:
    if isinstance(function, ast.Constant):
        return function
    if not isinstance(function, ast.Lambda):
        item = simulation.fresh("item")
        text = "lambda X: F(X)"
        if (
            callee(function) in ("operator.itemgetter", "operator.attrgetter")
            and len(function.args) == 1
        ):
            is_item = callee(function) == "operator.itemgetter"
            function = function.args[0]
            text = "lambda X: X[F]" if is_item else "lambda X: X.word"
        found = expression(text, function, X=item, F=function)
        if isinstance(found.body, ast.Attribute):
            found.body.attr = str(getattr(function, "value", ""))
        function = found
    function.stays = True
    return function


def close_over(simulation: Simulation) -> None:
    """Where an inner function outlives a call, the variables that it shares go into an object."""
    bodies = simulation.bodies
    called = {id(node.func) for node in walk(bodies) if isinstance(node, ast.Call)}
    handed = {n.id for n in walk(bodies) if isinstance(n, ast.Name) and id(n) not in called}
    for outer in list(simulation.functions.values()):
        own = simulation.variables(outer) if outer.name not in (TOP, simulation.root) else set()
        direct = {
            key for key, each in simulation.functions.items() if simulation.outside(each) & own
        }
        nested = (key for key in simulation.functions if simulation.owners.get(key) == outer.name)
        inner = direct | {key for key in nested if simulation.reached([key]) & direct}
        if inner & handed:
            _with_frame(simulation, outer, [simulation.functions[key] for key in sorted(inner)])


def _with_frame(simulation: Simulation, outer: Function, inner: list[Function]) -> None:
    at, frame = outer, simulation.fresh("frame")
    shared = simulation.variables(outer) & set[str]().union(*map(simulation.outside, inner))
    fields = {each: f"{stem(each)}#{place}" for place, each in enumerate(sorted(shared))}
    homes = {each.name: Class(simulation.fresh(each.name)) for each in (outer, *inner)}
    simulation.classes |= {home.name: home for home in homes.values()}

    def through(holder: Node) -> dict[str, Node]:
        words = fields | {each.name: each.name for each in inner}
        return {key: field_of(cloned(holder), word) for key, word in words.items()}

    opening = [assign(frame, call(NEW, [constant(homes[outer.name].name, at)], at))]
    opening += [
        set_field(frame, fields[each], name(each, at))
        for each in outer.parameters
        if each in fields
    ]
    for function in inner:
        me, made = simulation.fresh("self"), simulation.fresh(function.name)
        homes[function.name].methods["__call__"] = function.name
        function.parameters.insert(0, me)
        function.body = cloned(function.body, through(field_of(name(me, at), "frame")))
        opening.append(assign(made, call(NEW, [constant(homes[function.name].name, at)], at)))
        opening += [
            set_field(made, "frame", name(frame, at)),
            set_field(frame, function.name, name(made, at)),
        ]
    outer.body = opening + cloned(outer.body, through(name(frame, at)))
