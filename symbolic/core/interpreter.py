"""The one interpreter of the model, over any domain of values.

The order of evaluation and the flow of control are fixed here. A domain says what a constant, an
operation, a test and a draw are, and where a round ends. `Domain` itself is that of plain values.
A test that a domain cannot decide forks the round: it is never answered "no".
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from symbolic.core import ir
from symbolic.core.errors import BadInput, DiceproofError
from symbolic.core.ir import Value
from symbolic.core.limits import spend
from symbolic.core.operations import OPERATIONS
from symbolic.core.rounds import End, Go, Round, Stuck, Test
from symbolic.core.values import Row, Unset, items, number

Scope = Mapping[str, Value]
_WAITS = (ir.Draw, ir.Choose)


class Fault(BadInput):
    """On this path the game fails."""


class Undecided(Exception):
    """The outcome of this test is not known, so the instruction is run again for each answer."""

    def __init__(self, test: Value) -> None:
        self.test = test


@dataclass(slots=True)
class Place:
    """How far a path has come. `scope` has the parameters too; `earned` is the domain's to add."""

    point: int
    scope: Scope
    earned: Value = 0


def plainly(operation: Callable[..., Value], *args: Value) -> Value:
    """Apply an operation to plain values. What Python would raise there is the game's fault."""
    try:
        return operation(*args)
    except BadInput as error:
        raise Fault(error.cause, error.cure) from None
    except ZeroDivisionError:
        raise Fault("this divides by zero") from None
    except (ArithmeticError, TypeError, ValueError, LookupError) as error:
        raise Fault(str(error).replace("'Row'", "'list'").replace("'Table'", "'dict'")) from None


@dataclass(frozen=True)
class Domain:
    """What values are, on one path through a round."""

    program: ir.Program

    def constant(self, value: Value) -> Value:
        return value

    def operate(self, op: str, args: Sequence[Value]) -> Value:
        return plainly(OPERATIONS[op], *args)

    def truth(self, value: Value) -> bool:
        """Whether the value counts as true. Raises `Undecided` if that is not known."""
        return bool(value)

    def knowing(self, test: Value, answer: bool) -> Self:
        """The domain on one side of a test that it left undecided."""
        raise TypeError(f"{type(self).__name__} does not fork")

    def members(self, collection: Value) -> Iterable[Value]:
        """What a comprehension visits."""
        found: Sequence[Value] = plainly(items, collection)
        spend(len(found))
        return found

    def listed(self, values: Sequence[Value]) -> Value:
        return Row(values)

    def earn(self, earned: Value, reward: Value) -> Value:
        return self.operate("+", (earned, plainly(number, reward, "the payoff")))

    def total(self, earned: Value) -> Value:
        """What `earn` has gathered, as one value."""
        return earned

    def tick(self) -> None:
        """Pay for one instruction."""
        spend(1)

    def repeat(self) -> None:
        """Pay for a jump back to the head of a loop."""

    def keep(self, value: Value) -> Value:
        """What a variable holds when it is assigned this value."""
        return value

    def arrive(self, place: Place) -> Round[Any] | Self:
        """The rest of the round if it ends on coming here, and else the domain to go on in."""
        if isinstance(self.program.code[place.point], _WAITS):
            return self.leaf(place)
        return self

    def leaf(self, place: Place) -> Go[Any]:
        values = tuple(place.scope[name] for name in self.program.live[place.point])
        return Go(place.point, values, self.total(place.earned))

    def branch(self, here: ir.Draw | ir.Choose, place: Place) -> Round[Any]:
        """A roll or a choice inside a round: a node over `resume` for each outcome."""
        raise TypeError(f"a round of {type(self).__name__} ends at each roll and choice")

    def evaluate(self, expr: ir.Expr, scope: Scope) -> Value:
        # `isinstance` is several times as fast as `match`, and this is the inner loop.
        if isinstance(expr, ir.Var):
            if expr.name not in scope or type(value := scope[expr.name]) is Unset:
                raise Fault(f"`{expr.name.partition('#')[0]}` is read before it has a value")
            return value
        if isinstance(expr, ir.Const):
            return self.constant(expr.value)
        if isinstance(expr, ir.Op):
            op, args = expr.op, expr.args
            if op == "if":
                return self.evaluate(args[1 if self.passes(args[0], scope) else 2], scope)
            if op not in ("and", "or"):
                return self.operate(op, [self.evaluate(arg, scope) for arg in args])
            for arg in args[:-1]:
                if self.truth(value := self.evaluate(arg, scope)) == (op == "or"):
                    return self.settled(value, op == "or")
            return self.evaluate(args[-1], scope)
        if isinstance(expr, ir.Apply):
            return self.call(expr.helper, [self.evaluate(arg, scope) for arg in expr.args])
        return self.each(expr, self.evaluate(expr.source, scope), scope)

    def each(self, expr: ir.Each, source: Value, scope: Scope) -> Value:
        """A comprehension, given the value of its source."""
        scopes = ({**scope, expr.name: member} for member in self.members(source))
        return self.listed(
            [self.evaluate(expr.item, s) for s in scopes if self.passes(expr.test, s)]
        )

    def passes(self, test: ir.Expr, scope: Scope) -> bool:
        return self.truth(self.evaluate(test, scope))

    def settled(self, value: Value, truth: bool) -> Value:
        """A value whose truth has just been found."""
        return value

    def call(self, name: str, args: Sequence[Value]) -> Value:
        """The result of a helper that neither rolls nor chooses."""
        helper = self.program.helpers[name]
        place = Place(0, dict(zip(helper.parameters, args, strict=True)))
        try:
            while not isinstance(here := helper.code[place.point], ir.Return):
                place = _step(here, place, self)
            return self.evaluate(here.value, place.scope)
        except DiceproofError as error:
            error.line = error.line or here.line
            raise


def unfold(place: Place, domain: Domain) -> Round[Any]:
    """The round that starts with the instruction at `place`."""
    while True:
        here = domain.program.code[place.point]
        try:
            if isinstance(here, _WAITS):
                return domain.branch(here, place)
            if isinstance(here, ir.Return):
                payoff = domain.evaluate(here.value, place.scope)
                return End(domain.total(domain.earn(place.earned, payoff)))
            place = _step(here, place, domain)
        except Fault as fault:
            return Stuck(fault.cause, fault.line or here.line)
        except Undecided as undecided:
            test = undecided.test
            break
        if not isinstance(onward := domain.arrive(place), Domain):
            return onward
        domain = onward
    return Test(test, *(unfold(place, domain.knowing(test, answer)) for answer in (True, False)))


def enter(place: Place, domain: Domain) -> Round[Any]:
    """The rest of a round that has just come to `place`, and may end there."""
    onward = domain.arrive(place)
    return unfold(place, onward) if isinstance(onward, Domain) else onward


def resume(here: ir.Draw | ir.Choose, place: Place, outcome: Value, domain: Domain) -> Round[Any]:
    """The rest of a round, once the roll or the choice at `place` has had this outcome."""
    return enter(Place(here.next, {**place.scope, here.name: outcome}, place.earned), domain)


def _step(here: ir.Instruction, place: Place, domain: Domain) -> Place:
    domain.tick()
    scope, earned = place.scope, place.earned
    if isinstance(here, ir.Assign):
        point, value = here.next, domain.keep(domain.evaluate(here.value, scope))
        scope = {**scope, here.name: value}
    elif isinstance(here, ir.Branch):
        point = here.next if domain.passes(here.test, scope) else here.otherwise
    elif isinstance(here, ir.Earn):
        point, earned = here.next, domain.earn(earned, domain.evaluate(here.value, scope))
    elif isinstance(here, ir.Fail):
        raise Fault(here.message)
    else:
        raise TypeError(f"{here} is not a plain instruction")
    if point <= place.point:
        domain.repeat()
    return Place(point, scope, earned)
