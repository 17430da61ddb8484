"""The scores of spans, and the fits of words in frames, as heatmaps."""

import numpy as np

from ssud_core.base.wording import isolated, with_minus_sign
from ssud_core.drawing.heatmap import Heatmap, Tile
from ssud_core.phrases import Phrases
from ssud_core.syntax.frames import FrameFits
from ssud_core.syntax.spans import WordSpan

_FULL_ADVANTAGE = 1.0
"""It gets the darkest shade: half the attention change of the usual span of its length."""
_LEAST_FULL_FIT = 3.0
"""Bits. Words that hardly differ are not made to look far apart."""


def chart_span(phrases: Phrases, row: int, column: int) -> WordSpan:
    content = phrases.sentence.content
    return content[row], content[column + 1]


def span_chart(phrases: Phrases) -> Heatmap:
    """First words down, and last words across. A span that has not been scored yet has no tile."""
    sentence = phrases.sentence
    names = [sentence.words[position].form for position in sentence.content]
    brackets = phrases.brackets if phrases.is_complete else ()

    def tile(span: WordSpan) -> Tile | None:
        if not (rank := phrases.ranks.get(span)):
            return None
        phrase, shade = phrases.spans[span], float(np.clip(phrases.advantages[span] / _FULL_ADVANTAGE, -1, 1))
        replaced = f"{isolated(phrase.words)} → {isolated(phrase.proform)}"
        told = f"{replaced}: score {phrase.score:.2f}, rank {rank[0]} of {rank[1]}"
        return Tile(str(rank[0]), shade, told, span in brackets)

    places = range(len(names) - 1)
    return Heatmap(
        rows=tuple(names[:-1]),
        columns=tuple(names[1:]),
        tiles=tuple(tuple(tile(chart_span(phrases, row, column)) for column in places) for row in places),
        key="Each span runs from its row's word to its column's. The number is its rank among the spans of its "
        "length, where 1 is most like a phrase. Shades show how far its score is above (blue) or below (orange) "
        "the mean for that length. Outlined: the best bracketing.",
        is_narrow=True,
    )


def frame_chart(found: FrameFits) -> Heatmap:
    """Rows are in `found.order`. Shades compare words within a frame, since a frame can be unlikely with any word."""
    centred = found.fits - found.fits.mean(0)
    shades = centred / max(_LEAST_FULL_FIT, float(np.abs(centred).max()))

    def tile(word: int, frame: int) -> Tile:
        sentence, bits = isolated(found.sentences[word][frame]), found.log_probabilities[word]
        told = f"{sentence} Log probability of {found.settings['probability_of']}: {_signed(bits[frame])} bits"
        if frame == 0:
            return Tile("base", 0, f"{told}.")
        fit = _signed(found.fits[word, frame])
        told += f", against {_signed(bits[0])} in “{isolated(found.sentences[word][0])}” Its fit is {fit}."
        return Tile(fit, float(shades[word, frame]), told)

    order = found.order
    return Heatmap(
        rows=tuple(found.words[word] for word in order),
        columns=found.frames,
        tiles=tuple(tuple(tile(word, frame) for frame in range(len(found.frames))) for word in order),
        key="Fit in bits: the log probability in this frame, less that in the base. Higher is better. Compare words "
        "within a column: shades show how far each is above (blue) or below (orange) the column's mean.",
    )


def _signed(bits: float) -> str:
    return with_minus_sign(bits, "+z.1f")
