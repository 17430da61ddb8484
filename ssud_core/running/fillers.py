"""The one path from a slot to its fillers that the app, the command line and the API share."""

import itertools
from collections.abc import Iterable

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError
from ssud_core.io.characters import straight
from ssud_core.io.typed.brackets import brackets_as_notation
from ssud_core.io.typed.chains import gaps_in
from ssud_core.io.word_lists import checked_list
from ssud_core.running.substituting import exact_roles, masked_proposer, stated_model
from ssud_core.sentence import Sentence
from ssud_core.syntax.fillers import BLANK, FILLERS_TAGGED, Filler, Fillers, with_slot
from ssud_core.syntax.length import parsable
from ssud_core.syntax.rewriting import closed, fitted_to
from ssud_core.syntax.written import WrittenWords

MAX_OWN_FILLERS = 20


def typed_slot(sentence: Sentence) -> int:
    """The position that the sentence's one typed gap stands before."""
    gaps = gaps_in(brackets_as_notation(sentence))
    if len(gaps) != 1:
        raise InputError("Mark one slot in the sentence with _, or give its position.")
    return gaps[0]


def checked_words(words: Iterable[str]) -> tuple[str, ...]:
    return checked_list(words, "words", MAX_OWN_FILLERS)


def fill(
    settings: Settings,
    sentence: Sentence,
    position: int,
    *,
    is_gap: bool,
    own: Iterable[str] = (),
    progress: Progress = silent,
) -> Fillers:
    """The fillers are the proposer's, as on any tree: a causal model sees only one side of a slot."""
    sentence, own = brackets_as_notation(sentence), checked_words(own)
    _check_slot(parsable(sentence), position, is_gap)
    from ssud_core.model.filling import likeliest_words, slot_distributions, word_probabilities

    roles = exact_roles(settings)
    proposer = masked_proposer(roles, progress)
    model, words = proposer.load(progress), closed(with_slot(WrittenWords.of(sentence), position, is_gap)).words
    [distribution] = slot_distributions(model, [model.vocabulary.encode(words, masked=[position])])
    best = dict(itertools.islice(likeliest_words(model.vocabulary, distribution, first=position == 0), FILLERS_TAGGED))
    originals = [] if is_gap else [sentence.words[position].reading]
    added = [*originals, *(fitted_to(sentence, position, straight(word)) for word in own)]
    probabilities = [*best.values(), *word_probabilities(model, words, position, added, progress)]
    progress("Tagging the fillers", 0.3)
    filled = [Sentence.from_words([*words[:position], word, *words[position + 1 :]]) for word in (*best, *added)]
    tags = [each.tags[position] for each in roles.tagger.tagged(filled, progress)]
    given = None if is_gap else sentence.words[position].upos
    if given:
        tags[len(best)] = given
    names = [*best, *([] if is_gap else [sentence.forms[position]]), *own]
    fillers = [
        Filler(word=word, probability=probability, tag=tag)
        for word, probability, tag in zip(names, probabilities, tags, strict=True)
    ]
    stated = stated_model(proposer, settings, progress) | {"tagger": roles.tagger.name}
    stated["tags"] = "the word's own from the input" if given else ""
    notes = []
    if [gap for gap in gaps_in(sentence) if (gap, True) != (position, is_gap)]:
        notes.append("One slot is filled at a time. The model read the sentence without its other gaps.")
    if any(form.startswith(BLANK) for form in sentence.forms):
        notes.append(
            "A blank with letters on it is no slot here, and was read as text. Frames take endings such as _ed."
        )
    if proposer is not roles.reader:
        notes.append(f"These fillers are those of {proposer.name}, which fills slots for {settings.reader.label}.")
    return Fillers(
        sentence=model.checked(sentence).with_notes(*notes),
        position=position,
        is_gap=is_gap,
        original=None if is_gap else fillers[len(best)],
        likeliest=tuple(fillers[: len(best)]),
        own=tuple(fillers[len(best) + len(originals) :]),
        settings=stated,
    )


def _check_slot(sentence: Sentence, position: int, is_gap: bool) -> None:
    if is_gap and position not in range(len(sentence) + 1):
        raise InputError(
            f"A gap must stand before one of the sentence's {len(sentence)} words and marks, or after all."
        )
    if not is_gap and position not in range(len(sentence)):
        raise InputError(f"The slot must be one of the sentence's {len(sentence)} words and marks.")
