"""The library functions that scripts use beyond the game language, written in terms of it."""

import ast

from symbolic.frontend.vocabulary import EFFECTS, LIBRARY
from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import Node, bound, callees, cloned, code, walk

ARRAY, SCALAR, SHUFFLE = "numpy.array", "numpy.scalar", "random.shuffle"
LEGACY, MODERN = "numpy.random", "numpy.random.Generator"

RANDOM_SOURCES = {
    "random.Random": "random",
    "random.SystemRandom": "random",
    "secrets.SystemRandom": "random",
    "numpy.random.RandomState": LEGACY,
    "numpy.random.default_rng": MODERN,
    "numpy.random.Generator": MODERN,
}
"""Each makes an object whose methods are the functions of a module."""

QUIET = frozenset(
    {"argparse", "csv", "datetime", "IPython", "json", "logging", "matplotlib", "os", "outside"}
    | {"pandas", "pickle", "plotly", "pprint", "pylab", "rich", "scipy", "seaborn", "statistics"}
    | {"sys", "tabulate", "time", "timeit", "tqdm", "warnings"}
)
"""These modules change nothing that they are given."""

EXHAUSTING = frozenset(
    {"list", "tuple", "set", "frozenset", "sorted", "min", "max", "sum", "dict", "Counter"}
    | {"prod", "mean", "join", "extend", "update", "union"}
)
"""These functions and methods use up a generator at once, so a list does the same."""

PRINTS = frozenset({"builtins.print", "pprint.pprint", "rich.print", "sys.stdout.write"})
EXITS = frozenset({"sys.exit", "builtins.exit", "builtins.quit"})

_SYNONYMS = {
    "numpy.amax": "numpy.max",
    "numpy.amin": "numpy.min",
    "numpy.absolute": "numpy.abs",
    "numpy.asarray": ARRAY,
    "numpy.average": "numpy.mean",
    "numpy.random.random_sample": "numpy.random.random",
    "numpy.random.rand": "numpy.random.random",
    f"{LEGACY}.shuffle": SHUFFLE,
    f"{MODERN}.shuffle": SHUFFLE,
    f"{MODERN}.choice": f"{LEGACY}.choice",
    f"{MODERN}.random": f"{LEGACY}.random",
    f"{MODERN}.uniform": f"{LEGACY}.uniform",
    f"{MODERN}.binomial": f"{LEGACY}.binomial",
    f"{MODERN}.geometric": f"{LEGACY}.geometric",
    f"{MODERN}.permutation": f"{LEGACY}.permutation",
    "secrets.choice": "random.choice",
    "secrets.randbelow": "random.randrange",
    "statistics.fmean": "statistics.mean",
    "tqdm.auto.tqdm": "tqdm.tqdm",
    "tqdm.notebook.tqdm": "tqdm.tqdm",
    "tqdm.auto.trange": "tqdm.trange",
    "typing.Counter": "collections.Counter",
}

ONE_DRAW = {
    f"{LEGACY}.randint": "(low, high=None, size=None, dtype=None)",
    f"{LEGACY}.random_integers": "(low, high=None, size=None)",
    f"{MODERN}.integers": "(low, high=None, size=None, dtype=None, endpoint=False)",
    f"{LEGACY}.choice": "(a, size=None, replace=True, p=None)",
    f"{LEGACY}.random": "(size=None)",
    f"{LEGACY}.uniform": "(low=0, high=1, size=None)",
    f"{LEGACY}.binomial": "(n, p, size=None)",
    f"{LEGACY}.geometric": "(p, size=None)",
}
"""numpy's draws, which fill an array if they are given a `size`. See `numpy_draws`."""

WRITTEN_OUT = {
    "random.uniform": "(a, b): return a + (b - a) * random.random()",
    "random.getrandbits": "(k): return random.randrange(2**k)",
    "random.binomialvariate": "(n=1, p=1/2): return sum([random.random() < p for _ in range(n)])",
    "statistics.mean": "(data):\n items = list(data)\n return sum(items) / len(items)",
    "statistics.median": """(data):
 ranked = sorted(data)
 return (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2""",
    "math.fsum": "(items): return sum(items)",
    "copy.copy": "(x): return x.copy()",
    "#geometric": """(p):
 tries = 1
 while not random.random() < p: tries += 1
 return tries""",
    "#weighted": "(faces, p):\n assert sum(p) == 1\n return random.choices(faces, p)[0]",
    "#weighted_sample": """(faces, p, k):
 assert sum(p) == 1
 chances, drawn = list(p), []
 for _ in range(k):
  place = random.choices(range(len(faces)), chances)[0]
  chances[place] = 0
  drawn.append(faces[place])
 return drawn""",
    "#below": """(span, scale, shift, limit):
 low, high = span
 if scale == 0 or low == high: return span
 cut = min(max((limit - shift) / scale, low), high)
 return (low, cut) if random.random() < (cut - low) / (high - low) else (cut, high)""",
    "#cell": """(span, scale, shift):
 if scale == 0 or span[0] == span[1]: return span
 low, high = sorted([scale * end + shift for end in span])
 whole = range(math.floor(low), math.ceil(high))
 cell = symbolic.roll(symbolic.d({k: min(k + 1, high) - max(k, low) for k in whole}))
 return tuple(sorted([(end - shift) / scale for end in (max(cell, low), min(cell + 1, high))]))""",
    "#deal": "(deck):\n card = random.choice(deck)\n deck.remove(card)\n return card",
    "#shuffled_top": """(deck, k):
 top, rest = random.sample(deck, min(k, len(deck))), list(deck)
 for card in top: rest.remove(card)
 return top + rest""",
}

ON_ITERATORS = {
    "builtins.list": "(items):\n found = []\n for item in items: found.append(item)\n return found",
    "builtins.sum": """(items, start=0):
 total = start
 for item in items: total += item
 return total""",
    "builtins.any": "(items):\n for item in items:\n  if item: return True\n return False",
    "builtins.all": "(items):\n for item in items:\n  if not item: return False\n return True",
    "builtins.next": "(items):\n for item in items: return item\n assert False",
    "#next": "(items, default):\n for item in items: return item\n return default",
    "builtins.iter": "(items):\n for item in items: yield item",
    "builtins.enumerate": """(items, start=0):
 place = start
 for item in items:
  yield place, item
  place += 1""",
    "builtins.zip": """(first, second):
 others = iter(second)
 for item in first:
  for other in others:
   yield item, other
   break
  else: return""",
    "itertools.takewhile": """(test, items):
 for item in items:
  if not test(item): return
  yield item""",
    "itertools.islice": """(items, stop):
 left = stop
 if left > 0:
  for item in items:
   yield item
   left -= 1
   if left == 0: return""",
    "itertools.cycle": """(items):
 held, place = list(items), 0
 while held:
  yield held[place]
  place = (place + 1) % len(held)""",
    "itertools.count": "(start=0, step=1):\n n = start\n while True:\n  yield n\n  n += step",
    "itertools.repeat": """(item, times=None):
 if times is None:
  while True: yield item
 for _ in range(times): yield item""",
}
"""The built-ins are replaced only where they are given a generator."""


def canonical(full: str) -> str:
    return _SYNONYMS.get(full, full)


def offered_by(module: str) -> list[str]:
    """The names that `from module import *` is taken to bind."""
    from symbolic.rewriting.array_functions import FUNCTIONS

    known = {*LIBRARY, *_SYNONYMS, *ONE_DRAW, *WRITTEN_OUT, *ON_ITERATORS, *RANDOM_SOURCES}
    known |= {SHUFFLE, "random.seed", "numpy.random", *(f"numpy.{word}" for word in FUNCTIONS)}
    return sorted(full.rpartition(".")[2] for full in known if full.rpartition(".")[0] == module)


def is_draw(full: str) -> bool:
    """Whether a library function rolls or chooses."""
    module, _, word = full.rpartition(".")
    is_random = module in ("random", "secrets", LEGACY, MODERN) and full not in RANDOM_SOURCES
    return full in EFFECTS or (is_random and word != "seed") or word == "rvs"


def rolling_functions(simulation: Simulation) -> set[str]:
    """Those that roll or choose, themselves or through others."""
    return simulation.spreading(lambda each: any(map(is_draw, callees(each.body))))


def library_function(simulation: Simulation, full: str, text: str, at: Node) -> Function:
    """A new copy of a function that is written out above, on the line that calls it."""
    definition = code(f"def f{text if ':' in text else f'{text}: pass'}", at)[0]
    definition = cloned(definition, {each: simulation.fresh(each) for each in bound(definition)})
    parameters = [arg.arg for arg in definition.args.args]
    word = full.rpartition(".")[2].lstrip("#")
    function = simulation.functions[simulation.define(word, parameters, definition.body, at)]
    given = definition.args.defaults
    function.defaults = dict(zip(parameters[len(parameters) - len(given) :], given, strict=True))
    function.marks["#library"] = at
    for node in walk(given):
        if isinstance(node, ast.expr):
            node.lineno = at.lineno
    return function
