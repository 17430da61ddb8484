"""The page: the best parse and the target-only tree at once, then the SSUD tree as it grows."""

import functools
import hashlib
import time
from typing import Any

import streamlit as st

from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.errors import SSUDError
from ssud_core.io.language_guess import other_language
from ssud_core.running.jobs import Dropped
from ssud_core.sentence import UPOS
from ssud_core.syntax.accuracy import usual_accuracy
from ssud_core.ui import controls, diagrams, naming, plain, settings_menu, shell, work
from ssud_core.ui.explore import best, changes, exports, pair
from ssud_core.ui.explore.facts import facts
from ssud_core.ui.offered import EXPLORABLE
from ssud_core.ui.view import View

_SECONDS_A_STEP = 0.7
"""Each step of growth reruns the page, which takes time from the model."""


def show(view: View) -> None:
    sentence = controls.current_sentence(view, chooser=False)
    request = controls.request(view, sentence)
    notes = shell.fresh("notes", request.unedited)
    # The diagram has controls that correct the words and choose the method, so it stays through those.
    stage = shell.fresh("diagram", (view.typed()[view.sentence - 1], request.settings.reader))
    rest, waiting = shell.fresh("exports", request.unedited), st.container(key="waiting")
    try:
        with waiting:
            asked_best = best.ask(view, sentence)
            shown = pair.so_far(view, request, *pair.ask(request))
            layer = controls.fit_to(view, shown.explored)
            noted = shown.explored.pair_scores(0, layer).sentence.notes
            parse = best.chosen(view, asked_best, noted)
            movers = pair.movers(shown, view.k, layer)
    except SSUDError:
        with notes:
            settings_menu.chooser(view)  # the diagram has the usual one, and another method may work
        raise
    data = shown.data | facts(shown.explored.provenance) | _surroundings(view, request)
    data |= {"best": parse.data, "growing": bool(shown.awaited), "caption": shown.explored.provenance.caption()}
    state = changes.state(view, layer)
    with stage:
        diagrams.explorer(data, state, movers, functools.partial(changes.keep, view, view.text, view.sentence))
    with notes:
        controls.language_note(view, other_language(sentence.text, view.settings.lang), view.settings.lang)
        for note in noted:
            plain.note(note)
    with notes if view.settings.fast else rest:
        controls.computation(shown.explored.provenance)
    with rest:
        exports.show(view, shown, parse.tree, layer, {**data, "state": state})
    later = controls.sentences(view)[view.sentence :]
    work.prepare([work.Request(request.settings, each, DEFAULT_K) for each in later])
    if shown.awaited:
        shell.catch_up()
        drawn = time.monotonic()
        with waiting:
            shown.awaited.watch(lambda: shown.has_grown and time.monotonic() > drawn + _SECONDS_A_STEP)
        failure = shown.awaited.job.outcome
        if not isinstance(failure, SSUDError) or isinstance(failure, Dropped):
            st.rerun()
        with notes:
            plain.error(failure)


def _surroundings(view: View, request: work.Request) -> dict[str, Any]:
    return {
        # Positions in a change from the browser mean something only for the words that it was showing.
        "identity": hashlib.sha256(repr(request.sentence).encode()).hexdigest()[:16],
        "source": hashlib.sha256(repr(request.settings).encode()).hexdigest()[:16],
        "maxK": DEFAULT_K,
        "choices": [
            [name, naming.choice(name), naming.SIDE_EXPERIMENTS if method.is_side_experiment else None]
            for name, method in EXPLORABLE.items()
        ],
        "chain": usual_accuracy(Settings(lang=view.settings.lang, method="chain")),
        "tags": list(UPOS),
        "isCorrected": bool(view.current_edits.words),
    }
