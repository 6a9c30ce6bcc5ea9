"""Values that the language lacks, where every use of their variable shows what stands for them."""

import ast
from collections import defaultdict

from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import (
    Node,
    assign,
    callee,
    constant,
    expression,
    is_atom,
    is_library,
    walk,
)

_Order = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_INFINITIES = {"builtins.float('inf')": 1, "math.inf": 1, "numpy.inf": 1}
_INFINITIES |= {f"-{text}": -1 for text in _INFINITIES} | {"builtins.float('-inf')": -1}


def replace_values(simulation: Simulation) -> None:
    nodes = list(walk(simulation.bodies))
    parents = {id(part): node for node in nodes for part in ast.iter_child_nodes(node)}
    values, uses = defaultdict[str, list[Node]](list), defaultdict[str, list[Node]](list)
    for node in nodes:
        if isinstance(node, ast.Name):
            parent = parents[id(node)]
            if isinstance(node.ctx, ast.Load):
                uses[node.id].append(parent)
            else:
                values[node.id].append(_value_for(node, parent, parents.get(id(parent))))
    changes: dict[Node, Node] = {}
    for word, given in values.items():
        if None not in given:
            changes |= _counter(given, uses[word])
            changes |= _window(word, given, uses[word], parents)
            changes |= _extreme(word, given, uses[word])
    simulation.rewrite(lambda node: changes.get(node, node))


def _value_for(target: Node, parent: Node, above: Node) -> Node | None:
    match parent, above:
        case ast.Assign([_], value), _:
            return value
        case ast.Tuple(targets), ast.Assign([_], ast.Tuple(parts)) if len(parts) == len(targets):
            return parts[targets.index(target)]
    return None


def _counter(given: list[Node], uses: list[Node]) -> dict[Node, Node]:
    """`defaultdict(int)` is a Counter, unless a key that was only looked up could be noticed."""
    indexed = [each for each in uses if isinstance(each, ast.Subscript)]
    if len(indexed) < len(uses) and any(isinstance(each.ctx, ast.Load) for each in indexed):
        return {}
    made = (each for each in given if ast.unparse(each) == "collections.defaultdict(builtins.int)")
    return {each: expression("collections.Counter()", each) for each in made}


def _window(
    word: str, given: list[Node], uses: list[Node], parents: dict[int, Node]
) -> dict[Node, Node]:
    """A deque with a `maxlen` that is only appended to is the end of a list."""
    match given:
        case [
            ast.Call(ast.Name("collections.deque"), items, [ast.keyword("maxlen", size)]) as made
        ] if isinstance(size, ast.Constant) and type(size.value) is int and size.value > 0:
            found: dict[Node, Node] = {
                made: expression(
                    "list(X)[-N:]" if items else "[]", made, X=(*items, size)[0], N=size
                )
            }
        case _:
            return {}
    for use in uses:
        match parents.get(id(parents.get(id(use)))), use:
            case ast.Expr(ast.Call(_, [item])) as statement, ast.Attribute(_, "append"):
                found[statement] = assign(
                    word, expression("(Q + [X])[-N:]", use, Q=word, X=item, N=size)
                )
            case _, ast.Attribute(_, "count") | ast.Subscript(
                _, _, ast.Load()
            ) | ast.comprehension():
                pass
            case _ if not callee(use).startswith("builtins."):
                return {}
    return found


def _extreme(word: str, given: list[Node], uses: list[Node]) -> dict[Node, Node]:
    """A record that starts at infinity, and is only compared, starts at None."""
    starts = {
        each: _INFINITIES[text] for each in given if (text := ast.unparse(each)) in _INFINITIES
    }
    if len(set(starts.values())) != 1:
        return {}
    found = {each: constant(None, each) for each in starts}
    is_top = next(iter(starts.values())) > 0
    for use in uses:
        match use:
            case ast.Call(ast.Name(full), [a, b], []) if (
                full == f"builtins.{'min' if is_top else 'max'}"
            ):
                other = b if getattr(a, "id", "") == word else a
                found[use] = expression(
                    "F([X] + ([] if R is None else [R]))", use, F=full, R=word, X=other
                )
            case ast.Compare(a, [op], [b]) if isinstance(op, _Order) and is_atom(a) and is_atom(b):
                is_above = isinstance(op, ast.Gt | ast.GtE) == (getattr(a, "id", "") == word)
                holds = is_above == is_top
                found[use] = expression(
                    "R is None or C" if holds else "R is not None and C", use, R=word, C=use
                )
            case ast.Return() | ast.IfExp() if (
                getattr(getattr(use, "test", None), "id", "") != word
            ):
                pass
            case _ if not (is_library(callee(use)) and callee(use).endswith("print")):
                return {}
    return found if len(found) > len(starts) else {}
