"""What is said beside a tree: what it was given, and how good such trees are."""

from typing import Any

from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.base.wording import isolated
from ssud_core.methods.statement import method_behind, supervision
from ssud_core.syntax.accuracy import PUD_TEXT, parser_accuracy, usual_accuracy
from ssud_core.syntax.provenance import Provenance


def facts(provenance: Provenance) -> dict[str, Any]:
    """`accuracy` has an entry for each k."""
    settings, method, given = provenance.settings, method_behind(provenance), supervision(provenance)
    if corrections := provenance.edits.corrections_text(isolated):
        given += f" From you: {corrections}."
    if provenance.cut_words:
        given += f" Attention is cut from {provenance.cut_words}."
    if provenance.silenced_heads:
        given += f" Silenced: {settings.silence}."
    is_as_measured = (settings.tagger, settings.proposer) == (Settings.tagger, Settings.proposer)
    measured = parser_accuracy(settings) if is_as_measured else []
    return {
        "name": method.name,
        "summary": method.summary,
        "given": given,
        "accuracy": [usual_accuracy(settings, k) if is_as_measured else None for k in range(DEFAULT_K + 1)],
        "measured": measured,
        "measuredOn": measured[0]["text"] if measured else PUD_TEXT,
    }
