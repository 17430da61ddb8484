"""Download buttons. Each file is made when its button is clicked, from what the page was showing."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx

from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style, render
from ssud_core.drawing.render import check_drawable
from ssud_core.errors import InputError, SettingError
from ssud_core.io.json_out import to_json
from ssud_core.io.sentences import with_unique_ids
from ssud_core.sentence import Sentence
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree
from ssud_core.ui import plain

_TYPES = {
    "conllu": "text/plain",
    "json": "application/json",
    "csv": "text/csv",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "tex": "application/x-tex",
    "html": "text/html",
    "bib": "application/x-bibtex",
    "zip": "application/zip",
}
_FIGURES = {
    "SVG": ("svg", "svg", "A vector figure that Inkscape, Word and browsers open."),
    "PNG": ("png", "png", "A picture at 300 dpi."),
    "PDF": ("pdf", "pdf", "A vector figure for LaTeX."),
    "LaTeX": ("tikz", "tex", "A document for the tikz-dependency package."),
}


def button(label: str, name: str, make: Callable[[], str | bytes], why: str, *, disabled: bool = False) -> None:
    ending, session = name.rsplit(".", 1)[1], get_script_run_ctx()

    def content() -> bytes:
        made = make()
        if isinstance(made, str):
            # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark; R and pandas skip the mark.
            made = made.encode("utf-8-sig" if ending == "csv" and not made.isascii() else "utf-8")
        # Streamlit deletes a file that was made on a click as soon as anyone's page has rerun twice,
        # which on a busy server is before the browser has fetched it. One that a session holds stays.
        hold = functools.partial(runtime.get_instance().media_file_mgr.add, made, _TYPES[ending], name, name, True)
        holding = add_script_run_ctx(threading.Thread(target=hold), session)
        holding.start()
        holding.join()
        return made

    st.download_button(
        label, content, name, _TYPES[ending], help=why, on_click="ignore", disabled=disabled, key=f"get-{name}"
    )


def csv_name(stem: str, *records: Provenance) -> str:
    """A bare table has no place for settings, so its name says if it is approximate."""
    return f"{stem}-fast.csv" if any(record.fast for record in records) else f"{stem}.csv"


def tree_buttons(trees: Sequence[Tree], stem: str) -> None:
    def conllu() -> str:
        sentences = [item for item in with_unique_ids(tree.sentence for tree in trees) if isinstance(item, Sentence)]
        return "".join(replace(tree, sentence=s).to_conllu() for tree, s in zip(trees, sentences, strict=True))

    button("CoNLL-U", f"{stem}.conllu", conllu, "For treebank tools. Comments record the settings.")
    button("JSON", f"{stem}.json", lambda: "".join(to_json(trees)), "Edges, scores, substitutes and settings.")


def style_options() -> Style:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        width = st.number_input(
            "Width in cm",
            1.0,
            100.0,
            None,
            0.5,
            "%.1f",
            "width",
            "The column's width: 7.7 for ACL, 16 for a full page.",
            placeholder="natural",
            width=150,
            persist_state="session",
        )
        gloss = st.text_area(
            "Gloss row",
            height=68,
            key="gloss",
            placeholder="optional: a gloss for each word, between spaces",
            help="Shown under the words. With several sentences, one line for each.",
            persist_state="session",
        )
        greyscale = st.checkbox("Greyscale", key="greyscale", help="For print.", persist_state="session")
        caption = st.checkbox(
            "Settings as a caption",
            key="caption",
            help="Model, layer and k, under the figure.",
            persist_state="session",
        )
    return Style(width_cm=width, greyscale=greyscale, gloss=gloss or None, caption=caption)


def checked_figure(make: Callable[[Style], Figure], style: Style) -> Figure:
    try:
        return make(style)
    except SettingError as error:
        plain.note(f"{error} The figure has no gloss row.")
        return make(replace(style, gloss=None))


def figure_buttons(figure: Figure, stem: str) -> None:
    for label, (form, ending, why) in _FIGURES.items():
        problem = None
        try:  # Streamlit would hide an error that was raised on the click
            check_drawable(figure, form)
        except InputError as error:
            problem = error
        button(label, f"{stem}.{ending}", functools.partial(render, figure, form), why, disabled=bool(problem))
        if problem and form == "png":
            plain.note(problem)
