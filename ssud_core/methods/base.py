"""What every method declares and provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.heads import AttentionHead, read_heads
from ssud_core.base.progress import Progress
from ssud_core.base.settings import DEFAULT_K, OPTIONS
from ssud_core.base.wording import listed
from ssud_core.decoding.distribution import TreeKind
from ssud_core.decoding.labelling import LabelScores
from ssud_core.io.fitted import Arrays, Fitted, weights_for
from ssud_core.readout.recipes import Readout
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.substitution.roles import Roles
from ssud_core.syntax.provenance import Calibration, FittedWeights

MODEL_OPTIONS = frozenset(name for name, option in OPTIONS.items() if option.applies_to == "models")
SUBSTITUTION_OPTIONS = frozenset(["k", "proposer"])


@dataclass(frozen=True, kw_only=True)
class Fitter:
    """What `ssud fit KIND` needs to know. The work is done by `fit` in the module `fitting.KIND`."""

    kind: str
    needs_trees: bool = False
    options: frozenset[str] = frozenset()
    """Those that it takes, of k, reads, adapt and tagger."""
    format: int = 1
    """Of the files that it writes."""
    table: Callable[[Arrays], list[dict[str, object]]] | None = None
    """What to show of the result."""


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    title: str
    """Its name in plain words."""
    summary: str
    supervision: str
    """What it was given, in whole sentences."""
    account: str = ""
    """How it works, in whole sentences for a paper's methods section. `{reads}` is what its weights read."""
    options: frozenset[str]
    """What applies to it. Any other option is refused."""
    scorer: "type[Scorer]"
    kind: TreeKind = field(default_factory=TreeKind)
    """Directed trees are labelled too."""
    fitter: Fitter | None = None
    """For a method that needs a file from `ssud fit`."""
    is_side_experiment: bool = False
    """Whether it is one of the paper's other experiments, which lists put last and together."""
    needs_masked_model: bool = False
    checks_tags: bool = True
    """Whether a substitute must have its word's part of speech, given a tagger."""
    temperature: float | None = None
    """For a method with probabilities: the one for weights that bring none of their own."""
    default_k: int = DEFAULT_K
    recipes: "Mapping[str, Method]" = field(default_factory=dict)

    @property
    def has_probabilities(self) -> bool:
        return self.temperature is not None

    @property
    def is_parser(self) -> bool:
        """Whether its trees are directed and have probabilities."""
        return self.kind.directed and self.has_probabilities

    @property
    def default_ks(self) -> list[int]:
        """For runs that take several. Target-only costs nothing more."""
        return [0, self.default_k] if "k" in self.options else []

    @property
    def is_explorable(self) -> bool:
        """Whether it gives an analysis, from which any k can be read."""
        return issubclass(self.scorer, ReadoutScorer)


@dataclass(frozen=True)
class Scored:
    sentence: Sentence
    matrices: Array
    """[k + 1, layers, words, words], with an axis of 1 where the method has no such option."""
    labels: LabelScores | None = None
    """For a directed method. If they differ with k, their `arcs` have a first axis for it."""
    substitutes: Sequence[Sequence[tuple[int, str]]] = ()
    """For each word, its substitutes, each with the smallest k that uses it."""


class Scorer(ABC):
    is_costly = True
    """Whether its results are worth caching."""
    passes_a_word = 0
    """Roughly how often it runs the model for each word, substitutes aside."""
    spans_punctuation = False
    tags_itself = False
    """Whether it takes sentences untagged, since its own pass over the model may give the tags."""
    parser_name: str | None = None

    def __init__(self, method: Method, roles: Roles) -> None:
        self.method, self.roles = method, roles
        self.fitted: Fitted | None = weights_for(method.fitter.kind, roles.settings) if method.fitter else None

    @property
    def kind(self) -> TreeKind:
        return self.method.kind

    @property
    def uses_tagger(self) -> bool:
        """If not, it makes its own tags."""
        return True

    @property
    def weights(self) -> FittedWeights | None:
        return FittedWeights(self.fitted.digest, self.fitted.source, self.fitted.model) if self.fitted else None

    @property
    def calibration(self) -> Calibration | None:
        if self.fitted and self.fitted.temperature:
            return Calibration(self.fitted.temperature, self.fitted.calibrated_on)
        return Calibration(self.method.temperature, None) if self.method.temperature else None

    @property
    def chosen_heads(self) -> Sequence[AttentionHead]:
        """Those that are read in place of a layer, if any."""
        named = read_heads(self.roles.settings.heads)
        return self.roles.reader.files().attention_heads(named) if named else ()

    def notes(self) -> list[str]:
        """Warnings that hold for all of its trees."""
        reader = self.roles.settings.reader
        notes = [] if reader.is_whole else self._intervention_notes()
        if reader.is_trained:
            return notes
        label = reader.whole.label
        notes.append(f"A control: {label} has random weights. Any tags and substitutes come from a trained model.")
        if self.fitted and self.fitted.model != label:
            notes.append("The read-out was fitted to the trained model. One fitted to this one is a stricter control.")
        return notes

    def _intervention_notes(self) -> list[str]:
        intervention = self.roles.reader.intervention()
        notes = intervention.notes()
        if self.fitted:
            notes.append("The read-out was fitted to the whole model, so a changed tree may be the read-out's failing.")
        if self.chosen_heads:
            if set(self.chosen_heads) <= set(intervention.silenced):
                notes.append("Every chosen attention head is silenced, so these trees mean nothing.")
        elif "layer" in self.method.options and (layers := intervention.silent_layers()):
            notes.append(f"A silenced layer has no attention, so a tree read there means nothing: {listed(layers)}.")
        return notes

    def words_read(self, sentence: Sentence) -> Sequence[int]:
        """The positions of those that the model is given."""
        return range(len(sentence))

    def identity(self) -> Any:
        """What its scores depend on besides their provenance, for the cache."""
        return None

    @abstractmethod
    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        """Scores for every k and layer up to these. Each sentence has a word that is not punctuation."""


class ReadoutScorer(Scorer):
    """Scores that a read-out takes from stored attention."""

    tags_itself = True

    @property
    @abstractmethod
    def readout(self) -> Readout: ...

    def words_read(self, sentence: Sentence) -> Sequence[int]:
        return self.readout.procedure.span(sentence)

    def identity(self) -> Any:
        return asdict(self.readout.procedure)

    def score(self, sentences: Sequence[Sentence], k: int, depth: int, progress: Progress) -> list[Scored]:
        found = self.roles.attention(sentences, self.readout.procedure, k, self.top_layer(depth), progress)
        return [self.read(stored, depth) for stored in found]

    def top_layer(self, depth: int) -> int | None:
        """How high the model has to run for scores up to this layer. None is all the way."""
        if heads := self.chosen_heads:
            return heads[-1][0]
        return None if self.readout.is_fitted else depth

    def read(self, stored: StoredAttention, depth: int) -> Scored:
        readout, sentence, weights = self.readout, stored.sentence, stored.up_to(range(stored.k + 1))
        layers: Sequence[int | None] = [None] if readout.is_fitted else range(1, depth + 1)
        head_sets = [self.chosen_heads] if self.chosen_heads else list(map(stored.heads_of, layers))
        scores = np.stack([readout.scores(stored, heads, weights) for heads in head_sets], 1)
        return Scored(sentence, readout.pair_scores(sentence, scores), readout.labels(sentence), stored.substitutes)
