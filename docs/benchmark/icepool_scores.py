"""Print, by icepool, the chance that one set of six ability scores is strictly better."""

import icepool

scores = icepool.d6.highest(4, 3).pool(6)


class Better(icepool.MultisetEvaluator):
    """From the top face down, the first set must never have fewer dice, and once have more."""

    def initial_state(self, order, outcomes, *sizes):
        if order > 0:
            raise icepool.UnsupportedOrder
        return 0, False

    def next_state(self, state, order, outcome, mine, theirs):
        lead, has_led = state
        lead += mine - theirs
        return (-99, False) if lead < 0 else (lead, has_led or lead > 0)

    def final_outcome(self, state, order, outcomes, *sizes):
        return state[1]


print(Better()(scores, scores).probability(True))
