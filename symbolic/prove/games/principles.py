"""The verification theorems behind the kernel's game rules, as a written proof cites them."""

from symbolic.prove.outline import Principle

CHAIN = Principle(
    "finite-chain",
    "Finite chains",
    r"""Let a game without choices have finitely many states, from each of which its end can be
    reached. A move from the state $x$ earns $R$ and leads to $x'$, and the payoff is the sum of all
    that is earned. If $V$ is 0 at the end and $V(x) = \mathrm{E}(R + V(x'))$ in every state, then
    $V(x)$ is the mean payoff from $x$.""",
    r"""There are $N$ and $\varepsilon > 0$ such that, from any state, the game ends within $N$
    moves with chance at least $\varepsilon$. So the number of moves has a finite mean. By the
    equation, $V(x)$ is the mean of what $n$ moves earn, plus the mean of $V$ after them. As $R$ and
    $V$ are bounded, the first tends to the mean payoff and the second to 0.""",
)

TABLE = Principle(
    "finite-verification",
    "Bellman's equation on finitely many states",
    r"""Let a game have finitely many states, each at a roll or at a choice. A move from $x$ earns
    $R$ and leads to $x'$, and the payoff is the sum of all that is earned. Let $V$ be 0 at the end,
    let $V(x)$ be the mean of $R + V(x')$ at a roll, and let it be the best $R + V(x')$ for the one
    who chooses at a choice. Suppose that (i) from every state the end can be reached by rolls and
    best options, and (ii) the states have levels, with the end lowest, such that every roll and
    option either can lead to a lower level, or keeps the level and earns nothing that helps the
    player. If there is an opponent, only the first is allowed. Then $V(x)$ is the value from $x$,
    and a strategy that ends the game is optimal if and only if it almost surely takes only best
    options.""",
    r"""Say that the player maximises. Under a strategy that ends the game, the mean of what $n$
    moves earn, plus the mean of $V$ after them, is $V(x)$ less the mean shortfall of the options
    taken from the best ones. The mean of $V$ after $n$ moves tends to 0, as $V$ is bounded. Among
    the moves that can lower the level, any sufficiently long run ends the game with a chance that
    is bounded away from 0. So their number has a finite mean, and by (ii) so has the sum of the
    positive rewards. Monotone convergence, for each sign, now shows that the mean payoff is $V(x)$
    less the mean of all shortfalls. By (i), taking a best option that is nearest to the end does
    end the game, and it has no shortfall. With an opponent every play ends, and the same argument
    serves each side.""",
)

MEAN = Principle(
    "mean-by-weight",
    "The mean, from a Lyapunov function",
    r"""Divide play into rounds, and fix a strategy if there are choices. A round from the state $x$
    earns $R$ and leads to $x'$, and the payoff is the sum of all that is earned. On a set of states
    that play does not leave, let $V$ and $W \ge 0$ satisfy
    $$V(x) = \mathrm{E}(R + V(x')), \qquad W(x) \ge 1 + |V(x)| + \mathrm{E}(|R| + W(x')),$$
    where both are 0 once the game has ended. Then from each of these states the game ends with
    probability 1, and its mean payoff is $V(x)$.""",
    r"""Let round $n$ start from $x_n$ and earn $R_n$. By iterating the inequality, the sum of
    $1 + |V(x_n)| + |R_n|$ over the rounds that are played has a mean of at most $W(x_1)$. So the
    game ends, $\sum |R_n|$ has a finite mean, and $\mathrm{E}|V(x_n)| \to 0$. By iterating the
    equation, $V(x_1) = \mathrm{E}(R_1 + \dots + R_n) + \mathrm{E}(V(x_{n+1}))$. Let $n \to \infty$,
    with dominated convergence.""",
)

_ROUNDS = r"""Let a round from the state $x$ earn $R$ and lead to $x'$, and let the payoff be
    the sum of all that is earned. Let $M^0 = 1$, and for $1 \le k \le K$ let $M^k$ be 0 at the end
    of the game, with $M^k(x) = \sum_j \binom{k}{j} \mathrm{E}(R^{k-j} M^j(x'))$ in every state.
    """
_MOMENTS = """ Then the game ends with probability 1, and $M^k(x)$ is the moment of order $k$ of the
    payoff from $x$. In particular $V = M^1$ is its mean."""
_MARTINGALE = r"""Write $T_n$ for what $n$ rounds earn, and $x_n$ for the state after them. By the
    equations, $Y_n = \sum_j \binom{k}{j} T_n^{k-j} M^j(x_n)$ has the same mean $M^k(x_0)$ for every
    $n$. Once the game has ended, $Y_n$ is the payoff to the power $k$. """
DESCENT = Principle(
    "moments-by-descent",
    "Moments, from a rank that falls",
    _ROUNDS
    + """Let each state have a rank, which is a list of numbers. Suppose that in every round the
    first of them that changes falls by at least 1, from a value that is not negative."""
    + _MOMENTS
    + " With choices the same holds for $K = 1$, when the equation takes the best option.",
    _MARTINGALE
    + r"""No play goes on for ever, as the rank cannot fall for ever. A round has finitely many
    outcomes, so by the infinity lemma some $n$ bounds the length of every play. With choices, the
    mean of $Y_n$ cannot rise with $n$, and stays the same when the best options are taken.""",
)
FINITENESS = Principle(
    "moments-by-finiteness",
    "Moments, on finitely many states",
    _ROUNDS
    + """Let the states be finitely many, and let each have a rank. Suppose that every round has
    some chance to end the game or to lower the rank."""
    + _MOMENTS,
    _MARTINGALE
    + r"""There are $N$ and $\varepsilon > 0$ such that, from any state, the game ends within $N$
    rounds with chance at least $\varepsilon$. So the chance that it outlasts $n$ rounds falls
    geometrically. As $R$ and the $M^j$ are bounded, $Y_n$ grows at most like $n^k$. So the plays
    that outlast $n$ rounds add less and less to the mean of $Y_n$.""",
)
DRIFT = Principle(
    "moments-by-drift",
    "Moments, from a rank that falls on average",
    _ROUNDS
    + r"""Let each state have a rank, which is a list of numbers that are not negative. Suppose that
    a round changes each by at most $c$, where the end counts as a change of $-1$, and that on
    average it lowers one by at least $1/c$ and raises none before it. Suppose too that in round $n$
    the reward and the $M^j$ are bounded by a polynomial in $n$."""
    + _MOMENTS,
    _MARTINGALE
    + r"""Take the numbers of the rank in order. The first has bounded steps and never rises on
    average, and it cannot go below 0. By Azuma's inequality, the chance that it has had more than
    $m$ rounds with a downward drift falls geometrically in $m$. Between those rounds the same holds
    of the next number, whose size is at most linear in the rounds played. So the chance that the
    game outlasts $n$ rounds falls faster than every power of $n$, while $Y_n$ grows at most like
    one. The plays that outlast $n$ rounds add less and less to the mean of $Y_n$.""",
)

CAP = Principle(
    "excessive-cap",
    "An excessive function caps every strategy",
    r"""Let the player maximise. A round from the state $x$ earns $R$ and leads to $x'$, and the
    payoff is the sum of all that is earned. On a set of states that play cannot leave, let $U$ be
    bounded below, let $B \ge 0$, and let
    $$U(x) \ge \mathrm{E}(R + U(x')), \qquad B(x) \ge \mathrm{E}(\max(R, 0) + B(x'))$$
    whatever is chosen, where both are 0 once the game has ended. Then no strategy that ends the
    game, whatever it remembers, has a mean payoff above $U(x)$. For a player who minimises, change
    the signs of $R$ and $U$.""",
    r"""Fix such a strategy, let round $n$ earn $R_n$, and let $U \ge c$. By iterating the first
    inequality,
    $$\mathrm{E}(R_1 + \dots + R_n) \le U(x) - c \, \mathrm{P}(\text{round } n + 1 \text{ is
    played}),$$
    and the last chance tends to 0. By iterating the second, the sum of the positive rewards has a
    mean of at most $B(x)$. So monotone convergence, for each sign, shows that the left side tends
    to the mean payoff.""",
)

RENEWAL = Principle(
    "renewal-sums",
    "Renewal sums",
    r"""Let $D(w) = 1 - \sum_i a_i w^{e_i}$, with $e_1 = 1$ and every $e_i \ge 1$. Write
    $h_{j,r}(m)$ for the coefficient of $w^m$ in $(1 - w)^{-j} D(w)^{-r}$, which is 0 if $m < 0$,
    and $h_j$ for $h_{j,1}$. Then
    $$h_{j+1,r}(m) = \sum_{i \le m} h_{j,r}(i), \qquad
    h_{j,r}(m) = \sum_i a_i h_{j,r}(m - e_i) + h_{j,r-1}(m).$$
    If $D$ has one term, $h_{0,r}(m) = \binom{m + r - 1}{m} a_1^m$. A further term $a w^e$ turns
    that into $\sum_k \binom{k + r - 1}{k} a^k h_{0,r+k}(m - e k)$.""",
    r"""The two equations compare the coefficients after a multiplication by $1/(1 - w)$ and by
    $D$. The formulas are the binomial series of $(1 - a_1 w)^{-r}$, and of $(D - a w^e)^{-r}$ in
    powers of $a w^e$.""",
)
