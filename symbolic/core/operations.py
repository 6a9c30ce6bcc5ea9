"""What each operator, built-in and method does: Python's meaning, on exact, immutable values.

A method that changes its object in Python returns the changed copy here.
"""

import itertools
import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction

from symbolic.core.dice import Die, die
from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.notation import notation_die
from symbolic.core.numbers import (
    Number,
    bounded,
    check_bits,
    number_text,
    parse_number,
    power,
)
from symbolic.core.values import (
    Row,
    Table,
    check_length,
    hashable,
    items,
    length,
    members,
    number,
    show,
    stored,
    whole,
)

Operation = Callable[..., Value]


def _operand(value: Value) -> Number:
    if isinstance(value, Die):
        cure = 'Write roll(…) around each die, or use notation such as roll("2d6+1").'
        raise BadInput(f"{show(value)} is a die, not a number", cure)
    return number(value, "an operand")


def add(a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int:
        return a + b
    if isinstance(a, tuple) and isinstance(b, tuple):
        if type(a) is tuple and type(b) is Row:  # The other order is also that of `+=`.
            raise BadInput("a list cannot be added to a tuple", "Write tuple(…) around it.")
        check_length(len(a) + len(b))
        return type(a)(tuple.__add__(a, b))
    if isinstance(a, str) and isinstance(b, str):
        check_length(len(a) + len(b))
        return a + b
    return bounded(_operand(a) + _operand(b))


def subtract(a: Value, b: Value) -> Value:
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        return a - b
    return bounded(_operand(a) - _operand(b))


def multiply(a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int:
        check_bits(a.bit_length() + b.bit_length())
        return a * b
    for sequence, times in ((a, b), (b, a)):
        if isinstance(sequence, tuple | str):
            check_length(len(sequence) * whole(times, "a number of repeats"))
            return stored(type(sequence)(sequence * times))
    return bounded(_operand(a) * _operand(b))


def divide(a: Value, b: Value) -> Number:
    if type(a) is int and type(b) is int:
        return Fraction(a, b) if a % b else a // b
    return bounded(Fraction(_operand(a), _operand(b)))


def shift_left(a: Value, b: Value) -> int:
    check_bits(whole(a).bit_length() + whole(b))
    return whole(a) << whole(b)


def equal(a: Value, b: Value) -> bool:
    """`==`, which unlike the equality of states ignores the order of a dict."""
    if a == b:
        return True
    if isinstance(a, str) or isinstance(b, str):
        return False
    if isinstance(a, Die) or isinstance(b, Die):
        raise BadInput("a die is compared before it is rolled", "Write roll(…) around it.")
    if isinstance(a, Table) and isinstance(b, Table):
        left, right = a.plain(), b.plain()
        if a.counts and b.counts:
            return Counter(left) == Counter(right)
        return left.keys() == right.keys() and all(equal(left[key], right[key]) for key in left)
    same_shape = isinstance(a, tuple) and type(a) is type(b) and len(a) == len(b)
    return same_shape and all(map(equal, a, b))


def contains(item: Value, collection: Value) -> bool:
    if isinstance(collection, range):
        return isinstance(item, int) and int(item) in collection
    if type(item) is not int and isinstance(collection, frozenset | Table):
        hashable(item)
    if isinstance(collection, frozenset | str):
        return item in collection
    if type(item) is int:
        return item in items(collection)
    return any(equal(item, other) for other in items(collection))


def index(collection: Value, key: Value) -> Value:
    if isinstance(collection, Table):
        found = collection.plain()
        if hashable(key) not in found and not collection.counts:
            raise BadInput(f"{show(collection)} has no key {show(key)}")
        return found.get(key, 0)
    if not isinstance(collection, tuple | str | range):
        raise BadInput(f"{show(collection)} cannot be indexed", "Make it a list with sorted(…).")
    try:
        return collection[key]
    except (IndexError, TypeError):
        raise BadInput(f"{show(collection)} has no item at index {show(key)}") from None


def cut(sequence: Value, start: Value, stop: Value, step: Value) -> Value:
    part = sequence[start:stop:step]
    if type(part) is tuple:
        check_length(len(part))
    return Row(part) if type(sequence) is Row else part


def unpack(sequence: Value, count: int, starred: bool) -> Value:
    """`sequence`, if it can be assigned to `count` names and, when `starred`, one for the rest."""
    if not isinstance(sequence, tuple | str | range):
        raise BadInput(f"{show(sequence)} cannot be unpacked", "Unpack a list or a tuple.")
    if length(sequence) < count or (length(sequence) > count and not starred):
        raise BadInput(f"{show(sequence)} cannot be unpacked into {count + starred} names")
    return sequence


def total(values: Value, start: Value = 0) -> Value:
    parts = items(values)
    if isinstance(start, tuple):
        alike = [items(_a(type(start), part)) for part in parts]
        if type(start) is tuple and Row in map(type, alike):
            raise BadInput("a list cannot be added to a tuple", "Start the sum from [].")
        return type(start)(_listed(itertools.chain(start, *alike)))
    result = sum(parts, number(start, "the start of a sum"))
    return result if type(result) is int else bounded(result)


def product(values: Value) -> Value:
    result = 1
    for value in items(values):
        result = multiply(result, number(value))
    return result


def _extreme(pick: Operation) -> Operation:
    def extreme(first: Value, *others: Value) -> Value:
        candidates = (first, *others) if others else items(first)
        if not candidates:
            raise BadInput(f"{pick.__name__}() of an empty collection", "Give it a default=.")
        return pick(candidates)

    return extreme


def _extreme_by(pick: Operation) -> Operation:
    return lambda values, keys: items(values)[items(keys).index(_extreme(pick)(keys))]


def sort(values: Value, keys: Value = None, reverse: Value = False) -> Row:
    if keys is None:
        return Row(sorted(items(values), reverse=bool(reverse)))
    pairs = zip(items(keys), items(values), strict=True)
    return Row(value for _, value in sorted(pairs, key=lambda p: p[0], reverse=bool(reverse)))


def _listed(values: Iterable[Value]) -> Row:
    """A list of lazily made values, refused as soon as it passes the limit."""
    source, found = iter(values), list[Value]()
    while chunk := list(itertools.islice(source, 64 + len(found))):
        found += stored(tuple(chunk))
        check_length(len(found))
    return Row(found)


def _selections(make: Operation) -> Operation:
    def selections(values: Value, size: Value = None) -> Row:
        check_length(0 if size is None else whole(size))
        return _listed(make(items(values), size))

    return selections


def _counting(count: Operation) -> Operation:
    """`math.comb` or `math.perm`, refused beforehand if the result would be too long."""

    def counted(n: Value, k: Value) -> Number:
        factors = min(whole(k), whole(n) - k) if count is math.comb else whole(k) * (k <= whole(n))
        check_bits(factors * max(1, (n // max(1, factors)).bit_length() - 1))
        return bounded(count(n, k))

    return counted


def table(pairs: Value = ()) -> Table:
    listed: Value = pairs.plain() if isinstance(pairs, Table) else map(items, items(pairs))
    found = dict(listed)
    members(tuple(found))
    return Table(tuple(found.items()))


def counter(values: Value = ()) -> Table:
    pairs = values.pairs if isinstance(values, Table) else tuple(Counter(members(values)).items())
    return Table(pairs, counts=True)


def _a(kind: type, value: Value) -> Value:
    """The object of a method, if it is of the kind that has the method."""
    if not isinstance(value, kind):
        name = {Row: "list", Table: "dict", frozenset: "set", str: "text"}.get(
            kind, "list or tuple"
        )
        cure = "A pool is a tuple: make it a list with list(…)." if type(value) is tuple else ""
        raise BadInput(f"{show(value)} is not a {name}", cure)
    return value


def _changeable(value: Value) -> Value:
    if not isinstance(value, Row | Table | frozenset):
        raise BadInput(f"{show(value)} is not a list, a set or a dict")
    return value


def _list_method(method: Operation) -> Operation:
    def changed(row: Value, *args: Value) -> Row:
        copy = list(items(_a(Row, row)))
        method(copy, *args)
        return Row(copy)

    return changed


def _set_method(method: Operation) -> Operation:
    return lambda first, *others: method(_a(frozenset, first), *map(members, others))


def set_item(collection: Value, key: Value, value: Value) -> Value:
    if isinstance(collection, Table):
        return Table(
            tuple((collection.plain() | {hashable(key): value}).items()), collection.counts
        )
    index(collection, key)
    return _list_method(operator.setitem)(collection, key, value)


def delete_item(collection: Value, key: Value) -> Value:
    index(collection, key)
    if isinstance(collection, Table):
        return Table(tuple(pair for pair in collection.pairs if pair[0] != key), collection.counts)
    return _list_method(operator.delitem)(collection, key)


def clear(held: Value) -> Value:
    return Table((), held.counts) if isinstance(held, Table) else type(_changeable(held))()


def remove(collection: Value, item: Value) -> Value:
    if not contains(item, collection):
        raise BadInput(f"{show(item)} cannot be removed from {show(collection)}")
    if isinstance(collection, frozenset):
        return collection - {item}
    return delete_item(_a(Row, collection), position(collection, item))


def _matches(sequence: Value, item: Value) -> list[bool]:
    others = sequence if isinstance(sequence, range) else _a(tuple, sequence)
    found = items(others)
    same = operator.eq if type(item) is int and Die not in map(type, found) else equal
    return list(map(same, itertools.repeat(item), found))


def position(sequence: Value, item: Value) -> int:
    if True not in (matches := _matches(sequence, item)):
        raise BadInput(f"{show(item)} is not in {show(sequence)}")
    return matches.index(True)


def count(sequence: Value, item: Value) -> int:
    if isinstance(sequence, str) or (isinstance(sequence, tuple) and type(item) is int):
        return items(sequence).count(item)
    return sum(_matches(sequence, item))


def most_common(counts: Value, most: Value = None) -> Row:
    if not _a(Table, counts).counts:
        raise BadInput(f"{show(counts)} is not a Counter")
    return Row(Counter(counts.plain()).most_common(most))


def backwards(values: Value) -> Row:
    if isinstance(values, frozenset):
        raise BadInput("a set cannot be reversed", "Write sorted(…, reverse=True).")
    return Row(reversed(items(values)))


def cartesian_power(factors: Value, times: Value) -> Value:
    if whole(times, "a number of repeats") < 0:
        raise BadInput("a number of repeats cannot be negative")
    return FUNCTIONS["product"](*multiply(factors, times))


def fraction(top: Value = 0, bottom: Value = ...) -> Number:
    if bottom is ...:
        return parse_number(top) if isinstance(top, str) else number(top)
    return bounded(Fraction(top, bottom))


def integer(value: Value) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[+-]?[0-9]+\s*", value):
        return whole(parse_number(value.strip()))
    return math.trunc(number(value))


def text(value: Value) -> str:
    """Python writes a fraction as its float would be, so only whole numbers have a text."""
    if isinstance(value, bool):
        raise BadInput(f"{value} cannot be made into text", "Make it a number first, with int(…).")
    return value if isinstance(value, str) else number_text(whole(value, "what is made into text"))


def join(glue: Value, parts: Value) -> str:
    words = [_a(str, part) for part in items(parts)]
    check_length(sum(map(len, words)) + len(_a(str, glue)) * len(words))
    return str.join(glue, words)


def _affix(value: Value) -> Value:
    return value if type(value) is tuple else _a(str, value)


def rounded(value: Value, places: Value = 0) -> Number:
    unit = power(10, whole(places))
    return bounded(Fraction(round(number(value) * unit), unit))


def make_die(description: Value) -> Die:
    return notation_die(description) if isinstance(description, str) else die(description)


def options(collection: Value) -> tuple[Value, ...]:
    """The distinct options of a choice, in order."""
    if isinstance(collection, str):
        raise BadInput("choose() takes a collection of options, not one string")
    if not length(collection):
        raise BadInput("there is nothing to choose from", "Offer at least one option.")
    return tuple(dict.fromkeys(items(collection)))


def option(wanted: Value, collection: Value) -> Value:
    """The option that a policy names."""
    for offered in options(collection):
        if equal(wanted, offered):
            return offered
    raise BadInput(
        f"the policy gives {show(wanted)}, but the options are {show(Row(options(collection)))}",
        "A policy is an expression that gives the option to take.",
    )


def population(source: Value, drawer: str) -> Value:
    """What `random.choice`, `choices` or `sample` draws from: source[0], source[1], and so on."""
    if not isinstance(source, Table | frozenset):
        return source
    if isinstance(source, Table) and drawer != "sample":
        found = source.plain()
        if source.counts or found.keys() == set(range(len(found))):
            return Row(found.get(place, 0) for place in range(len(found)))
    cause = f"random.{drawer}() draws by position, so Python fails on {show(source)}"
    raise BadInput(cause, "Make it a list first, with sorted(…).")


ARITHMETIC: dict[str, Operation] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "//": lambda a, b: _operand(a) // _operand(b),
    "%": lambda a, b: bounded(_operand(a) % _operand(b)),
    "**": lambda a, b: power(_operand(a), _operand(b)),
    "neg": lambda a: -_operand(a),
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "~": lambda a: ~whole(a),
    "<<": shift_left,
    ">>": lambda a, b: whole(a) >> whole(b),
}

TESTS: dict[str, Operation] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": equal,
    "!=": lambda a, b: not equal(a, b),
    "in": contains,
    "not": operator.not_,
    "bool": lambda a: bool(a),
    "any": lambda values: any(items(values)),
    "all": lambda values: all(items(values)),
}

FUNCTIONS: dict[str, Operation] = {
    "d": make_die,
    "abs": lambda a: abs(number(a)),
    "int": integer,
    "str": text,
    "floor": lambda a: math.floor(number(a)),
    "ceil": lambda a: math.ceil(number(a)),
    "round": rounded,
    "Fraction": fraction,
    "gcd": lambda *numbers: math.gcd(*numbers),
    "lcm": lambda *numbers: bounded(math.lcm(*numbers)),
    "isqrt": lambda a: math.isqrt(whole(a)),
    "comb": _counting(math.comb),
    "perm": _counting(math.perm),
    "factorial": lambda n: _counting(math.perm)(n, n),
    "divmod": lambda a, b: (ARITHMETIC["//"](a, b), ARITHMETIC["%"](a, b)),
    "min": _extreme(min),
    "max": _extreme(max),
    "sum": total,
    "prod": product,
    "len": length,
    "range": lambda *ends: range(*(whole(end, "each end of a range") for end in ends)),
    "sorted": sort,
    "reversed": backwards,
    "enumerate": lambda values, start=0: Row(enumerate(items(values), start)),
    "zip": lambda *columns: Row(zip(*map(items, columns), strict=False)),
    "tuple": lambda values=(): tuple(items(values)),
    "list": lambda values=(): Row(items(values)),
    "set": lambda values=(): frozenset(members(values)),
    "dict": table,
    "Counter": counter,
    "chain": lambda *parts: _listed(itertools.chain(*map(items, parts))),
    "pairwise": lambda values: Row(itertools.pairwise(items(values))),
    "accumulate": lambda values: _listed(itertools.accumulate(items(values), add)),
    "product": lambda *factors: _listed(itertools.product(*map(items, factors))),
    "permutations": _selections(itertools.permutations),
    "combinations": _selections(itertools.combinations),
    "combinations_with_replacement": _selections(itertools.combinations_with_replacement),
}

METHODS: dict[str, Operation] = {
    ".count": count,
    ".index": position,
    ".copy": _changeable,
    ".union": _set_method(frozenset.union),
    ".intersection": _set_method(frozenset.intersection),
    ".difference": _set_method(frozenset.difference),
    ".issubset": _set_method(frozenset.issubset),
    ".issuperset": _set_method(frozenset.issuperset),
    ".isdisjoint": _set_method(frozenset.isdisjoint),
    ".get": lambda pairs, key, default=None: _a(Table, pairs).plain().get(hashable(key), default),
    ".keys": lambda pairs: Row(items(_a(Table, pairs))),
    ".values": lambda pairs: Row(_a(Table, pairs).plain().values()),
    ".items": lambda pairs: Row(_a(Table, pairs).plain().items()),
    ".most_common": most_common,
    ".join": join,
    ".startswith": lambda words, start: _a(str, words).startswith(_affix(start)),
    ".endswith": lambda words, end: _a(str, words).endswith(_affix(end)),
}

CHANGES: dict[str, Operation] = {
    ".append": lambda row, item: add(_a(Row, row), (item,)),
    ".extend": lambda row, more: add(_a(Row, row), tuple(items(more))),
    ".insert": _list_method(list.insert),
    ".reverse": _list_method(list.reverse),
    ".sort": lambda row, keys=None, reverse=False: sort(_a(Row, row), keys, reverse),
    ".remove": remove,
    ".add": lambda held, item: _a(frozenset, held) | {hashable(item)},
    ".discard": lambda held, item: _a(frozenset, held) - {hashable(item)},
    ".update": _set_method(frozenset.union),
    ".clear": clear,
}

OPERATIONS: dict[str, Operation] = {
    **ARITHMETIC,
    **TESTS,
    **FUNCTIONS,
    **METHODS,
    **CHANGES,
    "()": lambda *parts: parts,
    "[]": lambda *parts: Row(parts),
    "{}": lambda *parts: frozenset(members(parts)),
    "index": index,
    "slice": cut,
    "unpack": unpack,
    "set_item": set_item,
    "delete_item": delete_item,
    "flatten": lambda parts: FUNCTIONS["chain"](*items(parts)),
    "cartesian_power": cartesian_power,
    "min_by": _extreme_by(min),
    "max_by": _extreme_by(max),
    "option": option,
    "population": population,
    "uniform": lambda collection: Die.fair(options(collection)),
}
