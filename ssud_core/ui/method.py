"""Method: what am I looking at, how far can I trust it, and what do I cite?"""

import json

import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.errors import SSUDError
from ssud_core.io.analysis_out import numbered_words
from ssud_core.methods import METHODS
from ssud_core.methods.statement import methods_sentence
from ssud_core.metrics.alignment import Comparison
from ssud_core.metrics.attachment import chain_tree
from ssud_core.readout.exploration import Exploration
from ssud_core.tree import Tree
from ssud_core.ui import charts, controls, diagrams, downloads, plain
from ssud_core.ui.link import View

_LIMITS = """
- **The baseline is close.** Linking each word to the next gets most of the way to the paper's scores. Read every
  score beside the chain's.
- **Direction is not induced.** The tree says that two words are linked, not which is the head. CoNLL-U needs heads, so
  exports point edges away from a root that you or a rule chose. Do not argue from them.
- **Long edges are mostly missed.** The paper's recipe finds about three quarters of the gold edges between neighbours,
  and a quarter of the others.
- **Function words tend to be heads**, as in Surface-Syntactic UD (SUD), so some "errors" against UD are just
  another analysis.
- **One tree is weak stored.** It changes with the layer and the substitutes. Check an edge's margin in Explore, and
  test a claim on many sentences in Item sets.
- **Attention is not behaviour.** An edge does not show that the model uses it.
"""


def show(view: View) -> None:
    st.title("How the trees are made", anchor=False)
    st.markdown(
        "If a link between two words is syntactic, it should survive when either word is swapped for another that fits "
        "its slot. So the model reads many such sentences, and the tree is taken from their average attention. "
        "The steps below use your sentence from Explore."
    )
    example = st.container()
    st.header("How far to trust it", anchor=False)
    st.markdown(_LIMITS)
    st.caption("Per cent of gold edges found (UUAS) in the 1,000 sentences of English PUD, with bert-base-uncased.")
    plain.table(json.loads(asset("scores.json")))
    st.subheader("What each method was taught", anchor=False)
    plain.table([{"method": m.name, "what it does": m.summary, "supervision": m.supervision} for m in METHODS.values()])
    st.header("What to write and cite", anchor=False)
    methods = st.container()
    st.code(asset("paper.bib"), language=None)
    downloads.button("BibTeX", "ssud.bib", lambda: asset("paper.bib"), "The paper that this tool implements.")
    with example:
        try:
            explored = controls.request(view, controls.parsable(controls.sentences(view)[view.sentence - 1])).wait()
        except SSUDError as error:
            plain.error(error)
            return
        tree = _steps(explored, view.k, controls.fit_to(view, explored))
    methods.code(methods_sentence(tree.provenance), language=None, wrap_lines=True)


def _steps(explored: Exploration, k: int, layer: int | None) -> Tree:
    sentence, tree = explored.sentence, explored.tree(k=k, layer=layer)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("1. Swap each word", anchor=False)
        st.markdown(
            f"One word at a time is masked. The model's best {k} guesses with the same part of speech are kept."
        )
        rows = []
        for position in sentence.content:
            others = [word for word in tree.substitutes[position] if word.lower() != sentence.forms[position].lower()]
            if others:
                changed = [f"[{others[0]}]" if p == position else form for p, form in enumerate(sentence.forms)]
                rows.append(
                    {
                        "word": sentence.forms[position],
                        "one of its sentences": " ".join(changed),
                        "also": ", ".join(others[1:3]),
                    }
                )
        plain.table(rows)
    with right:
        st.subheader("2. Average the attention", anchor=False)
        st.markdown(
            "Each row is averaged over the sentences in which that word was swapped. What is particular to one "
            "word fades."
        )
        scores = explored.scores(k=k, layer=layer)
        charts.heatmap(scores, numbered_words(sentence), "averaged", top=float(abs(scores).max()), signed=layer is None)
    st.subheader("3. Take the strongest tree", anchor=False)
    chain = chain_tree(sentence)
    st.markdown(
        "Of all the ways to connect the words with no loop, the one with the highest total is the tree. Here it shares "
        f"{Comparison([tree, chain]).shared(0, 1)} of its {len(tree.edges)} edges with the chain baseline."
    )
    diagrams.trees([chain, tree], ["Chain baseline", f"SSUD, k = {k}"], "method-trees")
    return tree
