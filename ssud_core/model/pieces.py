"""From words to the model's pieces, keeping track of which piece belongs to which word."""

import bisect
import functools
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ssud_core.errors import InputError, ModelError
from ssud_core.syntax.cuts import WordCut
from ssud_core.syntax.surprisal import part_at
from ssud_core.syntax.written import WrittenWords


@dataclass(frozen=True)
class Encoding:
    ids: tuple[int, ...]
    owners: tuple[int, ...]
    """For each piece, the position of its word; -1 for the special tokens at either end."""
    shared: tuple[tuple[int, int], ...] = ()
    """Each word that has no piece of its own, as "not" in "cannot", with the place of the piece that holds it."""
    cuts: tuple[WordCut, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def word_count(self) -> int:
        return 1 + max([*self.owners, *(word for word, _ in self.shared)])

    def holds(self, words: Collection[int]) -> list[bool]:
        """For each piece, whether it has part of one of these words."""
        places = {place for word, place in self.shared if word in words}
        return [owner in words or place in places for place, owner in enumerate(self.owners)]

    def window(self, start: int, stop: int) -> "Encoding":
        """Some of its pieces. Words keep their positions."""
        shared = tuple((word, place - start) for word, place in self.shared if start <= place < stop)
        return Encoding(self.ids[start:stop], self.owners[start:stop], shared, self.cuts)

    def filled(self, pieces: Mapping[int, int]) -> "Encoding":
        """With every piece of some words replaced, by the words' positions."""
        ids = (pieces.get(owner, piece) for piece, owner in zip(self.ids, self.owners, strict=True))
        return replace(self, ids=tuple(ids))

    def replaced(self, position: int, piece: int) -> "Encoding":
        """With a word of one piece at this position."""
        start = self.owners.index(position)
        stop = start + self.owners.count(position)
        ids = (*self.ids[:start], piece, *self.ids[stop:])
        return Encoding(ids, self.owners[: start + 1] + self.owners[stop:], cuts=self.cuts)


@dataclass(frozen=True)
class WrittenPiece:
    id: int
    start: int
    """Its first character in the text."""
    word: int
    """Which of the tokenizer's own words it belongs to."""


def by_owner(pieces: Sequence[WrittenPiece], ends: Sequence[int]) -> Encoding:
    """A text's pieces, each with its word. `ends` are where the words stop in the text."""
    owners = tuple(part_at(ends, piece.start) for piece in pieces)
    pieceless = sorted(set(range(len(ends))) - set(owners))
    shared = tuple((word, max(0, bisect.bisect_left(owners, word) - 1)) for word in pieceless)
    return Encoding(tuple(piece.id for piece in pieces), owners, shared)


class Vocabulary:
    """A masked model reads each word by itself, and a causal one the written text. No word can vanish in either."""

    def __init__(self, tokenizer: Any, max_pieces: int, start: int | None = None) -> None:
        """`start` is a causal model's start token. A masked model has none, and frames a sentence in its own way."""
        self._tokenizer = tokenizer
        self.max_pieces, self.start = max_pieces, start
        reserved = {piece: token.content for piece, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._special = list(dict.fromkeys([*tokenizer.all_special_tokens, *reserved.values()]))
        self.special_ids = frozenset([*tokenizer.all_special_ids, *reserved])
        self._opening: tuple[int, ...]
        self._closing: tuple[int, ...]
        self._space = " "
        if start is None:
            framed = tokenizer.encode(tokenizer.mask_token)
            middle = framed.index(self.mask)
            special_ids = set(tokenizer.all_special_ids)
            self._opening = tuple(piece for piece in framed[:middle] if piece in special_ids)
            self._closing = tuple(piece for piece in framed[middle + 1 :] if piece in special_ids)
        else:
            # The first position soaks up spare attention, so no word may stand there.
            self._opening, self._closing = (start,), ()
            if len(self._word_ids("a", False)) > len(self._word_ids("a", True)):
                self._space = ""  # this tokenizer puts its own before any text
        self.word_ids = functools.lru_cache(maxsize=50_000)(self._word_ids)
        self.spell = functools.cache(self._spell)

    @property
    def mask(self) -> int:
        if self.start is not None:
            raise ModelError("This needs a masked language model, such as BERT. A causal one cannot fill in a word.")
        return int(self._tokenizer.mask_token_id)

    @property
    def folds_case(self) -> bool:
        return self.word_ids("A", False) == self.word_ids("a", False)

    def _word_ids(self, word: str, first: bool) -> tuple[int, ...]:
        for token in self._special:  # a typed [MASK] is text
            word = word.replace(token, f"{token[0]} {token[1:]}")
        # Byte-level vocabularies mark the start of a word by the space before it.
        ids = self._tokenizer.encode(word if first else self._space + word, add_special_tokens=False)
        return tuple(ids) or (self._tokenizer.unk_token_id,)

    def encode(self, words: WrittenWords | Sequence[str], *, masked: Sequence[int] = ()) -> Encoding:
        """Each word at a position in `masked` becomes one mask token. A plain list has the usual spaces."""
        if self.start is None or masked:
            plain = words.words if isinstance(words, WrittenWords) else words
            inner = self._word_by_word(plain, unspaced=[0], masked=masked)
        else:
            inner = self._as_written(words if isinstance(words, WrittenWords) else WrittenWords.as_usual(words))
        whole = self.framed(replace(inner, cuts=words.cuts) if isinstance(words, WrittenWords) else inner)
        if len(whole) > self.max_pieces:
            raise InputError(
                f"This sentence makes {len(whole):,} word pieces, and the model reads at most {self.max_pieces}. "
                "Shorten or split it."
            )
        return whole

    def _word_by_word(self, words: Sequence[str], unspaced: Sequence[int], masked: Sequence[int] = ()) -> Encoding:
        ids: list[int] = []
        owners: list[int] = []
        for position, word in enumerate(words):
            pieces = (self.mask,) if position in masked else self.word_ids(word, position in unspaced)
            ids += pieces
            owners += [position] * len(pieces)
        return Encoding(tuple(ids), tuple(owners))

    def _as_written(self, written: WrittenWords) -> Encoding:
        """The very pieces that surprisal is of, where the tokenizer can say which word each belongs to."""
        pieces = self.written(written.text) if self._has_offsets else []
        if not pieces:
            return self._word_by_word(written.words, [place for place, gap in enumerate(written.gaps) if not gap])
        return by_owner(pieces, written.ends)

    @property
    def _has_offsets(self) -> bool:
        return hasattr(self._tokenizer, "backend_tokenizer")

    def written(self, text: str) -> list[WrittenPiece]:
        """The pieces of a text of any length, with its own spaces."""
        typed = re.finditer("|".join(map(re.escape, self._special)), text)  # a typed [MASK] is text
        cuts = [0, *(found.start() + 1 for found in typed), len(text)]
        gaps = [cut + earlier for earlier, cut in enumerate(cuts[1:-1])]
        spaced = " ".join(text[start:stop] for start, stop in itertools.pairwise(cuts))
        if not self._has_offsets:
            raise ModelError("Surprisal needs a tokenizer that tells where each piece stands: a tokenizer.json.")
        encoded = self._tokenizer.backend_tokenizer.encode(spaced, add_special_tokens=False)
        found = zip(encoded.ids, encoded.offsets, encoded.word_ids, strict=True)
        return [WrittenPiece(piece, start - bisect.bisect_left(gaps, start), word) for piece, (start, _), word in found]

    def framed(self, inner: Encoding) -> Encoding:
        """Between the model's special tokens."""
        owners = (*[-1] * len(self._opening), *inner.owners, *[-1] * len(self._closing))
        shared = tuple((word, place + len(self._opening)) for word, place in inner.shared)
        return Encoding((*self._opening, *inner.ids, *self._closing), owners, shared, inner.cuts)

    @property
    def frame(self) -> tuple[int, ...]:
        """The special tokens that every text gets."""
        return (*self._opening, *self._closing)

    @functools.cached_property
    def word_starts(self) -> frozenset[int]:
        """The pieces that carry the space before a word. None do in BERT's vocabulary."""
        tokens = self._tokenizer.backend_tokenizer.get_vocab()
        spaced = frozenset(piece for token, piece in tokens.items() if token.startswith(("Ġ", "▁")))
        return spaced if self.word_ids("a", False)[0] in spaced else frozenset()

    def pieces(self, written: WrittenWords) -> list[list[str]]:
        """Of each word, by their names."""
        encoding = self.encode(written)
        names = self._tokenizer.convert_ids_to_tokens(list(encoding.ids))
        found: list[list[str]] = [[] for _ in written.words]
        for word, place in (*zip(encoding.owners, range(len(encoding)), strict=True), *encoding.shared):
            if word >= 0:
                found[word].append(names[place])
        return found

    def _spell(self, piece: int) -> str:
        return str(self._tokenizer.decode([piece]).strip())

    def is_whole_word(self, piece: int, *, first: bool) -> bool:
        return self.spell(piece).isalpha() and self.stands_alone(piece, first=first)

    def stands_alone(self, piece: int, *, first: bool) -> bool:
        """Whether the piece is what its spelling becomes as a word or a mark of its own."""
        word = self.spell(piece)
        return bool(word) and piece not in self.special_ids and self.word_ids(word, first) == (piece,)

    def can_spell(self, word: str) -> bool:
        return self._tokenizer.unk_token_id not in self.word_ids(word, False)

    def hardly_knows(self, word: str) -> bool:
        """Whether the word is unknown, or has to be spelt out letter by letter."""
        return not self.can_spell(word) or len(self.word_ids(word, False)) >= len(word) > 2
