"""How surprising one word is, or some rival forms in its place, under any cuts."""

from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.progress import Progress, silent
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.syntax.cuts import WordCut
from ssud_core.syntax.surprisal import Passage, ScoredPiece


def pieces_in_slots(
    reader: SurprisalReader,
    slots: Sequence[tuple[Sentence, int, Sequence[str], tuple[WordCut, ...]]],
    progress: Progress = silent,
) -> list[list[list[ScoredPiece]]]:
    """Each slot is a sentence, a position, the forms to put there, and the cuts. Gives the pieces of each form."""
    is_causal, passages = reader.is_exact(progress), []
    for sentence, position, forms, cuts in slots:
        for form in forms:
            passage = replace(Passage.of(sentence, {position: form}), only=position, cuts=cuts)
            if is_causal:  # the later words make no difference
                ends = passage.ends[: position + 1]
                passage = replace(passage, text=passage.text[: ends[-1]], ends=ends)
            passages.append(passage)
    scored = reader.passages(passages, progress)
    return [[next(scored)[position] for _ in forms] for _, position, forms, _ in slots]
