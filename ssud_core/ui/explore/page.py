"""The page: the best parse and the target-only tree at once, then the SSUD tree as it grows."""

import functools
import hashlib
import time
from typing import Any

import streamlit as st

from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.drawing.diagram import gloss_row
from ssud_core.errors import SettingError, SSUDError
from ssud_core.readout.editor_data import pins_data
from ssud_core.running.jobs import Dropped
from ssud_core.sentence import UPOS, Sentence
from ssud_core.syntax.accuracy import usual_accuracy
from ssud_core.ui import controls, diagrams, downloads, editor, naming, plain, settings_menu, shell, work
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
    changing, saving = changes.Changes(view), st.container(key="saving")
    subject, shown = (view.typed()[view.sentence - 1], sentence.forms, request.settings), None
    try:
        with waiting:
            asked_best = best.ask(view, sentence)
            # After a correction the editor does not wait for the pair, whose notes it would otherwise repeat.
            last_subject, noted = st.session_state.get("noted", (None, ()))
            if subject != last_subject:
                shown = pair.so_far(view, request, *pair.ask(request))
                noted = shown.notes
            parse = best.chosen(view, asked_best, noted)
        glosses = _glosses(view, sentence)
        edited = parse.data | pins_data(sentence, view.current_edits) | glosses | _of_editor(view, sentence)
        with stage:
            editor.show(edited, changing.history, changing.from_editor)
        if parse.tree:
            downloads.deliver(changes.BEST_FILE, parse.tree.to_conllu, saving)
        with waiting:
            shown = shown or pair.so_far(view, request, *pair.ask(request))
            layer, noted = controls.fit_to(view, shown.explored), shown.notes
            st.session_state.noted = subject, noted
            movers = pair.movers(shown, view.k, layer)
    except SSUDError:
        with notes:
            settings_menu.chooser(view)  # the diagram has the usual one, and another method may work
        raise
    data = shown.data | facts(shown.explored.provenance) | _surroundings(view, request) | glosses
    data |= {"growing": bool(shown.awaited), "caption": shown.explored.provenance.caption()}
    data["otherTags"] = parse.tree and parse.tree.sentence.tags
    state = changes.state(view, layer, shown.explored.edits)
    with stage:
        mounted = {"view": data, "state": state, "movers": movers}
        diagrams.mount_with_changes("explorer", mounted, data["identity"], changing.from_diagram)
    for name, k in ((changes.TARGET_FILE, 0), (changes.SSUD_FILE, view.k)):
        if k == 0 or not shown.awaited:
            downloads.deliver(name, functools.partial(shown.conllu, k, layer), saving)
    with notes:
        controls.check_language(view, sentence.text)
        for note in noted:
            plain.note(note)
    with notes if view.settings.fast else rest:
        controls.computation(shown.explored.provenance)
    with rest:
        exports.show(view, shown, parse.tree, layer, {**data, "state": state, "best": edited})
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


def _glosses(view: View, sentence: Sentence) -> dict[str, Any]:
    """The gloss row that was typed for the figure, if it fits."""
    try:
        return {"glosses": gloss_row(sentence, view.current_edits.gloss)}
    except SettingError:
        return {}


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _identity(view: View, sentence: Sentence) -> str:
    """Positions in a change from the browser mean something only for the words that it was showing."""
    return _digest(view.typed()[view.sentence - 1], sentence.forms)


def _of_editor(view: View, sentence: Sentence) -> dict[str, Any]:
    return {
        "identity": _identity(view, sentence),
        "title": "Best parse",
        "pinsAre": "Fixed by you, for all three trees",
    }


def _surroundings(view: View, request: work.Request) -> dict[str, Any]:
    return {
        "identity": _identity(view, request.sentence),
        "source": _digest(request.settings, request.sentence),
        "maxK": DEFAULT_K,
        "choices": [
            [name, naming.choice(name), naming.SIDE_EXPERIMENTS if method.is_side_experiment else None]
            for name, method in EXPLORABLE.items()
        ],
        "chain": usual_accuracy(Settings(lang=view.settings.lang, method="chain")),
        "tags": list(UPOS),
        "isCorrected": bool(view.current_edits.words),
    }
