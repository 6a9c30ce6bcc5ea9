"""Resolve every name in a script, and rewrite other spellings to the language's own.

The compiler and the simulator both start from what this module returns.
"""

import ast
import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from fractions import Fraction
from typing import Any, TypeGuard

from symbolic.language.errors import BadInput, DiceproofError
from symbolic.language.inner import lift_inner_helpers
from symbolic.language.notation import Notation, parse_notation, top_face
from symbolic.language.script import Script, assigned_names, parameters
from symbolic.language.syntax import at, parse_expression, parse_module, refuse, suggestion
from symbolic.language.vocabulary import INSTEAD, LIBRARY, unsupported

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_REFUSED = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom),
    *(ast.Global, ast.Nonlocal, ast.Try, ast.With, ast.Yield),
)
_EXHAUSTING = ("sum", "prod", "min", "max", "sorted", "list", "tuple", "set", "dict", "Counter")
"""These use up a generator at once, so a list does the same."""

_WRITTEN_OUT = {
    "random.sample": """
def sample(population, k):
    left, drawn = list(population), []
    for _ in range(k):
        item = roll(d(left))
        left.remove(item)
        drawn.append(item)
    return drawn
""",
    "random.choices": """
def choices(population, weights=None, *, k=1):
    faces = list(population)
    chances = [1] * len(faces) if weights is None else list(weights)
    assert len(chances) == len(faces)
    return [faces[roll(d(dict(enumerate(chances))))] for _ in range(k)]
""",
}


def resolve(script: Script, policy: str | None = None) -> Script:
    """The script with library names in full, without annotations, and with `policy` built in."""
    lift_inner_helpers(script)
    resolver = _Resolver(script, policy)
    for name, value in script.constants.items():
        script.constants[name] = resolver.constant(deepcopy(value))
    for function in list(script.functions.values()):
        resolver.function(function)
    if policy is not None and not resolver.choices:
        raise BadInput("this game has no choices, so a policy has nothing to decide")
    return script


def call(function: str, *args: ast.expr, **keywords: ast.expr) -> ast.Call:
    named = [ast.keyword(key, value) for key, value in keywords.items()]
    return ast.Call(ast.Name(function, ast.Load()), list(args), named)


def placed(node: Any, model: ast.AST) -> Any:
    """`node`, with all its parts moved to the place of `model`."""
    for part in ast.walk(node):
        ast.copy_location(part, model)
    return node


class _Resolver(ast.NodeTransformer):
    def __init__(self, script: Script, policy: str | None) -> None:
        self.script = script
        self.policy = policy
        self.local: set[str] = set()
        self.choices = 0

    @contextmanager
    def scope(self, names: set[str]) -> Iterator[None]:
        outer, self.local = self.local, self.local | names
        yield
        self.local = outer

    def constant(self, value: ast.expr) -> Any:
        """An exploding die has no finite value, so a constant holds its notation instead."""
        value = self.visit(value)
        match value:
            case ast.Call(ast.Name("symbolic.d"), [ast.Constant(str(text)) as notation], []):
                return notation if _read(text, value).explodes else value
        return value

    def function(self, function: ast.FunctionDef) -> None:
        args, function.returns = function.args, None
        args.defaults = [self.visit(value) for value in args.defaults]
        args.kw_defaults = [value and self.visit(value) for value in args.kw_defaults]
        for arg in (*args.posonlyargs, *args.args, *args.kwonlyargs):
            arg.annotation = None
        with self.scope({*parameters(function), *assigned_names(*function.body)}):
            function.body = [self.visit(statement) for statement in function.body]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, _REFUSED):
            refuse(node, *unsupported(node))
        return super().generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        script, name = self.script, node.id
        if name in self.local or name in script.constants or name in script.functions:
            return node
        if full := script.full_name(node) or (hasattr(builtins, name) and f"builtins.{name}"):
            return self.library(node, full)
        homes = sorted(full for full in LIBRARY if name in full.split("."))
        known = [*self.local, *script.constants, *script.functions]
        cure = suggestion(name, known + [full.partition(".")[2] for full in LIBRARY])
        if homes:
            module = homes[0].partition(".")[0]
            line = f"import {name}" if name == module else f"from {module} import {name}"
            cure = f"Add `{line}` at the top."
        refuse(node, f"`{name}` is not defined", cure)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        root: ast.expr = node
        while isinstance(root, ast.Attribute):
            root = root.value
        imported = isinstance(root, ast.Name) and root.id not in self.local
        full = imported and self.script.full_name(node)
        return self.library(node, full) if full else self.generic_visit(node)

    def library(self, node: ast.expr, full: str) -> ast.expr:
        if full not in LIBRARY:
            module, _, name = full.rpartition(".")
            near = (known.partition(".")[2] for known in LIBRARY if known.startswith(module))
            cure = INSTEAD.get(full) or suggestion(name, near) or "Write a helper with `def`."
            refuse(
                node, f"`{full.removeprefix('builtins.')}` is not part of the game language", cure
            )
        return ast.copy_location(ast.Name(full, ast.Load()), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.copy_location(ast.Assert(self.visit(node.test), None), node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        return placed(ast.Assert(ast.Constant(False), None), node)

    def is_call_of(self, node: ast.AST, full: str) -> TypeGuard[ast.Call]:
        """Whether `node`, which is not resolved yet, calls this library function."""
        if not isinstance(node, ast.Call):
            return False
        names = {part.id for part in ast.walk(node.func) if isinstance(part, ast.Name)}
        if names & {*self.local, *self.script.constants, *self.script.functions}:
            return False
        return full == (self.script.full_name(node.func) or f"builtins.{ast.unparse(node.func)}")

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """Of a `print`, only the rolls and choices in its arguments matter."""
        if self.is_call_of(printed := node.value, "builtins.print"):
            shown = [*printed.args, *(keyword.value for keyword in printed.keywords)]
            values = [value for part in shown for value in _shown(part)]
            node.value = ast.copy_location(ast.Tuple(values, ast.Load()), node)
        return self.generic_visit(node)

    def visit_For(self, node: ast.For) -> Any:
        """A loop over `itertools.count` becomes `while True`."""
        source, target = node.iter, node.target
        if not self.is_call_of(source, "itertools.count") or not isinstance(target, ast.Name):
            return self.generic_visit(node)
        given = [*source.args, *(word.value for word in source.keywords if word.arg == "start")]
        is_plain = len(given) == len(source.args) + len(source.keywords) <= 1
        if not is_plain or target.id in assigned_names(*node.body):
            return self.generic_visit(node)
        before = ast.BinOp(given[0] if given else ast.Constant(0), ast.Sub(), ast.Constant(1))
        step = ast.AugAssign(deepcopy(target), ast.Add(), ast.Constant(1))
        loop = ast.While(ast.Constant(True), [step, *node.body], [])
        both = ast.If(ast.Constant(True), [ast.Assign([target], before), loop], [])
        return self.visit(ast.fix_missing_locations(ast.copy_location(both, node)))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        joined: ast.expr = ast.Constant("")
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                if part.format_spec or part.conversion != -1:
                    refuse(node, *unsupported(node))
                part = call("builtins.str", self.visit(part.value))
            joined = ast.BinOp(joined, ast.Add(), part)
        return ast.fix_missing_locations(ast.copy_location(joined, node))

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        with self.scope({arg.arg for arg in node.args.args}):
            return self.generic_visit(node)

    def comprehension(self, node: _Comprehension) -> ast.AST:
        first = node.generators[0]
        source, first.iter = self.visit(first.iter), ast.Constant(None)
        with self.scope(assigned_names(*(loop.target for loop in node.generators))):
            self.generic_visit(node)
        first.iter = source
        return node

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = comprehension

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            below = isinstance(node.ops[0], ast.Lt | ast.LtE)
            match node.left, node.comparators[0]:
                case ast.Call(ast.Name("random.random"), [], []), chance:
                    return _flip(node, chance, below)
                case chance, ast.Call(ast.Name("random.random"), [], []):
                    return _flip(node, chance, not below)
        return node

    def under_root(self, node: ast.expr) -> ast.expr | None:
        match node:
            case ast.BinOp(base, ast.Pow(), ast.Constant(half)) if half == Fraction(1, 2):
                return base
            case ast.Call(_, [base], []) if self.is_call_of(node, "math.sqrt"):
                return base
        return None

    def visit_Call(self, node: ast.Call) -> Any:
        rounds_down = self.is_call_of(node, "builtins.int") or self.is_call_of(node, "math.floor")
        is_plain = len(node.args) == 1 and not node.keywords
        if rounds_down and is_plain and (square := self.under_root(node.args[0])):
            root = call("math.isqrt", call("math.floor", self.visit(square)))
            return ast.fix_missing_locations(ast.copy_location(root, node))
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("random.randint"), [ast.Constant(1), top], []):
                return _roll(node, top)
            case ast.Call(ast.Name("random.randint"), [low, top], []):
                stop = ast.BinOp(top, ast.Add(), ast.Constant(1))
                return _roll(node, call("builtins.range", low, stop))
            case ast.Call(ast.Name("random.randrange"), ends, []):
                return _roll(node, call("builtins.range", *ends))
            case ast.Call(ast.Name("random.choice"), [faces], []):
                return _roll(node, call("builtins.list", faces))
            case ast.Call(ast.Name("symbolic.roll"), [die], []):
                return self.roll(node, die)
            case ast.Call(ast.Name("symbolic.choose")):
                return self.choice(node)
            case ast.Call(ast.Name(name)) if name in _WRITTEN_OUT:
                node.func = self.helper(_WRITTEN_OUT[name], node)
            case ast.Call(ast.Name("builtins.float"), [ast.Constant("inf" | "-inf")]):
                refuse(node, "all numbers in a game are finite", INSTEAD["math.inf"])
            case ast.Call(ast.Name("builtins.min" | "builtins.max"), args) if any(
                isinstance(arg, ast.Starred) for arg in args
            ):
                node.args = [ast.copy_location(ast.List(args, ast.Load()), node)]
            case ast.Call(ast.Attribute(_, "join")):
                node.args = list(map(_eager, node.args))
            case ast.Call(ast.Name(name)) if name.rpartition(".")[2] in _EXHAUSTING:
                node.args = list(map(_eager, node.args))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if isinstance(node.targets[0], ast.Tuple | ast.List):
            node.value = _eager(node.value)
        return self.generic_visit(node)

    def roll(self, node: ast.Call, die: ast.expr) -> Any:
        """A roll of exploding notation becomes the call of a helper that loops."""
        text = self.notation(die, len(self.script.constants))
        if text is None:
            return node
        notation = _read(text, node)
        if not notation.explodes:
            return node
        return placed(ast.Call(self.helper(_exploding(notation), node), [], []), node)

    def helper(self, source: str, node: ast.Call) -> ast.expr:
        """Add a helper of the language's own to the script, and give its name."""
        helper = placed(parse_module(source).body[0], node)
        for part in (part for part in ast.walk(helper) if isinstance(part, ast.Name)):
            homes = LIBRARY & {f"builtins.{part.id}", f"symbolic.{part.id}"}
            part.id = min(homes, default=part.id)
        helper.name += f"#{len(self.script.functions)}"
        self.script.functions[helper.name] = helper
        return ast.copy_location(ast.Name(helper.name, ast.Load()), node)

    def notation(self, die: ast.expr, hops: int) -> str | None:
        match die:
            case ast.Constant(str(text)):
                return text
            case ast.Call(ast.Name("symbolic.d"), [inside], []):
                return self.notation(inside, hops)
            case ast.Name(name) if hops and name in self.script.constants.keys() - self.local:
                return self.notation(self.script.constants[name], hops - 1)
        return None

    def choice(self, node: ast.Call) -> Any:
        named = {keyword.arg: keyword.value for keyword in node.keywords}
        offered = [*node.args, *filter(None, [named.pop("options", None)])]
        opponent = named.pop("opponent", None)
        if len(offered) != 1 or named:
            cure = 'Write choose(["roll", "stop"]), with opponent=True for the other side.'
            refuse(node, "choose() takes one collection of options", cure)
        self.choices += 1
        chosen: ast.expr = call("symbolic.choose", offered[0], opponent or ast.Constant(False))
        if self.policy is not None:
            chosen = self.by_policy(node, self.policy, offered[0])
            if opponent:
                theirs = call("symbolic.choose", offered[0], ast.Constant(True))
                chosen = ast.IfExp(opponent, theirs, chosen)
        return ast.fix_missing_locations(ast.copy_location(chosen, node))

    def by_policy(self, node: ast.Call, policy: str, options: ast.expr) -> ast.expr:
        if policy.strip() == "uniform":
            return call("symbolic.roll", call("symbolic.uniform", options))
        wanted = placed(parse_expression(policy, "policy"), node)
        inner = _Resolver(self.script, None)
        inner.local = self.local
        try:
            wanted = inner.visit(wanted)
        except BadInput as error:
            cure = error.cure or "A policy is `uniform`, or an expression with its text in quotes."
            refuse(node, f"in the policy, {error.cause}", cure)
        if isinstance(wanted, ast.Name) and "." in wanted.id:
            refuse(node, f"the policy `{policy}` is a function", f"Write \"'{policy}'\" for text.")
        pops = any(isinstance(n, ast.Attribute) and n.attr == "pop" for n in ast.walk(wanted))
        if inner.choices or pops or assigned_names(wanted):
            refuse(node, "a policy cannot choose, or change a variable")
        return call("symbolic.option", wanted, options)


def _read(text: str, node: ast.AST) -> Notation:
    try:
        return parse_notation(text)
    except DiceproofError as error:
        raise at(node, error) from None


def _shown(node: ast.expr) -> list[ast.expr]:
    """The values in an argument of `print`, without their formats."""
    if not isinstance(node, ast.JoinedStr):
        return [node]
    return [part.value for part in node.values if isinstance(part, ast.FormattedValue)]


def _eager(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.GeneratorExp):
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)
    return node


def _roll(node: ast.expr, faces: ast.expr) -> ast.expr:
    rolled = call("symbolic.roll", call("symbolic.d", faces))
    return ast.fix_missing_locations(ast.copy_location(rolled, node))


def _flip(node: ast.expr, chance: ast.expr, below: bool) -> ast.expr:
    flipped = call("symbolic.flip", chance)
    test = flipped if below else ast.UnaryOp(ast.Not(), flipped)
    return ast.fix_missing_locations(ast.copy_location(test, node))


def _exploding(notation: Notation) -> str:
    """The source of a helper that rolls `notation`."""
    lines = ["def explode():", f"  total = {notation.constant}"]
    for factor, dice in notation.terms:
        if not dice.explodes:
            faces = dice.faces
            listed = f"{faces[0]}..{faces[-1]}" if isinstance(faces, range) else str(faces)[1:-1]
            kept = f"k{'h' if dice.highest else 'l'}{dice.keep}"
            lines.append(f"  total += {factor} * roll('{dice.count}d{{{listed}}}{kept}')")
            continue
        lines += [
            f"  for _ in range({dice.count}):",
            "    while True:",
            f"      face = roll(d({dice.faces!r}))",
            f"      total += {factor} * face",
            f"      if face != {top_face(dice)}:",
            "        break",
        ]
    return "\n".join([*lines, "  return total"])
