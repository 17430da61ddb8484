"""Finding each word's substitutes, and reading the attention of the sentences that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ssud_core.attention import Probe, Reader, Target
from ssud_core.languages import FIXED_WORDS
from ssud_core.progress import Progress
from ssud_core.recipes import Reading, as_vectors
from ssud_core.sentence import Sentence, Word
from ssud_core.slots import Candidate, Slot
from ssud_core.tagging import Tagger
from ssud_core.tree import Array

_SUBSTITUTED_TAGS = frozenset(["ADJ", "ADV", "NOUN", "PROPN", "VERB", "ADP", "DET"])
_STAGE = "Trying substitutes"


def why_not_substituted(word: Word, reading: Reading, lang: str) -> str | None:
    if word.is_punctuation:
        return "Punctuation is not substituted."
    if not reading.uses_tags:  # the head-ensemble experiment's own rule
        return None if word.reading.isalpha() and word.reading != "the" else "Left as it is by this method."
    if word.upos is None and not word.reading.isalpha():
        return "With no tagger, only words made of letters are substituted."
    if word.upos and word.upos not in _SUBSTITUTED_TAGS:
        return (
            f"Tagged {word.upos}: only nouns, verbs, adjectives, adverbs, adpositions and determiners are substituted."
        )
    if word.reading.lower() in FIXED_WORDS.get(lang, ()):
        return "Auxiliaries, modals and verbs like them are not substituted."
    return None


@dataclass
class _Search:
    """The search for one word's substitutes."""

    sentence: Sentence
    position: int
    span: list[int]
    """The positions that attention is read over."""
    target: Target
    pool: list[Candidate] = field(default_factory=list)
    seen: list[Candidate] = field(default_factory=list)
    vectors: list[Array] = field(default_factory=list)

    @property
    def word(self) -> Word:
        return self.sentence.words[self.position]

    @property
    def index(self) -> int:
        return self.span.index(self.position)

    def next_candidates(self, k: int) -> range:
        """The next stretch of the pool: just long enough to reach k if all of it passes."""
        stop, wanted = len(self.seen), k - len(self.vectors)
        while stop < len(self.pool) and wanted:
            wanted -= self.pool[stop].rejection is None
            stop += 1
        return range(len(self.seen), stop)

    def with_word(self, word: str) -> list[str]:
        readings = self.sentence.readings
        readings[self.position] = word
        return readings

    def slot(self) -> Slot:
        reason = None if self.vectors else "None of the model's suggestions for this slot was accepted."
        return Slot(self.word.form, tuple(self.seen), reason)


@dataclass(frozen=True)
class Substituter:
    reader: Reader
    tagger: Tagger | None
    """A tagger that needs a run of its own; one that shares the model's pass is the reader's."""
    lang: str

    def run(
        self, sentences: Sequence[Sentence], targets: Sequence[Target], k: int, progress: Progress
    ) -> list[tuple[list[Slot], list[Array]]]:
        """For each sentence, a slot for every word and the vectors of the accepted substitutes."""
        reading = self.reader.reading
        plans: list[list[Slot | _Search]] = []
        for sentence, target in zip(sentences, targets, strict=True):
            span = reading.span(sentence)
            plans.append([])
            for position, word in enumerate(sentence.words):
                reason = why_not_substituted(word, reading, self.lang) or (None if k else "k is 0.")
                plans[-1].append(Slot(word.form, (), reason) if reason else _Search(sentence, position, span, target))
        searches = [item for plan in plans for item in plan if isinstance(item, _Search)]
        self._fill_pools(searches, k, progress)
        while self._round(searches, k, progress):
            pass
        return [
            (
                [item.slot() if isinstance(item, _Search) else item for item in plan],
                [vectors for item in plan if isinstance(item, _Search) for vectors in item.vectors],
            )
            for plan in plans
        ]

    def _fill_pools(self, searches: list[_Search], k: int, progress: Progress) -> None:
        model = self.reader.model
        # Departure: the released code draws k + 10 pieces anew for each k. One pool serves every smaller k.
        size = max(k, 10) + 10 if self.reader.reading.uses_tags else k
        masked = [model.vocabulary.encode(s.sentence.readings, masked=[s.position]) for s in searches]

        def work(batch: slice) -> tuple[list[list[float]], list[list[int]]]:
            scores = model.predict(masked[batch])
            best = scores.topk(min(size, scores.shape[-1]))
            return best.values.exp().tolist(), best.indices.tolist()

        for batch, (probabilities, pieces) in model.in_batches(masked, work):
            for search, chances, best in zip(searches[batch], probabilities, pieces, strict=True):
                search.pool = [self._candidate(search, *pair) for pair in zip(best, chances, strict=True)]
            progress("Asking the model for substitutes", 0.1 * batch.stop / len(masked))

    def _candidate(self, search: _Search, piece: int, probability: float) -> Candidate:
        vocabulary = self.reader.model.vocabulary
        candidate = Candidate(vocabulary.spell(piece), probability)
        if not vocabulary.is_whole_word(piece, first=search.position == 0):
            return replace(candidate, rejection="not a whole word made of letters")
        if not self.reader.reading.keeps_original and self._is_original(search, candidate.word):
            return replace(candidate, rejection="the word itself")
        return candidate

    def _is_original(self, search: _Search, word: str) -> bool:
        word_ids = self.reader.model.vocabulary.word_ids
        return word_ids(word, search.index == 0) == word_ids(search.word.reading, search.index == 0)

    def _round(self, searches: list[_Search], k: int, progress: Progress) -> bool:
        """Try as many candidates for each word as it still lacks, all words together.

        This accepts just what trying them one by one would. Returns whether any were left to try.
        """
        trials = [(search, search.pool[rank]) for search in searches for rank in search.next_candidates(k)]
        live = [(search, candidate.word) for search, candidate in trials if candidate.rejection is None]
        done = sum(len(search.vectors) if search.next_candidates(k) else k for search in searches)

        def report(tried: int) -> None:  # about two thirds of the candidates pass
            progress(_STAGE, 0.1 + 0.9 * (done + 0.6 * tried) / (k * len(searches)))

        outcomes = iter(self._try(live, report))
        for search, candidate in trials:
            if candidate.rejection is None:
                tag, vectors = next(outcomes)
                if vectors is not None and tag == search.word.upos:
                    search.vectors.append(vectors)
                else:
                    candidate = replace(candidate, rejection=f"tagged {tag}, not {search.word.upos}")
            search.seen.append(candidate)
        return bool(trials)

    def _try(
        self, trials: list[tuple[_Search, str]], report: Callable[[int], None]
    ) -> list[tuple[str | None, Array | None]]:
        """The tag that each substitute gets, and its vectors if the tag is right."""
        reader = self.reader
        tags = [search.word.upos for search, _ in trials]
        if self.tagger and trials:
            # Departure: after a punctuation mark the released code checks the wrong word's tag.
            tagged = self.tagger.tag([search.with_word(word) for search, word in trials])
            tags = [found[search.position] for found, (search, _) in zip(tagged, trials, strict=True)]
        outcomes: list[tuple[str | None, Array | None]] = [(tag, None) for tag in tags]
        numbers, probes = [], []
        for number, ((search, word), tag) in enumerate(zip(trials, tags, strict=True)):
            if tag != search.word.upos:
                continue
            if self._is_original(search, word):  # its sentence is the target, which has been read
                target = search.target
                vectors = as_vectors(target.matrices, reader.reading, [search.index])[0]
                outcomes[number] = (target.tags[search.index] if target.tags else tag, vectors)
            else:
                readings = search.with_word(word)
                numbers.append(number)
                probes.append(
                    Probe(reader.model.vocabulary.encode([readings[i] for i in search.span]), search.index, tag)
                )
        for count, (number, outcome) in enumerate(zip(numbers, reader.probes(probes), strict=True), 1):
            outcomes[number] = outcome
            report(count)
        return outcomes
