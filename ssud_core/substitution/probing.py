"""Trying words in the slots of sentences, exactly or by the fast approximation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ssud_core.base.arrays import Array
from ssud_core.model.fast import Base, Change
from ssud_core.model.pieces import Encoding, Vocabulary
from ssud_core.substitution.reader import Probe, Reader
from ssud_core.syntax.written import WrittenWords


@dataclass(frozen=True, eq=False)
class Site:
    """A position in the words that a model reads."""

    written: WrittenWords
    index: int
    tag: str | None
    first_candidate: str | None

    def base(self, vocabulary: Vocabulary) -> Encoding | None:
        """The sentence that the fast approximation starts from.

        Replacing a word of several pieces changes the length, so there its first candidate stands in it.
        """
        for word in (self.written.words[self.index], self.first_candidate):
            if word and len(pieces := vocabulary.word_ids(word, self.index == 0)) == 1:
                return vocabulary.encode(self.written).replaced(self.index, pieces[0])
        return None


class Prober:
    def __init__(self, reader: Reader, sites: Sequence[Site], bases: Mapping[Encoding, Base] | None) -> None:
        """With `bases`, which are those at hand already, it uses the fast approximation."""
        self._reader, self._vocabulary = reader, reader.model.vocabulary
        self._whole = {written: self._vocabulary.encode(written) for written in {site.written for site in sites}}
        needed = {site: base for site in sites if bases is not None and (base := site.base(self._vocabulary))}
        known = dict(bases or {})
        lacking = [base for base in dict.fromkeys(needed.values()) if base not in known]
        known |= zip(lacking, reader.bases(lacking), strict=True)
        self._base_of = {site: known[base] for site, base in needed.items()}

    def _probe(self, site: Site, word: str) -> Probe:
        piece, *more = self._vocabulary.word_ids(word, site.index == 0)
        # Another model than the proposer may cut the word up, and a causal one's pieces depend on their neighbours.
        if more or self._reader.model.is_causal:
            return Probe(self._vocabulary.encode(site.written.with_word(site.index, word)), site.index, site.tag)
        encoding, base = self._whole[site.written].replaced(site.index, piece), self._base_of.get(site)
        change = Change(base, encoding.owners.index(site.index), piece) if base else None
        return Probe(encoding, site.index, site.tag, change)

    def run(self, trials: Sequence[tuple[Site, str]]) -> Iterator[tuple[str | None, Array]]:
        """For each word in its site, what `Reader.probes` gives."""
        return self._reader.probes([self._probe(*trial) for trial in trials])
