"""The law of a script's result, from running it as Python once for every history of its rolls.

`random` and numpy's generators are replaced by ones that follow a history. A uniform number is the
middle of one of `CELLS` equal parts of [0, 1], which is exact while the script cuts only there.
"""

import builtins
import itertools
import random
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import numpy

CELLS = 12


class Fork(BaseException):
    """Play has reached a roll that the history does not cover."""


def _libraries(pick):
    def weighted(faces, weights):
        exact = [Fraction(float(each)).limit_denominator(1000) for each in weights]
        return faces[pick([each / sum(exact) for each in exact])]

    class Source(random.Random):
        def _randbelow(self, n):
            return pick([Fraction(1, n)] * n)

        def random(self):
            return (self._randbelow(CELLS) + 0.5) / CELLS

        def choices(self, population, weights=None, *, k=1):
            return [weighted(population, weights or [1] * len(population)) for _ in range(k)]

    source = Source()

    def filled(draw, size):
        if size is None:
            return draw()
        return numpy.array([draw() for _ in range(int(numpy.prod(size)))]).reshape(size)

    def randint(low, high=None, size=None, endpoint=False):
        low, high = (0, low) if high is None else (low, high)
        return filled(lambda: source.randrange(low, high + endpoint), size)

    def choice(a, size=None, replace=True, p=None):
        faces = numpy.arange(a) if isinstance(a, int) else numpy.array(a)
        if not replace:
            return numpy.array(source.sample(list(faces), size))
        return filled(lambda: weighted(faces, [1] * len(faces) if p is None else p), size)

    def integers(*args, **named):
        return numpy.array(randint(*args, **named))[()]

    shared = {"choice": choice, "shuffle": source.shuffle}
    shared["random"] = lambda size=None: filled(source.random, size)
    shared["permutation"] = lambda a: choice(a, a if isinstance(a, int) else len(a), False)
    shared["binomial"] = lambda n, p: sum(weighted([0, 1], [1 - p, p]) for _ in range(n))
    generator = SimpleNamespace(integers=integers, **shared)
    legacy = SimpleNamespace(randint=randint, default_rng=lambda *_: generator, **shared)
    legacy.seed = lambda *_: None
    words = ("randint", "randrange", "choice", "choices", "sample", "shuffle", "random", "uniform")
    plain = SimpleNamespace(**{word: getattr(source, word) for word in words})
    plain.seed, plain.Random = (lambda *_: None), (lambda *_: source)
    return {"random": plain, "numpy": SimpleNamespace(**(vars(numpy) | {"random": legacy}))}


def python_law(source, call="play()", most=20_000):
    """The chance of each result of `call`, or None if there are more than `most` histories."""
    history = iter(())

    def pick(chances):
        for place in history:
            return place
        raise Fork(chances)

    libraries = _libraries(pick)

    def imported(name, *args, **named):
        return libraries.get(name) or __import__(name, *args, **named)

    quiet = vars(builtins) | {"__import__": imported, "print": lambda *_, **__: None}
    script = compile(f"{source}\nresult = {call}", "<script>", "exec")
    law, pending = Counter(), [((), Fraction(1))]
    for _ in itertools.repeat(None, most):
        if not pending:
            return dict(law)
        past, chance = pending.pop()
        history, names = iter(past), {"__builtins__": quiet, "__name__": __name__}
        try:
            exec(script, names)
            law[_exact(names["result"])] += chance
        except Fork as fork:
            pending += [((*past, k), chance * p) for k, p in enumerate(fork.args[0]) if p]
    return None


def _exact(result):
    if isinstance(result, tuple):
        return tuple(map(_exact, result))
    return result if isinstance(result, str) else Fraction(float(result)).limit_denominator(10**4)
