"""The small network of the method `weighted`. One design serves masked and causal models.

It guesses the arcs twice. In between, each word learns of its likely head and dependents, and each pair of the likely
arcs that it would cross. The second guess is still a score for each arc, so sums over trees stay exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from ssud_core.io.fitted import Arrays
from ssud_core.model.features import Bands
from ssud_core.sentence import UPOS

NOT_GIVEN = 0
"""For a tag or a language. The others are numbered from 1."""
_WORD, _PAIR, _LABEL = 256, 96, 128
_FARTHEST = 12
_DROPOUT = 0.25


def bands_of(layers: int) -> Bands:
    """The lower, middle and upper third."""
    ends = [round(layers * thirds / 3) for thirds in range(4)]
    return [range(ends[n] + 1, ends[n + 1] + 1) for n in range(3) if ends[n] < ends[n + 1]]


def tag_number(tag: str | None) -> int:
    return UPOS.index(tag) + 1 if tag in UPOS else NOT_GIVEN


def language_number(language: str, languages: Sequence[str]) -> int:
    """A network that knows one language is not told of it."""
    return languages.index(language) + 1 if language in languages and len(languages) > 1 else NOT_GIVEN


class Guess(NamedTuple):
    first_arcs: Tensor
    arcs: Tensor
    """Log probabilities of each word's head, with being the root on the diagonal: [sentences, dependent, head]."""
    pairs: Tensor
    """[sentences, dependent, head, width]"""
    words: Tensor
    """[sentences, words, width]"""


class _Context(nn.Module):
    """Each word with the rest of the sentence, which a causal model's state lacks."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_WORD, _WORD // 2, batch_first=True, bidirectional=True)
        self.norm = nn.LayerNorm(_WORD)
        self.drop = nn.Dropout(_DROPOUT)

    def forward(self, words: Tensor, is_word: Tensor) -> Tensor:
        if is_word.all():  # much quicker to fit than packed
            read = self.lstm(self.drop(words))[0]
        else:
            packed = pack_padded_sequence(self.drop(words), is_word.sum(1), batch_first=True, enforce_sorted=False)
            read = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]
        in_context: Tensor = self.norm(words + 2 * read)
        return in_context


class _Arcs(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.roles = nn.Linear(_WORD, 4 * _PAIR)
        self.arc = nn.Linear(_PAIR, 1)
        self.root = nn.Linear(_WORD, 1)

    def forward(self, words: Tensor, pairs: Tensor, is_word: Tensor) -> tuple[Tensor, Tensor]:
        """As in `Guess`: the arcs, and the pairs."""
        dependent, head, seeking, offering = self.roles(words).chunk(4, -1)
        pairs = (pairs + dependent[:, :, None]).add_(head[:, None]).relu_()
        arcs = self.arc(pairs)[..., 0] + seeking @ offering.mT / _PAIR**0.5
        arcs = arcs.diagonal_scatter(self.root(words)[..., 0], 0, 1, 2)
        return arcs.where(is_word[:, None], -torch.inf).log_softmax(-1), pairs


class PairNetwork(nn.Module):
    """With no `heads` it reads no attention, and with no `width` no states."""

    centre: Tensor
    spread: Tensor

    def __init__(self, heads: int, width: int, labels: int, languages: Sequence[str]) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.word_by_states = nn.Linear(width, _WORD) if width else None
        self.word_by_attention = nn.Linear(2 * heads, _WORD) if heads else None
        self.pair_by_attention = nn.Linear(heads, 2 * _PAIR) if heads else None
        self.given_tag = nn.Embedding(1 + len(UPOS), _WORD, NOT_GIVEN)
        self.language = nn.Embedding(1 + language_number(languages[-1], languages), _WORD, NOT_GIVEN)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, _PAIR)
        self.first_context, self.first_arcs = _Context(), _Arcs()
        self.message = nn.Linear(_WORD + _PAIR, _WORD)
        self.gather = nn.Linear(3 * _WORD, _WORD)
        self.pair_by_arcs = nn.Linear(4, _PAIR)
        self.second_context, self.second_arcs = _Context(), _Arcs()
        self.label_roles = nn.Linear(_WORD, 4 * _LABEL)
        self.label_by_pair = nn.Linear(_PAIR, _LABEL)
        self.label = nn.Linear(_LABEL, labels)
        self.tag = nn.Linear(_WORD, len(UPOS))
        self.drop = nn.Dropout(_DROPOUT)
        nn.init.zeros_(self.language.weight)
        nn.init.zeros_(self.distance.weight)

    def standardise(self, states: Tensor) -> None:
        """From [words, width]. A few of a model's dimensions dwarf the others."""
        if self.word_by_states:
            self.centre, self.spread = states.float().mean(0), states.float().std(0, correction=0).clamp(min=1e-3)

    def forward(self, attention: Tensor, states: Tensor, tags: Tensor, languages: Tensor, sizes: Tensor) -> Guess:
        """`tags` are [sentences, words], and the last two [sentences]. Shorter sentences are padded with zeros."""
        is_word = torch.arange(tags.shape[1]) < sizes[:, None]
        words, pairs = self._read(attention, states)
        given = self.given_tag(tags) + self.language(languages)[:, None]
        words = self.first_context(words + given, is_word)
        first_arcs, first_pairs = self.first_arcs(self.drop(words), pairs, is_word)
        chances = first_arcs.exp() * is_word[:, :, None]
        words = self.second_context(words + self._from_neighbours(words, first_pairs, chances), is_word)
        pairs = self.pair_by_arcs(_surroundings(chances.detach())).add_(pairs)
        arcs, pairs = self.second_arcs(self.drop(words), pairs, is_word)
        return Guess(first_arcs, arcs, pairs, self.drop(words))

    def labels(self, guess: Guess, heads: Tensor | None = None) -> Tensor:
        """Scores for every pair: [sentences, dependent, head, labels]. With `heads`, for one head of each word."""
        roles, pairs = self.label_roles(guess.words), guess.pairs
        own, others = roles[:, :, None].chunk(2, -1)[0], roles[:, None].chunk(2, -1)[1]
        if heads is not None:
            chosen = heads[:, :, None, None]
            others, pairs = others.take_along_dim(chosen, 2), pairs.take_along_dim(chosen, 2)
        (dependent, seeking), (head, offering) = own.chunk(2, -1), others.chunk(2, -1)
        hidden = self.label_by_pair(pairs).addcmul_(seeking, offering).add_(dependent).add_(head)
        scores: Tensor = self.label(hidden.relu_())
        return scores

    def _read(self, attention: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """What the model says of each word, and of each pair."""
        places = torch.arange(states.shape[1])
        pairs = self.distance((places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
        words = torch.zeros(*states.shape[:2], _WORD)
        if self.word_by_states:
            words = words + self.word_by_states(self.drop((states.float() - self.centre) / self.spread))
        if self.word_by_attention and self.pair_by_attention:
            attention = attention.float()
            strengths = (attention + 3e-4).log_().mul_(0.5).add_(2.5).add_(attention, alpha=2)
            paid, received = self.pair_by_attention(strengths).chunk(2, -1)
            pairs = (paid + pairs).add_(received.transpose(1, 2))
            to_itself, to_words = strengths.diagonal(0, 1, 2).mT, 3 * attention.sum(2) - 1.5
            words = words + self.word_by_attention(self.drop(torch.cat([to_itself, to_words], -1)))
        return nn.functional.gelu(words), pairs

    def _from_neighbours(self, words: Tensor, pairs: Tensor, chances: Tensor) -> Tensor:
        """What each word learns from its likely head and dependents."""
        own_arc = (chances[:, :, None] @ pairs)[:, :, 0]
        messages = self.drop(self.message(torch.cat([words, own_arc], -1)).relu())
        links = chances * (1 - torch.eye(chances.shape[1]))
        gathered: Tensor = self.gather(torch.cat([messages, links @ messages, links.mT @ messages], -1))
        return gathered


def _surroundings(chances: Tensor) -> Tensor:
    """For each arc: its chance, its reverse's, that of a path of two arcs back, and how many arcs it would cross."""
    links = chances * (1 - torch.eye(chances.shape[1]))
    crossed = expected_crossings(chances)
    return 2 * torch.stack([chances, links.mT, (links @ links).mT, crossed.clamp(max=1) + crossed / 8], -1)


def expected_crossings(chances: Tensor) -> Tensor:
    """The arcs from a word strictly between a pair to a word outside it, the root's included."""
    places = torch.arange(chances.shape[1])
    ends = chances + chances.mT * (1 - torch.eye(len(places)))
    is_before = places[:, None] < places
    # [sentences, word between, end of the pair]
    to_earlier = (ends.cumsum(2) - ends) * is_before.T
    to_later = (ends.flip(2).cumsum(2).flip(2) - ends + ends.diagonal(0, 1, 2)[:, :, None]) * is_before
    crossed = to_earlier.mT @ is_before.float() + is_before.float() @ to_later
    return crossed + crossed.mT


def load_network(arrays: Arrays) -> PairNetwork:
    heads = arrays["pair_by_attention.weight"].shape[1] if "pair_by_attention.weight" in arrays else 0
    network = PairNetwork(heads, len(arrays["centre"]), len(arrays["labels"]), arrays["languages"].tolist())
    network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in network.state_dict()})
    return network.eval().requires_grad_(False)


def arrays_of(network: PairNetwork) -> Arrays:
    return {name: value.half().numpy() for name, value in network.state_dict().items()}
