"""Finding each word's substitutes, and reading the attention of the sentences that they make."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress
from ssud_core.model.fast import Base
from ssud_core.model.pieces import Encoding
from ssud_core.readout.procedure import Procedure, as_vectors
from ssud_core.readout.stored_attention import OnPartialResult, StoredAttention
from ssud_core.sentence import Sentence, Word
from ssud_core.substitution.probing import Prober, Site
from ssud_core.substitution.proposer import Proposer
from ssud_core.substitution.reader import Reader, Target
from ssud_core.syntax.languages import FIXED_WORDS
from ssud_core.syntax.slots import Candidate, Slot
from ssud_core.syntax.written import WrittenWords
from ssud_core.tagging import Tagger, fill_tags
from ssud_core.tagging.linear import LinearTagger

_SUBSTITUTED_TAGS = frozenset(["ADJ", "ADV", "NOUN", "PROPN", "VERB", "ADP", "DET"])
_NONE_ASKED = "k is 0."
_SMALLEST_ROUND = 12
_BASE_PIECES = 800
"""Up to 180 MB on bert-base."""
_Outcome = tuple[str | None, Array | None]
"""The tag that a substitute gets, and its vectors if the tag is right."""


def why_not_substituted(word: Word, procedure: Procedure, lang: str) -> str | None:
    if word.is_punctuation:
        return "Punctuation is not substituted."
    if not procedure.uses_tags:  # the head-ensemble experiment's own rule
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


@dataclass(eq=False)
class _Search:
    """The search for one word's substitutes."""

    sentence: Sentence
    position: int
    span: list[int]
    """The positions that attention is read over."""
    written: WrittenWords
    """The words at those positions."""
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

    @functools.cached_property
    def site(self) -> Site:
        first = next((candidate.word for candidate in self.pool if candidate.rejection is None), None)
        return Site(self.written, self.index, self.word.upos, first)

    def next_candidates(self, k: int, whole: bool) -> list[Candidate]:
        """The rest of the pool, or just enough of it to reach k if all of that passes."""
        stop, wanted = len(self.seen), k - len(self.vectors)
        while stop < len(self.pool) and wanted:
            if self.pool[stop].rejection is None and not whole:
                wanted -= 1
            stop += 1
        return self.pool[len(self.seen) : stop]

    def record(self, candidate: Candidate, outcome: _Outcome | None, k: int) -> None:
        if len(self.vectors) == k:
            return
        if outcome:
            tag, vectors = outcome
            if vectors is not None and tag == self.word.upos:
                self.vectors.append(vectors)
            else:
                candidate = replace(candidate, rejection=f"tagged {tag}, not {self.word.upos}")
        self.seen.append(candidate)

    def with_word(self, word: str) -> list[str]:
        readings = self.sentence.readings
        readings[self.position] = word
        return readings

    def slot(self, k: int) -> Slot:
        """As a search for only k substitutes would have left it."""
        if k == 0:
            return Slot(self.word.form, (), _NONE_ASKED)
        accepted = [place for place, candidate in enumerate(self.seen, 1) if candidate.rejection is None]
        reason = None if accepted else "None of the model's suggestions for this slot was accepted."
        return Slot(self.word.form, tuple(self.seen[: accepted[k - 1]] if len(accepted) >= k else self.seen), reason)


def _most_urgent(trials: list[tuple[_Search, Candidate]], count: int) -> list[tuple[_Search, Candidate]]:
    """The trials that are likely to give the lowest k, so that a word whose candidates often fail holds no k back."""
    ranked = []
    for search, mine in itertools.groupby(trials, lambda trial: trial[0]):
        rank, rate = float(len(search.vectors)), (len(search.vectors) + 0.5) / (len(search.seen) + 0.5)
        for trial in mine:
            ranked.append((rank, trial))
            if trial[1].rejection is None:
                rank += rate
    last = sorted(rank for rank, (_, candidate) in ranked if candidate.rejection is None)[:count]
    return [trial for rank, trial in ranked if len(last) < count or rank <= last[-1]]


_Trial = tuple[_Search, str]


@dataclass(frozen=True)
class Substituter:
    reader: Reader
    proposer: Proposer
    tagger: Tagger | None
    """A tagger that needs a run of its own; one that shares the model's pass is the reader's."""
    lang: str
    fast: bool
    target_tagger: LinearTagger | None = None
    """For sentences that come without tags, if the pass over the target can give them."""
    is_own_tagger: bool = False
    """Whether `tagger` would share the pass if the reader were whole. It then reads the very words that it would
    there, so that a cut or a silenced head changes no substitute."""

    def run(
        self, sentences: Sequence[Sentence], k: int, progress: Progress, on_partial: OnPartialResult | None = None
    ) -> list[StoredAttention]:
        procedure, model = self.reader.procedure, self.reader.model
        texts = [model.written(sentence).only(procedure.span(sentence)) for sentence in sentences]
        read = list(map(model.vocabulary.encode, texts))
        targets = self._targets(read, as_bases=self.fast and k > 0)
        bases = {encoding: target.base for encoding, target in zip(read, targets, strict=True) if target.base}
        if self.target_tagger:
            sentences = [
                fill_tags(s, t.tags or ()) if None in s.tags else s for s, t in zip(sentences, targets, strict=True)
            ]
        plans: list[list[Slot | _Search]] = []
        for sentence, text, target in zip(sentences, texts, targets, strict=True):
            span = procedure.span(sentence)
            plans.append([])
            for position, word in enumerate(sentence.words):
                reason = why_not_substituted(word, procedure, self.lang) or (None if k else _NONE_ASKED)
                item = Slot(word.form, (), reason) if reason else _Search(sentence, position, span, text, target)
                plans[-1].append(item)
        searches = [item for plan in plans for item in plan if isinstance(item, _Search)]
        finished = shown = 0

        def report(done: float) -> None:
            progress("Trying substitutes", 0.1 + 0.9 * (finished + done) / len(searches))

        def stored(up_to: int) -> list[StoredAttention]:
            return [self._stored(*each, up_to) for each in zip(sentences, targets, plans, strict=True)]

        if searches:
            if on_partial:
                on_partial(stored(0))
            self._fill_pools(searches, k, progress)
        for wave in self._waves(searches):
            for _ in self._rounds(wave, bases if self.fast else None, k, report, paced=on_partial is not None):
                reached = min((len(s.vectors) for s in searches if s.next_candidates(k, whole=False)), default=k)
                if on_partial and shown < reached < k:
                    on_partial(stored(shown := reached))
            finished += len(wave)
        return stored(k)

    def _targets(self, encodings: Sequence[Encoding], *, as_bases: bool) -> list[Target]:
        reader = replace(self.reader, tagger=self.target_tagger or self.reader.tagger)
        distinct = sorted(dict.fromkeys(encodings), key=len)  # like lengths share their attention's products
        found = dict(zip(distinct, reader.targets(distinct, as_bases=as_bases), strict=True))
        return [found[encoding] for encoding in encodings]

    def _stored(self, sentence: Sentence, target: Target, plan: list[Slot | _Search], k: int) -> StoredAttention:
        found = [vectors for item in plan if isinstance(item, _Search) for vectors in item.vectors[:k]]
        return StoredAttention(
            sentence=sentence,
            procedure=self.reader.procedure,
            k=k,
            slots=tuple(item.slot(k) if isinstance(item, _Search) else item for item in plan),
            pieces=tuple(map(tuple, self.reader.model.vocabulary.pieces(WrittenWords.of(sentence)))),
            target=target.matrices,
            substituted=np.array(found, np.float32).reshape(-1, 2, *target.matrices.shape[:3]),
        )

    def _fill_pools(self, searches: list[_Search], k: int, progress: Progress) -> None:
        procedure = self.reader.procedure
        # Departure: the released code draws k + 10 pieces anew for each k. One pool serves every smaller k.
        size = max(k, 10) + 10 if procedure.uses_tags else k
        pools = self.proposer.pools([(search.sentence, search.position) for search in searches], size, progress)
        for search, pool in zip(searches, pools, strict=True):
            for candidate in pool:
                is_barred = not (procedure.keeps_original or candidate.rejection) and self._is_original(
                    search, candidate.word
                )
                search.pool.append(replace(candidate, rejection="the word itself") if is_barred else candidate)

    def _is_original(self, search: _Search, word: str) -> bool:
        word_ids = self.reader.model.vocabulary.word_ids
        return word_ids(word, search.index == 0) == word_ids(search.word.reading, search.index == 0)

    def _waves(self, searches: list[_Search]) -> Iterator[list[_Search]]:
        """Searches that run together. The fast approximation holds all their base sentences in memory."""
        wave: list[_Search] = []
        held: set[Encoding] = set()
        for search in searches:
            if self.fast and (base := search.site.base(self.reader.model.vocabulary)) and base not in held:
                if sum(map(len, held)) > _BASE_PIECES:
                    yield wave
                    wave, held = [], set()
                held.add(base)
            wave.append(search)
        if wave:
            yield wave

    def _rounds(
        self,
        searches: list[_Search],
        bases: Mapping[Encoding, Base] | None,
        k: int,
        report: Callable[[float], None],
        paced: bool,
    ) -> Iterator[None]:
        """Try, round by round, as many candidates for each word as it still lacks, all words together.

        This accepts just what trying them one by one would. A GPU loses more by the wait between rounds
        than by needless candidates, so it tries every pool whole. `report` is told how many words are done.
        `paced` rounds are smaller, and complete the lower k first.
        """
        prober, check = Prober(self.reader, [search.site for search in searches], bases), self._check(searches)
        whole = self.reader.model.is_accelerated
        while trials := [(search, candidate) for search in searches for candidate in search.next_candidates(k, whole)]:
            if paced and not whole:
                trials = _most_urgent(trials, max(len(searches), _SMALLEST_ROUND))
            live = [(search, candidate.word) for search, candidate in trials if candidate.rejection is None]
            done = sum(len(search.vectors) / k if search.next_candidates(k, whole) else 1 for search in searches)
            outcomes = []
            for outcome in self._try(prober, live, check(live)):
                outcomes.append(outcome)
                report(min(len(searches), done + 0.6 * len(outcomes) / k))  # about that share of candidates pass
            found = iter(outcomes)
            for search, candidate in trials:
                search.record(candidate, None if candidate.rejection else next(found), k)
            yield

    def _check(self, searches: list[_Search]) -> Callable[[list[_Trial]], list[str | None]]:
        """How substitutes are tagged before their attention is read. With no such tagger, all go on."""
        tagger = self.tagger
        if tagger is None:
            return lambda trials: [search.word.upos for search, _ in trials]
        if isinstance(tagger, LinearTagger) and (self.fast or self.is_own_tagger):
            if self.is_own_tagger:
                sites = {s: replace(s.site, written=replace(s.written, cuts=())) for s in searches}
            else:
                sites = {s: replace(s.site, written=WrittenWords.of(s.sentence), index=s.position) for s in searches}
            reader = Reader(tagger.model, self.reader.procedure, 1, tagger)
            prober = Prober(reader, list(sites.values()), {} if self.fast else None)
            return lambda trials: [tag for tag, _ in prober.run([(sites[search], word) for search, word in trials])]

        def check(trials: list[_Trial]) -> list[str | None]:
            # Departure: after a punctuation mark the released code checks the wrong word's tag.
            tagged = tagger.tag([search.with_word(word) for search, word in trials]) if trials else []
            return [found[search.position] for found, (search, _) in zip(tagged, trials, strict=True)]

        return check

    def _try(self, prober: Prober, trials: list[_Trial], tags: list[str | None]) -> Iterator[_Outcome]:
        asked = [
            tag == s.word.upos and not self._is_original(s, word) for (s, word), tag in zip(trials, tags, strict=True)
        ]
        probed = prober.run([(search.site, word) for search, word in itertools.compress(trials, asked)])
        for (search, _), tag, is_asked in zip(trials, tags, asked, strict=True):
            if is_asked:
                yield next(probed)
            elif tag == search.word.upos:  # the word itself: its sentence is the target, which has been read
                target = search.target
                vectors = as_vectors(target.matrices, self.reader.procedure, [search.index])[0]
                yield (target.tags[search.index] if target.tags else tag), vectors
            else:
                yield tag, None
