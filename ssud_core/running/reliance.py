"""Cutting one word off from each other word in turn."""

from collections.abc import Sequence

import numpy as np

from ssud_core.base.progress import Progress, silent
from ssud_core.errors import InputError, excerpt
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.preference import pieces_in_slots
from ssud_core.running.substituting import cannot_spell
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.syntax.cuts import WordCut
from ssud_core.syntax.length import check_length
from ssud_core.syntax.reliance import HeadReliance, Reliance, WordInQuestion
from ssud_core.syntax.surprisal import ScoredPiece, word_bits

_Forms = Sequence[Sequence[ScoredPiece]]
"""The pieces of the word, and of any rival."""


def reliance(pipeline: Pipeline, question: WordInQuestion, progress: Progress = silent) -> Reliance:
    """Any cut or silenced head of the pipeline's own reader stays, and is part of the baseline."""
    check_length(question.sentence)
    reader, position = SurprisalReader(pipeline), question.position
    if reader.is_exact(progress):  # it predicts the word at the one before it, and sees none that is later
        others = list(range(position - 1))
    else:
        others = [other for other in range(len(question.sentence)) if other != position]
    own = [cut for cut in reader.intervention.cuts(question.sentence) if position in cut.attending and not cut.heads]
    others = [other for other in others if not any(other in cut.attended for cut in own)]
    before, *cut = _read(reader, question, [None, *(WordCut((position,), (other,)) for other in others)], progress)
    _check(reader, question, before, progress)
    return Reliance(
        question=question,
        baseline=_measure(before),
        changes={other: _measure(forms) - _measure(before) for other, forms in zip(others, cut, strict=True)},
        settings=reader.settings() | reader.stated_cuts(question.sentence),
        notes=tuple(_notes(reader, question, before)),
    )


def head_reliance(pipeline: Pipeline, found: Reliance, other: int, progress: Progress = silent) -> HeadReliance:
    files, question = pipeline.roles.reader.files(progress), found.question
    layers = [files.heads_of(layer) for layer in range(1, files.layers + 1)]
    head_sets = [*layers, *((head,) for layer in layers for head in layer)]
    cuts = [WordCut((question.position,), (other,), heads) for heads in head_sets]
    changes = np.array(list(map(_measure, _read(SurprisalReader(pipeline), question, cuts, progress)))) - found.baseline
    return HeadReliance(other, changes[: len(layers)], changes[len(layers) :].reshape(len(layers), -1))


def _read(
    reader: SurprisalReader, question: WordInQuestion, cuts: Sequence[WordCut | None], progress: Progress
) -> Sequence[_Forms]:
    own, forms = reader.intervention.cuts(question.sentence), list(filter(None, [question.word, question.rival]))
    slots = [(question.sentence, question.position, forms, (*own, cut) if cut else own) for cut in cuts]
    return pieces_in_slots(reader, slots, progress)


def _measure(forms: _Forms) -> float:
    word, *rival = (word_bits(pieces) or 0 for pieces in forms)
    return rival[0] - word if rival else word


def _check(reader: SurprisalReader, question: WordInQuestion, forms: _Forms, progress: Progress) -> None:
    if "," in question.rival.strip(","):
        raise InputError(f"Give one rival form, and not {excerpt(question.rival)}.")
    model = str(reader.settings()["model"])
    for form, pieces in zip((question.word, question.rival), forms, strict=False):
        if not pieces:
            raise InputError(f"{model} reads {excerpt(form)} as part of the word before it. Choose that one.")
        if not reader.can_spell(form, progress):
            raise cannot_spell(model, form)
    if question.rival and [piece.id for piece in forms[0]] == [piece.id for piece in forms[1]]:
        raise InputError(f"To {model}, the rival {excerpt(question.rival)} is the word itself. Give another form.")


def _notes(reader: SurprisalReader, question: WordInQuestion, forms: _Forms) -> list[str]:
    notes = []
    if question.rival and len(forms[0]) != len(forms[1]):
        notes.append(
            f"The model splits the two forms into {len(forms[0])} and {len(forms[1])} pieces, which as a rule favours "
            "the one with fewer. Judge by the changes, and not by the preference itself."
        )
    return [*notes, *reader.cut_notes(question.sentence)]
