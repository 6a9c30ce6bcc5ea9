"""Resolve every name in a script, and build in a policy.

The compiler and the simulator both start from what this module returns.
"""

import ast
import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from symbolic.core.errors import BadInput
from symbolic.frontend.desugar import RESPELT, respell
from symbolic.frontend.lambda_lifting import lift_inner_helpers
from symbolic.frontend.script import Script, assigned_names, parameters
from symbolic.frontend.syntax import (
    call,
    parse_expression,
    placed,
    refuse,
    suggestion,
)
from symbolic.frontend.vocabulary import INSTEAD, LIBRARY, unsupported

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_REFUSED = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom),
    *(ast.Global, ast.Nonlocal, ast.Try, ast.With, ast.Yield),
)


def resolve(script: Script, policy: str | None = None) -> Script:
    """The script with library names in full, without annotations, and with `policy` built in."""
    lift_inner_helpers(script)
    resolver = _Resolver(script, policy)
    for name, value in script.constants.items():
        script.constants[name] = resolver.visit(deepcopy(value))
    for function in list(script.functions.values()):
        resolver.function(function)
    if policy is not None and not resolver.choices:
        raise BadInput("this game has no choices, so a policy has nothing to decide")
    respell(script)
    return script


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
        if full not in LIBRARY | RESPELT:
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

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        chooses = isinstance(node.func, ast.Name) and node.func.id == "symbolic.choose"
        return self.choice(node) if chooses else node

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
