"""Move helpers that are defined inside a function to the top level.

The variables that one reads from the function around it become arguments. They are passed at each
call, so it sees their present values, as it does in Python.
"""

import ast
import builtins

from symbolic.frontend.script import Script, as_definition, assigned_names, parameters
from symbolic.frontend.syntax import refuse
from symbolic.frontend.vocabulary import CORE

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_RENAME = "Give one of them another name."


def lift_inner_helpers(script: Script) -> None:
    for outer in list(script.functions.values()):
        inner = [helper for helper in map(_definition, outer.body) if helper]
        if not inner:
            continue
        outer.body = [ast.copy_location(ast.Pass(), s) if _definition(s) else s for s in outer.body]
        variables = _bound(outer)
        for helper in inner:
            _check(script, helper, variables)
            script.functions[helper.name] = helper
        shared = _shared(inner, variables)
        _Calls(shared, set()).generic_visit(outer)
        for helper in inner:
            _Calls(shared, _bound(helper)).generic_visit(helper)
            for name in sorted(shared[helper.name]):
                helper.args.kwonlyargs.append(ast.copy_location(ast.arg(name), helper))
                helper.args.kw_defaults.append(None)


def _definition(statement: ast.stmt) -> ast.FunctionDef | None:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Lambda() as function):
            return as_definition(name, function)
    return statement if isinstance(statement, ast.FunctionDef) else None


def _check(script: Script, helper: ast.FunctionDef, variables: set[str]) -> None:
    taken = {*script.functions, *script.constants, *script.imports, *CORE, *variables}
    if helper.name in taken or hasattr(builtins, helper.name):
        refuse(helper, f"`{helper.name}` names both this helper and something else", _RENAME)
    defaults = filter(None, parameters(helper).values())
    is_plain = not (helper.decorator_list or helper.args.vararg or helper.args.kwarg)
    if not is_plain or any(_free(default) & variables for default in defaults):
        cause = "an inner helper cannot have decorators, *args, or variables in its defaults"
        refuse(helper, cause, "Move it to the top level of the file.")


def _bound(node: ast.AST) -> set[str]:
    """The names that are local to `node`, if it has a scope of its own."""
    if isinstance(node, ast.FunctionDef):
        return {*parameters(node), *assigned_names(*node.body)}
    if isinstance(node, ast.Lambda):
        return {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
    if isinstance(node, _Comprehension):
        return assigned_names(*(loop.target for loop in node.generators))
    return set()


def _free(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    outside = _free(node.generators[0].iter) if isinstance(node, _Comprehension) else set()
    return outside | set[str]().union(*map(_free, ast.iter_child_nodes(node))) - _bound(node)


def _shared(inner: list[ast.FunctionDef], variables: set[str]) -> dict[str, set[str]]:
    """The outer variables that each helper reads, itself or through the others."""
    reads = {helper.name: _free(helper) for helper in inner}
    for middle in reads:
        for names in reads.values():
            names |= reads[middle] if middle in names else set()
    return {name: names & variables for name, names in reads.items()}


class _Calls(ast.NodeTransformer):
    """Passes the shared variables. `hidden` holds the names that mean something else here."""

    def __init__(self, shared: dict[str, set[str]], hidden: set[str]) -> None:
        self.shared, self.hidden = shared, hidden

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Call(ast.Name(name) as function) if self.needs(name):
                node.func = ast.Constant(None)
                self.generic_visit(node)
                node.func = function
                return self.completed(node, name)
            case ast.Name(name) if self.needs(name):  # As in key=helper.
                item = ast.arguments([], [ast.arg("item#")], None, [], [], None, [])
                called = ast.copy_location(
                    ast.Call(node, [ast.Name("item#", ast.Load())], []), node
                )
                wrapped = ast.Lambda(item, self.completed(called, name))
                return ast.fix_missing_locations(ast.copy_location(wrapped, node))
        return _Calls(self.shared, self.hidden | _bound(node)).generic_visit(node)

    def needs(self, name: str) -> bool:
        return name not in self.hidden and bool(self.shared.get(name))

    def completed(self, call: ast.Call, helper: str) -> ast.Call:
        for name in sorted(self.shared[helper]):
            if name in self.hidden:
                refuse(call, f"`{helper}` reads a `{name}` that another hides here", _RENAME)
            call.keywords.append(ast.keyword(name, ast.Name(name, ast.Load())))
        return ast.fix_missing_locations(call)
