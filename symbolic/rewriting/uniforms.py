"""Uniform real numbers that are only scaled, shifted, compared and rounded.

A variable holds the interval in which its number is known to lie. A comparison or a rounding draws
the part of that interval which settles it, and is then worked out at the middle of that part.
"""

import ast
from fractions import Fraction

from symbolic.rewriting.kinds import UNIFORM, Analysis
from symbolic.rewriting.libraries import WRITTEN_OUT, library_function
from symbolic.rewriting.simulation import Simulation, value_of
from symbolic.rewriting.slicing import has_effects
from symbolic.rewriting.trees import (
    Node,
    affine,
    arithmetic,
    assign,
    call,
    callee,
    callees,
    cloned,
    constant,
    expression,
    loaded,
    placed,
    refused,
    rewrite,
    stem,
    walk,
)

_ROUNDINGS = ("builtins.int", "math.floor", "math.trunc", "math.ceil", "builtins.round")
_Form = tuple[Node, Node, Node]
"""A uniform number, its scale and its shift."""
_Order = ast.Lt | ast.LtE | ast.Gt | ast.GtE


def remove_uniforms(simulation: Simulation) -> None:
    if any("random.random" in callees(each.body) for each in simulation.functions.values()):
        uniforms = _Uniforms(simulation)
        simulation.rewrite(uniforms.visit)
        simulation.rewrite(uniforms.leftover)


def _settled(node: Node) -> Node:
    for part in walk(node):
        part.is_settled = True
    return node


class _Uniforms:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        held = Analysis(simulation).held
        self.variables = {key for key in held if isinstance(key, str) and UNIFORM in held[key]}

    def is_uniform(self, node: Node) -> bool:
        is_variable = isinstance(node, ast.Name) and node.id in self.variables
        is_draw = callee(node) == "random.random" and not node.args
        return (is_variable or is_draw) and not hasattr(node, "is_settled")

    def linear(self, node: Node) -> _Form | None:
        found = affine(node, self.is_uniform)
        return (
            found
            if found and not any(has_effects(self.simulation, part) for part in found[1:])
            else None
        )

    def leftover(self, node: Node) -> Node:
        if isinstance(node, ast.Name) and self.is_uniform(node) and isinstance(node.ctx, ast.Load):
            cure = "Compare it with a number, or round it to a whole number."
            return refused(node, f"`{stem(node.id)}` has infinitely many outcomes", cure)
        return node

    def visit(self, node: Node) -> Node:
        match node:
            case ast.Call(ast.Name("builtins.float"), [value]) if self.linear(value):
                return value
            case ast.AugAssign(ast.Name(word) as target, op, value) if word in self.variables:
                return self.visit(
                    assign(target, placed(ast.BinOp(loaded(target), op, value), node))
                )
            case ast.Assign([ast.Name(word)], value) if word in self.variables:
                node.value = self.interval(word, value)
            case ast.Compare(left, ops, others) if all(isinstance(op, _Order) for op in ops):
                sides = [left, *others]
                uniform = [side for side in sides if any(map(self.is_uniform, walk(side)))]
                if len(uniform) == 1 and (form := self.linear(uniform[0])):
                    return self.compared(
                        node, uniform[0], form, [side for side in sides if side is not uniform[0]]
                    )
            case ast.Call(ast.Name(full), [value], []) if full in _ROUNDINGS and (
                form := self.linear(value)
            ):
                return self.rounded(full, value, form)
            case ast.BinOp(value, ast.FloorDiv(), step) if form := self.linear(
                ratio := expression("A / B", node, A=value, B=step)
            ):
                return self.rounded("math.floor", ratio, form)
        return node

    def interval(self, variable: str, value: Node) -> Node:
        if not any(map(self.is_uniform, walk(value))):
            return expression("(X,) * 2", value, X=value)
        found = self.linear(value)
        if found is None or getattr(found[0], "id", variable) != variable:
            return value  # A second name would lose what is learnt through the first.
        unknown, scale, shift = found
        if isinstance(unknown, ast.Call) and (
            getattr(scale, "value", 0),
            getattr(shift, "value", 1),
        ) == (1, 0):
            return expression("(0, 1)", value)
        span = unknown if isinstance(unknown, ast.Name) else expression("(0, 1)", value)
        text = "tuple(sorted([A * E + B for E in S]))"
        return _settled(
            expression(text, value, A=scale, B=shift, S=span, E=self.simulation.fresh("end"))
        )

    def at_middle(self, node: Node, unknown: Node, helper: str, steps: list[list[Node]]) -> Node:
        """`node`, with the middle of the narrowed interval in place of its uniform number."""
        span = unknown if isinstance(unknown, ast.Name) else expression("(0, 1)", node)
        function = library_function(self.simulation, helper, WRITTEN_OUT[helper], node)
        _settled(function.body)
        for args in steps:
            span = call(function.name, [span, *cloned(args)], node)
        if isinstance(unknown, ast.Name):
            span = expression("(V := S)", node, V=unknown.id, S=span)
        middle = _settled(expression("sum(S) / 2", node, S=span))
        return rewrite(node, lambda part: middle if part is unknown else part)

    def compared(self, node: Node, side: Node, form: _Form, limits: list[Node]) -> Node:
        unknown, scale, shift = form
        if isinstance(unknown, ast.Call) and len(limits) == 1:
            size = value_of(scale)
            if unknown is side:
                return _settled_draw(node, unknown)
            if isinstance(size, int | Fraction) and size > 0:
                cut = arithmetic(
                    arithmetic(limits[0], ast.Sub(), shift),
                    ast.Div(),
                    constant(size, node) if type(size) is int else scale,
                )
                known = value_of(cut)
                if not (isinstance(known, int | Fraction) and 0 <= known <= 1):
                    cut = expression("min(max(C, 0), 1)", node, C=cut)
                node.left, node.comparators[0] = (
                    (unknown, cut) if node.left is side else (cut, unknown)
                )
                return _settled_draw(node, unknown)
        if any(has_effects(self.simulation, limit) for limit in limits):
            return refused(
                node,
                "a uniform number is compared with something that rolls",
                "Assign that to a variable first.",
            )
        return self.at_middle(node, unknown, "#below", [[scale, shift, limit] for limit in limits])

    def rounded(self, full: str, value: Node, form: _Form) -> Node:
        unknown, scale, shift = form
        size, low = value_of(scale), value_of(shift)
        if (
            isinstance(unknown, ast.Call)
            and type(size) is int
            and type(low) is int
            and size > 0
            and low >= 0
            and full != "builtins.round"
        ):
            low += full == "math.ceil"
            return call(
                "random.randint", [constant(low, value), constant(low + size - 1, value)], value
            )
        if full == "builtins.round":
            shift = expression("B + 1 / 2", value, B=shift)
        return self.at_middle(call(full, [value], value), unknown, "#cell", [[scale, shift]])


def _settled_draw(node: Node, draw: Node) -> Node:
    """The language reads `random.random() < p` itself."""
    _settled(draw)
    return node
