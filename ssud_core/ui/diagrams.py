"""The browser component that draws trees, attention heads and heatmaps."""

import base64
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import streamlit as st

from ssud_core.base.arrays import Array
from ssud_core.base.resources import asset
from ssud_core.drawing.heatmap import Heatmap
from ssud_core.drawing.html import explorer_script
from ssud_core.metrics.alignment import Comparison
from ssud_core.readout.diagram_data import tree_data
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.ui import checks

_THUMBNAIL_CELLS = 40


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    css = asset("explorer.css") + asset("substitute.css")
    return st.components.v2.component(
        "ssud", css=css, js=explorer_script() + asset("substitute.js") + asset("reliance.js") + asset("component.js")
    )


def mount(key: str, data: dict[str, Any], **callbacks: Callable[[], object]) -> None:
    """New data gets a new stamp, by which the component knows an update that has been overtaken."""
    last, stamp = st.session_state.get(f"mounted-{key}", (None, 0))
    if data != last:
        stamp = max(time.time(), stamp + 0.001)
        st.session_state[f"mounted-{key}"] = data, stamp
    _component()(key=key, data={**data, "stamp": stamp}, **callbacks)


def mount_with_changes(key: str, data: dict[str, Any], identity: str, keep: Callable[[Any], None]) -> None:
    """`keep` gets each change once and in order, if it was made while the browser showed what `identity` names."""
    # A rerun can end a script wherever it touches the session, so this count is kept out of that.
    seen: dict[str, int] = st.session_state.setdefault("changes_seen", {})

    def changed() -> None:
        for sent, about, change in st.session_state[key]["change"]["changes"]:
            if sent > seen.get(key, 0):
                seen[key] = sent
                if about == identity:  # the component's state outlives its sentence
                    keep(change)

    mount(key, data | {"seen": seen.get(key, 0)}, on_change_change=changed)


def browser_key() -> str:
    """A random key that the visitor's browser keeps. It is empty until the browser has answered."""
    with st.container(key="saving-key"):  # always there, or what follows would move and lose its uploads
        if not isinstance(st.session_state.get("browser_key"), str):  # asking again would rerun the page
            answer = _component()(key="browser", data={"wantsKey": True}, on_secret_change=lambda: None, height=0)
            st.session_state.browser_key = answer.get("secret")
    key = st.session_state.browser_key
    return key if isinstance(key, str) else ""


def save_file(file: dict[str, str], received: Callable[[], object]) -> None:
    """Has the browser save a file, once."""
    _component()(key=f"saving-{file['id']}", data={"fileToSave": file}, on_received_change=received, height=0)


def trees(shown: Sequence[PlainTree], titles: Sequence[str], key: str, legend: Sequence[str] | None = None) -> None:
    """`legend` says what a plain arc and a marked one mean."""
    comparison = Comparison(shown)
    views = [
        tree_data(tree, title, colour=number, differing=comparison.differing(number))
        for number, (tree, title) in enumerate(zip(shown, titles, strict=True))
    ]
    mount(key, {"trees": views} | ({"key": list(legend)} if legend else {}))


def thumbnails(scores: Array, chosen: tuple[int, int], keep: Callable[[Any], object]) -> None:
    """scores: [layers, heads, words, words]. Each head is shaded against its own strongest pair."""
    starts = np.arange(0, scores.shape[-1], -(-scores.shape[-1] // _THUMBNAIL_CELLS))
    pooled = np.maximum.reduceat(np.maximum.reduceat(scores, starts, -1), starts, -2)
    shades = 255 * pooled / np.maximum(pooled.max((-1, -2), keepdims=True), 1e-9)
    data = {
        "cells": base64.b64encode(shades.astype(np.uint8).tobytes()).decode(),
        "size": len(starts),
        "layers": scores.shape[0],
        "heads": scores.shape[1],
        "chosen": chosen,
    }
    mount("thumbnails", data, on_pick_change=lambda: keep(st.session_state.thumbnails["pick"]))


def choosing(key: str, data: dict[str, Any], about: str, check: checks.Check, keep: Callable[[Any], None]) -> None:
    """The component's state outlives its data, so a choice comes back with what it was `about`."""

    def changed() -> None:
        _, subject, choice = checks.frozen(st.session_state[key]["choice"])
        if subject == about and check(choice):
            keep(choice)

    mount(key, data | {"about": about}, on_choice_change=changed)


def heatmap(
    key: str,
    drawn: Heatmap,
    about: str,
    chosen: tuple[int, int] | None,
    keep: Callable[[tuple[int, int]], None],
    hint: str,
) -> None:
    """The choice is a row and a column. `hint` stands under the table until there is one."""
    check = checks.pair(checks.number(0, len(drawn.rows) - 1), checks.number(0, len(drawn.columns) - 1))
    choosing(key, asdict(drawn) | {"kind": "heatmap", "chosen": chosen, "hint": hint}, about, check, keep)
