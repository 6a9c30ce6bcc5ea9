"""The library names that a game may use, and what to write in place of those that it may not."""

import ast

CORE = ("choose", "d", "flip", "game", "pool", "roll")

_NAMES = {
    "symbolic": " ".join(CORE),
    "builtins": "abs all any bool dict divmod enumerate filter float frozenset int len list map "
    "max min next pow range reversed round set sorted str sum tuple zip",
    "math": "ceil comb factorial floor gcd isqrt lcm perm pow prod trunc",
    "fractions": "Fraction",
    "collections": "Counter",
    "itertools": "accumulate chain combinations combinations_with_replacement pairwise "
    "permutations product",
    "random": "choice choices randint random randrange sample",
}
LIBRARY = frozenset(
    f"{module}.{name}" for module, names in _NAMES.items() for name in names.split()
)
"""Full names. After `names.resolve`, a name with a dot in it is one of these."""

MODULES = frozenset({*_NAMES, "__future__", "typing", "collections.abc", "functools"})
EFFECTS = frozenset({"symbolic.roll", "symbolic.pool", "symbolic.flip", "symbolic.choose"})
CACHES = frozenset({"functools.cache", "functools.lru_cache"})

_IRRATIONAL = "All numbers in a game are rational: compare squares, or use math.isqrt."
INSTEAD = {
    "builtins.print": "Remove the call: a game only returns its payoff.",
    "builtins.input": "Write choose([...]) for a decision.",
    "collections.defaultdict": "Use a Counter, or a dict with .get(key, 0).",
    "itertools.count": "Write `for n in count(start):` and leave n alone, or use `while True`.",
    "math.sqrt": _IRRATIONAL,
    "math.inf": "Start from None, or from a number that is large enough.",
    "random.shuffle": "Draw one item at a time: card = roll(d(deck)), then deck.remove(card).",
    "random.uniform": "Write flip(p) for a chance, or roll(d(n)) for a fair die.",
    "random.seed": "Remove the call, and give --seed to `diceproof simulate`.",
}

_NO_ERRORS = "Test the condition with `if` first."
_TOP_LEVEL = "Move it to the top level of the file."
_PASS_VALUES = "Pass the value as an argument, and return the new one."
UNSUPPORTED: dict[type[ast.AST], tuple[str, str]] = {
    ast.Try: ("`try`", _NO_ERRORS),
    ast.With: ("`with`", "A game touches no files."),
    ast.ClassDef: ("a class", "Keep the state in plain variables and tuples."),
    ast.FunctionDef: ("a function inside a loop, a branch or an inner function", _TOP_LEVEL),
    ast.Import: ("an import inside a function", _TOP_LEVEL),
    ast.ImportFrom: ("an import inside a function", _TOP_LEVEL),
    ast.Global: ("`global`", _PASS_VALUES),
    ast.Nonlocal: ("`nonlocal`", _PASS_VALUES),
    ast.Lambda: ("a lambda outside key=, map() or filter()", "Write a helper with `def`."),
    ast.Yield: ("`yield`", "Build a list and return it."),
    ast.YieldFrom: ("`yield`", "Build a list and return it."),
    ast.JoinedStr: ("an f-string with a format", "Put only a value between the braces."),
    ast.Starred: ("`*` here", "Write the arguments out."),
    ast.Attribute: ("an attribute", "Keep the state in plain variables and tuples."),
    ast.Slice: ("changing a slice", "Build the new list with + and assign it."),
}


def unsupported(node: ast.AST) -> tuple[str, str]:
    """The cause and the cure for a piece of Python outside the game language."""
    fallback = (f"Python's {type(node).__name__}", "Use assignments, `if`, `while` and `for`.")
    what, cure = UNSUPPORTED.get(type(node), fallback)
    return f"{what} is not part of the game language", cure
