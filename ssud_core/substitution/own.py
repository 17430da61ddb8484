"""A user's own substitute, which gets no tag check."""

from dataclasses import replace

import numpy as np

from ssud_core.base.progress import silent
from ssud_core.errors import InputError, excerpt
from ssud_core.model.filling import word_probabilities
from ssud_core.model.language_model import LanguageModel
from ssud_core.readout.exploration import Exploration
from ssud_core.substitution.reader import Probe, Reader
from ssud_core.syntax.slots import Candidate


def with_own(
    explored: Exploration, position: int, word: str, model: LanguageModel, proposer: LanguageModel
) -> Exploration:
    stored = explored.stored
    if position not in stored.sentence.content:
        raise InputError("Only a word that is in the tree can be given a substitute.")
    if len(word.split()) != 1:
        raise InputError(f"A substitute must be one word, and {excerpt(word)} is not.")
    if (position, word) in explored.edits.added:
        return explored
    edited = explored.edited(replace(explored.edits, added=(*explored.edits.added, (position, word))))
    [probability] = word_probabilities(proposer, stored.sentence.readings, position, [word], silent)
    index, slots, own = stored.span.index(position), list(stored.slots), Candidate(word, probability, is_own=True)
    if explored.has_substitute(position, word):  # it has been read, and now counts whatever its rank was
        listed = tuple(own if (c.word, c.rejection) == (word, None) else c for c in slots[position].candidates)
        slots[position] = replace(slots[position], candidates=listed)
        return replace(edited, stored=replace(stored, slots=tuple(slots)))
    written = model.written(stored.sentence).only(stored.span).with_word(index, word)
    probe = Probe(model.vocabulary.encode(written), index, None)
    [(_, vectors)] = Reader(model, stored.procedure, len(stored.target)).probes([probe])
    slots[position] = replace(slots[position], candidates=(*slots[position].candidates, own), reason=None)
    substituted = np.insert(stored.substituted, int((stored.owners <= index).sum()), vectors, 0)
    return replace(edited, stored=replace(stored, slots=tuple(slots), substituted=substituted))
