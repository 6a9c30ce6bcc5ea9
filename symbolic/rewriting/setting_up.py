"""Make the function that sets a game up, as the script's top level would, and then plays it."""

import ast
from fractions import Fraction

from symbolic.core.ir import Goal
from symbolic.frontend.script import goal_of
from symbolic.rewriting.arguments import Arguments, Passed
from symbolic.rewriting.choosing import returns_a_value
from symbolic.rewriting.kinds import changed_by
from symbolic.rewriting.libraries import PRINTS, SHUFFLE, is_draw
from symbolic.rewriting.simulation import TOP, Function, Simulation, value_of
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    assigned,
    base_of,
    call,
    callee,
    callees,
    cloned,
    code,
    constant,
    expression,
    header,
    name,
    placed,
    reads,
    refused,
    spelled,
    statements,
    stem,
    walk,
)

_FROM_OUTSIDE = {"builtins.input", "sys.argv"}


class SetUp:
    """Afterwards `simulation.root` is that function. A parameter without a default must be set."""

    def __init__(self, simulation: Simulation, played: str) -> None:
        self.simulation, self.played = simulation, simulation.functions[played]
        self.arguments = Arguments(simulation)
        self.mark = self.played.marks.get("symbolic.game")
        self.has_result = returns_a_value(self.played)
        self.root = Function(simulation.fresh(played), [], [], self.played.lineno)
        self.root.doc = self.played.doc or simulation.functions[TOP].doc
        self.varying: dict[str, Node] = {}
        """The parameters for which the script tries several values, each with the first."""

    @property
    def goal(self) -> Goal:
        return goal_of(self.mark) if self.mark else "max"

    def run(self) -> None:
        simulation, root, top = self.simulation, self.root, self.simulation.functions[TOP]
        for node in statements(top.body):
            node.is_scaffolding = True
        if self.played is top:
            opening, top.body = self.with_parameters(top.body, top.body), []
            playing = code(
                "return F()" if self.has_result else "F()",
                top,
                F=simulation.define("script", [], opening, top),
            )
            simulation.played = callee(playing[0].value)
            root.body = playing
        else:
            playing = self.playing()
            root.body = self.with_parameters(self.opening(playing), playing) + playing
            simulation.played = self.played.name
        del simulation.functions[TOP]
        simulation.functions[root.name], simulation.root = root, root.name
        simulation.owners |= {
            key: root.name for key, owner in simulation.owners.items() if owner == TOP
        }
        simulation.keep(simulation.reached([root.name]))

    def parameter(self, variable: str, default: Node | None) -> None:
        self.root.parameters.append(variable)
        self.simulation.owners[variable] = TOP
        self.root.defaults |= {variable: default} if default else {}

    def playing(self) -> Block:
        """The statements that work out the arguments and call the game."""
        simulation, played = self.simulation, self.played
        body: Block = []
        home = next(
            (each for each in simulation.classes.values() if played.name in each.methods.values()),
            None,
        )
        own = list(played.parameters)
        if home and "builtins.staticmethod" not in played.marks:
            maker, own = simulation.functions[home.maker], own[1:]
            made = call(
                home.name, [self.argument(each, maker, body) for each in maker.parameters], played
            )
            first = [name(home.name, played) if "builtins.classmethod" in played.marks else made]
        else:
            first = []
        result = call(
            played.name, [*first, *(self.argument(each, played, body) for each in own)], played
        )
        return [*body, placed(ast.Return(result) if self.has_result else ast.Expr(result), played)]

    def argument(self, each: str, function: Function, body: Block) -> Node:
        simulation, at = self.simulation, function
        variable, source = simulation.fresh(each), name(each, at)
        if self.mark and each in function.defaults:
            source = function.defaults[each]
        else:  # What a game passes to itself says nothing of how it starts.
            inside = {
                id(n)
                for key in simulation.reached([function.name])
                for n in walk(simulation.functions[key].body)
            }
            outer = [
                value for value in self.arguments.given[each] if value and id(value) not in inside
            ]
            self.arguments.given[each] = outer or [function.defaults.get(each)]
        if each == function.rest:
            return refused(at, "the game itself cannot take *args", "Name each one.")
        if each not in reads(function.body):
            if each in function.defaults and self.mark:
                self.parameter(variable, self.constant(source) and self.constant(source).value)  # type: ignore[union-attr]
            return constant(None, at)
        if found := self.constant(source):
            self.parameter(variable, found.value)
            self.varying |= {variable: found.value} if found.varies else {}
            return name(variable, at)
        found = self.arguments.first(source, whole=False)
        if each in callees(function.body) and (
            not found or getattr(found.value, "id", "") in simulation.functions
        ):
            return self.strategy(variable, found, at)
        if found and not reads(found.value) & _FROM_OUTSIDE and not self.is_outside(found.value):
            body.append(assign(variable, found.value))
        else:
            self.parameter(variable, None)
        return name(variable, at)

    def is_outside(self, node: Node) -> bool:
        whole = self.arguments.first(node)
        return bool(whole and reads(whole.value) & _FROM_OUTSIDE)

    def constant(self, source: Node) -> Passed | None:
        found = self.arguments.first(source)
        is_none = found and isinstance(found.value, ast.Constant)
        return found if found and (is_none or value_of(found.value) is not None) else None

    def strategy(self, variable: str, found: Passed | None, at: Node) -> Node:
        """A parameter that is a function is set by the function's name."""
        simulation = self.simulation
        nodes = list(walk(simulation.bodies))
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        named = [
            n.id
            for n in nodes
            if isinstance(n, ast.Name) and id(n) not in called and n.id in simulation.functions
        ]
        handed = [
            each
            for each in dict.fromkeys(named)
            if self.played.name not in simulation.reached([each])
        ]
        default = found and constant(stem(found.value.id), at)
        self.parameter(variable, default)
        self.varying |= {variable: default} if found and found.varies else {}
        table = ast.Dict(
            [constant(stem(each), at) for each in handed], [name(each, at) for each in handed]
        )
        return expression("T[X]", at, T=placed(table, at), X=variable)

    def needs(self, root: Node) -> set[str]:
        """The variables that a tree reads, with those of the functions that it leads to."""
        simulation = self.simulation
        functions = [
            simulation.functions[key] for key in simulation.reached(simulation.named(root))
        ]
        found = reads(root).union(
            *(simulation.outside(each) | reads(list(each.defaults.values())) for each in functions)
        )
        homes = (
            each
            for key in found.union(*(reads(f.body) for f in functions)) & simulation.classes.keys()
            for each in simulation.classes[key].lineage
        )
        return found.union(*(each.variables.values() for each in homes))

    def touches(self, statement: Node) -> set[str]:
        """The variables that a statement may give a new value, or change."""
        simulation = self.simulation
        reached = simulation.reached(simulation.named(statement))
        nodes = list(
            walk([statement, *(s for key in reached for s in simulation.functions[key].body)])
        )
        found = assigned(nodes[:1]).union(
            *(assigned(simulation.functions[key].body) for key in reached)
        )
        for node in nodes:
            parts = [
                changed_by(node),
                node if isinstance(getattr(node, "ctx", None), ast.Store) else None,
            ]
            if isinstance(node, ast.Call) and callee(node) not in PRINTS:
                is_own = bool(simulation.named(node.func))
                is_unknown = (
                    callee(node).split(".")[0] in ("heapq", "bisect") or callee(node) == SHUFFLE
                )
                parts += [node.func, *node.args] if is_own or is_unknown else []
            found |= {getattr(base_of(part), "id", "") for part in parts if part}
        return found

    def opening(self, playing: Block) -> Block:
        """The top-level statements that make what the game reads."""
        simulation, top = self.simulation, self.simulation.functions[TOP]
        drives = [
            self.played.name in simulation.reached(simulation.named(node)) for node in top.body
        ]
        start = drives.index(True) if any(drives) else len(drives)
        early = assigned(top.body[:start])
        usable = [
            node
            for place, node in enumerate(top.body)
            if place < start
            or (
                not drives[place]
                and isinstance(node, ast.Assign)
                and not assigned(node) & early
                and self.mark
            )
        ]
        inside = simulation.reached([self.played.name])
        later = [node for node in top.body[start:] if node not in usable]
        later += [
            s
            for key in simulation.reached(simulation.named(later)) - inside
            for s in simulation.functions[key].body
        ]
        needed, kept, resets, size = self.needs(playing), set[Node](), dict[str, Node](), -1
        while size != (size := len(needed) + len(kept)):
            for word in sorted(
                (needed & assigned(later)) - resets.keys() - set(self.root.parameters)
            ):
                if simulation.owners.get(word) == TOP and (reset := self.reset(word, later)):
                    resets[word] = reset
                    needed |= self.needs(reset)
            kept |= {
                node for node in usable if self.touches(node) & needed - set(self.root.parameters)
            }
            needed = needed.union(*map(self.needs, kept))
        return [*(node for node in usable if node in kept), *resets.values()]

    def reset(self, word: str, later: Block) -> Node | None:
        """The statement with which the script sets a variable before each play, or a parameter."""
        setting = [node for node in statements(later) if word in assigned(header(node))]
        if (
            all(isinstance(node, ast.Assign) for node in setting)
            and len(set(map(ast.dump, setting))) == 1
        ):
            found = self.arguments.first(setting[0].value, whole=False)
            if (
                found
                and not found.varies
                and len(assigned(setting[0])) == 1
                and word not in reads(found.value)
            ):
                return assign(word, found.value)
        if all(isinstance(node, ast.AugAssign) for node in setting):
            return None
        found = self.constant(name(word, setting[0]))
        self.parameter(word, found and found.value)
        self.varying |= {word: found.value} if found else {}
        return None

    def with_parameters(self, body: Block, rest: Block) -> Block:
        """A number that is set once at the top level is a parameter, and so is one typed in."""
        out, needed = [], self.needs([*body, *rest])
        for node in body:
            inner = [each for each in statements([node]) if isinstance(each, ast.Assign)]
            word = getattr(inner[0].targets[0], "id", "") if inner else ""
            is_typed = (
                word
                and reads(inner[0].value) & _FROM_OUTSIDE
                and assigned(node) == {word}
                and not any(map(is_draw, callees(node)))
            )
            is_number = (
                node in inner
                and len(self.arguments.given[word]) == 1
                and isinstance(value_of(node.value), int | Fraction)
            )
            if word in self.root.parameters and node in inner:
                continue
            if (
                word in needed
                and (is_typed or (is_number and not self.mark))
                and stem(word) not in map(stem, self.root.parameters)
                and "." not in word
                and not word.startswith("default_")
            ):
                fallback = getattr(inner[0].value, "orelse", None) if is_typed else node.value
                self.parameter(
                    word, fallback if fallback and value_of(fallback) is not None else None
                )
            else:
                out.append(node)
        return out

    def note(self) -> str:
        tried = [
            f"{stem(key)}={spelled(cloned(value))}"
            for key, value in self.varying.items()
            if key in self.root.parameters
        ]
        return (
            f"the script tries several values, of which {' and '.join(tried)} is the first"
            if tried
            else ""
        )
