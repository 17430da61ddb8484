"""The target-only and SSUD trees, as far as the model has got with them."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.readout.diagram_data import explorer_data
from ssud_core.readout.exploration import Exploration
from ssud_core.readout.movers import changed_edges
from ssud_core.running.jobs import Priority
from ssud_core.syntax.edits import Edits
from ssud_core.ui import controls, work
from ssud_core.ui.view import View

_MOVERS_SHOWN = 6
_A_MOMENT = 0.05
"""Seconds that are too few for a preview to be more than a flicker."""


@dataclass(frozen=True)
class TwoTrees:
    request: work.Request
    held_to: Edits
    explored: Exploration
    """With the user's edits and pins."""
    root: int | None
    data: dict[str, Any]
    awaited: work.Pending[Any] | None = None
    """What is still to come. Until then the trees are a preview, and none may be exported."""

    @property
    def notes(self) -> tuple[str, ...]:
        return self.explored.pair_scores(0, None).sentence.notes

    def conllu(self, k: int, layer: int | None) -> str:
        return self.explored.tree(k=k, layer=layer, root=self.root).to_conllu()

    @property
    def has_grown(self) -> bool:
        partial = self.awaited and self.awaited.job.partial
        return isinstance(partial, Exploration) and partial.stored.k > self.explored.stored.k


def ask(request: work.Request) -> tuple[work.Pending[Exploration] | None, work.Pending[Exploration]]:
    """The target-only trees, unless more is there already, and the whole analysis."""
    known = work.worker().find(request.unedited)
    has_some = known is not None and (known.done.is_set() or known.partial is not None)
    return None if has_some else replace(request.unedited, k=0).ask(), request.unedited.ask()


def so_far(
    view: View, request: work.Request, first: work.Pending[Exploration] | None, whole: work.Pending[Exploration]
) -> TwoTrees:
    is_whole = whole.ends_within(0)
    if is_whole:
        whole.wait()
        found = request.wait()
    else:
        found = whole.job.partial or (first or replace(request.unedited, k=0).ask()).wait()
    controls.fit_to(view, found)
    explored = controls.held(found, view.current_edits)
    held_to, root = _drawn_edits(explored), explored.edits.root
    last: TwoTrees | None = st.session_state.get("pair")
    is_edit = bool(last and not last.awaited and last.request.unedited == request.unedited)
    last = last if last and (last.request, last.held_to) == (request, held_to) else None
    awaited: work.Pending[Any] | None = whole
    if is_whole and last and not last.awaited:
        return replace(last, explored=explored, root=root)
    if is_whole:
        awaited = _explained(request, held_to, explored)
        # New trees are shown before their margins are worked out. After an edit, the earlier ones stand meanwhile.
        if is_edit or awaited.ends_within(_A_MOMENT):
            complete = st.session_state.pair = TwoTrees(request, held_to, explored, root, awaited.wait())
            return complete
    data = explorer_data(explored, root=root, brief=True, known=last.data["trees"] if last else ())
    pair = st.session_state.pair = TwoTrees(request, held_to, explored, root, data, awaited)
    return pair


def _drawn_edits(explored: Exploration) -> Edits:
    """Those that change what is drawn. Without pins, an undirected tree's root does not."""
    edits, is_directed = explored.edits, explored.readout.kind.directed
    root = edits.root if is_directed or edits.pinned else None
    return Edits(pinned=edits.pinned, forbidden=edits.forbidden, labels=edits.labels if is_directed else (), root=root)


def _explained(request: work.Request, held_to: Edits, explored: Exploration) -> work.Pending[dict[str, Any]]:
    def job(progress: Progress) -> dict[str, Any]:
        return explorer_data(explored, root=held_to.root, progress=progress)

    size = 400 * len(explored.sentence) * len(explored.layers) * (request.k + 1)
    return work.Pending(("diagram", request, held_to), job, Priority.REDRAW, lambda _: size)


def movers(pair: TwoTrees, k: int, layer: int | None) -> dict[str, Any] | None:
    """For the edge that the user clicked, if substitution changed it."""
    edge, explored = st.session_state.get("asked_edge"), pair.explored
    if not edge or pair.awaited:
        return None
    found = []
    if edge in changed_edges(explored.tree(k=0, layer=layer), explored.tree(k=k, layer=layer)):
        key = ("movers", pair.request, pair.held_to, edge, k, layer)
        found = work.wait(
            key, lambda _: explored.movers(edge, k, layer), priority=Priority.REDRAW, size=lambda _: 10**5
        )
    strongest = [[mover.position, mover.word, mover.share] for mover in found[:_MOVERS_SHOWN] if mover.share > 0]
    return {"edge": edge, "k": k, "layer": layer, "strongest": strongest}
