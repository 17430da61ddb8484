"""Compare: how do two or more parses differ, in settings, method, sentence, or from a gold tree?"""

import functools
import unicodedata
from collections.abc import Sequence
from typing import Any

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.drawing.figures import comparison_figure
from ssud_core.errors import InputError, SSUDError
from ssud_core.io.conllu_in import read_conllu
from ssud_core.io.tables import to_csv
from ssud_core.io.text import read_text
from ssud_core.methods import METHODS, RECIPES, method_of
from ssud_core.metrics.alignment import Comparison
from ssud_core.metrics.attachment import gold_tree
from ssud_core.sentence import Sentence
from ssud_core.studies.evaluation import cell_name
from ssud_core.tree import Tree
from ssud_core.ui import controls, diagrams, downloads, plain, shell, work
from ssud_core.ui.link import GOLD, MAX_PARSES, MAX_TEXT, View

_NAMES = "ABCD"

Choices = dict[str, Any]


def show(view: View) -> None:
    controls.sentence_box(view)
    typed = controls.sentences(view)
    changes = [dict(parse) for parse in view.parses]
    changes += [{} for _ in range(len(changes), max(2, 0 if changes else min(len(typed), MAX_PARSES)))]
    st.caption(
        "One sentence in the box compares settings; two to four compare the sentences, as for a minimal pair. "
        "Each parse can then be changed by itself."
    )
    parses = []
    for number, column in enumerate(st.columns(len(changes), border=True)):
        sentence = typed[min(number, len(typed) - 1)]
        usual: Choices = {
            "text": sentence.typed or sentence.text,
            "method": "attention",
            "model": view.model,
            "recipe": view.recipe,
            "k": 0 if number == 0 and len(typed) == 1 else view.k,
            "layer": view.layer,
            "gold": "",
        }
        if "method" in changes[number] and usual["k"] and changes[number]["method"] in METHODS:
            usual["k"] = METHODS[changes[number]["method"]].default_k
        parses.append({**usual, **changes[number], "sentence": None if "text" in changes[number] else sentence})
        with column:
            _settings(view, changes, number, parses[-1])
    with st.container(horizontal=True):
        st.button("Add a parse", on_click=_store, args=(view, [*changes, {}]), disabled=len(changes) == MAX_PARSES)
        st.button("Remove the last", on_click=_store, args=(view, changes[:-1]), disabled=len(changes) == 2)
        st.button("Reset", on_click=_store, args=(view, []), disabled=not view.parses)
    trees = {}
    for name, parse in zip(_NAMES, parses, strict=False):
        try:
            trees[name] = _tree(view, parse)
        except SSUDError as error:
            plain.error(f"Parse {name}: {error}")
    for note in dict.fromkeys(note for tree in trees.values() for note in tree.sentence.notes):
        plain.note(note)
    for method in dict.fromkeys(parse["method"] for parse in parses):
        controls.supervision(method)
    controls.computation(*(tree.provenance for tree in trees.values()))
    if trees:
        _results(list(trees), list(trees.values()))


def _store(view: View, changes: Sequence[Choices]) -> None:
    view.parses = tuple(tuple(item for item in parse.items() if item[1] is not None) for parse in changes)


def _settings(view: View, changes: list[Choices], number: int, parse: Choices) -> None:
    def keep(name: str, value: Any) -> None:
        if name == "model":
            value, changes[number]["layer"] = controls.allowed(value, parse["model"]), None
        changes[number][name] = value
        _store(view, changes)

    def bound(name: str) -> dict[str, Any]:
        return shell.bound(f"{name}-{number}", parse[name], functools.partial(keep, name))

    st.markdown(f"**Parse {_NAMES[number]}**")
    if parse["method"] != GOLD:
        st.text_input(
            "Its sentence",
            max_chars=MAX_TEXT,
            help="Sentences of unequal length are aligned word by word.",
            **bound("text"),
        )
    with st.container(horizontal=True):
        st.selectbox(
            "Method",
            [*METHODS, GOLD],
            help=f"{controls.METHOD_HELP}\n- **gold**: a tree that you paste.",
            **bound("method"),
        )
        if parse["method"] == GOLD:
            options: frozenset[str] = frozenset()
        elif "recipe" in (options := method_of(parse["method"], parse["recipe"]).options):
            st.selectbox("Recipe", list(RECIPES), help=controls.RECIPE_HELP, **bound("recipe"))
    if parse["method"] == GOLD:
        st.text_area(
            "Gold tree in CoNLL-U",
            max_chars=4 * MAX_TEXT,
            help="One sentence. Spaces will do for tabs.",
            **bound("gold"),
        )
    with st.container(horizontal=True):
        if "k" in options:
            st.number_input("k", 0, DEFAULT_K, help=controls.K_HELP, **bound("k"))
        if "layer" in options:
            st.number_input("Layer", 1, 999, None, placeholder="default", help=controls.LAYER_HELP, **bound("layer"))
    if "model" in options:
        controls.model_box("Model", **bound("model"))


def _gold(pasted: str) -> Tree:
    items = list(read_conllu(enumerate(unicodedata.normalize("NFC", pasted).splitlines(), 1)))
    for item in items:
        if isinstance(item, InputError):
            raise item
    sentences = [item for item in items if isinstance(item, Sentence)]
    if len(sentences) != 1:
        raise InputError("Paste one sentence in CoNLL-U, with its heads.")
    gold = gold_tree(sentences[0])
    return Tree(
        sentence=gold.sentence, edges=gold.edges, root=gold.root, labels=gold.labels, provenance=gold.provenance
    )


def _tree(view: View, parse: Choices) -> Tree:
    if parse["method"] == GOLD:
        return _gold(parse["gold"])
    sentence = controls.parsable(parse["sentence"] or read_text(parse["text"], lang=view.lang, one_per_line=True)[0])
    settings = view.settings(parse["method"], model=parse["model"], recipe=parse["recipe"])
    options = method_of(settings.method, settings.recipe).options
    k, layer = (parse[name] if name in options else None for name in ("k", "layer"))
    if method_of(settings.method, settings.recipe).is_explorable:  # the same analysis as Explore's, with the same edits
        explored = controls.request(view, controls.sentences(view)[view.sentence - 1])
        request = work.Request(settings, sentence, DEFAULT_K if k else 0)
        is_explored = (explored.settings, explored.sentence) == (settings, sentence)
        return (explored if k and is_explored else request).wait().tree(k=k, layer=layer)
    return work.wait(("tree", settings, sentence, k), functools.partial(_parse, settings, sentence, k))


def _parse(settings: Settings, sentence: Sentence, k: int | None, progress: Progress) -> Tree:
    pipeline = work.pipeline(settings)
    cells = pipeline.cells(None if k is None else [k], progress=progress)
    return pipeline.score([sentence], cells, progress)[0].tree(cells[0])


def _title(name: str, tree: Tree, trees: Sequence[Tree]) -> str:
    """Names what sets the parse apart, and always its k and layer."""
    made, parts = tree.provenance, []
    for key in ("method", "recipe", "model"):
        value, values = getattr(made, key), {getattr(other.provenance, key) for other in trees} - {None}
        if value not in (None, "attention") and (len(values) > 1 or value in METHODS):
            parts.append(value.split("/")[-1])
    return f"{name}: {', '.join(filter(None, [*parts, cell_name(made.k, made.layer, '')]))}"


def _results(names: list[str], trees: list[Tree]) -> None:
    titles = [_title(name, tree, trees) for name, tree in zip(names, trees, strict=True)]
    diagrams.trees(trees, titles, "compared")
    comparison = Comparison(trees)
    differences = comparison.differences()
    left, right = st.columns([1, 1.4], gap="large")
    with left:
        st.subheader("Agreement", anchor=False)
        st.caption(
            "How many of each row's edges the other parses have. Direction, labels and punctuation are set aside."
        )
        plain.table(
            [
                {
                    "": name,
                    **{other: f"{comparison.shared(i, j)} of {comparison.size(i)}" for j, other in enumerate(names)},
                }
                for i, name in enumerate(names)
            ]
        )
    rows: list[dict[str, object]] = [
        {
            "word": one,
            "linked to": other,
            **{name: "yes" if has else "no" for name, has in zip(names, having, strict=True)},
        }
        for one, other, having in differences
    ]
    with right:
        st.subheader("Differing edges", anchor=False)
        plain.table(rows)
        if not rows:
            st.caption("The parses have the same edges.")
    if len({tuple(tree.sentence.forms) for tree in trees}) > 1:
        st.subheader("Alignment", anchor=False)
        plain.table(
            [
                {
                    "": name,
                    **{
                        str(n): "—" if c[i] is None else tree.sentence.forms[c[i] or 0]
                        for n, c in enumerate(comparison.columns, 1)
                    },
                }
                for i, (name, tree) in enumerate(zip(names, trees, strict=True))
            ]
        )
    st.subheader("Take it away", anchor=False)
    figure = downloads.checked_figure(functools.partial(comparison_figure, trees, titles), downloads.style_options())
    with st.container(horizontal=True):
        downloads.tree_buttons(trees, "comparison")
        downloads.figure_buttons(figure, "comparison")
        downloads.button(
            "Differences CSV",
            downloads.csv_name("differences", *(tree.provenance for tree in trees)),
            lambda: to_csv(rows),
            "The table of differing edges.",
            disabled=not rows,
        )
