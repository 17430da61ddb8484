"""Substitutes and score matrices as CSV."""

from collections.abc import Sequence

from ssud_core.base.arrays import Array
from ssud_core.io.csv_out import csv_lines, to_csv
from ssud_core.sentence import Sentence
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.slots import Slot


def numbered_words(sentence: Sentence) -> list[str]:
    """Names for the words that a matrix is over. The number tells a repeated word apart."""
    return [f"{sentence.words[position].form} ({position + 1})" for position in sentence.content]


def matrix_csv(sentence: Sentence, scores: Array) -> str:
    names = numbered_words(sentence)
    rows = ([name, *(round(score, 6) for score in row)] for name, row in zip(names, scores.tolist(), strict=True))
    return "".join(csv_lines([["word", *names], *rows]))


def substitutes_csv(slots: Sequence[Slot], tree: PlainTree) -> str:
    """A row for each candidate, or for the reason that a word has none."""
    records: list[dict[str, object]] = []
    for position, (slot, word) in enumerate(zip(slots, tree.sentence.words, strict=True)):
        rows = [(c.word, c.probability, c.rejection, c.is_own) for c in slot.candidates]
        for candidate, probability, rejection, is_own in rows or [("", None, slot.reason, False)]:
            records.append(
                {
                    "position": position + 1,
                    "word": word.form,
                    "tag": word.upos,
                    "substitute": candidate,
                    "probability": probability and float(f"{probability:.4g}"),
                    "used": int(rejection is None and candidate in tree.substitutes[position]),
                    "rejection": rejection,
                    "own": int(is_own),
                }
            )
    return to_csv(records)
