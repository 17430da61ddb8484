"""Download buttons. A click reruns the page, and the file is made in that run, from what the fields then hold."""

import base64
import functools
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style, render
from ssud_core.drawing.render import check_drawable, check_scene, render_scene
from ssud_core.drawing.scene import Scene
from ssud_core.errors import InputError, SettingError, SSUDError, excerpt
from ssud_core.io.csv_out import csv_file
from ssud_core.io.json_out import to_json
from ssud_core.io.sentences import with_unique_ids
from ssud_core.sentence import Sentence
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree
from ssud_core.ui import checks, controls, diagrams, plain, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.view import View

_TYPES = {
    "conllu": "text/plain",
    "json": "application/json",
    "csv": "text/csv",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "tex": "application/x-tex",
    "txt": "text/plain",
    "html": "text/html",
    "bib": "application/x-bibtex",
    "zip": "application/zip",
    "npz": "application/octet-stream",
}
_FIGURES = {
    "SVG": ("svg", "svg", "A vector figure that Inkscape, Word and browsers open."),
    "PNG": ("png", "png", "A picture at 300 dpi."),
    "PDF": ("pdf", "pdf", "A vector figure for LaTeX."),
    "LaTeX": ("tikz", "tex", "A document for the tikz-dependency package."),
}
_WIDTH: Kept[float | None] = Kept(
    "figure.width", None, checks.optional(lambda value: type(value) in (int, float) and 1 <= value <= 100)
)
_GREYSCALE = Kept("figure.greyscale", False, checks.flag)
_CAPTION = Kept("figure.caption", False, checks.flag)
_CAPTION_OF_PLOTS = Kept("figure.plots_caption", True, checks.flag)
"""Numbers need their unit and their model beside them, so figures that show some start with a caption."""


def button(label: str, name: str, make: Callable[[], str | bytes], why: str, *, disabled: bool = False) -> None:
    """Streamlit's own download button would serve what the page held before a field was left."""
    place = st.container(width="content", gap=None)
    place.button(
        label, help=why, disabled=disabled, key=f"get-{name}", on_click=shell.files_asked_for().add, args=(name,)
    )
    if not disabled:
        deliver(name, make, place)


def deliver(name: str, make: Callable[[], str | bytes], place: DeltaGenerator) -> None:
    """Make the file and have the browser save it, if it was asked for."""
    ending, asked_for = name.rsplit(".", 1)[1], shell.files_asked_for()
    to_save: dict[str, dict[str, str]] = st.session_state.setdefault("files_to_save", {})
    if name in asked_for:
        try:
            result = make()
        except SSUDError as error:
            plain.error(error)
        else:
            content = result.encode() if isinstance(result, str) else result
            encoded = base64.b64encode(csv_file(content) if ending == "csv" else content).decode()
            to_save[name] = {"id": uuid.uuid4().hex, "name": name, "type": _TYPES[ending], "content": encoded}
        asked_for.discard(name)
    if name in to_save:  # until the browser says that it has it, since a rerun may overtake this one
        with place:
            diagrams.save_file(to_save[name], lambda: to_save.pop(name, None))


def csv_name(stem: str, *records: Provenance) -> str:
    """A bare table has no place for settings, so its name says if it is approximate."""
    return f"{stem}-fast.csv" if any(record.fast for record in records) else f"{stem}.csv"


def tree_buttons(trees: Sequence[Tree], stem: str) -> None:
    def conllu() -> str:
        sentences = [item for item in with_unique_ids(tree.sentence for tree in trees) if isinstance(item, Sentence)]
        return "".join(replace(tree, sentence=s).to_conllu() for tree, s in zip(trees, sentences, strict=True))

    button("CoNLL-U", f"{stem}.conllu", conllu, "For treebank tools. Comments record the settings.")
    button("JSON", f"{stem}.json", lambda: "".join(to_json(trees)), "Edges, scores, substitutes and settings.")


def print_options(view: View, *, shows_numbers: bool = False, usual_width: str = "natural") -> Style:
    """To be drawn in a horizontal container."""
    width, caption = _WIDTH.get(view), _CAPTION_OF_PLOTS if shows_numbers else _CAPTION
    st.text_input(  # a number field that starts with a value cannot be emptied
        "Width in cm",
        help="The column's width: 7.7 for ACL, 16 for a full page.",
        placeholder=usual_width,
        width=150,
        **shell.field("width", f"{width:g}" if width else "", functools.partial(_keep_width, view)),
    )
    return Style(
        width_cm=width,
        greyscale=st.checkbox("Greyscale", help="For print.", **_GREYSCALE.bound(view)),
        caption=st.checkbox("Settings as a caption", help="What made it, under the figure.", **caption.bound(view)),
    )


def style_options(sentences: Sequence[Sentence] | None = None) -> Style:
    """With a gloss field for each sentence of the figure, by default the current one."""
    view: View = st.session_state.view
    typed = controls.sentences(view)
    distinct = list({each.text: each for each in sentences or [typed[view.sentence - 1]]}.values())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        style = print_options(view)
        glosses = [_gloss(view, typed, each, named=len(distinct) > 1) for each in distinct]
    return replace(style, gloss="\n".join(glosses) if any(glosses) else None)


def _keep_width(view: View, typed: str) -> None:
    try:
        width = float(typed.replace(",", ".").strip().removesuffix("cm")) if typed.strip() else None
    except ValueError:
        width = 0
    if _WIDTH.check(width):
        _WIDTH.set(view, width)
    else:
        st.toast(
            "The width must be a number from 1 to 100, so the earlier one stands."
        )  # remarks are out of sight here


def _gloss(view: View, typed: Sequence[Sentence], sentence: Sentence, *, named: bool) -> str:
    """A sentence that is not in the box has no edits in the address, so the session keeps its gloss."""
    numbers = [number for number, each in enumerate(typed, 1) if each.forms == sentence.forms]
    number = view.sentence if view.sentence in numbers else next(iter(numbers), None)
    others: dict[str, str] = st.session_state.setdefault("glosses", {})

    def keep(gloss: str) -> None:
        if number is None:
            others[sentence.text] = gloss
        elif controls.sentences(view)[number - 1 : number] == [typed[number - 1]]:
            view.edit(replace(view.edits_of(number), gloss=gloss), number)

    gloss = view.edits_of(number).gloss if number else others.get(sentence.text, "")
    st.text_input(
        f"Gloss row for {plain.code(excerpt(sentence.text))}" if named else "Gloss row",
        max_chars=MAX_TEXT,
        placeholder="optional: a gloss for each word, between spaces",
        help="Shown under the words of the trees, and kept with this sentence.",
        **shell.field(f"gloss-{number}-{sentence.text}", gloss, keep),
    )
    return " ".join(gloss.split())


def checked_figure(make: Callable[[Style], Figure], style: Style) -> Figure:
    """A note here would move the buttons from under the pointer, so `preview` tells it."""
    st.session_state.figure_note = None
    try:
        return make(style)
    except SettingError as error:
        st.session_state.figure_note = f"{error} The figure has no gloss row."
        return make(replace(style, gloss=None))


def preview(figure: Figure) -> None:
    if note := st.session_state.get("figure_note"):
        plain.note(note)
    show_svg(render(figure, "svg"))


def show_svg(svg: bytes) -> None:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    st.html(f'<div class="preview"><img alt="The figure as it is downloaded" src="{source}"></div>')


def figure_buttons(figure: Figure, stem: str) -> None:
    _picture_buttons(_FIGURES, stem, functools.partial(check_drawable, figure), functools.partial(render, figure))


def scene_buttons(scene: Scene, name: str) -> None:
    forms = {f"{name} {label}": kind for label, kind in _FIGURES.items() if label != "LaTeX"}
    check, draw = functools.partial(check_scene, scene), functools.partial(render_scene, scene)
    _picture_buttons(forms, name.lower(), check, draw)


def _picture_buttons(
    forms: Mapping[str, tuple[str, str, str]], stem: str, check: Callable[[str], object], draw: Callable[[str], bytes]
) -> None:
    for label, (form, ending, why) in forms.items():
        problem = None
        try:
            check(form)
        except InputError as error:
            problem = error
        button(label, f"{stem}.{ending}", functools.partial(draw, form), why, disabled=bool(problem))
        if problem and form == "png":
            plain.note(problem)
