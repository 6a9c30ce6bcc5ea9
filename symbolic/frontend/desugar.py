"""Rewrite other ways of saying a thing, such as `random.randint(1, 6)`, to the language's own.

Names are resolved already, so a name with a dot in it is a library's.
"""

import ast
from fractions import Fraction
from typing import Any

from symbolic.core.errors import DiceproofError
from symbolic.core.notation import Notation, parse_notation, top_face
from symbolic.frontend.script import Script, assigned_names
from symbolic.frontend.syntax import at, call, parse_module, placed, refuse
from symbolic.frontend.vocabulary import INSTEAD, LIBRARY, unsupported

RESPELT = frozenset({"itertools.count", "math.sqrt"})
"""These names may be used only where they are rewritten away."""

POPULATION = "symbolic.population"
"""Marks what a function of `random` draws from."""

_EXHAUSTING = ("sum", "prod", "min", "max", "sorted", "list", "tuple", "set", "dict", "Counter")
"""These use up a generator at once, so a list does the same."""

_WRITTEN_OUT = {
    "random.sample": """
def sample(population, k):
    left, drawn = list(POPULATION(population, "sample")), []
    for _ in range(k):
        item = roll(d(left))
        left.remove(item)
        drawn.append(item)
    return drawn
""",
    "random.choices": """
def choices(population, weights=None, *, k=1):
    faces = list(POPULATION(population, "choices"))
    chances = [1] * len(faces) if weights is None else list(weights)
    assert len(chances) == len(faces)
    return [faces[roll(d(dict(enumerate(chances))))] for _ in range(k)]
""",
}


def respell(script: Script) -> None:
    for name, value in script.constants.items():
        script.constants[name] = _constant(_Respeller(script, value).visit(value))
    for function in list(script.functions.values()):
        _Respeller(script, function).visit(function)


def _constant(value: ast.expr) -> ast.expr:
    """An exploding die has no finite value, so a constant holds its notation instead."""
    match value:
        case ast.Call(ast.Name("symbolic.d"), [ast.Constant(str(text)) as notation], []):
            return notation if _read(text, value).explodes else value
    return value


class _Respeller(ast.NodeTransformer):
    def __init__(self, script: Script, definition: ast.AST) -> None:
        self.script = script
        self.local = assigned_names(definition)
        for part in ast.walk(definition):
            if isinstance(part, ast.arg):
                self.local.add(part.arg)
            elif isinstance(part, ast.comprehension):
                self.local |= assigned_names(part.target)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in RESPELT:
            refuse(node, f"`{node.id}` cannot be used in this way in a game", INSTEAD[node.id])
        return node

    def visit_For(self, node: ast.For) -> Any:
        """A loop over `itertools.count` becomes `while True`."""
        match node.target, node.iter:
            case ast.Name(name) as target, ast.Call(ast.Name("itertools.count"), args, words):
                given = [*args, *(word.value for word in words if word.arg == "start")]
                is_plain = len(given) == len(args) + len(words) <= 1
                if is_plain and name not in assigned_names(*node.body):
                    return self.visit(_counting(node, target, *given))
        return self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        joined: ast.expr = ast.Constant("")
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                if part.format_spec or part.conversion != -1:
                    refuse(node, *unsupported(node))
                part = call("builtins.str", self.visit(part.value))
            joined = ast.BinOp(joined, ast.Add(), part)
        return ast.fix_missing_locations(ast.copy_location(joined, node))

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

    def visit_Call(self, node: ast.Call) -> Any:
        if square := _under_rounded_root(node):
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
                _refuse_view(faces)
                drawn = call(POPULATION, faces, ast.Constant("choice"))
                return _roll(node, call("builtins.list", drawn))
            case ast.Call(ast.Name("symbolic.roll"), [die], []):
                return self.roll(node, die)
            case ast.Call(ast.Name(name), args) if name in _WRITTEN_OUT:
                _refuse_view(*args[:1])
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
            part.id = POPULATION if part.id == "POPULATION" else min(homes, default=part.id)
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


def _refuse_view(population: ast.expr | None = None) -> None:
    match population:
        case ast.Call(ast.Attribute(_, "keys" | "values" | "items" as view)):
            cause = f"`random` draws by position, so Python fails on .{view}()"
            refuse(population, cause, "Make it a list first, with list(…).")


def _counting(node: ast.For, target: ast.Name, start: ast.expr | None = None) -> ast.stmt:
    before = ast.BinOp(start or ast.Constant(0), ast.Sub(), ast.Constant(1))
    step = ast.AugAssign(ast.Name(target.id, ast.Store()), ast.Add(), ast.Constant(1))
    loop = ast.While(ast.Constant(True), [step, *node.body], [])
    both = ast.If(ast.Constant(True), [ast.Assign([target], before), loop], [])
    return ast.fix_missing_locations(ast.copy_location(both, node))


def _under_rounded_root(node: ast.Call) -> ast.expr | None:
    """The x of `int(x ** 0.5)` or `math.floor(math.sqrt(x))`."""
    match node:
        case ast.Call(ast.Name("builtins.int" | "math.floor"), [root], []):
            match root:
                case ast.BinOp(base, ast.Pow(), ast.Constant(half)) if half == Fraction(1, 2):
                    return base
                case ast.Call(ast.Name("math.sqrt"), [base], []):
                    return base
    return None


def _read(text: str, node: ast.AST) -> Notation:
    try:
        return parse_notation(text)
    except DiceproofError as error:
        raise at(node, error) from None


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
