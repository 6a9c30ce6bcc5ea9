"""Maximum dice, where the dice to freeze need not be the highest: any non-empty set will do."""

from itertools import combinations

from symbolic import choose, d, game, pool


@game
def maximum_dice_any_subset(dice=4, faces=6):
    total = 0
    while dice > 0:
        shown = pool(dice, d(faces))
        frozen = choose({kept for size in range(dice) for kept in combinations(shown, size + 1)})
        total += sum(frozen)
        dice -= len(frozen)
    return total
