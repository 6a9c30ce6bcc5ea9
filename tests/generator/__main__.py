"""Try many random games: `python -m tests.generator --games 1000 --seed 0`."""

import argparse
import signal
import sys

from tests.generator.skeletons import generate
from tests.generator.trial import Tally, TooSlow, Trial

COLUMNS = ("tried", "applied", "declined", "slow", "compared", "wrong", "seconds")


def table(tally):
    yield f"{'':20}" + "".join(f"{column:>9}" for column in COLUMNS)
    for method, counts in tally.counts.items():
        details = ", ".join(
            f"{n} {what}" for what, n in counts.items() if n and what not in COLUMNS
        )
        yield f"{method:20}{''.join(f'{counts[column]:9.0f}' for column in COLUMNS)}  {details}"


def _give_up(*_):
    raise TooSlow


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.generator", description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first game; the next adds 1")
    parser.add_argument("--effort", type=float, default=1, help="scales the costly checks' shares")
    parser.add_argument("--only", action="append", default=[], help="a method to try on every game")
    parser.add_argument("--skeleton", help="skip the games of other skeletons")
    parser.add_argument("--seconds", type=float, default=3, help="after which a check is `slow`")
    options, tally = parser.parse_args(), Tally()
    signal.signal(signal.SIGVTALRM, _give_up)

    def timer():
        signal.setitimer(signal.ITIMER_VIRTUAL, options.seconds)

    for seed in range(options.seed, options.seed + options.games):
        sample, known = generate(seed), len(tally.findings)
        if options.skeleton in (None, sample.skeleton):
            Trial(sample, tally, options.effort, options.only, timer).run()
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if found := tally.findings[known:]:
            print(f"# seed {seed}, {sample.skeleton}\n{sample.source}")
            print(*(f"{method}: {wrong}\n" for _, method, wrong in found), sep="", flush=True)
    print(*table(tally), sep="\n")
    return bool(tally.findings)


if __name__ == "__main__":
    sys.exit(main())
