"""The controls that only a suite has."""

import zlib
from dataclasses import replace

import streamlit as st

from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.io.named_words import ENDS
from ssud_core.studies.study import Stimulus
from ssud_core.studies.suite_options import SuiteOptions, asks_for_edge
from ssud_core.syntax.surprisal import SurprisalOptions
from ssud_core.ui import checks
from ssud_core.ui.item_sets.sources import ItemSource
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import is_allowed_model
from ssud_core.ui.plans import Needs
from ssud_core.ui.view import View

_GPT2 = Kept("items.gpt2", True, checks.flag)
_CONTROL = Kept("items.control", False, checks.flag)
_START = Kept("items.start", True, checks.flag)
_BOUNDARY = Kept("items.boundary", False, checks.flag)
_SPACES = Kept("items.spaces", False, checks.flag)
_LONGEST_PREDICTION = 2_000


def choose(view: View, source: ItemSource) -> tuple[Needs, SuiteOptions]:
    assert source.suite and source.input
    suite, first_models = source.suite, []
    example = suite.stimuli[0]
    # An edge or a prediction is kept for the suite that it was chosen for, and does not pass to the next.
    layout = f"{source.input.name} {[region.name for region in example.regions]}"
    key = f"items.{zlib.crc32(layout.encode()):x}"
    if is_allowed_model(CAUSAL_MODEL) and view.settings.lang == "en" and view.settings.model != CAUSAL_MODEL:
        why = "Only a causal model gives true surprisal, from the earlier words alone. It is a download of 550 MB."
        if st.checkbox("Run GPT-2 as well", help=why, **_GPT2.bound(view)):
            first_models.append(CAUSAL_MODEL)
    pair = _pair(view, example, key) if len(example.regions) > 1 else (None, None)
    with st.expander("Control, surprisal options and prediction"):
        why = "Run each model a second time with random weights, to see what the architecture alone gives."
        has_control = st.checkbox("Untrained control", help=why, **_CONTROL.bound(view))
        start = st.checkbox("Start token", help="Without it, the first piece has no surprisal.", **_START.bound(view))
        why = "Charge each space to the word that it ends, and not to the next."
        boundary = st.checkbox("Word-boundary correction", help=why, **_BOUNDARY.bound(view))
        why = "As Hu et al. (2020) ran their suites, with the start token off."
        spaces = st.checkbox("A space before punctuation too", help=why, **_SPACES.bound(view))
        own = " & ".join(formula.text for formula in suite.predictions) or "(5;%one condition%) > (5;%another%)"
        why = "A SyntaxGym formula over regions, by number or name, in place of the file's own."
        kept = Kept(f"{key}.prediction", "", checks.text(_LONGEST_PREDICTION))
        st.text_input("Prediction", placeholder=own, help=why, **kept.field(view))
        prediction = kept.get(view).strip()
    needs = replace(
        source.needs,
        has_trees=asks_for_edge(suite, pair),
        has_surprisal=True,
        first_models=first_models,
        control=0 if has_control else None,
    )
    return needs, SuiteOptions(
        predictions=(prediction,) if prediction else (),
        pair=pair,
        surprisal=SurprisalOptions(start_token=start, word_boundary=boundary),
        spaces=spaces,
    )


def _pair(view: View, example: Stimulus, key: str) -> tuple[str | None, str | None]:
    """An end that is left empty is the table's own, which its box shows."""
    names = {str(region.number): f"{region.number} {region.name}" for region in example.regions}
    names |= {f"{number}:{end}": f"{name}, {end} word" for end in ENDS for number, name in names.items()}
    why = "Also measure the edge between two regions, in the tree of the whole sentence."

    def end(side: str, own: str) -> str | None:
        binding = Kept[str | None](f"{key}.{side}", None, checks.one_of(*names)).bound(view)
        label = f"Edge {side}"
        return st.selectbox(label, list(names), None, names.__getitem__, help=why, placeholder=own, **binding)

    own_first, own_second = example.pair or ("none", "none")
    with st.container(horizontal=True):
        first, second = end("from", own_first), end("to", own_second)
    return first, second
