"""The figures, each drawn from the very table that is written beside it as CSV."""

import io
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tempner.report.wording import SYNTHETIC

# Okabe and Ito's palette for colour-blind readers. Markers and hatching differ as well.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
_MARKERS = "os^Dv<>PX*h"
_HATCHES = ("", "///", "...", "xxx")
_STYLE: Any = {
    "text.parse_math": False,  # A `$` in a period's or type's name is not mathematics.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "figure.constrained_layout.use": True,
}
_MOST_TICKS = 14
_MOST_NUMBERED_CELLS = 12


def render(name: str, frame: pd.DataFrame, *, synthetic: bool) -> dict[str, bytes]:
    """The figure by file suffix. Equal numbers give equal bytes."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The bundled font lacks some scripts; the CSV still has such names in full.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = PLOTS[name](frame)
        if synthetic:
            figure.suptitle(SYNTHETIC, fontsize="small", color="#a33b00")
        files = {}
        for suffix, metadata in (("png", None), ("pdf", {"CreationDate": None})):
            content = io.BytesIO()
            figure.savefig(content, format=suffix, dpi=150, metadata=metadata)
            files[suffix] = content.getvalue()
    return files


def _period_curve(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = _panels(1)
    _lines(axes, frame, "embedding", "train_period", "f1")
    axes.set(xlabel="Training period", ylabel="Test F1")
    return figure


def _accumulation(frame: pd.DataFrame) -> Figure:
    by_embedding = frame.groupby("embedding", sort=False)
    figure, panels = _panels(len(by_embedding))
    for axes, (embedding, rows) in zip(panels, by_embedding, strict=True):
        _lines(axes, rows.assign(size=rows["size"].map("{:,}".format)), "order", "size", "f1")
        axes.set(title=embedding, xlabel=f"Training {rows['unit'].iloc[0]}", ylabel="Test F1")
    return figure


def _type_shares(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = _panels(1)
    periods = frame["period"].unique()
    bottom, bars = np.zeros(len(periods)), {}
    for index, (name, rows) in enumerate(frame.groupby("type", sort=False)):
        shares = rows["share"].fillna(0).to_numpy()
        bars[name] = axes.bar(
            range(len(periods)),
            shares,
            bottom=bottom,
            color=_COLOURS[index % len(_COLOURS)],
            hatch=_HATCHES[index // len(_COLOURS) % len(_HATCHES)],
            edgecolor="white",
        )
        if len(periods) <= _MOST_TICKS:
            labels = [f"{share:.0f}" if share >= 5 else "" for share in shares]
            ink = "white" if index % len(_COLOURS) == 0 else "black"
            axes.bar_label(bars[name], labels, label_type="center", color=ink, fontsize="small")
        bottom = bottom + shares
    _name_ticks(axes, periods)
    axes.set(xlabel="Period", ylabel="Share of entities (%)", ylim=(0, 100))
    _legend(axes, dict(reversed(bars.items())), outside=True)
    return figure


def _overlap(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = _panels(1)
    bars = axes.bar(range(len(frame)), frame["overlap"], color=_COLOURS[0], width=0.6)
    if len(frame) <= _MOST_TICKS:
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize="small")
    axes.margins(y=0.1)
    _name_ticks(axes, frame["train_period"])
    axes.set(xlabel="Training period", ylabel="Test period's names also seen (%)")
    axes.set_ylim(bottom=0)
    return figure


def _overlap_by_type(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = _panels(1)
    _lines(axes, frame, "type", "train_period", "overlap")
    axes.set(xlabel="Training period", ylabel="Test period's names also seen (%)")
    axes.set_ylim(bottom=0)
    return figure


def _heat_map(frame: pd.DataFrame) -> Figure:
    by_embedding, periods = frame.groupby("embedding", sort=False), frame["train_period"].unique()
    figure, panels = _panels(len(by_embedding), height=4.8)
    for axes, (embedding, rows) in zip(panels, by_embedding, strict=True):
        f1 = rows["f1"].to_numpy().reshape(len(periods), len(periods))
        image = axes.imshow(f1, cmap="cividis", aspect="auto")
        middle = (f1.min() + f1.max()) / 2
        for (i, j), value in np.ndenumerate(f1):
            if len(periods) <= _MOST_NUMBERED_CELLS:
                ink = "white" if value <= middle else "black"
                size = "small" if len(periods) <= 8 else "xx-small"
                axes.text(j, i, f"{value:.1f}", ha="center", va="center", color=ink, fontsize=size)
            if i == j:
                axes.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, edgecolor="black"))
        _name_ticks(axes, periods)
        axes.set_yticks(axes.get_xticks(), [label.get_text() for label in axes.get_xticklabels()])
        axes.set(title=embedding, xlabel="Tested on", ylabel="Trained on")
        axes.grid(False)
        figure.colorbar(image, ax=axes, label="F1")
    return figure


def _panels(count: int, height: float = 3.9) -> tuple[Figure, list[Axes]]:
    columns = min(count, 2)
    rows = -(-count // columns)
    figure = Figure(figsize=(6.4 if count == 1 else 9.6, height * rows))
    panels = [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
    for axes in panels:
        axes.grid(axis="y")
    return figure, panels


def _lines(axes: Axes, frame: pd.DataFrame, series: str, x: str, y: str) -> None:
    groups, lines = frame.groupby(series, sort=False), {}
    spread = "sd" in frame and frame["sd"].notna().all()
    styles = zip(cycle(_COLOURS), cycle(_MARKERS))
    for index, ((name, rows), (colour, marker)) in enumerate(zip(groups, styles, strict=False)):
        # A small shift keeps the series' error bars apart.
        shift = 0.05 * (index - (len(groups) - 1) / 2) if spread else 0
        lines[name] = axes.errorbar(
            np.arange(len(rows)) + shift,
            rows[y],
            yerr=rows["sd"] if spread else None,
            color=colour,
            marker=marker,
            capsize=3,
        )
    _name_ticks(axes, rows[x])
    _legend(axes, lines, outside=len(lines) > 3)


def _legend(axes: Axes, handles: dict[str, Any], *, outside: bool) -> None:
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if outside else {}
    axes.legend(list(handles.values()), list(handles), **place)


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    every = -(-len(names) // _MOST_TICKS)
    shown = list(names)[::every]
    slanted = max(map(len, shown)) * len(shown) > 48
    style: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(0, len(names), every), shown, **(style if slanted else {}))


PLOTS: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "figure1": _period_curve,
    "figure2": _accumulation,
    "figure3": _type_shares,
    "figure4": _overlap,
    "figure5": _overlap_by_type,
    "matrix": _heat_map,
}
