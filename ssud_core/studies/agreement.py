"""Experiment 2: is the main verb linked to its subject across a relative clause?

It also measures whether the model prefers the verb form that agrees, and what a cut does to that. Both are given
for each number of the subject, since the number drives the edge and the preference alike.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ssud_core.base.models import brief_names
from ssud_core.base.progress import Progress, silent
from ssud_core.errors import InputError
from ssud_core.io.csv_out import Record
from ssud_core.io.named_words import as_positions
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.preference import pieces_in_slots
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.studies.changes import change_rows, changes, readers_of
from ssud_core.studies.estimates import Estimate, rate, shown_rate
from ssud_core.studies.observations import LinkFinding, Observation, VerbFinding
from ssud_core.studies.study import (
    NOUN,
    NOUN_OR_DETERMINER,
    PREFERENCE,
    PROBABILITY,
    RIGHT_VERB,
    Link,
    Measure,
    Stimulus,
    Study,
)
from ssud_core.syntax.surprisal import word_bits
from ssud_core.syntax.written import spaced_out

FORMAT = 1
RATES = (NOUN_OR_DETERMINER, NOUN)
"""The first is what the paper counts."""
NUMBERS = ("singular", "plural")
NAMES = ("verb", "subject", "determiner")
"""What a cut may call the main verb, the subject's noun and its determiner."""
WHY_BY_NUMBER = (
    "Compare the right verb with and without the edge within one number. A model may favour one verb form whatever "
    "the subject, and the edge may be commoner with one number, so pooled rates can differ for that reason alone."
)
VERB_CHANGES = "The change in the preference for the verb form that agrees, in bits, by the subject's number."

_GROUPED_BY = ("condition", "k", "layer")
_REPORTED = ("recall", "right_verb_with_edge", "right_verb_without_edge")
_NOUNS = "baker doctor dancer lawyer nurse painter sailor singer soldier student driver poet".split()
_TRANSITIVES = "help know trust follow meet praise visit avoid".split()
# Both forms of each are one piece for BERT, and neither is commonly a noun.
_INTRANSITIVES = "wait speak agree arrive disappear sing survive succeed".split()


def agreement_study(rows: Iterable[Stimulus | InputError]) -> Study:
    return Study(rows=tuple(rows), measures=(*RATES, PROBABILITY, RIGHT_VERB))


def _stimulus(number: int, condition: str, sentence: Sentence, determiner: int, noun: int, verb: int) -> Stimulus:
    places = dict(zip(NAMES, (verb, noun, determiner), strict=True))
    named = replace(sentence, names=tuple((name, as_positions([place])) for name, place in places.items()))
    link = replace(Link.between(named, [noun], [verb], ("subject", "main verb")), determiner=determiner)
    return Stimulus(
        item=str(number), condition=condition, link=link, extras={"determiner_position": str(determiner + 1)}
    )


def generated(count: int) -> list[Stimulus]:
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
            items.append(_stimulus(number, condition, sentence, 0, 1, 6))
    return items


def _agreeing(verb: str, noun: str) -> str:
    return verb if noun.endswith("s") else f"{verb}s"


def from_sentences(sentences: Iterable[Sentence | InputError], condition: str) -> Iterator[Stimulus | InputError]:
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
        yield _stimulus(number, condition, sentence, labels.index("det_subj"), noun, int(verb) - 1)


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
    return "singular" if verb.lower().endswith("s") and not verb.lower().endswith("ss") else "plural"


def verb_findings(pipeline: Pipeline, links: Sequence[Link], progress: Progress = silent) -> list[VerbFinding]:
    """A causal model has the words before the verb. A masked one has all others, and both forms must be one piece."""
    verbs = [link.sentence.forms[link.seconds[0]] for link in links]
    if "model" not in pipeline.options:
        return [VerbFinding(number=number_of(verb), bits=None) for verb in verbs]
    reader, slots, findings = SurprisalReader(pipeline), [], []
    for link, verb in zip(links, verbs, strict=True):
        sentence = link.sentence if reader.is_exact(progress) else spaced_out(link.sentence)  # as for its trees
        slots.append((sentence, link.seconds[0], (verb, other_number(verb)), reader.intervention.cuts(link.sentence)))
    for verb, (right, wrong) in zip(verbs, pieces_in_slots(reader, slots, progress), strict=True):
        is_comparable = reader.is_exact() or (len(right) == len(wrong) == 1 and right[0].id != wrong[0].id)
        bits = (word_bits(wrong) or 0) - (word_bits(right) or 0) if is_comparable else None
        findings.append(VerbFinding(number=number_of(verb), bits=bits))
    return findings


def verb_changes(observations: Sequence[Observation]) -> list[tuple[str, Estimate]]:
    """What each cut or silenced reader does to the preference, within each condition and number of the subject."""
    found = []
    for number in NUMBERS:
        own = changes([each for each in observations if each.verb and each.verb.number == number])
        found += [(number, each) for each in own if each.of.measure == PREFERENCE and each.kind == "mean"]
    return found


def verb_change_rows(observations: Sequence[Observation]) -> list[Record]:
    named = [replace(each, name=f"{each.name}, {number}") for number, each in verb_changes(observations)]
    rows = change_rows(sorted(named, key=lambda each: each.name), readers_of(observations))
    return [{title: cell for title, cell in row.items() if title != "measure"} for row in rows]


def report(observations: Sequence[Observation]) -> list[Record]:
    """For each condition, k, layer and measure: recall, and the verb preference with and without the edge.

    Where there are several readers, each has its own, and is named.
    """
    readers = dict.fromkeys(observation.reader for observation in observations)
    if len(readers) > 1:
        own = {reader: [each for each in observations if each.reader == reader] for reader in readers}
        return [{"model": reader, **result} for reader in readers for result in report(own[reader])]
    groups: dict[tuple[object, ...], list[tuple[LinkFinding, VerbFinding]]] = defaultdict(list)
    for observation in observations:
        for link in observation.links:
            assert observation.verb
            groups[observation.stimulus.condition, *link.cell].append((link, observation.verb))
    return [
        {
            **dict(zip(_GROUPED_BY, key, strict=True)),
            "measure": measure.name,
            **_rates(group, measure),
            "by_number": {n: _rates([each for each in group if each[1].number == n], measure) for n in NUMBERS},
        }
        for measure in RATES
        for key, group in groups.items()
    ]


def _rates(group: Sequence[tuple[LinkFinding, VerbFinding]], measure: Measure) -> dict[str, Record]:
    edges = [(bool(link.value(measure)), verb.is_right) for link, verb in group]
    return {
        "recall": rate(has_edge for has_edge, _ in edges),
        "right_verb_with_edge": rate(right for has_edge, right in edges if right is not None and has_edge),
        "right_verb_without_edge": rate(right for has_edge, right in edges if right is not None and not has_edge),
    }


def report_rows(results: Sequence[Mapping[str, Any]]) -> list[Record]:
    """The pooled preference is left out: see `WHY_BY_NUMBER`."""
    models = brief_names(result["model"] for result in results if "model" in result)
    return [
        {
            **({"model": models[result["model"]]} if models else {}),
            **{key: result[key] for key in (*_GROUPED_BY, "measure")},
            "subject": number,
            **{key.replace("_", " "): shown_rate(found[key]) if key in found else "" for key in _REPORTED},
        }
        for result in results
        for number, found in {"either": {"recall": result["recall"]}, **result["by_number"]}.items()
    ]
