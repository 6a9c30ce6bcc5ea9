"""What the definitions say about the atoms of a problem, alone and in pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations, pairwise

from symbolic.algebra.laurent import Number, Poly
from symbolic.core.budget import remembered
from symbolic.kernel import algebra, rules
from symbolic.kernel.propositions import CONNECTIVES
from symbolic.kernel.terms import REAL, ZERO, Term, equal, fits, integer, subterms
from symbolic.prove.logic.steps import Proof, congruence

MOST_STEPS = 12
"""How far apart the indices of two factorials, powers, sums or products may be, to be related."""

_INDEX = {"factorial": 0, "^": 1, "sum": 2, "product": 2}
_AT = integer("total#at")
Family = tuple[str, tuple[Term, ...]]


def _is_open(part: Term) -> bool:
    return part.op in (*CONNECTIVES, "=", "<=", "<") or algebra.is_arithmetic(part)


def atoms(*wholes: Term) -> list[Term]:
    """The numbers that arithmetic does not look into, those in another's arguments first."""
    return list(dict.fromkeys(atom for whole in wholes for atom in _atoms(whole)))


@lru_cache(maxsize=1 << 14)
def _atoms(whole: Term) -> tuple[Term, ...]:
    if _is_open(whole):
        return tuple(atoms(*whole.args))
    if not fits(whole.sort, REAL):
        return ()
    return (*atoms(*(whole.args[:1] if whole.op == "if" else whole.args)), whole)


def is_plain(whole: Term) -> bool:
    """Whether it is made of variables alone, by arithmetic, floors, roots and tests."""
    return all(atom.op in ("variable", "floor", "sqrt", "if", "pi") for atom in atoms(whole))


def is_total(whole: Term) -> bool:
    """Whether it is a running total of sums of binomial terms. No search unfolds one.

    Both it and each of those run from 0, and those end at its index.
    """
    return whole.op == "sum" and whole.args[1] is ZERO and _is_summand(whole.args[0])


@remembered
def _is_summand(function: Term) -> bool:
    if function.loose or (inner := function(_AT)).op != "sum" or inner.args[1:] != (ZERO, _AT):
        return False
    return any(part.op == "factorial" for part in subterms(inner))


def defining_facts(atom: Term) -> Iterator[Proof]:
    match atom.op:
        case "if":
            yield rules.cite("if_true", *atom.args)
            yield rules.cite("if_false", *atom.args)
        case "floor":
            yield rules.cite("floor_bounds", *atom.args)
        case "sqrt":
            yield rules.cite("sqrt_square", *atom.args)
        case "sum" | "product":
            yield rules.cite(f"{atom.op}_empty", *atom.args)
        case "factorial" | "exp" | "gauss":
            yield rules.cite(f"{atom.op}_zero")


def steps_between(
    present: Iterable[Term], normal: Callable[[Term], Poly], taken: set[tuple[Family, Term]]
) -> Iterator[Proof]:
    """The recurrences that lead from one atom to a near one. `taken` records those given before."""
    for family, indices in _neighbours(present, normal):
        for low, high in pairwise(sorted(indices)):
            if high - low > MOST_STEPS or any((family, each) in taken for each in indices[low]):
                continue
            index = indices[low][0]
            for _ in range(int(high - low)):
                taken.add((family, index))
                yield rules.cite(f"{family[0].replace('^', 'power')}_step", *family[1], index)
                index += 1


def _neighbours(
    present: Iterable[Term], normal: Callable[[Term], Poly]
) -> Iterator[tuple[Family, dict[Number, list[Term]]]]:
    """Indices that differ by constants, by that constant. Each family has its first index too."""
    groups: dict[tuple[Family, object], dict[Number, list[Term]]] = defaultdict(dict)
    members = [atom for atom in present if atom.op in _INDEX and not is_total(atom)]
    for atom in members:
        family = atom.op, atom.args[: _INDEX[atom.op]]
        for index in (atom.args[-1], atom.args[1] - 1 if _INDEX[atom.op] == 2 else ZERO):
            poly = normal(index)
            group = groups[family, frozenset(poly.varying().items())]
            group.setdefault(poly.get(0, 0), []).append(index)
    return ((family, indices) for (family, _), indices in groups.items())


def alike(present: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """Pairs of atoms that differ only in arguments that are numbers."""
    groups: dict[object, list[Term]] = defaultdict(list)
    for atom in present:
        if atom.args and atom.op != "if":
            others = tuple(arg for arg in atom.args if not fits(arg.sort, REAL))
            groups[atom.op, atom.data, len(atom.args), others].append(atom)
            if atom.op == "^":
                yield atom, atom.args[0] ** 0
    for group in groups.values():
        yield from combinations(group, 2)


def identified(first: Term, second: Term, prove: Callable[[Term], Proof | None]) -> Proof | None:
    """`first = second`, if `prove` shows that their arguments are equal."""
    equations = {}
    for i, (left, right) in enumerate(zip(first.args, second.args, strict=True)):
        if left is not right:
            if (proof := prove(equal(left, right))) is None:
                return None
            equations[i] = proof
    return congruence(first, equations)
