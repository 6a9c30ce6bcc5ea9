"""Running a game on symbols: every path from one point to the next cut, with its chance."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr

from symbolic.algebra.polyhedra import Region
from symbolic.core import ir
from symbolic.core.errors import Declined
from symbolic.core.ir import Value
from symbolic.core.values import Row, Unset
from symbolic.equations.assumptions import Setting
from symbolic.equations.draws import Dealer
from symbolic.equations.operators import FAULT, Cases, apply, each, fold, lifted, listed, truth
from symbolic.equations.piecewise import Piece, merged, sum_out
from symbolic.equations.values import is_number

MOST_STEPS = 60_000
MOST_FACES = 8
MOST_GUARDS = 40
MOST_CALLS = 20
Scope = Mapping[str, Value]


@dataclass(frozen=True)
class Path:
    """A play so far. Its chance is `chance`, summed over the values of `faces` in the region.

    `point` is None once it is over, and then `result` is what was returned, or `FAULT`.
    """

    point: int | None
    scope: Scope
    region: Region
    chance: Expr = sympy.S.One
    faces: tuple[sympy.Symbol, ...] = ()
    earned: Expr = sympy.S.Zero
    result: Value = 0

    @property
    def failed(self) -> bool:
        return not (is_number(self.result) or isinstance(self.result, bool))

    @property
    def reward(self) -> Expr:
        return sympy.expand(self.earned + lifted(self.result), power_exp=False)

    def is_settled(self, expr: Expr) -> bool:
        """Whether an expression is free of the faces rolled on the way."""
        return not self.faces or not sympy.S(expr).has(*self.faces)


class Walker:
    """Follows paths until they end, or come to a choice or to one of the `cuts`."""

    def __init__(self, setting: Setting, cuts: Collection[int], listing: bool) -> None:
        self.setting, self.program, self.cuts = setting, setting.program, cuts
        self._dealer = Dealer(setting, listing)
        self._steps = self._calls = 0

    def start(self) -> list[Path]:
        return self.paths(0, {}, Region())

    def paths(self, point: int, scope: Scope, region: Region) -> list[Path]:
        scope = {**self.setting.parameters, **scope}
        return self.onward(Path(point, scope, self.setting.facts & region))

    def onward(self, path: Path) -> list[Path]:
        self._steps = 0
        return [self._looked_through(one) for one in self._run(self.program, path, self._halts)]

    def options(self, path: Path) -> tuple[Value, ...]:
        """The options of the player's choice at which a path has halted."""
        here = self.program.code[path.point or 0]
        if isinstance(here, ir.Choose):
            cases = self.values((here.options, here.opponent), path.scope, path.region)
            if len(cases) == 1 and cases[0][1] is not FAULT and not cases[0][1][1]:
                return tuple(dict.fromkeys(listed(cases[0][1][0])))
        raise Declined("a choice is an opponent's, or its options vary")

    def choosing(self, path: Path, option: Value) -> list[Path]:
        """The paths that continue one that has halted at a choice."""
        here = self.program.code[path.point or 0]
        if not isinstance(here, ir.Choose):
            raise Declined("there is no choice here")
        chosen = replace(path, point=here.next, scope={**path.scope, here.name: option})
        return [self._looked_through(chosen)] if self._halts(here.next) else self.onward(chosen)

    def state(self, path: Path) -> dict[str, Value]:
        return {name: path.scope[name] for name in self.program.live[path.point or 0]}

    def _halts(self, point: int) -> bool:
        return point in self.cuts or isinstance(self.program.code[point], ir.Choose)

    def _looked_through(self, path: Path) -> Path:
        """A path that comes to a cut only to leave the loop, by a flag say, is taken to its end."""
        if path.point is None or isinstance(self.program.code[path.point], ir.Draw | ir.Choose):
            return path

        def halts(point: int) -> bool:
            return self._halts(point) or isinstance(self.program.code[point], ir.Draw)

        ahead = self._run(self.program, replace(path, region=Region()), halts)
        if len(ahead) == 1 and ahead[0].point is None:
            return replace(ahead[0], region=path.region)
        return path

    def _run(self, routine: ir.Routine, first: Path, halts: Callable[[int], bool]) -> list[Path]:
        done: list[Path] = []
        waiting = [first]
        while waiting:
            for path in self._step(routine, waiting.pop()):
                self._steps += 1
                deep = len(path.faces) > MOST_FACES or len(path.region.guards) > MOST_GUARDS
                if deep or self._steps > MOST_STEPS:
                    raise Declined("one round has too many paths to treat symbolically")
                (done if path.point is None or halts(path.point) else waiting).append(path)
        return done

    def _step(self, routine: ir.Routine, path: Path) -> Iterator[Path]:
        here = routine.code[path.point or 0]
        for region, args in self.values(ir.operands(here), path.scope, path.region):
            now = replace(path, region=region)
            if args is FAULT or isinstance(here, ir.Fail | ir.Choose):
                yield replace(now, point=None, result=FAULT)
            elif isinstance(here, ir.Assign):
                yield replace(now, point=here.next, scope={**path.scope, here.name: args[0]})
            elif isinstance(here, ir.Earn):
                yield replace(now, point=here.next, earned=path.earned + lifted(args[0]))
            elif isinstance(here, ir.Return):
                yield replace(now, point=None, result=args[0])
            elif isinstance(here, ir.Branch):
                for part, true in truth(region, args[0]):
                    yield replace(now, point=here.next if true else here.otherwise, region=part)
            else:
                yield from self._drawn(here, now, args)

    def _drawn(self, here: ir.Draw, path: Path, args: tuple[Value, ...]) -> Iterator[Path]:
        for one in self._dealer.deal(here.kind, args, path.region, len(path.faces)):
            if one.value is FAULT:
                yield replace(path, point=None, region=one.region, result=FAULT)
            else:
                scope, chance = {**path.scope, here.name: one.value}, path.chance * one.chance
                yield Path(
                    here.next, scope, one.region, chance, path.faces + one.faces, path.earned
                )

    def values(self, exprs: Iterable[ir.Expr], scope: Scope, region: Region) -> Cases:
        def extended(part: Region, so_far: tuple[Value, ...], expr: ir.Expr) -> Cases:
            return each(self.value(expr, scope, part), lambda r, value: [(r, (*so_far, value))])

        return fold(region, (), exprs, extended)

    def value(self, expr: ir.Expr, scope: Scope, region: Region) -> Cases:
        match expr:
            case ir.Const(constant):
                return [(region, constant)]
            case ir.Var(name):
                return [(region, FAULT if isinstance(scope[name], Unset) else scope[name])]
            case ir.Op("and" | "or" | "if"):
                return self._lazily(expr, scope, region)
            case ir.Op(op, args):
                return each(self.values(args, scope, region), lambda r, a: apply(op, r, *a))
            case ir.Apply(name, args):
                return each(self.values(args, scope, region), lambda r, a: self._call(name, r, a))
        sources = self.value(expr.source, scope, region)
        return each(sources, lambda part, source: self._comprehend(expr, scope, part, source))

    def _lazily(self, expr: ir.Op, scope: Scope, region: Region) -> Cases:
        first, *rest = expr.args

        def decided(part: Region, value: Value, true: bool) -> Cases:
            if expr.op == "if":
                return self.value(rest[not true], scope, part)
            if not rest or true == (expr.op == "or"):
                return [(part, value)]
            return self._lazily(ir.Op(expr.op, tuple(rest)), scope, part)

        return each(
            self.value(first, scope, region),
            lambda r, value: [
                c for part, true in truth(r, value) for c in decided(part, value, true)
            ],
        )

    def _comprehend(self, expr: ir.Each, scope: Scope, region: Region, source: Value) -> Cases:
        kept = ir.Op("if", (expr.test, ir.Op("()", (expr.item,)), ir.Const(())))

        def extended(part: Region, row: Row, item: Value) -> Cases:
            more = self.value(kept, {**scope, expr.name: item}, part)
            return each(more, lambda r, new: [(r, Row((*row, *new)))])

        return fold(region, Row(), listed(source), extended)

    def _call(self, name: str, region: Region, args: tuple[Value, ...]) -> Cases:
        helper = self.program.helpers[name]
        if self._calls >= MOST_CALLS:
            raise Declined("helpers call each other too deeply to treat symbolically")
        self._calls += 1
        try:
            first = Path(0, dict(zip(helper.parameters, args, strict=True)), region)
            return [
                (path.region, path.result) for path in self._run(helper, first, lambda _: False)
            ]
        finally:
            self._calls -= 1


def tabulate(
    paths: Iterable[Path], amounts: Callable[[Path], Mapping[Hashable, Expr]]
) -> list[Piece]:
    """The mean of each amount over the paths. The key `FAULT` has the chance of an error."""
    by_faces: dict[tuple[sympy.Symbol, ...], list[Piece]] = {}
    for path in paths:
        wanted = {FAULT: sympy.S.One} if path.failed else amounts(path)
        piece = Piece(path.region, {key: path.chance * value for key, value in wanted.items()})
        by_faces.setdefault(path.faces, []).append(piece)
    return merged(
        summed
        for faces, pieces in by_faces.items()
        for piece in merged(pieces)
        for summed in sum_out(piece, reversed(faces))
    )
