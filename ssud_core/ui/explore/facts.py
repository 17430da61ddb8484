"""What is said beside a tree: what it was given, and how good such trees are."""

from typing import Any

from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.methods import method_of
from ssud_core.syntax.languages import usual_accuracy
from ssud_core.syntax.provenance import Provenance


def facts(settings: Settings, made: Provenance) -> dict[str, Any]:
    """`accuracy` has an entry for each k."""
    method = method_of(settings.method, settings.recipe)
    given = ["No trees and no tagger." if made.tagger == "none" and made.recipe else method.supervision]
    if made.calibration and made.calibration.source and made.recipe:  # the others speak of gold trees already
        given.append("Gold trees calibrated the probabilities only.")
    if corrections := made.edits.corrections_text():
        given.append(f"From you: {corrections}.")
    is_as_measured = (settings.tagger, settings.proposer) == (Settings.tagger, Settings.proposer)
    return {
        "name": method.name,
        "summary": method.summary,
        "given": " ".join(given),
        "accuracy": [usual_accuracy(settings, k) if is_as_measured else None for k in range(DEFAULT_K + 1)],
    }
