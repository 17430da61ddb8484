"""Word by word: where is the model surprised, and where does its tree have to change?"""

import base64
from collections.abc import Sequence
from html import escape

import streamlit as st

from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.base.progress import Progress
from ssud_core.base.resources import asset
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.drawing import svg
from ssud_core.drawing.steps import step_alone, steps_figure
from ssud_core.errors import InputError
from ssud_core.io.csv_out import to_csv
from ssud_core.io.fitted import shipped_path
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.steps_out import step_rows, steps_conllu, steps_json
from ssud_core.methods import METHODS, RECIPES, variants
from ssud_core.running.best_parser import PARSERS
from ssud_core.running.incremental import walk
from ssud_core.sentence import Sentence
from ssud_core.studies.same_input import tree_warnings
from ssud_core.syntax.length import parsable
from ssud_core.syntax.prefixes import NOT_A_SENTENCE, PrefixStep, Walk, stops
from ssud_core.tree import Tree
from ssud_core.ui import checks, controls, downloads, naming, plain, settings_menu, shell, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import is_allowed_model
from ssud_core.ui.view import STEP, View

GARDEN_PATH = "While the girl painted the fence fell over.\nWhile the girl painted, the fence fell over."
"""Model-written."""
MAX_STEPS = 40
"""Every prefix is parsed, so the time grows with the cube of the length once there are substitutes."""
_OFFERED = {name: METHODS[name] for name in PARSERS} | {
    name: method for name, method in variants().items() if name in RECIPES
}
"""The first that has weights for the model is the default."""
_METHOD = Kept("words.method", "", checks.one_of(*_OFFERED))
_K = Kept("words.k", 0, checks.number(0, DEFAULT_K))
_STEP = Kept(STEP, 0, checks.number(1, 2 * MAX_STEPS))
_SCOPES = ("This word", "Words that displace an arc", "Every word")
_BAR_REM = 2.3
_SIDE_BY_SIDE = 12
"""A pair of more words than this is shown one above the other."""


def show(view: View) -> None:
    st.html(f"<style>{asset('word-by-word.css')}</style>")
    controls.sentence_box(view, chooser=False, applying=set(settings_menu.ALL) - {"cut"})  # prefixes lack its words
    sentences = _chosen(view)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stepper = st.container(horizontal=True, vertical_alignment="bottom", width=520)
        settings, k = _options(view)
    with shell.fresh("walks", (settings, sentences, k, view.layer)):
        walks = [_walk(settings, sentence, k, view.layer) for sentence in sentences]
        for warning in _same_input(settings, sentences):
            plain.note(warning)
        with stepper:
            lengths = _stepper(view, walks)
        _results(walks, lengths)
        _exports(view, walks, lengths)


def _results(walks: Sequence[Walk[Tree]], lengths: Sequence[int]) -> None:
    tallest = max((bits or 0 for each in walks for bits in each.steps[-1].bits), default=0)
    is_short = max(len(each.sentence) for each in walks) <= _SIDE_BY_SIDE
    places = st.columns(len(walks), gap="medium") if is_short else [st.container() for _ in walks]
    for column, each, length in zip(places, walks, lengths, strict=True):
        with column:
            _strip(each, length, tallest)
            if length:
                _tree(each.steps[length - 1])
    provenance = walks[0].steps[-1].tree.provenance
    faint = "Fainter arcs are less probable. " if provenance.calibration else ""
    st.caption(
        f"Bars and numbers: {walks[0].measure} in bits. ◆: an arc that the word displaced. It is drawn below the "
        f"words, and what took its place is marked above them. {faint}{NOT_A_SENTENCE} No tree sees a later word."
    )
    naming.given(provenance)
    for note in dict.fromkeys(note for each in walks for note in each.sentence.notes):
        plain.note(note)
    with st.expander("Every step"):
        plain.text(provenance.caption())
        for each in walks:
            plain.table([_row(step) for step in each.steps])


def _chosen(view: View) -> list[Sentence]:
    found = controls.sentences(view)
    if len(found) > 2:
        names = [f"{number} and {number + 1}: {sentence.text}" for number, sentence in enumerate(found[:-1], 1)]
        first = min(view.sentence, len(names))
        binding = shell.bound("which-pair", names[first - 1], lambda name: view.go_to(names.index(name) + 1))
        st.selectbox("Which two sentences", names, **binding)
        found = found[first - 1 : first + 1]
    if (longest := max(map(len, found))) > MAX_STEPS:
        raise InputError(
            f"This page takes up to {MAX_STEPS} words, and a sentence has {longest}. The command line takes more."
        )
    return [parsable(sentence) for sentence in with_unique_ids(found) if isinstance(sentence, Sentence)]


def _options(view: View) -> tuple[Settings, int]:
    def garden_path() -> None:
        view.set_text(GARDEN_PATH)
        view.change(lang="en")
        view.set_model(CAUSAL_MODEL)
        _METHOD.set(view, _METHOD.default)
        _STEP.set(view, 0)

    uploaded = {upload.kind for upload in view.uploads()}
    titles = {
        name: naming.option(name)
        for name, method in _OFFERED.items()
        if not method.fitter or method.fitter.kind in uploaded or shipped_path(method.fitter.kind, view.settings.model)
    }
    chosen = _METHOD.get(view) if _METHOD.get(view) in titles else next(iter(titles))
    method, binding = _OFFERED[chosen], shell.bound("words-method", chosen, lambda name: _METHOD.set(view, name))
    st.selectbox("Trees", list(titles), format_func=titles.__getitem__, width=290, help=method.summary, **binding)
    if "k" in method.options:
        st.number_input("Substitutes, k", 0, DEFAULT_K, width=130, help=controls.K_HELP, **_K.bound(view))
    if is_allowed_model(CAUSAL_MODEL):
        st.button("A garden path in GPT-2", on_click=garden_path, help="Model-written. GPT-2 is a download of 550 MB.")
    return view.settings_for(method.name, recipe=chosen if chosen in RECIPES else Settings.recipe, cut=""), _K.get(view)


def _walk(settings: Settings, sentence: Sentence, k: int, layer: int | None) -> Walk[Tree]:
    def run(progress: Progress) -> Walk[Tree]:
        pipeline = work.pipeline(settings)
        options = pipeline.options
        cell = pipeline.cell(k if "k" in options else None, layer if "layer" in options else None, progress)
        return walk(pipeline, sentence, cell, progress)

    return work.wait(("word by word", settings, sentence, k, layer), run)


def _same_input(settings: Settings, sentences: Sequence[Sentence]) -> list[str]:
    pair = [("", sentence.typed or sentence.text, sentence) for sentence in sentences]
    return work.wait(
        ("same input", settings, *sentences),
        lambda progress: tree_warnings(work.pipeline(settings), pair, progress),
        size=lambda _: 1_000,
    )


def _stepper(view: View, walks: Sequence[Walk[Tree]]) -> Sequence[int]:
    """How many words of each sentence to show. It starts where the first one's tree changes most."""
    first = walks[0]
    places = [place[: len(walks)] for place in stops(first.sentence, walks[-1].sentence)]
    _, _, opening = max(
        (len(step.lost), step.bits[-1] or 0, n)
        for n, step in enumerate(first.steps, 1)
        if step.lost or n == len(first.steps)
    )
    step = min(_STEP.get(view) or [place[0] for place in places].index(opening) + 1, len(places))
    st.button("Back", on_click=_STEP.set, args=(view, step - 1), disabled=step == 1)
    st.button("Next word", on_click=_STEP.set, args=(view, step + 1), disabled=step == len(places), type="primary")
    if len(places) > 1:
        binding = shell.bound("words-step", step, lambda new: _STEP.set(view, new))
        st.slider("Step", 1, len(places), help="In a pair, the shared words arrive together.", **binding)
    return places[step - 1]


def _strip(found: Walk[Tree], length: int, tallest: float) -> None:
    """The whole sentence at a glance."""
    items = []
    for count, step in enumerate(found.steps, 1):
        bits = step.bits[-1] or 0
        state = ' aria-current="step"' if count == length else ' class="ahead"' if count > length else ""
        bar = f'<small>{bits:.1f}<i style="height: {_BAR_REM * bits / (tallest or 1):.2f}rem"></i></small>'
        marks = "◆" * len(step.lost) if len(step.lost) < 3 else f"{len(step.lost)} ◆"
        items.append(f"<li{state}>{bar}<bdi>{escape(step.word)}</bdi><b>{marks}</b></li>")
    st.html(f'<ol class="strip" tabindex="0" dir="{_direction(found.sentence)}">{"".join(items)}</ol>')


def _tree(step: PrefixStep[Tree]) -> None:
    """The exported figure itself, less its key."""
    told = f"“{step.word}” displaces " + (step.named(step.lost, numbered=True) or "no arc")
    told += f". New: {step.named(step.gained, numbered=True)}." if step.gained else "."
    drawn = svg.draw(step_alone(step))
    theme = "dark" if st.context.theme.type == "dark" else "light"
    source = f"data:image/svg+xml;base64,{base64.b64encode(drawn.encode()).decode()}"
    image = f'<img class="{theme}" alt="{escape(told)}" src="{source}">'
    st.html(f'<div class="prefix" tabindex="0" dir="{_direction(step.tree.sentence)}">{image}</div>')
    plain.text(told)


def _direction(sentence: Sentence) -> str:
    return "rtl" if sentence.right_to_left else "ltr"


def _row(step: PrefixStep[Tree]) -> dict[str, object]:
    bits = f"{step.bits[-1] or 0:.1f}"
    return {
        "word": step.word,
        "bits": bits,
        "arcs given up": step.named(step.lost, numbered=True),
        "new arcs": step.named(step.gained, numbered=True),
    }


def _exports(view: View, walks: Sequence[Walk[Tree]], lengths: Sequence[int]) -> None:
    st.subheader("Export", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scope = st.selectbox("The figure shows", _SCOPES, width=270)
        style = downloads.print_options(view, shows_numbers=True)
    current = [each.steps[:length][-1:] for each, length in zip(walks, lengths, strict=True)]
    displacing = [[step for step in each.steps if step.lost] or now for each, now in zip(walks, current, strict=True)]
    scopes: list[Sequence[Sequence[PrefixStep[Tree]]]] = [current, displacing, [each.steps for each in walks]]
    steps = scopes[_SCOPES.index(scope)]
    with st.container(horizontal=True):
        downloads.figure_buttons(steps_figure(steps, walks[0].measure, style), "word-by-word")
        for label, ending, make, why in (
            ("CSV", "csv", lambda: to_csv([row for each in walks for row in step_rows(each)]), "A row for each word."),
            (
                "CoNLL-U",
                "conllu",
                lambda: "".join(text for each in walks for text in steps_conllu(each)),
                "Every prefix.",
            ),
            ("JSON", "json", lambda: steps_json(walks), "Every prefix, with what changed."),
        ):
            downloads.button(label, f"word-by-word.{ending}", make, why)
