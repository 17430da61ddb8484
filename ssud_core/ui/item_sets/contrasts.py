"""A study's plots, its paired contrasts, and the files made from them."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from ssud_core.base.wording import listed
from ssud_core.drawing.plots import Plot
from ssud_core.drawing.render import check_scene, render_scene
from ssud_core.errors import InputError
from ssud_core.io.tables import to_csv
from ssud_core.metrics.intervals import with_interval
from ssud_core.studies.contrasts import LINK, PROBABILITY, Estimate, contrast_notes
from ssud_core.studies.items import Record
from ssud_core.studies.study_plots import INTERVALS, main_contrast, scene, series_names
from ssud_core.syntax.surprisal import PSEUDO
from ssud_core.ui import charts, downloads, plain

_FIGURES = {"svg": "A vector figure.", "png": "A picture at 300 dpi.", "pdf": "A vector figure for LaTeX."}


def draw(plots: Sequence[Plot], key: str) -> None:
    """Two abreast, where there is room."""
    for start in range(0, len(plots), 2):
        for number, (column, plot) in enumerate(zip(st.columns(2), plots[start : start + 2], strict=False), start):
            with column:
                charts.plot(plot, f"{key}-{number + 1}")


def choose(found: Sequence[Estimate], run: str) -> str | None:
    st.subheader("Contrasts", anchor=False)
    for note in contrast_notes(found):
        plain.note(note)
    names = list(dict.fromkeys(estimate.name for estimate in found if estimate.kind != "mean"))
    if not names:
        return None
    why = "Taken within each item. Four conditions whose names cross, as a/x, a/y, b/x and b/y do, have an interaction."
    chosen = st.selectbox("Contrast", names, names.index(main_contrast(found) or ""), key=f"contrast-{run}", help=why)
    return chosen or None


def table(found: Sequence[Estimate], contrast: str | None) -> None:
    """A row for each thing measured and a column for each model."""
    chosen = [estimate for estimate in found if estimate.kind != "mean" and estimate.name == contrast]
    chosen.sort(key=lambda estimate: (not estimate.of.region, estimate.of.region_number or 0))
    names, rows = series_names(found), dict[tuple[int | None, str], Record]()
    models = series_names(found, with_trees=False)
    counts = defaultdict(set)
    for estimate in chosen:
        of = estimate.of
        what = {LINK: "share of items linked", PROBABILITY: "probability of the link"}.get(of.measure)
        title = f"{what}{names[estimate].removeprefix(models[estimate])}" if what else f"{of.region}, bits"
        row = rows.setdefault((of.region_number, title), {"measure": title, **dict.fromkeys(models.values())})
        row[models[estimate]] = with_interval(estimate.value, estimate.low, estimate.high, "+z.2f")
        counts[of.region_number, title].add(estimate.items)
    for key, row in rows.items():
        row["items"] = " or ".join(map(str, sorted(counts[key])))
    plain.table(list(rows.values()))
    masked = list(dict.fromkeys(models[estimate] for estimate in chosen if estimate.of.measure == PSEUDO))
    if masked:
        plain.text(f"For {listed(masked)}, bits are {PSEUDO}, which also sees the later words.")
    st.caption(f"{INTERVALS} Values that do not vary give no interval.")


def buttons(found: Sequence[Estimate], records: Sequence[Record], contrast: str | None) -> None:
    """To be drawn in a horizontal container."""
    why = "Each mean, paired difference and interaction, with its interval."
    downloads.button("Contrasts CSV", "contrasts.csv", lambda: to_csv([e.record() for e in found]), why)
    try:  # Streamlit would hide an error that was raised on the click
        drawn = scene(found, records, contrast)
        for form, why in _FIGURES.items():
            check_scene(drawn, form)
            downloads.button(
                f"Plots {form.upper()}", f"plots.{form}", functools.partial(render_scene, drawn, form), why
            )
    except InputError as error:
        plain.note(error)
