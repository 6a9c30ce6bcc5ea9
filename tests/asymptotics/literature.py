"""Limits from the literature: a game, its size, a true claim, and a twin that is subtly false."""

LIMITS = {
    # Knuth, The Art of Computer Programming 1, section 1.2.11.3
    "a shared birthday": (
        """
        seen = 0
        while roll(d(n)) > seen:
            seen += 1
        return seen + 1
        """,
        "mean - sqrt(pi*n/2) - sqrt(pi/(2*n))/12 -> 2/3",
        "mean - sqrt(pi*n/2) - sqrt(pi/(2*n))/12 -> 0.66666666666666666667",
    ),
    # Ewens (1972), with the parameter 2
    "tables in a Chinese restaurant": (
        """
        tables = 0
        for guest in range(n):
            tables += roll(d(guest + 2)) <= 2
        return tables
        """,
        "mean - 2*log(n) -> 2*EulerGamma - 2",
        "mean - 2*log(n) -> 2*0.5772156649015329 - 2",
    ),
    # Feller, volume 1, section XIII.7
    "a run of sixes": (
        """
        run = rolls = 0
        while run < n:
            rolls += 1
            run = run + 1 if roll(d(6)) == 6 else 0
        return rolls
        """,
        "cdf(6**(n + 1)/5) -> 1 - 1/E",
        "cdf(6**(n + 1)/5) -> 1 - exp(-1 - 10**-30)",
    ),
    # Erdős, Feller and Pollard (1949)
    "landing on a square with two dice": (
        """
        square = 0
        while square < n:
            square += roll(d(6)) + roll(d(6))
        return square == n
        """,
        "n**50 * (mean - 1/7) -> 0",
        "(5/4)**n * (mean - 1/7) -> 0",
    ),
    # Feller, volume 1, section XIII.10: the stationary law of the excess
    "the excess over a target": (
        """
        total = 0
        while total < n:
            total += roll(d(10))
        return total - n
        """,
        "variance -> 6",
        "variance -> 6 - 10**-25",
    ),
    # Angluin, Aspnes and Eisenstat (2008)
    "an epidemic by pairs": (
        """
        ill, meetings = 1, 0
        while ill < n:
            meetings += 1
            if flip(2 * ill * (n - ill) / (n * (n - 1))):
                ill += 1
        return meetings
        """,
        "mean/n - log(n) -> EulerGamma",
        "mean/n - log(n + sqrt(n)) - 1/log(log(n)) -> EulerGamma + 10**-20",
    ),
    # Kingman (1982): the height of the coalescent
    "electing a leader by pairs": (
        """
        leaders, meetings = n, 0
        while leaders > 1:
            meetings += 1
            if flip(leaders * (leaders - 1) / (n * (n - 1))):
                leaders -= 1
        return meetings
        """,
        "variance/n**4 -> pi**2/3 - 3",
        "variance/n**4 -> 0.28986813369645287",
    ),
    # Weiss (1958)
    "the faces that show": (
        """
        seen = 0
        for _ in range(n):
            if roll(d(n)) > seen:
                seen += 1
        return seen
        """,
        "variance/n -> 1/E - 2/E**2",
        "variance/(n + log(n)) -> 1/E - 2/E**2 + 10**-35",
    ),
    # Feller's coin-tossing constants, for runs of two
    "no two heads in a row": (
        """
        last = False
        for _ in range(n):
            heads = flip(1 / 2)
            if heads and last:
                return 0
            last = heads
        return 1
        """,
        "mean * (sqrt(5) - 1)**n -> (5 + 3*sqrt(5))/10",
        "mean * 1.2360679774997897**n -> (5 + 3*sqrt(5))/10",
    ),
    # Feller, volume 1, section IX.3: Banach's matchboxes
    "the matches that are left": (
        """
        left = right = n
        while True:
            if flip(1 / 2):
                if left == 0:
                    return right
                left -= 1
            else:
                if right == 0:
                    return left
                right -= 1
        """,
        "mean - 2*sqrt(n/pi) -> -1",
        "mean - 2*sqrt(n/pi) -> -1 + 10**-12",
    ),
}
