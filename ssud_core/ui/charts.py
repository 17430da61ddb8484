"""Plotly charts. Plotly reads some HTML in labels, so every label is escaped."""

import itertools
import textwrap
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from ssud_core.base.arrays import Array
from ssud_core.drawing.plots import Plot
from ssud_core.metrics.intervals import with_interval
from ssud_core.ui import plain

_COLOURS = ("#8a93a3", "#d96a10", "#2f7bd0", "#1a9b6c", "#b257b2", "#b89b00")
_SYMBOLS = ("x", "square", "circle", "diamond", "triangle-up", "star", "cross")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_PATTERNS = ("", "/", ".", "x", "-", "|", "+")
_HEIGHT = 300
_CLEAR = "rgba(128,128,128,0.06)"


def _label(text: object) -> str:
    return escape(str(text), quote=False).replace("\n", "<br>")


def _show(figure: Any, key: str, height: int) -> None:
    """The key names the picture's file. The toolbar is one button in a margin of its own, so it covers no label."""
    figure.update_layout(height=height, margin={"l": 10, "r": 34, "t": 10, "b": 10}, font={"size": 14})
    figure.update_layout(legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"}, dragmode=False)
    figure.update_xaxes(fixedrange=True)  # on a phone, a swipe scrolls the page
    figure.update_yaxes(fixedrange=True)
    config = {
        "displayModeBar": True,
        "modeBarButtons": [["toImage"]],  # listed, since the host's disableDataExport takes it out of the usual set
        "toImageButtonOptions": {"format": "svg", "filename": key},
    }
    st.plotly_chart(figure, key=key, config=config)


def heatmap(
    scores: Array, names: Sequence[str], key: str, *, top: float, signed: bool = False, columns: Sequence[str] = ()
) -> None:
    labels = [_label(name) for name in names]
    scale = ["#d96a10", _CLEAR, "#2f7bd0"] if signed else [_CLEAR, "#2f7bd0"]
    figure = go.Figure(
        go.Heatmap(
            z=scores,
            x=[_label(name) for name in columns] or labels,
            y=labels,
            zmin=-top if signed else 0,
            zmax=top,
            colorscale=scale,
            xgap=1,
            ygap=1,
            colorbar={"thickness": 10, "len": 0.85, "y": 0, "yanchor": "bottom"},
            hovertemplate="%{y}, %{x}: %{z:.3f}<extra></extra>",
        )
    )
    if signed:  # so that the sign does not rest on colour alone
        figure.update_traces(
            text=np.where(scores > top / 4, "+", np.where(scores < -top / 4, "−", "")), texttemplate="%{text}"
        )
    figure.update_xaxes(type="category", side="top", tickangle=-60, showgrid=False)
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False)
    _show(figure, key, min(1_000, 240 + 12 * len(names)))


def lines(xs: Sequence[object], series: Mapping[str, Sequence[Any]], key: str, *, x: str, y: str) -> None:
    figure = go.Figure()
    for (name, ys), colour, symbol in zip(series.items(), itertools.cycle(_COLOURS), itertools.cycle(_SYMBOLS)):
        marker = {"color": colour, "symbol": symbol, "size": 9}
        figure.add_scatter(
            x=[_label(value) for value in xs], y=ys, name=_label(name), marker=marker, mode="lines+markers"
        )
    figure.update_layout(showlegend=True)
    figure.update_xaxes(type="category", title=x)
    figure.update_yaxes(title=y)
    _show(figure, key, _HEIGHT)


def bars(xs: Sequence[object], series: Mapping[str, Sequence[Any]], key: str, *, y: str) -> None:
    figure = go.Figure()
    for (name, ys), colour, pattern in zip(series.items(), itertools.cycle(_COLOURS), itertools.cycle(_PATTERNS)):
        marker = {"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}}
        figure.add_bar(x=[_label(value) for value in xs], y=ys, name=_label(name), marker=marker)
    figure.update_xaxes(type="category")
    figure.update_yaxes(title=y)
    _show(figure, key, _HEIGHT)


def intervals(series: Mapping[str, Sequence[Mapping[str, Any]]], key: str, *, y: str) -> None:
    """Each series is rates by condition, with their intervals."""
    figure = go.Figure()
    for (name, rows), colour, symbol in zip(
        series.items(), itertools.cycle(_COLOURS[1:]), itertools.cycle(_SYMBOLS[1:])
    ):
        figure.add_scatter(
            x=[_label(row["condition"]) for row in rows],
            y=[row["rate"] for row in rows],
            error_y={
                "array": [r["high"] - r["rate"] for r in rows],
                "arrayminus": [r["rate"] - r["low"] for r in rows],
            },
            name=_label(name),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 12},
        )
    figure.update_layout(scattermode="group", scattergap=0.6, showlegend=True)
    figure.update_xaxes(type="category")
    figure.update_yaxes(title=y, range=[-4, 104])
    _show(figure, key, _HEIGHT)


def plot(drawn: Plot, key: str) -> None:
    """Its colours follow those of the exported figure. Two of its xs may have one name, so they are numbered."""
    plain.text(drawn.title)
    figure, count = go.Figure(), len(drawn.lines)
    for number, (name, line) in enumerate(drawn.lines):
        shift = (number - (count - 1) / 2) * min(0.08, 0.6 / count)
        points = {place + shift: point for place, point in enumerate(line) if point}
        colour = _COLOURS[(number + 1) % len(_COLOURS)]
        figure.add_scatter(
            x=list(points),
            y=[point.value for point in points.values()],
            error_y={
                "array": [None if p.high is None else p.high - p.value for p in points.values()],
                "arrayminus": [None if p.low is None else p.value - p.low for p in points.values()],
                "width": 0,
            },
            text=[with_interval(p.value, p.low, p.high, ".2f") for p in points.values()],
            hovertemplate="%{text}",
            name=_label(name),
            mode="lines+markers",
            line={"color": colour, "dash": _DASHES[number % len(_DASHES)]},
            marker={"symbol": _SYMBOLS[(number + 1) % len(_SYMBOLS)], "size": 9},
        )
    names = [_label("\n".join(textwrap.wrap(name, 14, break_long_words=False))) for name in drawn.xs]
    figure.update_layout(showlegend=True)
    figure.update_xaxes(
        tickvals=list(range(len(names))), ticktext=names, range=[-0.5, len(names) - 0.5], zeroline=False
    )
    unit = _label("\n".join(textwrap.wrap(drawn.unit, 26)))
    figure.update_yaxes(title=unit, rangemode="tozero", range=[-0.04, 1.04] if drawn.is_share else None)
    _show(figure, key, _HEIGHT + 12 * count)


def against_diagonal(series: Mapping[str, Sequence[tuple[object, object]]], key: str, *, x: str, y: str) -> None:
    """Points in per cent that should lie where x is y."""
    figure = go.Figure()
    figure.add_shape(type="line", x0=0, y0=0, x1=100, y1=100, line={"color": _COLOURS[0], "dash": "dot"})
    for (name, points), colour, symbol in zip(
        series.items(), itertools.cycle(_COLOURS[1:]), itertools.cycle(_SYMBOLS[1:])
    ):
        xs, ys = zip(*points, strict=True)
        marker = {"color": colour, "symbol": symbol, "size": 9}
        figure.add_scatter(x=xs, y=ys, name=_label(name), marker=marker, mode="lines+markers")
    figure.update_layout(showlegend=True)
    figure.update_xaxes(title=x, range=[-4, 104])
    figure.update_yaxes(title=y, range=[-4, 104])
    _show(figure, key, _HEIGHT)
