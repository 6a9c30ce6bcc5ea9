"""Binomial coefficients as terms of the kernel, which has only products and factorials."""

from symbolic.kernel.terms import (
    INTEGER,
    ZERO,
    Like,
    Term,
    factorial,
    fresh,
    if_else,
    product_over,
    term,
)


def factors(start: Term, count: Term, step: int) -> Term:
    """The rising factorial, or with a negative step the falling one."""
    j = fresh("j", INTEGER, start, count)
    return product_over(j, 0, count - 1, start + j if step > 0 else start - j)


def binomial(top: Like, chosen: Like) -> Term:
    """The binomial coefficient. The top is any number, and a negative `chosen` gives 0.

    >>> from symbolic.proving import to_sympy
    >>> to_sympy(binomial(n, k))
    binomial(n, k)
    """
    n, k = term(top), term(chosen)
    return if_else(k < 0, 0, factors(n, k, -1) / factorial(k))


def as_binomial(whole: Term) -> tuple[Term, Term] | None:
    """The arguments from which `binomial` gives this term, if it does."""
    match whole.op, whole.args:
        case "if", (Term(op="<", args=(chosen, _)), none, Term(op="/", args=(falling, _))) if (
            none is ZERO and falling.op == "product" and not whole.loose
        ):
            first = falling.args[0](ZERO)
            if first.op == "-" and chosen.sort is INTEGER:
                return (first.args[0], chosen) if binomial(first.args[0], chosen) is whole else None
    return None
