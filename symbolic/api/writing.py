"""The names that games are written with, and how a notebook shows a game."""

from symbolic.reading.game import Game
from symbolic.reading.pieces import choose, d, flip, game, pool, roll

__all__ = ["Game", "choose", "d", "flip", "game", "pool", "roll"]


def _typeset(shown: Game) -> str:
    """A game's rules and its recurrence, in HTML."""
    from symbolic.api.report import Report
    from symbolic.api.reporting import playing
    from symbolic.api.reporting.study import Article, Study

    study = Study(shown, shown.defaults)
    article = Article(shown.name, "", [playing.rules(study), playing.equations(study)])
    return Report(shown, article)._repr_html_()


Game.display = _typeset
