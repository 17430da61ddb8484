"""A browser tab's work on a saved treebank: what its editor sends, carried out in order."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import InputError, SSUDError
from ssud_core.reviewing import parsing
from ssud_core.reviewing.desk import Desk
from ssud_core.reviewing.store import Overtaken, Store
from ssud_core.running.jobs import Priority
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.ui import editor, work


@dataclass
class Sitting:
    """Streamlit ends a script wherever it touches the session, and may run the next one beside it. So each step first
    gets all that it has to wait for, and is then made and struck off under the lock."""

    desk: Desk
    waiting: list[tuple[int, editor.Correction]] = field(default_factory=list)
    """Each step, after the number of the sentence that was in view."""
    refusal: str = ""
    """Why the last step was not made."""
    lock: threading.Lock = field(default_factory=threading.Lock)

    def carry_out(self, order: str, arrive: Callable[[int], None]) -> None:
        """`arrive` is told which sentence is in hand, after each step."""
        while self.waiting:
            first = number, sent = self.waiting[0]
            correction = self._prepared(sent) if number == self.desk.number else None
            with self.lock:
                if self.waiting and self.waiting[0] is first:
                    del self.waiting[0]
                    try:
                        self.refusal = ""
                        self._step(number, sent, correction, order)
                    except (Overtaken, InputError) as error:
                        self.refusal = str(error)
                        self.waiting.clear()  # the rest counted on this one
                    arrive(self.desk.number)

    def _prepared(self, sent: editor.Correction) -> tuple[Edits, PairScores] | InputError | None:
        """None if it changes nothing that is fixed."""
        desk = self.desk
        try:
            edits = editor.corrected(desk.fixed, sent)
        except InputError as error:
            return error
        if edits == desk.fixed:
            return None
        scores = ask_scores(desk.store, desk.draft.for_the_parser(edits)).wait()
        return scores if isinstance(scores, InputError) else (edits, scores)

    def _step(
        self, number: int, sent: editor.Correction, correction: tuple[Edits, PairScores] | InputError | None, order: str
    ) -> None:
        if number != self.desk.number:
            raise InputError(f"Your last step came after you had left sentence {number + 1:,}, so it was not made.")
        if isinstance(correction, InputError):
            raise correction
        match sent:
            case _ if correction:
                self.desk.correct(*correction)
            case ("accept", checksum) if self.desk.draft.tree:
                self.desk.accept(checksum, order)
            case ("uncheck",):
                self.desk.uncheck()
            case ("next",):
                self.desk.go_on(order)
            case ("previous",):
                self.desk.go_back(order)
            case ("undo" | "redo" as command,):
                self.desk.retrace(command)

    def scores_in_hand(self) -> PairScores | SSUDError:
        """Of the sentence as it is saved now, which is parsed first if it is still waiting for that."""
        desk = self.desk
        with self.lock:
            desk.look_again()
            draft = desk.draft
        try:
            scores = ask_scores(desk.store, draft.for_the_parser(draft.fixed)).wait()
        except SSUDError as error:
            return error
        with self.lock:
            if desk.draft is draft and parsing.is_stale(desk.store, draft):
                parsing.bring_up_to_date(desk.store, desk.number, draft, scores)
                desk.look_again()
        return scores


def sitting_at(store: Store, number: int) -> Sitting:
    found: Sitting | None = st.session_state.get("sitting")
    if found is None or found.desk.store.name != store.name:
        found = st.session_state.sitting = Sitting(Desk(store, number))
    found.desk.store = store
    return found


def ask_scores(store: Store, sentence: Sentence, *, ahead: bool = False) -> work.Pending[PairScores | InputError]:
    parser = parsing.parser_of(store)
    return work.Pending(
        ("review", parser.settings, parser.scorer.weights, sentence),
        lambda progress: parsing.scores_of(parser, [sentence], progress)[0],
        Priority.SENTENCE if ahead else Priority.FIRST_LOOK,
        lambda _: 20_000 + 200 * len(sentence) ** 2,
        slot="review",
    )
