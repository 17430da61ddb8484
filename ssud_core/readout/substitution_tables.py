"""Phrases, fillers and frames as tidy rows, for the command line and the page alike. Positions count from 1."""

from ssud_core.io.csv_out import Record
from ssud_core.phrases import Phrases
from ssud_core.syntax.fillers import Fillers
from ssud_core.syntax.frames import FrameFits
from ssud_core.syntax.phrase import Phrase


def _of_span(phrases: Phrases, phrase: Phrase) -> Record:
    return {
        "sentence_id": phrases.sentence.id,
        "first": phrase.first + 1,
        "last": phrase.last + 1,
        "words": phrase.words,
        "score": round(phrase.score, 4),
        "proform": phrase.proform,
    }


def phrase_rows(phrases: Phrases) -> list[Record]:
    """What compares spans is empty where those were not scored."""
    rows, is_complete = [], phrases.is_complete
    for span, phrase in phrases.spans.items():
        rank, count = phrases.ranks.get(span, (None, None))
        compared = {
            "rank": rank,
            "spans_of_its_length": count,
            "in_bracketing": int(span in phrases.brackets) if is_complete else None,
        }
        rows.append({**_of_span(phrases, phrase), **compared, **phrases.settings})
    return rows


def replacement_rows(phrases: Phrases) -> list[Record]:
    return [
        {
            **_of_span(phrases, phrase),
            "replacement": replacement.words,
            "kind": replacement.kind,
            "in_score": int(replacement.in_score),
            "new_sentence": replacement.text,
            "attention_change": round(replacement.attention_change, 6),
            "edges": replacement.edges,
            "edges_kept": replacement.edges_kept,
            **phrases.settings,
        }
        for phrase in phrases.spans.values()
        for replacement in phrase.replacements
    ]


def filler_rows(found: Fillers) -> list[Record]:
    original = [found.original] if found.original else []
    shares, text = found.shares, found.text
    return [
        {
            "sentence_id": found.sentence.id,
            "position": found.position + 1,
            "slot": text,
            "word": filler.word,
            "kind": kind,
            "probability": None if filler.probability is None else float(f"{filler.probability:.4g}"),
            "tag": filler.tag,
            "share_of_tag": round(shares.get(filler.tag, 0), 4),
            **found.settings,
        }
        for kind, fillers in (("original", original), ("your own", found.own), ("filler", found.likeliest))
        for filler in fillers
    ]


def frame_rows(found: FrameFits) -> list[Record]:
    fits = found.fits
    return [
        {
            "word": word,
            "frame": frame,
            "fit": round(float(fits[row, column]), 4),
            "log_probability": round(float(found.log_probabilities[row, column]), 4),
            "sentence": found.sentences[row][column],
            **found.settings,
        }
        for row, word in enumerate(found.words)
        for column, frame in enumerate(found.frames)
    ]
