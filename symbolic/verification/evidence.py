"""What a search that found no counterexample has shown, and for which sizes."""

from fractions import Fraction

import sympy

from symbolic.core.errors import NoAnswer
from symbolic.core.numbers import number_text
from symbolic.verification.counterexamples import LIMIT_POINTS, Search
from symbolic.verification.landmarks import BEYOND

MOST_LISTED = 3


def require_evidence(search: Search) -> None:
    claim, digits = search.claim, search.judge.digits
    if why := next((each.unreadable for each in search.doubts if each.unreadable), ""):
        cause = f"the limit cannot be read to any digits: {why}"
        raise NoAnswer(cause, "Try `expand`, or take the slowest term out of the claim.")
    if claim.has_limit and search.doubts:
        reached = min(each.digits for each in search.doubts)
        if reached >= digits:
            cause = f"the two sides agree to {reached} digits, which does not tell them apart"
            raise NoAnswer(cause, "Claim that they are equal.")
        raise NoAnswer(
            f"the limit agrees with the claim to {reached} digits, and cannot be read to {digits} "
            "at the sizes within reach",
            "Ask for fewer digits, or try `expand`." if reached else "Try `expand`.",
        )
    if not search.passed and search.undecided:
        cause = "the two sides are too close to tell apart at every size"
        raise NoAnswer(cause, "Ask for more digits, or claim that they are equal.")
    if not search.passed:
        cause = "the claim could not be tested: it has no value, or is out of reach, at every size"
        raise NoAnswer(cause, f"Run `solve` with some value of {claim.symbol} to see why.")


def claimed(search: Search) -> list[sympy.Basic]:
    """The sizes that the claim is about. The first ones are left out if it has no value there."""
    if not search.claim.varies:
        return []
    sizes, size = search.sizes, sympy.Symbol(search.claim.symbol)
    low, valueless = sizes.low, _valueless(search)
    if sizes.high is None:
        while low in valueless:
            low += 1
        return [size >= sympy.S(low)]
    has_low = sizes.has_low and low not in valueless
    return [size >= sympy.S(low) if has_low else size > sympy.S(low), size < sympy.S(sizes.high)]


def has_chance(point: str) -> sympy.Basic:
    return sympy.Gt(sympy.Function("pmf")(sympy.Symbol(point)), 0)


def covered(search: Search) -> tuple[tuple[sympy.Basic, ...], str]:
    """The conditions under which the tests support the claim, and why they end, if they do."""
    claim, size, passed = search.claim, sympy.Symbol(search.claim.symbol), search.passed
    found, caveat = claimed(search), ""
    if claim.varies:
        holes = [each for each in _valueless(search) if passed[0] < each < passed[-1]]
        found += [sympy.Ne(size, sympy.S(each)) for each in holes if len(holes) <= MOST_LISTED]
    if claim.varies and search.sizes.high is None:
        unmet = [mark for mark in search.marks if mark >= passed[-1]]
        if unmet or any(each > passed[-1] for each in _valueless(search)):
            found.append(size <= sympy.S(passed[-1]))
        if unmet:
            named = size_text(unmet[0]) if unmet[0] < BEYOND else "the largest number"
            caveat = f" No size past {named}, where the claim or the rules may change, was tested."
    if claim.point is not None:
        from_least = sympy.Symbol(claim.point) >= sympy.S(LIMIT_POINTS[0])
        found.append(from_least if claim.has_limit else has_chance(claim.point))
    return tuple(found), caveat


def _valueless(search: Search) -> list[Fraction]:
    return sorted(set(search.undefined) - {*search.passed, *search.undecided})


def described(search: Search) -> str:
    digits = search.judge.digits
    if not search.claim.varies:
        return "Tested exactly." if search.exact else f"Tested to {digits} digits."
    kinds = {
        "Tested exactly": search.exact,
        f"Tested to {digits} digits": search.close,
        "No value at some point": search.undefined,
        "Too close to decide at some point": search.undecided,
    }
    symbol = search.claim.symbol
    return " ".join(f"{kind} for {_sizes_text(symbol, at)}." for kind, at in kinds.items() if at)


def _sizes_text(symbol: str, sizes: list[Fraction]) -> str:
    if len(sizes) <= MOST_LISTED:
        return f"{symbol} = {', '.join(map(size_text, sorted(sizes)))}"
    least, most = size_text(min(sizes)), size_text(max(sizes))
    return f"{len(sizes)} values of {symbol} from {least} to {most}"


def size_text(size: int | Fraction) -> str:
    """In full, unless it is a large power of ten or just past one.

    >>> size_text(10**30 + 2)
    '10^30 + 2'
    """
    text = number_text(size)
    rest = size - 10 ** (len(text) - 1)
    if len(text) > 6 and text.isdigit() and rest < 100:
        return f"10^{len(text) - 1}" + (f" + {rest}" if rest else "")
    return text
