"""Plotly charts. Plotly reads some HTML in labels, so every label is escaped."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from ssud_core.base.arrays import Array
from ssud_core.drawing.palette import BLUE, ORANGE, pen_for
from ssud_core.drawing.plots import Plot, Point
from ssud_core.drawing.wrapping import unbroken_parts
from ssud_core.metrics.intervals import with_interval
from ssud_core.ui import plain

_HEIGHT, _STROKE = 300, 2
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
    scale = [ORANGE, _CLEAR, BLUE] if signed else [_CLEAR, BLUE]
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


def _add_line(figure: Any, name: str, *, is_joined: bool = True, **trace: object) -> None:
    """It takes the next pen."""
    pen = pen_for(len(figure.data))
    symbol = f"{pen.marker}-open" if pen.is_hollow else pen.marker
    figure.add_scatter(
        name=_label(name),
        mode="lines+markers" if is_joined else "markers",
        line={
            "color": pen.colour,
            "width": _STROKE,
            "dash": ",".join(f"{_STROKE * n:g}px" for n in pen.dashes) or "solid",
        },
        marker={"color": pen.colour, "symbol": symbol, "size": 9},
        showlegend=True,
        **trace,
    )


def _wrapped(text: str, letters: int) -> str:
    lines: list[str] = []
    for part in unbroken_parts(text):
        if lines and len(lines[-1] + part.rstrip()) <= letters:
            lines[-1] += part
        else:
            lines.append(part)
    return _label("\n".join(line.rstrip() for line in lines))


def _hover(name: str, point: Point) -> str:
    value = f"{point.value:.2f}" if point.low is None else with_interval(point.value, point.low, point.high, ".2f")
    return f"{_label(name)}: {value}" if name else value


def plot(drawn: Plot, key: str) -> None:
    """Two of its xs may have one name, so they are numbered."""
    if drawn.title:
        plain.text(drawn.title)
    figure = go.Figure()
    for line, (name, _) in enumerate(drawn.lines):
        points = dict(drawn.points(line))
        _add_line(
            figure,
            name,
            is_joined=drawn.is_joined,
            x=list(points),
            y=[point.value for point in points.values()],
            error_y={
                "array": [None if p.high is None else p.high - p.value for p in points.values()],
                "arrayminus": [None if p.low is None else p.value - p.low for p in points.values()],
                "width": 0,
            },
            text=[_hover(drawn.xs[round(place)], point) for place, point in points.items()],
            hovertemplate="%{text}",
        )
    figure.update_xaxes(
        title=_label(drawn.x_unit),
        tickvals=list(range(len(drawn.xs))),
        ticktext=[_wrapped(name, 14) for name in drawn.xs],
        range=[-0.5, len(drawn.xs) - 0.5],
        zeroline=False,
    )
    figure.update_yaxes(
        title=_wrapped(drawn.unit, 26),
        range=drawn.limits,
        tickvals=list(drawn.ticks),
        ticktext=list(drawn.ticks.values()),
    )
    _show(figure, key, _HEIGHT + 12 * len(drawn.lines))


def against_diagonal(series: Mapping[str, Sequence[tuple[object, object]]], key: str, *, x: str, y: str) -> None:
    """Points in per cent that should lie where x is y. Their xs are numbers, which a `Plot`'s are not."""
    figure = go.Figure()
    _add_line(figure, "perfect calibration", x=[0, 100], y=[0, 100])  # a baseline comes first, as in the other charts
    for name, points in series.items():
        xs, ys = zip(*points, strict=True)
        _add_line(figure, name, x=xs, y=ys)
    figure.update_xaxes(title=x, range=[-4, 104])
    figure.update_yaxes(title=y, range=[-4, 104])
    _show(figure, key, _HEIGHT)
