"""One Axes and its furniture: a title above, and a legend and caption below, clear of the data."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.patheffects import withStroke
from matplotlib.ticker import AutoLocator, FixedLocator
from matplotlib.transforms import offset_copy

from svm_qp.arrays import Array
from svm_qp.errors import DataError
from svm_qp.plots.style import GREY, INK, cover_scripts

SINGLE, DOUBLE = (8.0, 7.0), (13.0, 6.6)  # inches
LETTER = 0.56  # a letter's usual width, in font sizes
MOST_UNEQUAL = 8  # features whose ranges differ by more are taken to be in different units


class Panel:
    """Collects a picture's legend entries and notes, and lays them out in `finish`."""

    def __init__(self, ax: Any = None, size: tuple[float, float] = SINGLE, **kind: Any) -> None:
        if ax is None:
            ax = new_figure(size).add_subplot(**kind)
        elif not isinstance(ax, Axes):
            raise DataError(f"ax must be one Matplotlib Axes, not a {type(ax).__name__}.")
        self.ax: Any = ax
        self.keys: list[tuple[Any, str]] = []
        self.notes: list[str] = []
        self.fixed = False  # whether the caller has left room for the legend
        box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        self.width, self.height = box.size * 72 / ax.figure.dpi  # in points, as fonts are
        self.font = float(np.clip(min(self.width, 1.3 * self.height) / 26, 8, 14))
        self.scale = self.font / 13.5  # lines and markers shrink with the letters

    def frame(self, points: Array, distances: bool = True, pad: float = 0.09) -> Array:
        """Set limits around the points, equally scaled if distances matter and units allow.

        Returns the view's lower left and upper right corners.
        """
        low, high = points.min(axis=0), points.max(axis=0)
        middle, span = (low + high) / 2, high - low
        constant = span <= 1e-13 * np.abs(middle)
        span[constant] = (np.abs(middle).max() or 1.0) if constant.all() else span.max()
        span = np.maximum(span, 1e-12 * np.abs(middle)) * (1 + 2 * pad)
        if distances and span.max() <= MOST_UNEQUAL * span.min():
            shape = np.array([self.width, max(self.height - 4 * self.font, self.height / 2)])
            span = shape * (span / shape).max()
            self.ax.set_aspect("equal", adjustable="box")
        low, high = middle - span / 2, middle + span / 2
        self.ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        return np.array([low, high])

    def label(self, text: str, at: Any, shade: Any = INK, **look: Any) -> None:
        """Words inside the picture, with a white halo that keeps them legible over lines."""
        halo = [withStroke(linewidth=3.5 * self.scale, foreground="white")]
        usual = {"ha": "center", "va": "center", "fontsize": self.font, "zorder": 9}
        words = self.ax.annotate(text, at, color=shade, path_effects=halo, **usual | look)
        words.set_in_layout(False)

    def arrow(
        self, start: Any, end: Any, shade: Any = INK, heads: str = "-|>", clear: float = 0
    ) -> None:
        look = {"arrowstyle": heads, "color": shade, "lw": 2 * self.scale}
        look |= {"shrinkA": clear, "shrinkB": clear, "mutation_scale": 16 * self.scale}
        self.ax.annotate("", end, start, arrowprops=look, zorder=8).set_in_layout(False)

    def whole_numbers(self, axes: str) -> None:
        for axis in (getattr(self.ax, f"{name}axis") for name in axes):
            if type(axis.get_major_locator()) is AutoLocator:
                axis.get_major_locator().set_params(integer=True)

    def colour_bar(self, image: Any, **look: Any) -> Any:
        self._give_up(right=min(0.3, 4.5 * self.font / self.width))
        bar = self.ax.figure.colorbar(image, cax=self.ax.inset_axes((1.03, 0, 0.04, 1)), **look)
        bar.ax.tick_params(labelsize=0.85 * self.font)
        return bar

    def finish(self, title: str, x: str, y: str, legend: bool = True) -> Axes:
        ax, font = self.ax, self.font
        ax.set_title(self._wrapped(title, 1.1 * font), fontsize=1.1 * font, pad=0.7 * font)
        ax.set_xlabel(x, fontsize=1.05 * font)
        ax.set_ylabel(y, fontsize=1.05 * font)
        ax.tick_params(labelsize=0.9 * font, color=GREY)
        for axis in (ax.xaxis, ax.yaxis):
            axis.get_offset_text().set_fontsize(0.9 * font)
            if type(axis.get_major_locator()) is AutoLocator:
                axis.get_major_locator().set_params(nbins=5, steps=[1, 2, 5, 10])
        for spine in ax.spines.values():
            spine.set_color(GREY)
        named = [axis for axis in (ax.xaxis, ax.yaxis) if type(axis.major.locator) is FixedLocator]
        ticks = [text for axis in named for text in axis.get_ticklabels()]
        for text in (ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts, *ticks):
            cover_scripts(text)
        keys = self.keys if legend else []
        if keys or self.notes:
            height = self._legend(keys).get_window_extent().height * 72 / ax.figure.dpi
            self._give_up(bottom=min(0.7, (height + font) / self.height))
        return ax

    def _wrapped(self, text: str, size: float) -> str:
        letters = max(16, int(self.width / (LETTER * size)))
        return "\n".join(textwrap.fill(line, letters) for line in text.split("\n"))

    def _legend(self, keys: list[tuple[Any, str]]) -> Legend:
        """As many columns as fit under the axes."""
        ax, size = self.ax, 0.92 * self.font
        drop = 1.5 * self.font if ax.name == "3d" else 2.5 * self.font + 10
        below = offset_copy(ax.transAxes, ax.figure, y=-drop, units="points")
        labels = [self._wrapped(label, 1.1 * size) for _, label in keys]
        widths = np.array(
            [0.93 * LETTER * max(map(len, label.split("\n"))) + 3 for label in labels]
        )
        columns = 1
        for tried in range(2, len(keys) + 1):
            if size * sum(part.max() for part in np.array_split(widths, tried)) < 1.16 * self.width:
                columns = tried
        rows = -(-len(keys) // columns)
        box = ax.legend(
            [handle for handle, _ in keys], ["label"] * len(keys),
            ncols=-(-len(keys) // rows) if keys else 1,
            loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=below, frameon=False,
            fontsize=size, markerscale=self.scale, borderpad=0, borderaxespad=0, labelspacing=0.45,
            handlelength=1.6, handletextpad=0.5, columnspacing=1.1,
            title=self._wrapped(" ".join(self.notes), 0.85 * size), title_fontsize=0.92 * size,
        )  # fmt: skip
        box.get_title().set(color=GREY, multialignment="center")
        cover_scripts(box.get_title())
        for text, label in zip(box.get_texts(), labels, strict=True):
            text.set_text(label)  # only now, or a label that starts with _ would be dropped
            cover_scripts(text)
        return box

    def _give_up(self, right: float = 0.0, bottom: float = 0.0) -> None:
        """Where no layout engine will make room, shrink the axes by these shares of their size."""
        ax = self.ax
        if ax.figure.get_layout_engine() is None and not self.fixed:
            x, y, width, height = ax.get_position(original=True).bounds
            ax.set_position([x, y + bottom * height, (1 - right) * width, (1 - bottom) * height])
            ax.set_in_layout(True)  # so that a later tight_layout still counts them


def new_figure(size: tuple[float, float]) -> Any:
    import matplotlib.pyplot as plt

    layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.12, compress=True)
    return plt.figure(figsize=size, layout=layout)


def two_panels(ax: Any) -> tuple[Panel, Panel]:
    """Side by side: in a new figure, in a given pair of axes, or in the place of a single one."""
    if ax is None:
        ax = new_figure(DOUBLE).subplots(1, 2)
    elif isinstance(ax, Axes):
        cell: Any = ax.get_subplotspec()
        if cell is None:
            raise DataError("This picture has two panels. Pass a subplot, or ax=(left, right).")
        managed = ax.figure.get_layout_engine() is not None  # type: ignore[union-attr]
        halves = cell.subgridspec(1, 2, wspace=None if managed else 0.45)
        ax.set_subplotspec(halves[0])
        ax = ax, ax.figure.add_subplot(halves[1])
    if not isinstance(ax, Sequence | np.ndarray) or len(ax) != 2:
        raise DataError("This picture has two panels. Pass one Axes, or ax=(left, right).")
    return Panel(ax[0]), Panel(ax[1])
