"""Turn the attributes of objects into variables, once the whole game is one function.

An object is known by the site that made it. If a site's last object is out of reach whenever it
makes another, each attribute is one variable and the object is a word. Otherwise each attribute is
a dict by serial number. A dataclass that never changes is a tuple.
"""

import ast
from dataclasses import dataclass, field

from symbolic.rewriting.classes import NEW
from symbolic.rewriting.copies import split_targets
from symbolic.rewriting.dispatch import IS_A
from symbolic.rewriting.hoisting import Hoister
from symbolic.rewriting.kinds import NONE, Analysis, Kind, changed_by, tags
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.slicing import has_effects
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    callee,
    callees,
    cloned,
    code,
    constant,
    expression,
    is_library,
    loaded,
    name,
    placed,
    refused,
    rewrite,
    selection,
    statements,
    stem,
    walk,
    with_blocks,
)

_COMPARING = ("index", "count", "remove")


@dataclass
class _Site:
    label: str
    is_record: bool
    counter: str | None
    """The variable that counts its objects, if several may be in use at once."""
    fields: dict[str, str] = field(default_factory=dict)


def remove_objects(simulation: Simulation) -> None:
    if NEW in callees(simulation.game.body):
        game = simulation.game
        owners = {
            node.value
            for node in walk(game.body)
            if isinstance(node, ast.Attribute) and has_effects(simulation, node.value)
        }
        analysis = Analysis(simulation)
        game.body = Hoister(
            simulation, lambda node: node in owners and "object" in tags(analysis.of(node))
        ).block(game.body)
        _Objects(simulation).run()


class _Objects:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.analysis = simulation, Analysis(simulation)
        body = simulation.game.body
        self.kinds = {
            node: set(self.analysis.of(node)) for node in walk(body) if isinstance(node, ast.expr)
        }
        self.sites: dict[Kind, _Site] = {}
        made = [each for each in statements(body) if callee(getattr(each, "value", None)) == NEW]
        self.makers = {each.targets[0].id for each in made}
        live = Liveness(body).after
        for statement in made:
            (kind,), maker = self.kinds[statement.value], statement.targets[0].id
            held = set[Kind]().union(
                *(self.analysis.held[each] for each in live[statement] - {maker})
            )
            many = kind in self.analysis.within(held) and self.is_repeated(statement)
            counter = simulation.fresh(f"{stem(kind.detail).lower()}_count") if many else None
            self.sites[kind] = _Site(self.label(kind, maker), self.is_record(kind), counter)

    def is_repeated(self, statement: Node) -> bool:
        loops = (
            each
            for each in statements(self.simulation.game.body)
            if isinstance(each, ast.For | ast.While)
        )
        return any(statement in statements(loop.body) for loop in loops)

    def label(self, kind: Kind, maker: str) -> str:
        """The name under which the script first keeps the object."""
        body = self.simulation.game.body
        kept = (
            target
            for each in statements(body)
            if isinstance(each, ast.Assign)
            for target in each.targets
            if self.kinds[target] == {kind}
        )
        words = (stem(getattr(each, "id", None) or getattr(each, "attr", "value")) for each in kept)
        word = next(
            (each for each in words if each not in ("self", "value", "frame", "source")),
            stem(kind.detail).lower(),
        )
        taken = {site.label for site in self.sites.values()}
        return next(
            new
            for n in range(1, len(taken) + 3)
            if len(new := f"{word}_{n}" if n > 1 else word) > 1 and new not in taken
        )

    def is_record(self, kind: Kind) -> bool:
        """Whether objects of its class are values: equal if their fields are, and never changed."""
        home = self.simulation.classes[kind.detail]
        if all(each.fields is None for each in home.lineage):
            return False
        for node in walk(self.simulation.game.body):
            target = node if isinstance(getattr(node, "ctx", None), ast.Store) else changed_by(node)
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Attribute) and any(
                each.detail == kind.detail for each in self.kinds[target.value]
            ):
                is_filling = getattr(target.value, "id", "") in self.makers and target is node
                if not is_filling:
                    return False
        return True

    def words(self, kind: Kind) -> list[str]:
        lineage = self.simulation.classes[kind.detail].lineage
        own = next(each.fields for each in lineage if each.fields is not None)
        return [*own, *(word for each in lineage for word in each.variables)]

    def run(self) -> None:
        game = self.simulation.game
        game.body = split_targets(rewrite(self.with_records(game.body), self.visit))
        for site in self.sites.values():
            if site.counter and not site.is_record:
                opening = [assign(each, expression("{}", game)) for each in site.fields.values()]
                game.body[:0] = [assign(site.counter, constant(0, game)), *opening]

    def with_records(self, body: Block) -> Block:
        """The statements that make a record and fill it, which stand together, become one."""
        out: Block = []
        pending = list(body)
        while pending:
            out.append(statement := with_blocks(pending.pop(0), self.with_records))
            made = callee(getattr(statement, "value", None)) == NEW and self.objects(
                statement.value
            )
            if made and self.sites[made[0]].is_record:
                words = self.words(made[0])
                filling = [pending.pop(0) for _ in words]
                values = {each.targets[0].attr: each.value for each in filling}
                statement.value = placed(
                    ast.Tuple([values[word] for word in words], ast.Load()), statement
                )
                statement.value.labels = words
        return out

    def objects(self, node: Node) -> list[Kind]:
        return [kind for kind in self.sites if kind in self.kinds.get(node, ())]

    def visit(self, node: Node) -> Node:
        found = self.replacement(node)
        if isinstance(found, ast.expr):
            self.kinds[found] = self.kinds.get(node, set())
        return found

    def replacement(self, node: Node) -> Node:
        match node:
            case ast.Assign([target], value) if callee(value) == NEW:
                return self.made(target, self.objects(value)[0])
            case ast.Attribute(owner) if self.objects(owner):
                return self.attribute(node)
            case ast.Call(_, [subject, ast.Constant(home)]) if callee(node) == IS_A:
                own = [kind for kind in self.objects(subject) if kind.detail == home]
                if not own or self.kinds[subject] - {NONE} == set(own):
                    return constant(bool(own), node)
                tests = [self.test(subject, kind) for kind in own]
                return placed(ast.BoolOp(ast.Or(), tests), node) if tests[1:] else tests[0]
            case ast.Compare(left, ops, others) if not all(
                isinstance(each, ast.Constant) for each in others
            ):
                if isinstance(ops[0], ast.Is | ast.IsNot) and self.objects(left):
                    if any(self.sites[kind].is_record for kind in self.objects(left)):
                        return node
                    node.ops[0] = ast.Eq() if isinstance(ops[0], ast.Is) else ast.NotEq()
                    return node
                return self.compared(node, [left, *others])
            case ast.Call(ast.Name("builtins.str"), [part]) | ast.FormattedValue(part) if (
                self.objects(part)
            ):
                found = refused(node, "an object cannot become text", "Use one of its attributes.")
                found.is_guard = True
                return (
                    found
                    if isinstance(node, ast.Call)
                    else placed(ast.FormattedValue(found, -1, None), node)
                )
            case ast.Call(ast.Attribute(_, word), args) if word in _COMPARING:
                return self.compared(node, args)
            case ast.Call(ast.Name(full), args) if (
                is_library(full) and full.endswith(("sorted", "min", "max")) and not node.keywords
            ):
                held = self.analysis.within(set[Kind]().union(*(self.kinds[arg] for arg in args)))
                if any(
                    kind.tag == "object" and not self.simulation.classes[kind.detail].is_tuple
                    for kind in held
                ):
                    return refused(node, "objects have no order", "Give `key=`.")
        return node

    def compared(self, node: Node, sides: list[Node]) -> Node:
        for kind in self.analysis.within(
            set[Kind]().union(*(self.kinds.get(side, ()) for side in sides))
        ):
            by_fields = kind.tag == "object" and any(
                each.fields is not None for each in self.simulation.classes[kind.detail].lineage
            )
            if by_fields and not self.sites[kind].is_record:
                cause = (
                    f"`{stem(kind.detail)}` is a dataclass that changes, so it cannot be compared"
                )
                return refused(node, cause, "Compare its fields, or write `is`.")
        return node

    def made(self, target: Node, kind: Kind) -> Block:
        site = self.sites[kind]
        label = constant(site.label, target)
        if site.counter:
            return code("N += 1\nX = (L, N)", target, N=site.counter, X=target, L=label)
        return [assign(target, label)]

    def test(self, owner: Node, kind: Kind) -> Node:
        site = self.sites[kind]
        if site.is_record:
            return refused(
                owner, "dataclasses of different kinds cannot share a variable", "Keep them apart."
            )
        return expression(
            "X[0] == L" if site.counter else "X == L",
            owner,
            X=loaded(owner),
            L=constant(site.label, owner),
        )

    def attribute(self, node: Node) -> Node:
        owner, word = node.value, node.attr
        kinds = [
            kind for kind in self.objects(owner) if self.analysis.held[kind, word]
        ] or self.objects(owner)
        if tags(self.kinds[owner]) - {"object", "none", "text"}:
            return refused(
                node,
                f"it is unclear whose attribute `{stem(word)}` is",
                "Keep different things in different variables.",
            )
        if (
            all(self.sites[kind].is_record for kind in kinds)
            and len({kind.detail for kind in kinds}) == 1
        ):
            if word not in self.words(kinds[0]):
                return refused(node, f"`{stem(kinds[0].detail)}` has no field `{word}`")
            return expression(
                "X[P]", node, X=owner, P=constant(self.words(kinds[0]).index(word), node)
            )
        options = [
            (self.test(owner, kind), self.variable(owner, kind, word, node.ctx)) for kind in kinds
        ]
        return selection(options)

    def variable(self, owner: Node, kind: Kind, word: str, context: Node) -> Node:
        site = self.sites[kind]
        if word not in site.fields:
            site.fields[word] = self.simulation.fresh(f"{site.label}.{stem(word)}")
        found = name(site.fields[word], owner)
        if site.counter:
            found = expression("F[X[1]]", owner, F=found, X=cloned(owner))
        found.ctx = context
        return found
