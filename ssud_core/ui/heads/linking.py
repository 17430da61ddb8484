"""Which attention heads carry this relation, with and without substitution?"""

import functools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import streamlit as st

from ssud_core.base.arrays import Array
from ssud_core.base.settings import DEFAULT_K, default_layer
from ssud_core.drawing.figures import comparison_figure
from ssud_core.io.analysis_out import matrix_csv, numbered_words
from ssud_core.methods.statement import methods_sentence
from ssud_core.readout.exploration import Exploration
from ssud_core.running.jobs import Priority
from ssud_core.sentence import Sentence
from ssud_core.ui import charts, controls, diagrams, downloads, learned, link, naming, plain, shell, work
from ssud_core.ui.view import View

_RANKED = 10


def show(view: View) -> None:
    request = controls.request(view, controls.current_sentence(view))
    controls.check_language(view, request.sentence.text)
    with shell.fresh("heads", request):
        _results(view, request)


def _results(view: View, request: work.Request) -> None:
    explored = request.wait()
    for note in explored.sentence.notes:
        plain.note(note)
    layer = controls.fit_to(view, explored) or default_layer(len(explored.stored.target))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pair = _pair(view, explored.sentence)
        binding = shell.bound("k", view.k, lambda k: setattr(view, "k", k))
        st.slider("Substitutes per word, k", 0, DEFAULT_K, help=controls.K_HELP, width=300, **binding)
    k = view.k
    scores = work.wait(
        ("heads", request, k),
        lambda _: explored.by_head([0, k]),
        priority=Priority.FIRST_LOOK,
        size=lambda s: s.nbytes,
    )
    known = {(one + 1, other + 1) for one, other in np.ndindex(scores.shape[1:3])}
    if not known.issuperset([*view.heads, view.head or (1, 1)]):
        shell.remark("The link names an attention head that this model does not have. The default is used.")
        view.head, view.heads = None, ()
    head = view.head or (layer, 1)
    left, middle, right = st.columns([0.85, 1, 1], gap="medium")
    with left:
        best = _ranking(explored.sentence, pair, scores, k)
    with middle:
        st.subheader(
            "Every attention head", anchor=False, help="In a square, a row is one word's scores. Click to enlarge it."
        )
        diagrams.thumbnails(scores[1], head, lambda picked: link.update(view, {"head": picked or head}))
    with right:
        _enlarged(explored, scores[:, head[0] - 1, head[1] - 1], head, k)
    controls.computation(explored.provenance)
    _tree(view, explored, sorted(known), head, best)
    learned.show(view)


def _enlarged(explored: Exploration, scores: Array, head: tuple[int, int], k: int) -> None:
    st.subheader(f"Layer {head[0]}, head {head[1]}", anchor=False)
    target, ssud = scores
    shown = {f"SSUD, k = {k}": ssud, "Target-only": target, "Difference": ssud - target}
    for tab, (title, matrix), stem in zip(
        st.tabs(list(shown)), shown.items(), ("ssud", "target-only", "difference"), strict=True
    ):
        with tab:
            signed = title == "Difference"
            top = float(np.abs(matrix if signed else scores).max()) or 1
            name = f"head-{head[0]}-{head[1]}-{stem}"
            charts.heatmap(matrix, numbered_words(explored.sentence), name, top=top, signed=signed)
            downloads.button(
                "Matrix CSV",
                downloads.csv_name(name, explored.provenance),
                functools.partial(matrix_csv, explored.sentence, matrix),
                "These numbers.",
            )
    direction = "receives from" if explored.readout.procedure.vectors == "columns" else "pays to"
    said = f"A row is the attention that its word {direction} each other word. The difference is SSUD less target-only."
    if explored.provenance.causal:
        said += " A causal model attends only backwards, so half of each square is empty."
    st.caption(said)


def _pair(view: View, sentence: Sentence) -> list[int]:
    """Two places among the words that are not punctuation."""
    content, names = sentence.content, numbered_words(sentence)
    is_known = view.pair and set(view.pair) <= set(content)
    pair = [content.index(p) for p in view.pair] if view.pair and is_known else [0, min(1, len(content) - 1)]

    def choose(which: int, name: str) -> None:
        pair[which] = names.index(name)
        view.pair = (content[pair[0]], content[pair[1]])

    for which, label in enumerate(("First word", "Second word")):
        binding = shell.bound(label, names[pair[which]], functools.partial(choose, which))
        st.selectbox(label, names, width=160, help="The order makes no difference.", **binding)
    return pair


def _ranking(sentence: Sentence, pair: list[int], scores: Array, k: int) -> list[tuple[int, int]]:
    st.subheader("Heads that link the two words", anchor=False, help="By the stronger of the two directions.")
    if pair[0] == pair[1]:
        plain.note("Choose two different words." if sentence.content[1:] else "This sentence has only one word.")
        return []
    target, ssud = np.maximum(scores[..., pair[0], pair[1]], scores[..., pair[1], pair[0]])
    best = [divmod(int(index), ssud.shape[1]) for index in np.argsort(-ssud, axis=None, kind="stable")[:_RANKED]]
    plain.table(
        [
            {
                "layer-head": f"{head[0] + 1}-{head[1] + 1}",
                f"k = {k}": f"{ssud[head]:.3f}",
                "target-only": f"{target[head]:.3f}",
                "change": f"{ssud[head] - target[head]:+.3f}",
            }
            for head in best
        ]
    )
    return [(layer + 1, head + 1) for layer, head in best]


def _tree(
    view: View, explored: Exploration, known: list[tuple[int, int]], head: tuple[int, int], best: list[tuple[int, int]]
) -> None:
    st.subheader("The tree of a set of heads", anchor=False)

    def keep(heads: Iterable[tuple[int, int]]) -> None:
        view.heads = tuple(sorted(set(heads)))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Attention heads",
            known,
            format_func="{0[0]}-{0[1]}".format,
            placeholder=f"{head[0]}-{head[1]}, the enlarged head",
            help="Written layer-head.",
            **shell.bound("heads", list(view.heads), keep),
        )
        st.button("Add the enlarged head", on_click=keep, args=([*view.heads, head],))
        st.button(
            "Use the top five", on_click=keep, args=(best[:5],), disabled=not best, help="From the ranking above."
        )
    edits = replace(view.current_edits, pinned=(), forbidden=())
    unpinned = controls.held(explored, edits)
    target, ssud = (unpinned.tree(k=k, heads=view.heads or [head], root=edits.root) for k in (0, view.k))
    titles = [naming.tree_title(tree.provenance) for tree in (target, ssud)]
    diagrams.trees([target, ssud], titles, "head-trees")
    st.caption(
        "The heads' attention is just added up, as the heatmaps show it. No fitted weight or pinned edge is used."
    )
    make = functools.partial(comparison_figure, [target, ssud], titles)
    figure = downloads.checked_figure(make, downloads.style_options())
    with st.container(horizontal=True):
        downloads.tree_buttons([ssud], "heads")
        downloads.figure_buttons(figure, "heads")
    downloads.preview(figure)
    naming.statement([methods_sentence(ssud.provenance)])
