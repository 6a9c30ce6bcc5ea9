"""Whole simulations, as people write them. Each heading gives the exact results and the game."""

from fractions import Fraction

_TEXT = """
#: a pool of workers | 6 | trial
import multiprocessing as mp
import random
import time
import matplotlib.pyplot as plt
from tqdm import tqdm
N = 1_000_000
def roll_die(sides=6):
    return random.randint(1, sides)
def trial(_):
    count = 1
    while roll_die() != 6:
        count += 1
    return count
if __name__ == '__main__':
    start = time.perf_counter()
    with mp.Pool(4) as pool:
        results = list(tqdm(pool.imap(trial, range(N)), total=N))
    plt.hist(results, bins=50)
    plt.show()
    print(f"{sum(results) / N:.4f} in {time.perf_counter() - start:.1f}s")
#: a driver that passes the size | 21/2 | total
import random
def total(dice, sides):
    return sum(random.randint(1, sides) for _ in range(dice))
def simulate(n, dice, sides=6):
    return [total(dice, sides) for _ in range(n)]
def main():
    dice = 3
    results = simulate(10**5, dice)
    print(min(results), max(results))
main()
#: a question about a function's result | 1/6 | estimate
import random
def two_dice():
    return random.randint(1, 6) + random.randint(1, 6)
def estimate(trials):
    hits = 0
    for _ in range(trials):
        if two_dice() == 7:
            hits += 1
    return hits / trials
print(estimate(100000))
#: wins and losses of craps | 4880/99 | script
from random import *
wins, losses = 0, 0
games = int(input("How many games? "))
for game in range(1, games + 1):
    first = randint(1, 6) + randint(1, 6)
    if first in (7, 11):
        wins += 1
        continue
    elif first in (2, 3, 12):
        losses += 1
        continue
    while True:
        throw = randint(1, 6) + randint(1, 6)
        if throw == first:
            wins += 1
            break
        if throw == 7:
            losses += 1
            break
print("Wins:", wins, "Losses:", losses)
print("You won " + str(round(100 * wins / (wins + losses), 2)) + "%")
#: a list of results | 147/10 | script
import random
import numpy as np
np.random.seed(0)
results = []
i = 0
while i < 5000:
    seen, rolls = set(), 0
    while len(seen) < 6:
        seen.add(random.randrange(6))
        rolls += 1
    results.append(rolls)
    i += 1
mean = np.mean(results)
print("mean %.3f, deviation %.3f" % (mean, np.std(results)))
#: all trials in one array | 1/6, 161/36, 11/36 | script
import numpy as np
rng = np.random.default_rng(42)
n = 10**6
rolls = rng.integers(1, 7, size=(n, 2))
totals = rolls.sum(axis=1)
print((totals == 7).mean())
print(np.mean(rolls.max(axis=1)))
print(np.sum((rolls[:, 0] == 6) | (rolls[:, 1] == 6)) / n)
#: two arrays of trials | 5/12 | script
import numpy as np
a = np.random.randint(1, 7, 100000)
b = np.random.randint(1, 7, 100000)
np.count_nonzero(a > b) / len(a)
#: a histogram | 1/6 | script
import random
TRIALS = 36000
counts = [0] * 13
for _ in range(TRIALS):
    counts[random.randint(1, 6) + random.randint(1, 6)] += 1
for total in range(2, 13):
    print(total, counts[total])
print("seven:", counts[7] / TRIALS)
#: only a histogram, with a condition | 9/2 | tabulate
import random
def unused(n):
    return [random.randint(1, 4) for _ in range(n)]
def tabulate(n):
    seen = {}
    for _ in range(n):
        face = random.randint(1, 6)
        if face > 2:
            seen[face] = seen.get(face, 0) + 1
    print("after", n, "throws")
    for face in sorted(seen):
        print(face, seen[face] / n)
tabulate(int(input()))
#: a class that plays | 16807/7776 | play
import argparse, logging, random
log = logging.getLogger(__name__)
class Race:
    def __init__(self, length, rng=None):
        self.length, self.rng = length, random.Random()
        self.square = self.turns = 0
    def __repr__(self):
        return f"Race({self.square})"
    def play(self):
        while self.square < self.length:
            self.square += self.rng.randint(1, 6)
            self.turns += 1
            log.debug("now %s", self)
        return self.turns
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-l", "--length", type=int, default=6)
    parser.add_argument("--runs", type=int, default=1000)
    args = parser.parse_args()
    print(sum(Race(args.length).play() for _ in range(args.runs)) / args.runs)
if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
#: a global that the driver resets | 3/2 | play
import random
score = 99
def add():
    global score
    score += random.randint(0, 1)
def play():
    for _ in range(3):
        add()
    return score
results = []
for trial in range(1000):
    score = 0
    results.append(play())
#: a deck that every trial shuffles | 1/5 | script
import itertools, random
deck = list(itertools.product(range(4), "shdc"))
pairs = 0
for _ in range(50000):
    random.shuffle(deck)
    if deck[0][0] == deck[1][0]:
        pairs += 1
print(pairs / 50000)
#: the first ace | 53/5 | first_ace
import random
def new_deck():
    deck = [1] * 4 + [0] * 48
    random.shuffle(deck)
    return deck
def first_ace():
    deck, count = new_deck(), 1
    while not deck.pop():
        count += 1
    return count
print(sum(first_ace() for _ in range(10000)) / 10000)
#: one game at the top level | 6 | script
import random, time
rolls = 0
while True:
    input("Press enter")
    rolls += 1
    face = random.randint(1, 6)
    print("You rolled", face)
    time.sleep(1)
    if face == 6:
        print(f"That took {rolls} rolls.")
        break
#: a sweep of thresholds | 7/2, 1 | turn
import random
def turn(hold):
    points = rolls = 0
    while points < hold:
        points += random.randint(1, 6)
        rolls += 1
    return points, rolls
for hold in range(1, 30):
    results = [turn(hold) for _ in range(1000)]
#: a dict of results | 7/2, 1/2 | play
import random
def play(rng):
    face = rng.randint(1, 6)
    return {"face": face, "even": face % 2 == 0}
def main():
    rng = random.Random(1)
    rows = [play(rng) for _ in range(500)]
#: strategies by name | 17/4 | play
import random
def careful(face): return face < 4
def never(face): return False
def play(again):
    face = random.randint(1, 6)
    return random.randint(1, 6) if again(face) else face
for strategy in (careful, never):
    print(strategy.__name__, sum(play(strategy) for _ in range(1000)) / 1000)
#: a count over the trials | 1000000/3 | script
import random
hits = 0
for _ in range(1000000):
    hits += random.randint(1, 6) > 4
print(hits)
#: exploding dice by recursion | 21/5 | explode
import random
def explode():
    face = random.randint(1, 6)
    if face == 6:
        face += explode()
    return face
print(explode())
"""


def _case(part):
    heading, _, source = part.partition("\n")
    title, results, name = heading.split(" | ")
    return title, (source + "\n", list(map(Fraction, results.split(", "))), name)


SCRIPTS = dict(map(_case, _TEXT.split("\n#: ")[1:]))
