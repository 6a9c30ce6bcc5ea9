"""Try many random games, `python -m tests.generator --games 1000`, or one, `--replay 17`."""

import argparse
import signal
import sys
from collections import Counter
from contextlib import nullcontext
from functools import partial
from multiprocessing import Pool

from tests.generator.shrinking import shrunk
from tests.generator.skeletons import generate
from tests.generator.trial import METHODS, Tally, TooSlow, Trial

COLUMNS = ("tried", "applied", "declined", "slow", "compared", "wrong", "seconds")
GAMES_PER_PROCESS = 500
"""Then a fresh process takes over, with empty caches."""


def table(tally):
    """The columns count games. After them come the single comparisons, by kind."""
    yield f"{'':37}" + "".join(f"{column:>9}" for column in COLUMNS)
    for method in ("oracle", "compiler", *METHODS):
        counts = tally.counts[method]
        details = ", ".join(
            f"{n} {what}" for what, n in sorted(counts.items()) if n and what not in COLUMNS
        )
        yield f"{method:37}{''.join(f'{counts[column]:9.0f}' for column in COLUMNS)}  {details}"


def _give_up(*_):
    raise TooSlow


def try_game(options, sample, only=()):
    signal.signal(signal.SIGVTALRM, _give_up)
    tally, timer = Tally(), partial(signal.setitimer, signal.ITIMER_VIRTUAL)
    Trial(sample, tally, options.effort, only or options.only, timer, options.seconds).run()
    return tally


def replay(options):
    """Put one game to every method, and cut it down to what each wrong answer needs."""
    sample = generate(options.replay)
    print(f"# seed {sample.seed}, {sample.skeleton}\n{sample.source}")
    tally = try_game(options, sample, options.only or METHODS)
    for _, method, wrong in tally.findings:
        print(f"{method}: {wrong}", flush=True)
        least = shrunk(sample, lambda s, m=method: try_game(options, s, [m]).findings)
        for _, _, still in try_game(options, least, [method]).findings:
            print(f"\n# cut down\n{least.source}\n{method}: {still}\n")
    return tally


def sweep(options):
    seeds, tally = range(options.seed, options.seed + options.games), Tally()
    samples = [s for s in map(generate, seeds) if options.skeleton in (None, s.skeleton)]
    many = options.jobs > 1
    with Pool(options.jobs, maxtasksperchild=GAMES_PER_PROCESS) if many else nullcontext() as pool:
        for one in (pool.imap if pool else map)(partial(try_game, options), samples):
            tally.add(one)
            if one.findings:
                sample = one.findings[0][0]
                print(f"# seed {sample.seed}, {sample.skeleton}\n{sample.source}")
                print(*(f"{name}: {text}\n" for _, name, text in one.findings), sep="", flush=True)
    kinds = Counter(sample.skeleton for sample in samples).most_common()
    print(f"{len(samples)} games:", ", ".join(f"{count} {kind}" for kind, count in kinds))
    return tally


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.generator", description=__doc__)
    add = parser.add_argument
    add("--games", type=int, default=1000)
    add(
        "--seed",
        type=int,
        default=0,
        help="of the first game; the next adds 1. Those below 0 suit reductions",
    )
    add("--replay", type=int, metavar="SEED", help="show one game, and try every method on it")
    add("--jobs", type=int, default=1, help="the number of processes")
    add("--effort", type=float, default=1, help="scales the costly checks' shares")
    add("--only", action="append", default=[], choices=METHODS, help="try this on every game")
    add("--skeleton", help="skip the games of other skeletons")
    add("--seconds", type=float, default=2, help="of CPU time, after which a check is `slow`")
    options = parser.parse_args(arguments)
    tally = sweep(options) if options.replay is None else replay(options)
    print(*table(tally), sep="\n")
    if idle := [name for name in options.only or METHODS if not tally.counts[name]["compared"]]:
        print("never compared:", "; ".join(idle))
    return int(bool(tally.findings))


if __name__ == "__main__":
    sys.exit(main())
