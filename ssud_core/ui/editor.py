"""The tree editor, which Explore and Treebank share, and the corrections that it sends."""

from collections.abc import Callable
from typing import Any

from ssud_core.base.history import History
from ssud_core.errors import InputError, excerpt
from ssud_core.sentence import UPOS
from ssud_core.syntax.edits import Edits
from ssud_core.ui import checks, diagrams

Correction = tuple[Any, ...]
"""Its kind, and then its arguments."""


def show(data: dict[str, Any], history: History[Any], keep: Callable[[Correction], None]) -> None:
    """`data["identity"]` names the words in view. `keep` gets each correction or command that was made about them."""
    data = data | {"canUndo": bool(history.past), "canRedo": bool(history.future)}
    diagrams.mount_with_changes("editor", {"editor": data}, data["identity"], lambda sent: keep(checks.frozen(sent)))


def corrected(edits: Edits, correction: Correction) -> Edits:
    """Unchanged by a correction that no editor would send."""
    position = checks.number(0, len(edits.words or edits.typed) - 1)
    match correction:
        case ("head", word, head) if position(word) and checks.optional(position)(head) and word != head:
            return edits.with_head(word, head)
        case ("label", word, head, str(label)) if position(word) and position(head) and word != head:
            if not checks.label(label):
                raise InputError(f"{excerpt(label)} is not one of UD's relations. A subtype is written like obl:tmod.")
            return edits.with_label(word, head, label)
        case ("tag", word, tag) if position(word) and tag in UPOS:
            return edits.with_tag(word, tag)
        case ("forbid", one, other) if position(one) and position(other) and one != other:
            return edits.with_forbidden((one, other))
        case ("free edge", one, other) if position(one) and position(other):
            return edits.without_edge((one, other))
        case ("free head", word) if position(word):
            return edits.without_head(word)
        case ("free label", word) if position(word):
            return edits.without_label(word)
        case ("free tag", word) if position(word):
            return edits.with_tag(word, None)
        case ("free all",):
            return edits.released
    return edits
