"""Pictures of laws and strategies show the right points."""

import matplotlib
from matplotlib.figure import Figure

from symbolic import solve


def points(figure, line=0):
    return [tuple(point) for point in figure.axes[0].lines[line].get_xydata()]


def test_a_law_is_drawn_with_its_chances():
    before = dict(matplotlib.rcParams.copy())
    drawn = points(solve("mlynar", prove=False).law.plot())
    assert drawn == list(enumerate([1 / 6, 5 / 18, 5 / 18, 5 / 27, 25 / 324, 5 / 324], 1))
    assert dict(matplotlib.rcParams.copy()) == before


def test_an_infinite_law_says_what_is_not_shown():
    assert "is not shown" in solve("exploding", prove=False).law.plot().axes[0].get_xlabel()


def test_a_threshold_is_drawn_with_its_tie_on_given_axes():
    axes = Figure().subplots()
    drawn = points(solve("push_your_luck", prove=False).strategy.plot(axes))
    assert [label.get_text() for label in axes.get_yticklabels()] == ["roll", "stop"]
    assert max(x for x, y in drawn if y == 0) == min(x for x, y in drawn if y == 1) == 45


def test_two_variables_are_drawn_as_a_map():
    figure = solve("red_black", each=3, prove=False).strategy.plot()
    axes = figure.axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("red", "black")
    regions = {line.get_label(): points(figure, i) for i, line in enumerate(axes.lines)}
    assert (0, 3) in regions["stop"]
    assert (3, 0) in regions["draw"]


def test_choices_of_collections_are_drawn_by_size():
    figure = solve("yahtzee", rerolls=1, prove=False).strategy.plot()
    assert (30, 5) in points(figure)
