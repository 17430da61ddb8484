"""Experiment 2: is the main verb linked to its subject across a relative clause?

It also asks the paper's open question: is the right verb form preferred more often when it is? That is answered
for each number of the subject, since the number drives both the edge and the preference.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ssud_core.errors import InputError
from ssud_core.io.bundles import Bundle
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Runner
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.studies.item_tables import Item
from ssud_core.studies.items import Record, measure, rate, shown_rate
from ssud_core.syntax.plain_tree import edge

FORMAT = 1
MEASURES = {"noun_or_determiner": "noun or determiner", "linked": "noun alone"}
NUMBERS = ("singular", "plural")
WHY_BY_NUMBER = (
    "Compare the right verb with and without the edge within one number. A model may favour one verb form whatever "
    "the subject, and the edge may be commoner with one number, so pooled rates can differ for that reason alone."
)

_GROUPED_BY = ("condition", "k", "layer")
_RATES = ("recall", "right_verb_with_edge", "right_verb_without_edge")
_NOUNS = "baker doctor dancer lawyer nurse painter sailor singer soldier student driver poet".split()
_TRANSITIVES = "help know trust follow meet praise visit avoid".split()
# Both forms of each are one piece for BERT, and neither is commonly a noun.
_INTRANSITIVES = "wait speak agree arrive disappear sing survive succeed".split()


def generated(count: int) -> list[Item]:
    """`count` object relatives and as many subject relatives, the same on every run.

    The two templates are Marvin & Linzen's (2018); the words are this project's.
    """
    draw = random.Random(0)
    frames: dict[tuple[str, ...], None] = {}
    while len(frames) < count:
        subject, other = (noun + draw.choice(["", "s"]) for noun in draw.sample(_NOUNS, 2))
        frames[subject, other, draw.choice(_TRANSITIVES), draw.choice(_INTRANSITIVES)] = None
    items = []
    for number, (subject, other, inner, main) in enumerate(frames, 1):
        phrase = [("the", "DET"), (other, "NOUN")]
        for condition, clause in (
            ("object relative", [*phrase, (_agreeing(inner, other), "VERB")]),
            ("subject relative", [(_agreeing(inner, subject), "VERB"), *phrase]),
        ):
            words = [
                ("the", "DET"),
                (subject, "NOUN"),
                ("that", "PRON"),
                *clause,
                (_agreeing(main, subject), "VERB"),
                (".", "PUNCT"),
            ]
            sentence = Sentence.from_words([form for form, _ in words], [tag for _, tag in words])
            items.append(Item(str(number), condition, sentence, 1, 6, {"determiner_position": "1"}))
    return items


def _agreeing(verb: str, noun: str) -> str:
    return verb if noun.endswith("s") else f"{verb}s"


def from_sentences(sentences: Iterable[Sentence | InputError], condition: str) -> Iterator[Item | InputError]:
    """The paper's files, where the words labelled det_subj and n_subj point at the main verb."""
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, InputError):
            yield sentence
            continue
        labels = [word.deprel for word in sentence.words]
        if labels.count("n_subj") != 1 or labels.count("det_subj") != 1:
            yield InputError("An agreement sentence needs one word labelled det_subj and one n_subj.", sentence.line)
            continue
        noun = labels.index("n_subj")
        verb = sentence.words[noun].head
        if verb not in [str(position + 1) for position in range(len(sentence)) if position != noun]:
            yield InputError("The head of the word labelled n_subj must be the main verb.", sentence.line)
            continue
        yield Item(
            str(number),
            condition,
            sentence,
            noun,
            int(verb) - 1,
            {"determiner_position": str(labels.index("det_subj") + 1)},
        )


def other_number(verb: str) -> str:
    """An English present-tense verb with the other number."""
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
    if verb in (both := irregular | {plural: singular for singular, plural in irregular.items()}):
        return both[verb]
    sibilants = ("ss", "sh", "ch", "x", "zz")
    if verb.endswith(sibilants):
        return f"{verb}es"
    if not verb.endswith("s"):
        return f"{verb[:-1]}ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else f"{verb}s"
    if verb.endswith("ies") and len(verb) > 4:
        return f"{verb[:-3]}y"
    return verb[:-2] if verb.endswith("es") and verb[:-2].endswith(sibilants) else verb[:-1]


def number_of(verb: str) -> str:
    """That of the subject with which an English verb agrees. Nouns are less regular."""
    return NUMBERS[not verb.lower().endswith("s") or verb.lower().endswith("ss")]


def preference(pipeline: Pipeline, sentence: Sentence, verb: int) -> float | None:
    """log p(right form) - log p(wrong form), after the words before the verb or else with the verb masked.

    A masked model gives None unless both forms are one piece.
    """
    if pipeline.roles.reader.files().is_causal:
        before, form = sentence.readings[:verb], sentence.readings[verb]
        prefixes = [Sentence.from_words([*before, last]) for last in (form, other_number(form))]
        agreeing, other = SurprisalReader(pipeline).sentences(prefixes)
        return (other.total - agreeing.total) * math.log(2)
    key = pipeline.key("agreement", sentence, verb=verb)
    bundle = pipeline.cache.get(key) if pipeline.cache else None
    if bundle is None:
        model, form, gap = pipeline.roles.reader.load(), sentence.readings[verb], None
        right, wrong = (model.vocabulary.word_ids(word, verb == 0) for word in (form, other_number(form)))
        if len(right) == len(wrong) == 1 and right != wrong:
            masked = [model.vocabulary.encode(sentence.readings, masked=[verb])]
            [(_, scores)] = model.in_batches(masked, lambda _: model.predict(masked))
            gap = float(scores[0, right[0]] - scores[0, wrong[0]])
        bundle = Bundle({"gap": gap}, {})
        if pipeline.cache:
            pipeline.cache.put(key, bundle)
    found: float | None = bundle.facts["gap"]
    return found


def measure_agreement(
    items: Sequence[Item | InputError], pipeline: Pipeline, run: Runner, cells: Sequence[Cell]
) -> Iterator[tuple[Grid, list[Record]] | InputError]:
    for item, outcome in zip(items, measure(items, run, cells), strict=True):
        if isinstance(item, Item) and not isinstance(outcome, InputError):
            scores, records = outcome
            gap = preference(pipeline, item.sentence, item.second) if "model" in pipeline.options else None
            by_determiner = edge(int(item.extras["determiner_position"]) - 1, item.second)
            for cell, record in zip(cells, records, strict=True):
                record["noun_or_determiner"] = int(bool(record["linked"]) or by_determiner in scores.tree(cell).edges)
                record["prefers_right_verb"] = None if gap is None else int(gap > 0)
                record["log_odds_of_right_verb"] = None if gap is None else round(gap, 4)
                record["subject_number"] = number_of(item.sentence.forms[item.second])
        yield outcome


def report(records: Sequence[Record]) -> list[Record]:
    """For each condition, k, layer and measure: recall, and the verb preference with and without the edge."""
    groups: dict[tuple[object, ...], list[Record]] = defaultdict(list)
    for record in records:
        groups[tuple(record[key] for key in _GROUPED_BY)].append(record)
    return [
        {
            **dict(zip(_GROUPED_BY, key, strict=True)),
            "measure": title,
            **_rates(group, name),
            "by_number": {n: _rates([r for r in group if r["subject_number"] == n], name) for n in NUMBERS},
        }
        for name, title in MEASURES.items()
        for key, group in groups.items()
    ]


def _rates(records: Sequence[Record], measure: str) -> dict[str, Record]:
    found = {"recall": rate(sum(bool(record[measure]) for record in records), len(records))}
    judged = [record for record in records if record["prefers_right_verb"] is not None]
    for key, has_edge in (("right_verb_with_edge", 1), ("right_verb_without_edge", 0)):
        verdicts = [bool(record["prefers_right_verb"]) for record in judged if record[measure] == has_edge]
        found[key] = rate(sum(verdicts), len(verdicts))
    return found


def report_rows(results: Sequence[Mapping[str, Any]]) -> list[Record]:
    """The pooled preference is left out: see `WHY_BY_NUMBER`."""
    return [
        {
            **{key: result[key] for key in (*_GROUPED_BY, "measure")},
            "subject": number,
            **{key.replace("_", " "): shown_rate(found[key]) if key in found else "" for key in _RATES},
        }
        for result in results
        for number, found in {"either": {"recall": result["recall"]}, **result["by_number"]}.items()
    ]
