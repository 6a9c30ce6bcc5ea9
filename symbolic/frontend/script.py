"""The parts of a game file: its imports, constants, helpers and its one game."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symbolic.core.errors import BadInput
from symbolic.core.ir import Goal
from symbolic.frontend.syntax import parse_module, refuse, suggestion
from symbolic.frontend.vocabulary import CACHES, CORE, LIBRARY, MODULES


@dataclass
class Script:
    """A file's definitions, in their order. `functions` holds the game and the helpers."""

    name: str = ""
    doc: str = ""
    goal: Goal = "max"
    imports: dict[str, str] = field(default_factory=dict)
    constants: dict[str, ast.expr] = field(default_factory=dict)
    functions: dict[str, ast.FunctionDef] = field(default_factory=dict)
    cached: set[str] = field(default_factory=set)
    """The functions that are marked to remember their results."""

    def full_name(self, node: ast.expr) -> str | None:
        """`math.floor` for the expression `m.floor` after `import math as m`."""
        if isinstance(node, ast.Attribute):
            module = self.full_name(node.value)
            return module and f"{module}.{node.attr}"
        if not isinstance(node, ast.Name) or node.id in self.constants | self.functions:
            return None
        return self.imports.get(node.id, f"symbolic.{node.id}" if node.id in CORE else None)


def numbered(source: str, lines: Sequence[int] = ()) -> ast.Module:
    """A file's tree. `lines`, if given, holds the number to report for each of its lines."""
    module = parse_module(source)
    if lines:
        for node in ast.walk(module):
            if isinstance(node, ast.stmt | ast.expr | ast.pattern | ast.arg | ast.keyword):
                node.lineno = node.end_lineno = lines[node.lineno - 1]
                node.col_offset = node.end_col_offset = 0
    return module


def read_script(source: str, lines: Sequence[int] = ()) -> Script:
    module = numbered(source, lines)
    script = Script(doc=ast.get_docstring(module) or "")
    guarded = [statement for statement in module.body if _is_main_block(statement)]
    spare = {n.id for block in guarded for n in ast.walk(block) if isinstance(n, ast.Name)}
    for statement in module.body:
        if statement not in guarded:
            _add(script, statement, spare)
    if not script.name:
        raise BadInput("there is no game here", "Put @game on the line above the game's `def`.")
    return script


def _is_main_block(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(a, [ast.Eq()], [b]), orelse=[]):
            names = [side.id for side in (a, b) if isinstance(side, ast.Name)]
            texts = [side.value for side in (a, b) if isinstance(side, ast.Constant)]
            return names == ["__name__"] and texts == ["__main__"]
    return False


def _add(script: Script, statement: ast.stmt, spare: set[str]) -> None:
    match statement:
        case ast.Expr(ast.Constant()) | ast.Pass() | ast.AnnAssign(value=None):
            pass
        case ast.Import() | ast.ImportFrom():
            for name, module, full in _imported(statement):
                if module not in MODULES and name not in spare:
                    cure = "A game may import symbolic, math, fractions, itertools and collections."
                    refuse(statement, f"a game cannot import `{module}`", cure)
                _claim(script, statement, name)
                script.imports[name] = full
        case ast.Assign(targets, value):
            for target in targets:
                _add_constant(script, target, value)
        case ast.AnnAssign(target, value=ast.expr() as value):
            _add_constant(script, target, value)
        case ast.FunctionDef():
            _add_function(script, statement)
        case _:
            refuse(
                statement,
                "only imports, constants and functions may stand at the top level of a game file",
                'Move this into a function, or under `if __name__ == "__main__":`.',
            )


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str, str]]:
    """Each name that an import binds, with its module and its full name."""
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            full = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or full, alias.name, full
            continue
        module = "." * statement.level + (statement.module or "")
        if alias.name == "*" and module in MODULES:
            offered = (full for full in LIBRARY if full.startswith(f"{module}."))
            yield from ((full.partition(".")[2], module, full) for full in offered)
        else:
            yield alias.asname or alias.name, module, f"{module}.{alias.name}"


def _claim(script: Script, node: ast.AST, name: str) -> None:
    if name in script.constants or name in script.functions:
        refuse(node, f"`{name}` is defined twice", "Give each definition a name of its own.")


def _add_constant(script: Script, target: ast.expr, value: ast.expr) -> None:
    match target, value:
        case ast.Name(name), ast.Lambda() as function:
            _add_function(script, as_definition(name, function))
        case ast.Name(name), _:
            _claim(script, target, name)
            script.constants[name] = value
        case ast.Tuple(names), ast.Tuple(values) if len(names) == len(values):
            for one, item in zip(names, values, strict=True):
                _add_constant(script, one, item)
        case _:
            refuse(target, "a constant must be a plain name", "Write NAME = value.")


def _add_function(script: Script, function: ast.FunctionDef) -> None:
    _claim(script, function, function.name)
    if function.args.vararg or function.args.kwarg:
        refuse(function, "*args and **kwargs are not part of the game language", "Name each one.")
    for decorator in function.decorator_list:
        full = script.full_name(decorator.func if isinstance(decorator, ast.Call) else decorator)
        if full == "symbolic.game":
            if script.name:
                cause = f"there are two games here, `{script.name}` and `{function.name}`"
                refuse(function, cause, "Keep one game in a file.")
            script.name, script.goal = function.name, goal_of(decorator)
            script.doc = ast.get_docstring(function) or script.doc
        elif full in CACHES:
            script.cached.add(function.name)
        else:
            refuse(decorator, "the only decorator in the game language is @game")
    function.decorator_list = []
    script.functions[function.name] = function


def as_definition(name: str, function: ast.Lambda) -> ast.FunctionDef:
    """`name = lambda …` as a `def`."""
    definition = ast.parse("def function(): pass").body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.args = name, function.args
    definition.body = [ast.copy_location(ast.Return(function.body), function)]
    return ast.copy_location(definition, function)


def goal_of(decorator: ast.expr) -> Goal:
    match decorator:
        case ast.Call(_, [], [ast.keyword("goal", ast.Constant("max" | "min" as goal))]):
            return goal
        case ast.Call(_, args, keywords) if args or keywords:
            hint = (
                suggestion(keywords[0].arg or "", {"goal"} - {keywords[0].arg}) if keywords else ""
            )
            cure = f'{hint} Write @game or @game(goal="min").'
            refuse(decorator, '@game takes only goal="max" or goal="min"', cure.strip())
    return "max"


def parameters(function: ast.FunctionDef) -> dict[str, ast.expr | None]:
    """A function's parameters, each with its default if it has one."""
    args = function.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults, *args.kw_defaults]
    names = [arg.arg for arg in (*positional, *args.kwonlyargs)]
    if len(set(names)) < len(names):
        refuse(function, f"`{function.name}` has two parameters of one name")
    return dict(zip(names, defaults, strict=True))


def assigned_names(*nodes: ast.AST) -> set[str]:
    """The variables that these nodes bind, apart from those local to a comprehension."""
    names: set[str] = set()
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.MatchAs(None, str(name)):
                names.add(name)
            case ast.comprehension(_, source, tests):
                names |= assigned_names(source, *tests)
            case _:
                names |= assigned_names(*ast.iter_child_nodes(node))
    return names
