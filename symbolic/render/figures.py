"""Draw panels with matplotlib, without touching its global settings or needing a screen."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from symbolic.render.document import Math, Panel, Series, Text, spans

_COLOURS = ("#1f5fa8", "#d9622b", "#1b7f5c", "#7a4fa3", "#555555")
_STYLE: Any = {
    "font.family": "STIXGeneral",
    "font.size": 10,
    "mathtext.fontset": "stix",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "diceproof",
    "pdf.fonttype": 42,
    "text.usetex": False,
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


class Picture(Figure):
    """A matplotlib figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return _saved(self, "png")


def drawn(panels: Sequence[Panel], axes: Axes | None = None) -> Any:
    """A figure with these panels side by side. A single panel may go on given `axes` instead."""
    if axes is not None:
        _draw(panels[0], axes)
        return axes.figure
    with rc_context(_STYLE):
        figure = Picture(figsize=(6.4, 2.5), layout="constrained")
        for panel, own in zip(
            panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True
        ):
            _draw(panel, own)
    return figure


def image(panels: Sequence[Panel], kind: str) -> bytes:
    """The bytes of an `svg`, `pdf` or `png` file."""
    return _saved(drawn(panels), kind)


def _saved(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=kind, dpi=150, metadata=_UNDATED[kind])
    return buffer.getvalue()


def _label(text: Text) -> str:
    return "".join(
        f"${span.latex}$" if isinstance(span, Math) else str(span).replace("$", r"\$")
        for span in spans(text)
    )


def _draw(panel: Panel, axes: Axes) -> None:
    for number, series in enumerate(panel.series):
        _trace(series, axes, _COLOURS[number % len(_COLOURS)])
    axes.set_xlabel(_label(panel.x_label))
    axes.set_ylabel(_label(panel.y_label))
    if panel.log_x:
        axes.set_xscale("log")
    elif all(x == int(x) for series in panel.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 5, 10]))
    if all(y == int(y) for series in panel.series for y in series.y):
        axes.yaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 5, 10]))
    if panel.log_y:
        axes.set_yscale("log")
    elif any(series.style == "stems" for series in panel.series):
        axes.set_ylim(bottom=0)
    if panel.y_names:
        axes.set_yticks(range(len(panel.y_names)), list(map(_label, panel.y_names)))
        axes.set_ylim(-0.6, len(panel.y_names) - 0.4)
    if any(series.label for series in panel.series):
        crowded = any(s.style == "band" and len(s.x) == 2 for s in panel.series)
        crowded |= all(s.style == "dots" for s in panel.series)
        axes.legend(**({"loc": "center left", "bbox_to_anchor": (1, 0.5)} if crowded else {}))


def _trace(series: Series, axes: Axes, colour: str) -> None:
    x, y = series.x, series.y
    shared: dict[str, Any] = {"color": colour, "label": _label(series.label) or None}
    if series.style == "band":
        axes.fill_between(x, y, series.top, alpha=0.25, linewidth=0, **shared)
    elif series.style in ("dots", "stems"):
        if series.style == "stems":
            axes.vlines(x, 0, y, color=colour, linewidth=1)
        axes.plot(x, y, "o", markersize=3.5 if len(x) < 80 else 2, zorder=3, **shared)
    else:
        steps = "steps-post" if series.style == "steps" else "default"
        dashes = "--" if series.style == "dashed" else "-"
        axes.plot(x, y, dashes, drawstyle=steps, linewidth=1.2, **shared)
