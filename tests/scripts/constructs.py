"""Small scripts, each with a function `play`, that use Python beyond the game language."""

HEADING = """\
import itertools, math, random, statistics, time
import numpy as np
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from enum import Enum
def die(): return random.randint(1, 3)
"""

_TEXT = """
# a global is read before the call that changes it
n = 1
def bump():
    global n
    n += die()
    return n
def play(): return n * 100 + bump() * 10 + n
# an augmented assignment reads its variable first
n = 1
def bump():
    global n
    n = 5
    return die()
def play():
    global n
    n += bump()
    return n
# short circuits and conditions keep their order
seen = []
def note(): seen.append(die()); return seen[-1]
def play():
    x = note() > 1 and note() > 2 or note()
    y = note() if x else 7
    return len(seen) * 10 + y
# a return inside two loops of a helper that changes a list
def find(log):
    for i in range(2):
        for j in range(2):
            log.append(j)
            if die() == 1: return i
        log.append(9)
    return 5
def play():
    log = []
    return find(log) + sum(log)
# while and else around a call that changes a global
left = 3
def go():
    global left
    left -= 1
    return left > 0
def play():
    while go():
        if die() == 1: break
    else:
        return 9
    return left
# nonlocal
def play():
    total = 0
    def add(k=2):
        nonlocal total
        total += k * die()
    add(); add(k=10)
    return total
# two counters made by one function
def counter(step):
    count = 0
    def bump():
        nonlocal count
        count += step
        return count
    return bump
def play():
    a, b = counter(1), counter(10)
    for _ in range(3): (a if die() == 1 else b)()
    return a() + b()
# strategies as values
def hold_at(k): return lambda total: total < k
def bold(total): return total < 5
def turn(go):
    total = 0
    while go(total): total += die()
    return total
def play(): return turn(hold_at(2)) * 10 + turn(bold)
# a mutable default is shared by calls
def note(x, seen=[]):
    seen.append(x)
    return sum(seen)
def play(): return note(die()) + note(die())
# a table that the top level builds
BOARD = {}
for square in (1, 2): BOARD[square] = square * 5
BOARD.update({3: 1})
def play(): return BOARD[die()]
# two players take turns
class Player:
    start = 1
    def __init__(self, name):
        self.name, self.score, self.seen = name, self.start, []
    def turn(self):
        self.seen.append(die())
        self.score += self.seen[-1]
    @property
    def won(self): return self.score >= 5
def play():
    first = now = Player("a")
    other = Player("b")
    while True:
        now.turn()
        if now.won: return (now is first) + 2 * len(first.seen)
        now, other = other, now
# many objects from one site
class Die:
    def __init__(self, sides=3): self.sides, self.value = sides, None
    def roll(self):
        self.value = random.randint(1, self.sides)
        return self.value
class Cup:
    def __init__(self, n): self.dice = [Die(k + 2) for k in range(n)]
    def roll(self): return sum(d.roll() for d in self.dice)
def play():
    cup = Cup(2)
    total = cup.roll()
    low = min(cup.dice, key=lambda d: d.value)
    low.roll()
    return total * 10 + max(d.value for d in cup.dice)
# hands kept in many objects
class Player:
    def __init__(self): self.hand = []
def play():
    players = [Player() for _ in range(2)]
    for p in players: p.hand.append(die())
    players[die() % 2].hand.append(5)
    return sum(players[0].hand) * 10 + len(players[1].hand)
# inheritance and super
class Fair:
    def __init__(self, bonus): self.bonus = bonus
    def roll(self): return die() + self.bonus
    @staticmethod
    def twice(x): return 2 * x
    @classmethod
    def plain(cls): return cls(0)
class Loaded(Fair):
    def __init__(self): super().__init__(10)
    def roll(self): return max(super().roll(), 12)
def play():
    dice = [Fair.plain(), Loaded()]
    return Fair.twice(random.choice(dice).roll())
# a dataclass that changes
@dataclass
class State:
    total: int = 0
    faces: list = field(default_factory=list)
def step(state):
    state.faces.append(die())
    state.total += state.faces[-1]
def play():
    state = State(total=1)
    while state.total < 4: step(state)
    return len(state.faces)
# records are equal if their fields are
@dataclass(frozen=True)
class Card:
    rank: int
    suit: str = "x"
    def worth(self): return self.rank * 2
Pair = namedtuple("Pair", "low high")
def play():
    a, b = Card(die()), Card(rank=die())
    pair = Pair(a.worth(), b.rank)
    low, high = pair
    return (a == b) * 100 + pair.low * 10 + high + len({a, b})
# an enumeration
class Side(Enum):
    HEADS = 5
    TAILS = 7
def play():
    side = random.choice(list(Side))
    return side.value + (side == Side.HEADS)
# a generator that ends, with state between its items
def turns(n):
    total = 0
    for _ in range(n):
        total += die()
        if total == 2: return
        yield total
    yield 100
def play():
    for k, total in enumerate(turns(2), 1):
        if total == 3: continue
        if total == 4: break
    else:
        return -1
    return k
# next, islice, any and sum over generators
def throws():
    while True: yield die()
def play():
    g = throws()
    first = next(g)
    some = any(x == 1 for x in itertools.islice(g, 2))
    return first * 100 + some * 10 + sum(itertools.islice(g, 1))
# a generator expression that is kept, and a cycle
def play():
    rolls = (die() for _ in range(3))
    for who, face in zip(itertools.cycle([1, 10]), rolls):
        if face == 1: return who + next(rolls, 50)
    return 0
# generators that are used up at once
def throws(n):
    for _ in range(n): yield die()
def letters():
    yield "a" * die()
    yield "b"
def play():
    a, b = throws(2)
    more = [*throws(1)]
    more.extend(throws(1))
    return a * b + sum(more) + 10 * len("".join(letters()))
# a generator expression does its work only when asked
n = 0
def bump():
    global n
    n += die()
    return n
def play():
    first = next(bump() for _ in range(3))
    for x in (bump() for _ in range(3)):
        if x > 3: break
    return 10 * first + n
# recursion with a sum
def burst(depth):
    face = die()
    if face == 3 and depth: face += 2 * burst(depth - 1)
    return face
def play(): return burst(2)
# recursion that changes sides
def wins(left):
    if left <= 0: return False
    return not wins(left - die())
def play(): return wins(4)
# recursion that branches
def best(depth):
    if not depth: return random.randint(0, 1)
    found = 0
    for k in range(2): found = max(found, best(depth - 1) + k)
    return found * depth
def play(): return best(2)
# two functions that call each other and change a list
def mine(log):
    log.append(die())
    return len(log) if sum(log) > 3 else yours(log)
def yours(log):
    log.append(1)
    return -1 if die() == 1 else mine(log)
def play(): return mine([])
# two lists change places
def play():
    a, b = [1], []
    for _ in range(3):
        a.append(die())
        if a[-1] > 1: a, b = b, a
    return sum(a) * 10 + len(b)
# a list is handed on in a loop
def play():
    hands, best = [], []
    for _ in range(2):
        hand = []
        hand.append(die())
        hands.append(hand)
    new = [die()]
    new.append(1)
    best = new
    best.append(hands[0][0])
    return sum(best)
# lists inside lists
def play():
    grid = [[0] * 2 for _ in range(2)]
    grid[die() % 2][die() % 2] += 1
    row = grid[0]
    row.append(4)
    for line in grid: line[0] += 2
    return sum(grid[0]) * 10 + grid[1].pop()
# the list of whoever's turn it is
def play():
    mine, yours = [], [5]
    for _ in range(2):
        hand = mine if die() == 1 else yours
        hand.append(2)
    mine[0:1] = [7, 8]
    return sum(mine) * 100 + sum(yours)
# a deck is dealt, refilled and shuffled again
def fresh():
    deck = [1, 1, 2]
    random.shuffle(deck)
    return deck
def draw(deck): return deck.pop()
def play():
    deck = fresh()
    first = draw(deck)
    deck.append(5)
    random.shuffle(deck)
    return first * 100 + deck.pop(0) * 10 + draw(deck)
# a card is put back on top
def play():
    deck = [1, 2, 3]
    random.shuffle(deck)
    deck.append(deck.pop() + 5)
    return deck.pop() * 10 + deck.pop()
# the top of a deck
def play():
    deck = [1, 2, 2, 4]
    random.shuffle(deck)
    return sum(deck[:2]) * 10 + deck[0]
# a loop over a deck
def play():
    deck = [0, 0, 1, 2]
    random.shuffle(deck)
    for place, card in enumerate(deck, start=1):
        if card: return place * card
# one uniform number is tested twice
def play():
    r = random.random()
    if r < 0.25: return 1
    elif 0.5 <= r < 0.75: return 2
    return int(r * 6)
# a roulette wheel
def spin(): return random.uniform(0, 6)
def play():
    r = spin()
    for k, weight in enumerate([1, 2, 3]):
        r -= weight
        if r <= 0: return k
# roundings of uniform numbers
def play(n=4):
    up = math.ceil(random.random() * n)
    return up * 100 + round(random.uniform(0, 3)) * 10 + int(3 - 6 * random.random())
# a percentage
def play(): return (random.random() * 100 > 75) + (random.uniform(1, 2) < 3)
# arrays
def play():
    rng = np.random.default_rng(1)
    dice = rng.integers(1, 4, size=3)
    again = dice < 2
    dice[again] = rng.integers(1, 2, size=again.sum(), endpoint=True)
    dice += np.arange(3)
    return (dice * dice).sum() + np.sort(dice)[-1] + len(dice[~again])
# numpy adds truth values as or
def play():
    pair = np.random.choice([1, 2], size=2, p=[0.25, 0.75])
    return ((pair[0] == 1) + (pair[1] == 1)) * 10 + sum(pair == 1)
# a helper that keeps no array
def high(): return int(np.random.choice([1, 2])) > 1
def play(): return high() + 2 * high()
# a table of dice
def play():
    rolls = np.random.randint(1, 3, (2, 3))
    best = rolls.sum(axis=1).max()
    return best * 100 + rolls[:, 0].sum() * 10 + np.any(rolls.min(axis=0) > 1) + rolls[1, 2]
# more of numpy
def play():
    hand = np.random.choice(4, 2, replace=False)
    coins = np.random.random(1) < 0.5
    held = np.bincount(hand, minlength=4)[3] + np.where(hand > 1, hand, 0).sum()
    return held + coins.sum() + np.random.binomial(2, 0.5) + np.random.permutation(2)[0]
# collections, a source and a statistic
def play():
    source, counts, queue = random.Random(3), defaultdict(int), deque([4])
    for _ in range(3):
        queue.appendleft(source.randint(1, 2))
        counts[queue[0]] += 1
    mode = max(counts, key=counts.get)
    return mode + queue.popleft() + statistics.mean(queue) + statistics.median(queue)
# any number of arguments
def total(bonus, *sides, times=1): return times * (bonus + sum(random.randint(1, s) for s in sides))
def play(): return total(1) + total(0, 2, 3, times=10)
# the last two rolls
def play():
    last, n = deque([3, 3, 1], maxlen=2), 0
    while list(last) != [1, 1] and n < 3:
        last.append(die())
        n += 1
    return n * 10 + last[0]
# records that start at infinity
def play():
    low, high, rises = float("inf"), -math.inf, 0
    for _ in range(2):
        x = die()
        rises += (x > high) + 10 * (low <= x)
        low, high = min(low, x), max(x, high)
    return low if rises == 2 else high if rises == 12 else rises
# timers and messages inside the game
def play(verbose=False):
    start, total, log = time.time(), 0, []
    for k in range(2):
        print(f"roll {k:>2}: {(face := die())}")
        total += face
        log.append("%d so far" % total)
        if verbose: print(log, time.time() - start)
    return total
# names that hide built-ins
def play():
    sum, list = 0, np.random.randint(1, 3, 2)
    for max in list: sum += max
    return sum + list.max() + list.sum()
"""

CONSTRUCTS = {
    part.partition("\n")[0]: HEADING + part.partition("\n")[2] + "\n"
    for part in _TEXT.split("\n# ")[1:]
}
