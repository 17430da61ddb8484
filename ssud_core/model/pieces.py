"""From words to the model's pieces, keeping track of which piece belongs to which word."""

import bisect
import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ssud_core.errors import InputError, ModelError
from ssud_core.syntax.punctuation import starts_with_closing_mark

_CLITIC = re.compile(r"%|n['’]t|['’](s|m|d|re|ve|ll)", re.IGNORECASE)
"""What English word splitting takes off the end of a word."""


@dataclass(frozen=True)
class Encoding:
    ids: tuple[int, ...]
    owners: tuple[int, ...]
    """For each piece, the position of its word; -1 for the special tokens at either end."""

    def __len__(self) -> int:
        return len(self.ids)

    def filled(self, pieces: Mapping[int, int]) -> "Encoding":
        """With every piece of some words replaced, by the words' positions."""
        ids = (pieces.get(owner, piece) for piece, owner in zip(self.ids, self.owners, strict=True))
        return Encoding(tuple(ids), self.owners)

    def replaced(self, position: int, piece: int) -> "Encoding":
        """With a word of one piece at this position."""
        start = self.owners.index(position)
        stop = start + self.owners.count(position)
        return Encoding((*self.ids[:start], piece, *self.ids[stop:]), self.owners[: start + 1] + self.owners[stop:])


@dataclass(frozen=True)
class WrittenPiece:
    id: int
    start: int
    """Its first character in the text."""
    word: int
    """Which of the tokenizer's own words it belongs to."""


class Vocabulary:
    """Encodes each word by itself, so that no word can vanish or shift against the attention."""

    def __init__(self, tokenizer: Any, max_pieces: int, start: int | None = None) -> None:
        """`start` is a causal model's start token. A masked model has none, and frames a sentence in its own way."""
        self._tokenizer = tokenizer
        self.max_pieces, self.start = max_pieces, start
        self._special = list(tokenizer.all_special_tokens)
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
        is_attached = starts_with_closing_mark(word) or _CLITIC.fullmatch(word)
        is_unspaced = first or (self.start is not None and is_attached)
        ids = self._tokenizer.encode(word if is_unspaced else self._space + word, add_special_tokens=False)
        return tuple(ids) or (self._tokenizer.unk_token_id,)

    def encode(self, words: Sequence[str], *, masked: Sequence[int] = ()) -> Encoding:
        """Each word at a position in `masked` becomes one mask token."""
        ids, owners = list(self._opening), [-1] * len(self._opening)
        for position, word in enumerate(words):
            pieces = (self.mask,) if position in masked else self.word_ids(word, position == 0)
            ids += pieces
            owners += [position] * len(pieces)
        ids += self._closing
        if len(ids) > self.max_pieces:
            raise InputError(
                f"This sentence makes {len(ids):,} word pieces, and the model reads at most {self.max_pieces}. "
                "Shorten or split it."
            )
        return Encoding(tuple(ids), (*owners, *[-1] * len(self._closing)))

    def written(self, text: str) -> list[WrittenPiece]:
        """The pieces of a text of any length, with its own spaces."""
        typed = re.finditer("|".join(map(re.escape, self._special)), text)  # a typed [MASK] is text
        cuts = [0, *(found.start() + 1 for found in typed), len(text)]
        gaps = [cut + earlier for earlier, cut in enumerate(cuts[1:-1])]
        spaced = " ".join(text[start:stop] for start, stop in itertools.pairwise(cuts))
        if not hasattr(self._tokenizer, "backend_tokenizer"):
            raise ModelError("Surprisal needs a tokenizer that tells where each piece stands: a tokenizer.json.")
        encoded = self._tokenizer.backend_tokenizer.encode(spaced, add_special_tokens=False)
        found = zip(encoded.ids, encoded.offsets, encoded.word_ids, strict=True)
        return [WrittenPiece(piece, start - bisect.bisect_left(gaps, start), word) for piece, (start, _), word in found]

    def framed(self, ids: Sequence[int]) -> Encoding:
        """Pieces between the model's special tokens, each as a word of its own."""
        owners = (*[-1] * len(self._opening), *range(len(ids)), *[-1] * len(self._closing))
        return Encoding((*self._opening, *ids, *self._closing), owners)

    @functools.cached_property
    def word_starts(self) -> frozenset[int]:
        """The pieces that carry the space before a word. None do in BERT's vocabulary."""
        tokens = self._tokenizer.backend_tokenizer.get_vocab()
        spaced = frozenset(piece for token, piece in tokens.items() if token.startswith(("Ġ", "▁")))
        return spaced if self.word_ids("a", False)[0] in spaced else frozenset()

    def pieces(self, words: Sequence[str]) -> list[list[str]]:
        return [
            self._tokenizer.convert_ids_to_tokens(list(self.word_ids(word, position == 0)))
            for position, word in enumerate(words)
        ]

    def _spell(self, piece: int) -> str:
        return str(self._tokenizer.decode([piece]).strip())

    def is_whole_word(self, piece: int, *, first: bool) -> bool:
        """Whether the piece is alphabetic and is what its spelling becomes as a word of its own."""
        word = self.spell(piece)
        return word.isalpha() and self.word_ids(word, first) == (piece,)

    def hardly_knows(self, word: str) -> bool:
        """Whether the word is unknown, or has to be spelt out letter by letter."""
        ids = self.word_ids(word, False)
        return self._tokenizer.unk_token_id in ids or len(ids) >= len(word) > 2
