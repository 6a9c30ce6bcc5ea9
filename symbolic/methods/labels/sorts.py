"""Find, by unification, which values of a game are mere labels.

Values that can meet have one `Sort`. Arithmetic, an ordering or any operation not named here makes
a sort `fixed`. The places of a list have a sort too, which is fixed when their order is read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from symbolic.core import ir
from symbolic.core.dice import Die
from symbolic.core.errors import DiceproofError
from symbolic.core.ir import Const, Expr, Op, Value, Var
from symbolic.core.values import Table, Unset, length
from symbolic.model.control import reached
from symbolic.model.machine import Machine, State

MOST_LABELS = 400


class Sort:
    """`parts` may have the sorts of a collection's "item", its "place" and a dict's "value".

    `traits` may have the kinds "list", "set", "dict" and "die", and also "fixed", "compared" (for
    equality), "tested" (for truth) and "rebuilt" (its items change places). `shifts` has each c
    for which a list is read as `items[label - c]`.
    """

    def __init__(self, *traits: str, **parts: Sort) -> None:
        self.merged: Sort | None = None
        self.traits, self.parts, self.shifts = set(traits), parts, set[int]()

    @property
    def root(self) -> Sort:
        sort = self
        while sort.merged:
            sort = sort.merged
        return sort

    def __getitem__(self, role: str) -> Sort:
        parts = self.root.parts
        if role not in parts:
            parts[role] = Sort()
        return parts[role].root

    def has(self, trait: str) -> bool:
        return trait in self.root.traits

    def mark(self, *traits: str) -> Sort:
        self.root.traits.update(traits)
        return self

    @property
    def kinds(self) -> set[str]:
        return self.root.traits & {"list", "set", "dict", "die"}


def unify(first: Sort, *others: Sort) -> Sort:
    for other in others:
        one, two = first.root, other.root
        if one is not two:
            two.merged = one
            one.traits |= two.traits
            one.shifts |= two.shifts
            for role, part in two.parts.items():
                unify(one[role], part)
    return first


def fixed(*sorts: Sort) -> Sort:
    for sort in sorts:
        sort.mark("fixed")
    return Sort("fixed")


class Inference:
    """The sorts of the code that can run from `start` on, whose values need have no symmetry."""

    def __init__(self, machine: Machine, start: State) -> None:
        self.machine, self.program = machine, machine.program
        self.parameters = ir.constant_parameters(self.program)
        self.variables: dict[tuple[str, str], Sort] = {}
        self.constants: list[tuple[Sort, Value]] = []
        self.sorts: list[Sort] = []
        self.reads: list[tuple[Sort, Sort]] = []
        """If the first is fixed, so is the second."""
        self.waiting: list[tuple[Sort, Sequence[Sort], Callable[[], object]]] = []
        """What to do once a sort's kind is known, and the sorts to fix if it never is."""
        self.helpers: set[str] = set()
        for name, value in machine.variables(start).items():
            self.holds(self.variable(name), value, is_constant=False)
        self.routine(self.program, "", reached(self.program.code, start[0]))
        while ready := [each for each in self.waiting if each[0].kinds]:
            self.waiting = [each for each in self.waiting if not each[0].kinds]
            for _, _, settle in ready:
                settle()
        for _, sorts, _ in self.waiting:
            fixed(*sorts)
        self.spread()

    def variable(self, name: str, routine: str = "") -> Sort:
        if (routine, name) not in self.variables:
            self.sorts.append(self.variables.setdefault((routine, name), Sort()))
        return self.variables[routine, name].root

    def routine(self, routine: ir.Routine, owner: str, points: Iterable[int]) -> None:
        of = partial(self.sort_of, owner=owner)
        for point in points:
            match routine.code[point]:
                case ir.Assign(_, name, value, after) if name in routine.live[after]:
                    unify(self.variable(name, owner), of(value))
                case ir.Assign(value=value):
                    of(value)
                case ir.Branch(test=test):
                    self.test(test, owner)
                case ir.Draw(_, name, "roll", (die,)):
                    unify(self.variable(name), of(die)["item"])
                case ir.Draw(_, name, "pool", (count, die)):
                    fixed(of(count))
                    unify(self.variable(name), self.ascending("list", of(die)["item"]))
                case ir.Draw(_, name, _, args):
                    fixed(self.variable(name), *map(of, args))
                case ir.Choose(_, name, options, opponent):
                    unify(self.variable(name), of(options)["item"].mark("compared"))
                    self.test(opponent, owner)
                case ir.Return(value=value) if owner:
                    unify(self.variable("return", owner), of(value))
                case ir.Return(value=value) | ir.Earn(value=value):
                    fixed(of(value))

    def test(self, expr: Expr, owner: str) -> None:
        if isinstance(expr, Op) and expr.op in ("and", "or", "not", "bool"):
            for arg in expr.args:
                self.test(arg, owner)
        else:
            self.sort_of(expr, owner).mark("tested")

    def holds(self, sort: Sort, value: Value, is_constant: bool) -> None:
        """A renaming must leave a constant as it is. It does not look inside a range or a die."""
        if is_constant or isinstance(value, range | Die):
            self.constants.append((sort, value))
        if isinstance(value, Table):
            for key, item in value.pairs:
                self.holds(sort.mark("dict")["item"], key, False)
                self.holds(sort["value"], item, False)
            sort.mark("dict")
        elif isinstance(value, tuple | frozenset | range | Die):
            members = value.faces if isinstance(value, Die) else value
            sort.mark({Die: "die", frozenset: "set"}.get(type(value), "list"))
            if length(members) > MOST_LABELS:
                fixed(sort)
            else:
                for member in members:
                    self.holds(sort["item"], member, False)
        elif value is not None and not isinstance(value, Unset):
            sort.mark("atom")

    def sort_of(self, expr: Expr, owner: str) -> Sort:
        self.sorts.append(sort := self._sort_of(expr, owner))
        return sort

    def _sort_of(self, expr: Expr, owner: str) -> Sort:
        of = partial(self.sort_of, owner=owner)
        if ir.free_names(expr) <= (frozenset() if owner else self.parameters):
            try:
                self.holds(sort := Sort(), self.machine.evaluate(expr, {}), is_constant=True)
            except DiceproofError:  # Play that comes here fails, whatever the labels are.
                return Sort()
            return sort
        match expr:
            case Var(name):
                return self.variable(name, owner)
            case ir.Each(name, source, test, item):
                unify(self.variable(name, owner), (visited := of(source))["item"])
                self.test(test, owner)
                return self.listing(of(item), visited)
            case ir.Apply(name, args):
                helper = self.program.helpers[name]
                for parameter, arg in zip(helper.parameters, args, strict=True):
                    unify(self.variable(parameter, name), of(arg))
                if name not in self.helpers:
                    self.helpers.add(name)
                    self.routine(helper, name, range(len(helper.code)))
                return self.variable("return", name)
            case Op("if", (test, then, otherwise)):
                self.test(test, owner)
                return unify(of(then), of(otherwise))
            case Op("+", (Const(0), same)):  # It fails for all labels of a type, or for none.
                return of(same)
            case Op("not" | "bool"):
                self.test(expr, owner)
                return fixed()
            case Op("index" | "set_item" | ".get" as op, (items, key, *more)):
                inner, shift = _shifted(key)
                collection, label, held = of(items), of(inner), unify(Sort(), *map(of, more))
                if isinstance(inner, Const) or (op == ".get" and not more):
                    fixed(label if isinstance(inner, Const) else held)
                settle = partial(self.look_up, collection, label, shift, held)
                self.waiting.append((collection, (collection, label, held), settle))
                return collection if op == "set_item" else held
        assert isinstance(expr, Op), "a constant has no free names"
        return self.operation(expr.op, list(map(of, expr.args)))

    def look_up(self, collection: Sort, key: Sort, shift: int, item: Sort) -> None:
        if collection.has("dict"):
            unify(collection["item"], fixed(key) if shift else key.mark("compared"))
            unify(collection["value"], item)
            fixed(item)  # A Counter makes up a zero.
        else:
            unify(collection["place"], key)
            unify(collection["item"], item)
            collection.root.shifts.add(shift)

    def as_list(self, collection: Sort, made: Sort) -> None:
        unify(made, collection).mark("list")
        if collection.has("set"):
            fixed(collection)

    def listing(self, item: Sort, *sources: Sort) -> Sort:
        """A new list, whose order comes from that of the sources."""
        made = Sort("list", "rebuilt", item=item)
        self.reads += [(made["place"], source["place"]) for source in sources]
        return made

    def ascending(self, kind: str, item: Sort) -> Sort:
        made = Sort(kind, "rebuilt", item=item.mark("compared"))
        self.reads.append((made["place"], item))
        return made

    def operation(self, op: str, args: Sequence[Sort]) -> Sort:
        call: tuple[Any, ...] = (op, *args)
        match call:
            case "and" | "or", *_:
                return unify(*args).mark("tested")
            case "==" | "!=", _, _:
                unify(*args).mark("compared")
            case ("in", item, collection) | (".count", collection, item):
                unify(item, collection["item"]).mark("compared")
            case "len", collection:
                collection["item"]  # Now it has parts, so a word that is measured is no label.
            case "population", collection, _:
                made = Sort()
                settle = partial(self.as_list, collection, made)
                self.waiting.append((collection, (collection, made), settle))
                return made
            case "any" | "all", collection:
                collection["item"].mark("tested")
            case "sum" | "prod" | "min" | "max", collection:
                fixed(collection["item"])
            case (".copy", collection) | ("unpack", collection, _, _):
                return args[0]
            case "list" | "tuple" | "reversed" | ".reverse" | ".keys", collection:
                return self.listing(collection["item"], collection)
            case ".values", collection:
                return self.listing(collection["value"], collection)
            case "flatten", parts:
                return self.listing(parts["item"]["item"], parts, parts["item"])
            case "slice", collection, *ends:
                fixed(collection["place"], *ends)
                return self.listing(collection["item"])
            case "sorted" | ".sort" | "set", collection:
                return self.ascending("set" if op == "set" else "list", collection["item"])
            case "[]" | "()", *_:
                return self.listing(unify(Sort(), *args))
            case "{}", *_:
                return self.ascending("set", unify(Sort(), *args))
            case ".append" | ".add" | ".remove" | ".discard", collection, item:
                unify(collection["item"], item if op == ".append" else item.mark("compared"))
                return args[0].mark("rebuilt")
            case ("d" | "uniform" | "Counter", _) | ("+" | "-" | "|" | "&" | "^", _, _):
                made = Sort()
                self.waiting.append((args[0], (*args, made), partial(self.combine, op, args, made)))
                return made
            case _:
                fixed(*args)
        return fixed()

    def combine(self, op: str, args: Sequence[Sort], made: Sort) -> None:
        first = args[0]
        if len(args) == 2:
            unify(made, *args).mark("rebuilt")
            if first.kinds != {"list" if op == "+" else "set"}:
                fixed(first)
            return
        unify(made.mark("dict" if op == "Counter" else "die")["item"], first["item"])
        first["item"].mark("compared")
        fixed(first["value"], made["value"])
        if op == "Counter":
            self.reads.append((made["place"], first["place"]))

    def spread(self) -> None:
        """Draw the consequences of the traits, until there are no more."""
        count = -1
        while count != (count := sum(len(sort.traits) for sort in self.everything())):
            for sort in self.everything():
                self.pass_on(sort)
            for source, target in self.reads:
                if source.has("fixed"):
                    fixed(target)

    def pass_on(self, sort: Sort) -> None:
        if not (sort.parts or sort.kinds):
            return
        is_mixed = sort.has("atom") or (sort.has("dict") and len(sort.kinds) > 1)
        if is_mixed or sort.has("fixed"):
            fixed(sort, sort["place"], *sort.parts.values())
        if sort.has("compared"):
            for part in sort.parts.values():
                part.mark("compared")
        is_moved = len(sort.shifts) > 1 or (sort.shifts and sort.has("rebuilt"))
        if is_moved or (sort.has("compared") and sort.kinds != {"set"}):
            fixed(sort["place"])
        if sort.has("set") and sort["place"].has("fixed"):
            fixed(sort["item"])

    def everything(self) -> list[Sort]:
        found = list(dict.fromkeys(sort.root for sort in self.sorts))
        seen = set(found)
        for sort in found:
            fresh = {part.root: None for part in sort.parts.values() if part.root not in seen}
            seen.update(fresh)
            found += fresh
        return found


def _shifted(key: Expr) -> tuple[Expr, int]:
    match key:
        case Op("-" | "+" as op, (inner, Const(int(shift)))):
            return inner, shift if op == "-" else -shift
    return key, 0
