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
from ssud_core.io.csv_out import Record
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence
from ssud_core.studies.estimates import rate, shown_rate
from ssud_core.studies.observations import LinkFinding, Observation, VerbFinding
from ssud_core.studies.study import NOUN, NOUN_OR_DETERMINER, PROBABILITY, RIGHT_VERB, Link, Measure, Stimulus, Study

FORMAT = 1
RATES = (NOUN_OR_DETERMINER, NOUN)
"""The first is what the paper counts."""
NUMBERS = ("singular", "plural")
WHY_BY_NUMBER = (
    "Compare the right verb with and without the edge within one number. A model may favour one verb form whatever "
    "the subject, and the edge may be commoner with one number, so pooled rates can differ for that reason alone."
)

_GROUPED_BY = ("condition", "k", "layer")
_REPORTED = ("recall", "right_verb_with_edge", "right_verb_without_edge")
_NOUNS = "baker doctor dancer lawyer nurse painter sailor singer soldier student driver poet".split()
_TRANSITIVES = "help know trust follow meet praise visit avoid".split()
# Both forms of each are one piece for BERT, and neither is commonly a noun.
_INTRANSITIVES = "wait speak agree arrive disappear sing survive succeed".split()


def agreement_study(rows: Iterable[Stimulus | InputError]) -> Study:
    return Study(rows=tuple(rows), measures=(*RATES, PROBABILITY, RIGHT_VERB))


def _stimulus(number: int, condition: str, sentence: Sentence, determiner: int, noun: int, verb: int) -> Stimulus:
    link = Link(sentence, [noun], [verb], ("subject", "main verb"), determiner)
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


def verb_finding(pipeline: Pipeline, sentence: Sentence, verb: int) -> VerbFinding:
    log_odds = preference(pipeline, sentence, verb) if "model" in pipeline.options else None
    return VerbFinding(number=number_of(sentence.forms[verb]), log_odds=log_odds)


def report(observations: Iterable[Observation]) -> list[Record]:
    """For each condition, k, layer and measure: recall, and the verb preference with and without the edge."""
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
    return [
        {
            **{key: result[key] for key in (*_GROUPED_BY, "measure")},
            "subject": number,
            **{key.replace("_", " "): shown_rate(found[key]) if key in found else "" for key in _REPORTED},
        }
        for result in results
        for number, found in {"either": {"recall": result["recall"]}, **result["by_number"]}.items()
    ]
