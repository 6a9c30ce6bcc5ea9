"""A resolved script to its program. Helpers that roll or choose are written out where called."""

import ast
from fractions import Fraction
from itertools import islice

from symbolic.core import ir
from symbolic.core.errors import DiceproofError
from symbolic.core.exact import constant_value
from symbolic.core.ir import Const, Expr, Value, Var
from symbolic.frontend import liveness
from symbolic.frontend.aliasing import check_sharing
from symbolic.frontend.builder import KEPT, NOTHING, Builder
from symbolic.frontend.expressions import writes
from symbolic.frontend.populations import without_needless_checks
from symbolic.frontend.script import Script, assigned_names, parameters
from symbolic.frontend.statements import Function
from symbolic.frontend.syntax import at, refuse, suggestion
from symbolic.frontend.tallies import with_rewards
from symbolic.frontend.vocabulary import EFFECTS

_READABLE = 200
"""A constant with more parts than this is replaced by its value, not by its definition."""


def compile_script(
    script: Script, policy: str | None, source: str, file: str, stale_locals: bool = False
) -> ir.Program:
    """With `stale_locals`, a helper's locals outlast its call, as they did in release 0.1.0."""
    compiler = Compiler(script, stale_locals)
    game = script.functions[script.name]
    defaults = {}
    for name, default in parameters(game).items():
        if default is None:
            refuse(game, f"the parameter `{name}` has no default", f"Write {name}=6, say.")
        defaults[name] = compiler.evaluate(default)[1]
    code = without_needless_checks(compiler.code(game), defaults, compiler.helpers.values())
    code, tallies = with_rewards(code, defaults)
    code = liveness.with_unset(liveness.tidy(code), defaults)
    compiler.compile_the_rest()
    check_sharing(script)
    return ir.Program(
        name=script.name,
        parameters=tuple(defaults),
        code=tuple(code),
        live=liveness.live_names(code, defaults, constant=True),
        goal=script.goal,
        defaults=defaults,
        helpers=compiler.helpers,
        tallies=tallies,
        policy=policy,
        source=source,
        file=file,
    )


def _calls(node: ast.AST) -> set[str]:
    called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    return {function.id for function in called if isinstance(function, ast.Name)}


class Compiler:
    def __init__(self, script: Script, stale_locals: bool = False) -> None:
        self.script, self.stale_locals = script, stale_locals
        self.helpers: dict[str, ir.Routine] = {}
        self.constants: dict[str, Expr] = {}
        self.open: list[str] = []
        self.effects = set(EFFECTS)
        calls = {name: _calls(function) for name, function in script.functions.items()}
        while more := {name for name in calls.keys() - self.effects if calls[name] & self.effects}:
            self.effects |= more
        for name in sorted(script.cached & self.effects):
            cause = f"`{name}` is cached, so Python would roll or choose only on its first call"
            refuse(script.functions[name], cause, "Remove the decorator.")

    def has_effect(self, node: ast.AST) -> bool:
        return bool(_calls(node) & self.effects) or writes(node)

    def compile_the_rest(self) -> None:
        """Check the definitions that the game never uses, since the simulator runs them all."""
        for name, value in self.script.constants.items():
            self.constant(ast.copy_location(ast.Name(name), value))
        for name, function in self.script.functions.items():
            for default in filter(None, parameters(function).values()):
                self.evaluate(default)
            if name not in self.helpers and name != self.script.name:
                self.code(function)

    def evaluate(self, node: ast.expr) -> tuple[Expr, Value]:
        """An expression outside any function, and its value."""
        if self.has_effect(node):
            refuse(node, "a constant or a default cannot roll or choose", "Do that in the game.")
        expr = Function(self, Builder(), {}, lambda _: None).lower.value(node)
        try:
            return expr, constant_value(expr, self.helpers)
        except DiceproofError as error:
            raise at(node, error) from None

    def constant(self, node: ast.Name) -> Expr:
        name = node.id
        if name not in self.script.constants:
            word = name.rpartition(".")[2]
            refuse(node, f"`{word}` is a function, not a value", f"Call it: {word}(…).")
        if name in self.open:
            refuse(node, f"the constant `{name}` is defined by itself")
        if name not in self.constants:
            self.open.append(name)
            expr, value = self.evaluate(self.script.constants[name])
            self.open.pop()
            long = len(list(islice(ir.walk(expr), _READABLE))) == _READABLE
            plain = long or isinstance(value, int | Fraction | str)
            self.constants[name] = Const(value) if plain else expr
        return self.constants[name]

    def code(self, function: ast.FunctionDef) -> liveness.Code:
        out = Builder()
        out.line = function.lineno
        out.assign(KEPT, NOTHING)
        names = [*parameters(function), *assigned_names(*function.body)]
        self.open.append(function.name)
        Function(self, out, {n: Var(n) for n in names}, out.end, function.body).block(function.body)
        self.open.pop()
        out.line = function.body[-1].lineno
        if function.name == self.script.name:
            out.fail("the game ends here without a payoff. End every path with `return`")
        else:
            out.end(NOTHING)
        return liveness.without_idle_resets(liveness.tidy(out.finish()))

    def helper_call(self, caller: Function, node: ast.Call, name: str) -> Expr:
        helper = self.script.functions.get(name)
        if helper is None:
            refuse(node, f"`{name}` is a constant, so it cannot be called", "Define it with `def`.")
        if name == self.script.name or (name in self.effects and name in self.open):
            cause = f"`{name}` calls itself, which only a helper without rolls and choices may do"
            refuse(node, cause, "Write the repetition as a `while` loop.")
        args = self.arguments(caller, node, helper)
        if name in self.effects:
            return self.inline(caller.out, helper, args)
        if name not in self.helpers and name not in self.open:
            code = liveness.with_unset(self.code(helper), args)
            live = liveness.live_names(code, args, constant=False)
            self.helpers[name] = ir.Routine(name, tuple(args), tuple(code), live)
        return ir.Apply(name, tuple(args.values()))

    def arguments(
        self, caller: Function, node: ast.Call, helper: ast.FunctionDef
    ) -> dict[str, Expr]:
        expected, called = parameters(helper), helper.name.partition("#")[0]
        names = [*list(expected)[: len(node.args)], *(word.arg or "**" for word in node.keywords)]
        if len(node.args) > len(expected) or len(set(names)) < len(names):
            refuse(node, f"{called}() is given too many arguments")
        for name in names:
            if name not in expected:
                cause = f"{called}() has no parameter `{name}`"
                refuse(node, cause, suggestion(name, expected))
        values = caller.lower.values([*node.args, *(word.value for word in node.keywords)])
        given = dict(zip(names, values, strict=True))
        for name, default in expected.items():
            if name not in given:
                if default is None:
                    refuse(node, f"{called}() needs a value for `{name}`")
                given[name] = self.evaluate(default)[0]
        return {name: given[name] for name in expected}

    def inline(self, out: Builder, helper: ast.FunctionDef, args: dict[str, Expr]) -> Expr:
        line, result, after = out.line, out.fresh(helper.name), out.label()

        def finish(value: Expr) -> None:
            if single_return:
                returned.append(value)
            else:
                out.assign(result, value)
                out.jump(after)

        returns = [node for node in ast.walk(helper) if isinstance(node, ast.Return)]
        single_return = returns == helper.body[-1:] and not isinstance(returns[0].value, ast.IfExp)
        returned: list[Expr] = []
        inner = Function(self, out, {}, finish, helper.body)
        inner.scope = {n: Var(out.fresh(n)) for n in sorted({*args, *assigned_names(*helper.body)})}
        changed = inner.changed_in(*helper.body)
        for name, value in args.items():
            if isinstance(value, Var | Const) and not ir.free_names(inner.scope[name]) & changed:
                inner.scope[name] = value
            else:
                inner.store(ast.Name(name), value)
        for name in () if self.stale_locals else sorted(inner.scope.keys() - args):
            inner.store(ast.Name(name), liveness.unset(name))
        self.open.append(helper.name)
        inner.block(helper.body)
        self.open.pop()
        out.assign(result, NOTHING)
        out.place(after)
        out.line = line
        return returned[0] if returned else Var(result)
