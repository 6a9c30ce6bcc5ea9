"""Games with infinitely many states, solved by the arguments of docs/theory/infinite-games.md.

Values of size at least some reach are far. Far states that differ only in their far values, and
agree in those values' signs and remainders, form one tail. A tail's step is run once, with the
variable as a symbol. If a test in the rules has no single answer on a tail, the reach or the
modulus is raised until it has. From one roll to the next a variable may change by any affine map,
including `//` and `%` by constants, and payoffs may be polynomials of degree up to 12.

On each tail the value is sought as a polynomial. Its terms of positive degree do not depend on the
near states, and are found by policy iteration. What remains is a finite game, which is solved
exactly. Bellman's equation is then checked at every far value at once. An option that is not listed
as optimal must lose a polynomial that is positive on the whole tail. Where a step can fall from a
tail to a near state, as a halving does, the polynomial must give that state's value too.

If a check fails, the reach is raised and the game is solved again.
"""
