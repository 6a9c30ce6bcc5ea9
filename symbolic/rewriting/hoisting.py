"""Give chosen calls statements of their own, in Python's order of evaluation.

Afterwards such a call is the whole value of an assignment, a `return` or an expression statement.
"""

import ast
from collections.abc import Callable, Iterator

from symbolic.rewriting.kinds import changed_by
from symbolic.rewriting.libraries import EXHAUSTING, is_draw
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import (
    Block,
    Comprehension,
    Node,
    assign,
    bound,
    called_word,
    callee,
    callees,
    cloned,
    code,
    constant,
    expression,
    header,
    is_atom,
    loaded,
    name,
    placed,
    reads,
    refused,
    walk,
    with_blocks,
)

Slot = tuple[Node, str | int]
"""A node and the name of a field, or a list and a place in it."""

_STARTS = {ast.SetComp: ("set()", "R.add(X)"), ast.DictComp: ("{}", "R[K] = X")}


def _slots(node: Node) -> Iterator[Slot]:
    """The operands of a node, in the order of evaluation."""
    for field, part in ast.iter_fields(node):
        parts = enumerate(part) if isinstance(part, list) else [(field, part)]
        for key, each in parts:
            is_method = field == "func" and isinstance(each, ast.Attribute)
            if is_method or isinstance(
                each, ast.keyword | ast.Starred | ast.Slice | ast.FormattedValue
            ):
                yield from _slots(each)
            elif isinstance(each, ast.expr) and field != "func":
                yield (part if isinstance(part, list) else node), key


def _get(slot: Slot) -> Node:
    return slot[0][slot[1]] if isinstance(slot[1], int) else getattr(slot[0], slot[1])


def _put(slot: Slot, node: Node) -> None:
    if isinstance(slot[1], int):
        slot[0][slot[1]] = node
    else:
        setattr(slot[0], slot[1], node)


class Hoister:
    def __init__(self, simulation: Simulation, wanted: Callable[[Node], bool]) -> None:
        self.simulation, self.wanted = simulation, wanted
        self.exhausted: set[Node] = set()

    def needs(self, root: Node) -> bool:
        return any(map(self.wanted, walk(root)))

    def block(self, body: Block) -> Block:
        out: Block = []
        for statement in body:
            with_blocks(statement, self.block)
            if self.needs(header(statement)):
                self.statement(statement, out)
            else:
                out.append(statement)
        return out

    def statement(self, node: Node, out: Block) -> None:
        for part in walk(header(node)):
            if called_word(part) in EXHAUSTING:
                self.exhausted.update(part.args)
            elif isinstance(part, ast.Assign) and isinstance(part.targets[0], ast.Tuple):
                self.exhausted.add(part.value)
        match node:
            case ast.While(test, body, orelse):
                node.body = []
                test = self.value(test, node.body)
                leaving = code("if not T: break", node, T=test)
                node.body += leaving + body
                node.test, node.orelse = constant(True, node), []
                if orelse:
                    done = self.simulation.fresh("done")
                    leaving[0].body.insert(0, assign(done, constant(True, node)))
                    out += code("D = False\nW\nif D: E", node, D=done, W=[node], E=orelse)
                    return
            case ast.Return(ast.IfExp(test, body, orelse)):
                out += self.block(
                    code("if T: return A\nelse: return B", node, T=test, A=body, B=orelse)
                )
                return
            case ast.Return(ast.BoolOp(op, [first, *rest])):
                other = placed(ast.BoolOp(op, rest), node) if rest[1:] else rest[0]
                text = "if X: return X" if isinstance(op, ast.Or) else "if not X: return X"
                held = self.held(self.value(first, out), out)
                out += self.block(code(f"{text}\nreturn B", node, X=held, B=other))
                return
            case ast.Return(value) | ast.Expr(value) if self.wanted(value):
                self.operands(list(_slots(value)), out)
            case ast.Assign(targets, value) if not self.needs(targets):
                if self.wanted(value):
                    self.operands(list(_slots(value)), out)
                else:
                    node.value = self.value(value, out)
            case ast.Assign(targets):
                self.operands(
                    [(node, "value"), *(s for each in targets for s in _slots(each))], out
                )
            case ast.AugAssign():
                self.update(node, out)
                return
            case ast.For():
                node.iter = self.value(node.iter, out)
            case _:
                field = next(key for key in ("test", "subject", "value") if hasattr(node, key))
                setattr(node, field, self.value(getattr(node, field), out))
        out.append(node)

    def update(self, node: Node, out: Block) -> None:
        """`x += f()` reads x first."""
        self.pin(node.target, out)
        later: Block = []
        node.value = self.value(node.value, later)
        if not self.disturbs(later, old := loaded(node.target)):
            out += [*later, node]
            return
        held = self.simulation.fresh("value")
        changed = placed(ast.AugAssign(ast.Name(held, ast.Store()), node.op, node.value), node)
        changed.target.lineno = node.lineno
        out += [assign(held, old), *later, changed, assign(node.target, name(held, node))]

    def pin(self, path: Node, out: Block) -> None:
        """Work out the keys of `a[i].b[j]` once, and leave the way to its collection as it is."""
        for slot in _slots(path):
            if slot[1] == "value" and isinstance(_get(slot), ast.Subscript | ast.Attribute):
                self.pin(_get(slot), out)
            else:
                _put(slot, self.held(self.value(_get(slot), out), out))

    def held(self, value: Node, out: Block) -> Node:
        if is_atom(value):
            return value
        out.append(assign(variable := self.simulation.fresh("value"), value))
        return name(variable, value)

    def disturbs(self, later: Block, value: Node) -> bool:
        """Whether `value` may come out otherwise if it waits until these statements have run."""
        if not later or isinstance(value, ast.Constant):
            return False
        simulation = self.simulation
        if any(is_draw(each) or each in simulation.functions for each in callees(value)):
            return True
        called = simulation.reached(callees(later) & simulation.functions.keys())
        effects = [*later, *(s for each in called for s in simulation.functions[each].body)]
        fields = {
            n.attr
            for n in walk(effects)
            if isinstance(getattr(n, "ctx", 0), ast.Store) and hasattr(n, "attr")
        }
        is_path = all(isinstance(n, ast.Name | ast.Attribute) for n in walk(value))
        return (
            bool(reads(value) & bound(effects))
            or any(getattr(n, "attr", None) in fields for n in walk(value))
            or any(isinstance(n, ast.NamedExpr) or changed_by(n) for n in walk(value))
            or (not is_path and any(map(changed_by, walk(effects))))
        )

    def operands(self, slots: list[Slot], out: Block) -> None:
        steps: list[Block] = [[] for _ in slots]
        for slot, before in zip(slots, steps, strict=True):
            _put(slot, self.value(_get(slot), before))
        for place, slot in enumerate(slots):
            out += steps[place]
            if self.disturbs([s for later in steps[place + 1 :] for s in later], _get(slot)):
                out.append(assign(variable := self.simulation.fresh("value"), _get(slot)))
                _put(slot, name(variable, _get(slot)))

    def value(self, node: Node, out: Block) -> Node:
        """An expression without such calls, once the statements added to `out` have run."""
        if not self.needs(node):
            return node
        result = self.simulation.fresh("value")
        match node:
            case ast.IfExp(test, body, orelse):
                out += self.block(
                    code("if T: R = A\nelse: R = B", node, T=test, R=result, A=body, B=orelse)
                )
            case ast.BoolOp(op, [first, *rest]):
                other = placed(ast.BoolOp(op, rest), node) if rest[1:] else rest[0]
                goes_on = "R" if isinstance(op, ast.And) else "not R"
                out += self.block(
                    code(f"R = A\nif {goes_on}: R = B", node, R=result, A=first, B=other)
                )
            case ast.Compare(_, _, [_, *others]) if self.needs(others):
                return refused(
                    node,
                    "a call that changes the game cannot end a chain of comparisons",
                    "Join them with `and`.",
                )
            case ast.Lambda():
                cause = (
                    "a lambda cannot call a function of several steps that uses objects or state"
                )
                return refused(node, cause, "Write a `for` loop instead.")
            case ast.Call(_, [inside], []) if callee(node) in (
                "builtins.sum",
                "builtins.any",
                "builtins.all",
            ) and isinstance(inside, ast.GeneratorExp):
                out += self.block(self.folded(inside, result, callee(node)))
            case ast.Call(_, [ast.ListComp() as inside], []) if callee(node) == "builtins.sum":
                out += self.block(self.folded(inside, result, callee(node)))
            case ast.GeneratorExp() if node not in self.exhausted:
                cure = "Write a list in square brackets, or a `for` loop."
                return refused(node, "it is unclear when this generator does its work", cure)
            case _ if isinstance(node, Comprehension):
                out += self.block(self.folded(node, result, ""))
            case _:
                self.operands(list(_slots(node)), out)
                if not self.wanted(node):
                    return node
                out.append(assign(result, node))
        return name(result, node)

    def folded(self, node: Node, result: str, by: str) -> Block:
        """A comprehension as loops."""
        start, step = _STARTS.get(type(node), ("[]", "R.append(X)"))
        stop = ""
        if by == "builtins.sum":
            start, step = "0", "R += X"
        elif by:
            wanted = by == "builtins.any"
            start, step = str(not wanted), f"if {'' if wanted else 'not '}X: R = {wanted}"
            stop = f"if {'' if wanted else 'not '}R: break"
        item = (
            {"K": node.key, "X": node.value} if isinstance(node, ast.DictComp) else {"X": node.elt}
        )
        body = code(step, node, R=result, **item)
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = [placed(ast.If(test, body, []), node)]
            body += code(stop, node, R=result)
            body = [placed(ast.For(cloned(loop.target), loop.iter, body, []), node)]
        return [assign(result, expression(start, node)), *body]
