"""Method: what am I looking at, how far can I trust it, and what do I cite?"""

import json
from collections.abc import Iterator

import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.base.settings import Settings
from ssud_core.base.wording import counted
from ssud_core.errors import SSUDError
from ssud_core.io.analysis_out import numbered_words
from ssud_core.methods import RECIPES, variants
from ssud_core.methods.statement import methods_sentence
from ssud_core.metrics.alignment import Comparison
from ssud_core.metrics.attachment import chain_tree
from ssud_core.readout.exploration import Exploration
from ssud_core.syntax.accuracy import usual_accuracy
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree
from ssud_core.ui import charts, controls, copying, diagrams, downloads, naming, plain
from ssud_core.ui.explore import best
from ssud_core.ui.view import View

_LIMITS = """
- **The baseline is close.** Linking each word to the next gets most of the way to the paper's scores. Read every
  score beside the chain's.
- **The recipes do not induce direction.** Their trees say that two words are linked, not which is the head. CoNLL-U
  needs heads, so exports point edges away from a root that you or a rule chose. Do not argue from them.
- **The paper's recipe misses most long edges.** It finds about three quarters of the gold edges between neighbours,
  and a quarter of the others. Its function words tend to be heads, as in Surface-Syntactic UD (SUD), so some "errors"
  against UD are just another analysis.
- **A better tree is not a better-informed model.** All methods read the same frozen model. What `guided` and
  `weighted` gain comes partly from what they were given.
- **One tree is weak evidence.** It changes with the layer and the substitutes. Check an edge's margin or probability
  in Explore, and test a claim on many sentences in Item sets.
- **Attention is not behaviour.** An edge does not show that the model uses it. To test that, cut it: on Attention
  heads, choose *What does this word depend on?*
"""
_BEYOND = {
    "tuned": """
The model teaches itself which attention heads to trust. Trees from its middle layers, on raw text, train a weight for
every head. The one hint is that the commonest words seldom have dependents. No weight was fitted to a gold tree,
though a few settings were chosen on some. Its trees have no direction.""",
    "guided": """
Attention says which words belong together, and little about which is the head. A short table of UD's conventions,
stated over a supervised tagger's tags, supplies that: function words are leaves, a verb is the root, and so on.
Attention and the conventions together parse raw text, and those trees teach a small network that reads every
attention head. **Direction and labels come mostly from the conventions**, which were written while looking at gold
trees, so they are no evidence of what the model knows.""",
    "weighted": """
A small network is **fitted to gold trees**, and reads the frozen model's attention and some of its hidden states. It
takes no substitutes. It shows how much syntax can be recovered from the model with a treebank's help, and not that the
model uses it.""",
}
_PROBABILITIES = """
`weighted` gives every possible tree a probability, and `tuned` and `guided` every one without crossing edges. An
**edge's probability** is the sum over the trees that have it, with its direction if the method gives one. It is the
method's confidence that a UD treebank would have the edge, and **not a probability that the language model computes**,
nor how often people read the sentence that way. One number, the temperature, is set on gold trees so that edges at 0.8
are right about 80% of the time on text like theirs; it changes no tree. The methods sentence names those trees, or says
that the weights are not calibrated, and **Treebank** shows how well it holds on your corpus. Once you pin an edge or
choose a directed tree's root, the probabilities take it for granted. The paper's recipes have none: they have an edge's
margin, and its stability when substitutes are resampled.
"""


def show(view: View) -> None:
    left, right = st.columns([1.25, 1], gap="large")
    with left:
        st.subheader("What you are looking at", anchor=False)
        st.markdown(
            "If a link between two words is syntactic, it should survive when either word is swapped for another that "
            "fits its slot. So the model reads many such sentences, and the tree is taken from their average attention."
        )
        statement = st.container(gap="xsmall")
        with st.container(horizontal=True, vertical_alignment="center"):
            downloads.button("BibTeX", "ssud.bib", lambda: asset("paper.bib"), "The paper that this tool implements.")
            st.caption("Cite Jian & Reddy (2023), *Syntactic Substitutability as Unsupervised Dependency Syntax*.")
    with right:
        st.subheader("How far to trust it", anchor=False)
        plain.table(json.loads(asset("scores.json")))
        st.caption(
            "Per cent of gold edges found (UUAS) in the 1,000 sentences of English PUD, with bert-base-uncased, "
            "unless a row says otherwise. `guided` was given UD's conventions, and `weighted` gold trees."
        )
    st.markdown(_LIMITS)
    st.header("How your tree was made", anchor=False)
    example = st.container()
    _methods(view.settings.lang)
    st.header("The citation", anchor=False)
    copying.text(asset("paper.bib").strip(), "the BibTeX")
    with statement:
        try:
            tree = controls.current_tree(view)
            explored = controls.request(view, controls.sentences(view)[view.sentence - 1]).wait()
        except SSUDError as error:
            plain.error(error)
            return
        st.caption("For your methods section, about the SSUD tree that Explore shows:")
        copying.text(methods_sentence(tree.provenance), "the methods sentence")
        _best_parse(view)
    with example:
        _steps(explored, tree)


def _best_parse(view: View) -> None:
    try:
        tree = best.chosen(view, best.ask(view, controls.sentences(view)[view.sentence - 1])).tree
    except SSUDError as error:
        plain.error(error)
        return
    if tree:
        with st.expander("And about its best parse"):
            rank = f" The tree shown is number {tree.rank} by probability." if (tree.rank or 1) > 1 else ""
            copying.text(methods_sentence(tree.provenance) + rank, "the best parse's sentence")


def method_rows(lang: str) -> Iterator[dict[str, object]]:
    for name, method in variants().items():
        recipe = name if name in RECIPES else Settings.recipe
        accuracy = usual_accuracy(Settings(method=method.name, lang=lang, recipe=recipe))
        yield {
            "name": name,
            "what it does": method.summary,
            "what it was given": method.supervision,
            "direction": "yes" if method.kind.directed else "no",
            "probabilities": "yes" if method.has_probabilities else "no",
            "edges right in 100": "—" if accuracy is None else round(accuracy),
        }


def _methods(lang: str) -> None:
    st.header("Beyond the paper", anchor=False)
    for column, (name, account) in zip(st.columns(len(_BEYOND), gap="medium"), _BEYOND.items(), strict=True):
        column.subheader(naming.choice(name), anchor=False)
        column.markdown(account)
    st.subheader("What a probability means", anchor=False)
    st.markdown(_PROBABILITIES)
    st.subheader("What each method was given", anchor=False)
    with st.container(key="methods"):
        st.html("<style>.st-key-methods .grid { max-height: none; }</style>")
        plain.table(list(method_rows(lang)))
    st.caption(f"The last column is target-only UUAS on the PUD treebank, where measured. Language: {LANGUAGES[lang]}.")


def swapping(provenance: Provenance) -> str:
    if not provenance.k:
        return "At k = 0 nothing is swapped: the model reads your sentence alone. Raise k in Explore."
    guesses, verb = ("best guess", "stands") if provenance.k == 1 else (f"best {provenance.k} guesses", "stand")
    check = "whatever the part of speech" if provenance.tagger == "none" else "with the same part of speech"
    proposer = "a masked model" if provenance.proposer else "the model"
    return f"One word at a time is masked, and {proposer}'s {guesses} {check} {verb} in for it."


def _swapped_rows(tree: Tree) -> Iterator[dict[str, object]]:
    forms = tree.sentence.forms
    for position in tree.sentence.content:
        if others := [word for word in tree.substitutes[position] if word.lower() != forms[position].lower()]:
            changed = " ".join(f"[{others[0]}]" if p == position else form for p, form in enumerate(forms))
            yield {"word": forms[position], "one of its sentences": changed, "also": ", ".join(others[1:3])}


def _steps(explored: Exploration, tree: Tree) -> None:
    provenance, is_fitted = tree.provenance, explored.readout.is_fitted
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("1. Swap each word", anchor=False)
        st.markdown(swapping(provenance))
        plain.table(list(_swapped_rows(tree)))
    with right:
        st.subheader("2. Average the attention", anchor=False)
        fitted = "Fitted weights turn all attention heads into one score for each pair of words. " if is_fitted else ""
        st.markdown(
            f"{fitted}Each row is averaged over the sentences in which that word was swapped. What is particular to "
            "one word fades."
        )
        scores = explored.scores(k=provenance.k, layer=provenance.layer)
        names = numbered_words(tree.sentence)
        charts.heatmap(scores, names, "averaged", top=float(abs(scores).max()), signed=is_fitted)
    st.subheader("3. Take the strongest tree", anchor=False)
    chain = chain_tree(tree.sentence)
    comparison = Comparison([tree, chain])
    conventions = "UD's conventions are added to these scores. " if tree.directed else ""
    limits = " and no crossing" if tree.provenance.projective else ""
    if provenance.constraints:
        limits += " that obey your pins"
    st.markdown(
        f"{conventions}Of all the ways to connect the words with no loop{limits}, the one with the highest total is "
        f"the tree. Here it shares {comparison.shared(0, 1)} of its {counted(comparison.size(0), 'edge')} with the "
        "chain baseline."
    )
    diagrams.trees([chain, tree], ["Chain baseline", naming.tree_title(provenance)], "method-trees")
