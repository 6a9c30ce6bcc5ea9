"""A generator is an object that holds its function's variables, and a function that resumes it."""

import ast

from symbolic.rewriting.classes import NEW, field_of, set_field
from symbolic.rewriting.machines import CutFunction, goto
from symbolic.rewriting.simulation import Class, Function, Simulation
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    assigned,
    call,
    cloned,
    code,
    constant,
    falls_through,
    name,
    refusal,
    stem,
    walk,
)

RESUME, ENDED, _STEP = "__next__", "ended", "step"


def _is_yield(node: Node) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield)


def may_end(function: Function) -> bool:
    returns = any(isinstance(node, ast.Return) for node in walk(function.body))
    return returns or falls_through(function.body)


def resumed_loop(simulation: Simulation, loop: Node, ends: bool) -> Block:
    """`for x in generator` as a `while` loop."""
    source, item, done = map(simulation.fresh, ("source", "item", "done"))
    leave = f" if S.{ENDED}:\n  D = True\n  break\n" * ends
    text = f"S = G\nD = False\nwhile True:\n I = S.{RESUME}()\n{leave} X = I\n B"
    text += "\nif D: E" * bool(loop.orelse and ends)
    parts = {"S": source, "I": item, "D": done, "G": loop.iter, "X": loop.target}
    return code(text, loop, B=loop.body, E=loop.orelse, **parts)


def as_object(simulation: Simulation, function: Function) -> None:
    """Make a generator function return such an object."""
    at, ends = function, may_end(function)
    statements = sum(map(_is_yield, walk(function.body)))
    if statements < sum(isinstance(node, ast.Yield) for node in walk(function.body)):
        cure = "Pass the value as an argument instead."
        function.body = [refusal(at, "the value of a `yield` cannot be used", cure)]
        return
    steps = CutFunction(simulation, lambda node: _is_yield(node) or isinstance(node, ast.Return))
    me, new = simulation.fresh("self"), simulation.fresh("self")
    counter, outside = field_of(name(me, at), _STEP), simulation.outside(function)
    finished = steps.add(code(f"G.{ENDED} = True\nreturn 0" if ends else "raise", at, G=me))
    start = steps.add(steps.split(function.body, goto(finished, at)))
    resumed = {steps.landing(after) for node, after in steps.cuts if _is_yield(node)}
    entries = {steps.landing(start), *resumed, *[finished] * ends}

    def cut(node: Node, after: int) -> Block:
        if isinstance(node, ast.Return):
            return goto(finished, node)
        value = node.value.value or constant(None, node)
        return code(f"C = {steps.landing(after)}\nreturn X", node, C=counter, X=value)

    steps.write_cuts(cut)
    body = steps.loop(counter, entries, at)
    own = (assigned(body) | set(function.parameters)) - outside
    fields = {each: f"{stem(each)}#{place}" for place, each in enumerate(sorted(own))}
    body = cloned(body, {each: field_of(name(me, at), word) for each, word in fields.items()})
    home = Class(simulation.fresh(function.name))
    home.methods[RESUME] = simulation.define("resume", [me], body, at)
    simulation.classes[home.name] = home
    function.body = [
        assign(new, call(NEW, [constant(home.name, at)], at)),
        *(set_field(new, fields[each], name(each, at)) for each in function.parameters),
        *code(f"G.{_STEP} = {steps.landing(start)}\nG.{ENDED} = False\nreturn G", at, G=new),
    ]
