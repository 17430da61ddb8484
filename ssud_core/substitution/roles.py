"""The model and the tagger that some settings call for. Neither is loaded until it is needed."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ssud_core.base.progress import Progress, silent
from ssud_core.base.settings import DEFAULT_MODEL, MULTILINGUAL_MODEL, Settings, check_choice
from ssud_core.errors import InputError, ModelError, excerpt
from ssud_core.io.fitted import Fitted, read_fitted, shipped_path
from ssud_core.model.hub import ModelFiles, locate
from ssud_core.readout.recipes import Procedure
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.syntax.slots import Candidate
from ssud_core.tagging import TAGGERS, Tagger, fill_tags
from ssud_core.tagging.external import EXTERNAL, Spacy, Stanza

if TYPE_CHECKING:
    from ssud_core.model.language_model import LanguageModel

_MODELS_IN_MEMORY = 3


@functools.lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load(files: ModelFiles, device: str, precision: str) -> "LanguageModel":
    from ssud_core.model.language_model import LanguageModel

    return LanguageModel.load(files, device=device, precision=precision)


class Engine:
    def __init__(self, settings: Settings, choose_precision: Callable[[], str]) -> None:
        self.settings = settings
        self.progress: Progress = silent
        """Whoever is waiting for the work in hand."""
        self._choose_precision = choose_precision
        self.has_run = False
        self._external: Stanza | Spacy | None = None
        self._fitted: Fitted | None = None
        self._located: dict[str, ModelFiles] = {}
        if settings.tagger in EXTERNAL:
            self._external = EXTERNAL[settings.tagger](settings.lang)
        elif settings.tagger == "builtin":
            # Only the multilingual tagger may read another language than English.
            hosts = [settings.model, DEFAULT_MODEL] if settings.lang == "en" else [MULTILINGUAL_MODEL]
            self._fitted = read_fitted(next(filter(None, (shipped_path("tagger", host) for host in hosts))), "tagger")
        elif settings.tagger.endswith(".npz") or Path(settings.tagger).is_file():
            self._fitted = self._read(Path(settings.tagger), "tagger")
        else:
            check_choice("tagger", settings.tagger, TAGGERS)

    def weights(self, kind: str) -> Fitted:
        """The user's file, or else the shipped one for the model."""
        settings = self.settings
        path = Path(settings.weights) if settings.weights else shipped_path(kind, settings.model)
        if path is None:
            raise ModelError(
                f"No weights for {kind} come with {settings.model}. "
                f"Fit them with `ssud fit {kind} FILE --model {settings.model}`, and give them with --weights."
            )
        return self._read(path, kind)

    def _read(self, path: Path, kind: str) -> Fitted:
        fitted = read_fitted(path, kind)
        if fitted.model != self.settings.model:
            raise ModelError(f"{path} was fitted on {fitted.model}, and cannot be used with {self.settings.model}.")
        return fitted

    def _locate(self, name: str) -> ModelFiles:
        if name not in self._located:
            self._located[name] = locate(name, self.progress)
        return self._located[name]

    def _loaded(self, name: str) -> "LanguageModel":
        files = self._locate(name)
        if not self.has_run:
            self.progress("Loading the model", 0)
        model = _load(files, self.settings.device, self.precision)
        self.has_run = True
        return model

    @functools.cached_property
    def precision(self) -> str:
        return self._choose_precision() if self.settings.precision == "auto" else self.settings.precision

    @property
    def files(self) -> ModelFiles:
        return self._locate(self.settings.model)

    @property
    def model(self) -> "LanguageModel":
        return self._loaded(self.settings.model)

    @property
    def is_fast(self) -> bool:
        """Whether the fast approximation was asked for, and can serve the model."""
        return self.settings.fast and self.files.in_bert_family

    @property
    def borrows_tagger(self) -> bool:
        """Whether the built-in tagger has to run on another model than the one being studied."""
        return self._fitted is not None and self._fitted.model != self.settings.model

    @property
    def tagger_name(self) -> str:
        if self._fitted and self.borrows_tagger:
            return f"builtin, on {self._fitted.model}"
        return self._external.name if self._external else Path(self.settings.tagger).name

    @property
    def tagger_identity(self) -> Any:
        return self._fitted.digest if self._fitted else self._external.identity if self._external else None

    def tagger(self) -> Tagger | None:
        if self._fitted is None:
            return self._external
        from ssud_core.tagging.linear import LinearTagger

        return LinearTagger(self._fitted, self._loaded(self._fitted.model))

    def tagged(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        lacking = [sentence.readings for sentence in sentences if None in sentence.tags]
        if not lacking or (tagger := self.tagger()) is None:
            return list(sentences)
        guesses = iter(tagger.tag(lacking))
        return [fill_tags(sentence, next(guesses)) if None in sentence.tags else sentence for sentence in sentences]

    def checked(self, sentence: Sentence) -> Sentence:
        """Refuse a sentence that is too long for the model; note one whose words it does not know."""
        vocabulary = self.model.vocabulary
        vocabulary.encode(sentence.readings)
        words = [sentence.words[position].reading for position in sentence.content]
        if 2 * sum(map(vocabulary.hardly_knows, words)) > len(words):
            return sentence.with_notes(
                f"{self.settings.model} hardly knows these words, so the tree means little. "
                "Choose a model for their language."
            )
        return sentence

    def stored(self, sentences: Sequence[Sentence], procedure: Procedure, k: int, depth: int) -> list[StoredAttention]:
        """Run the model on tagged sentences and their substitutions, up to layer `depth`."""
        from ssud_core.substitution.reader import Reader
        from ssud_core.substitution.search import Substituter
        from ssud_core.tagging.linear import LinearTagger

        model = self.model
        tagger = self.tagger() if k and procedure.uses_tags else None
        in_pass = tagger if isinstance(tagger, LinearTagger) and not self.borrows_tagger else None
        reader = Reader(model, procedure, depth, in_pass)
        read = [[sentence.words[position].reading for position in procedure.span(sentence)] for sentence in sentences]
        targets = list(reader.targets([model.vocabulary.encode(words) for words in read]))
        substituter = Substituter(reader, None if in_pass else tagger, self.settings.lang, self.is_fast)
        return [
            StoredAttention(
                sentence=sentence,
                procedure=procedure,
                k=k,
                slots=tuple(slots),
                pieces=tuple(map(tuple, model.vocabulary.pieces(sentence.readings))),
                target=target.matrices,
                substituted=np.array(vectors, dtype=np.float32).reshape(-1, 2, *target.matrices.shape[:3]),
            )
            for sentence, target, (slots, vectors) in zip(
                sentences, targets, substituter.run(sentences, targets, k, self.progress), strict=True
            )
        ]

    def with_substitute(self, stored: StoredAttention, position: int, word: str) -> StoredAttention:
        """Add a user's own substitute, with no tag check."""
        from ssud_core.substitution.reader import Probe, Reader

        if position not in stored.span:
            raise InputError("Only a word that is in the tree can be given a substitute.")
        if len(word.split()) != 1:
            raise InputError(f"A substitute must be one word, and {excerpt(word)} is not.")
        slot = stored.slots[position]
        if word in (candidate.word for candidate in slot.accepted):
            return stored
        model, index = self.model, stored.span.index(position)
        words = [word if other == position else stored.sentence.words[other].reading for other in stored.span]
        probe = Probe(model.vocabulary.encode(words), index, None)
        reader = Reader(model, stored.procedure, len(stored.target))
        [(_, vectors)] = reader.probes([probe])
        slots = list(stored.slots)
        slots[position] = replace(slot, candidates=(*slot.candidates, Candidate(word, None)), reason=None)
        place = int((stored.owners <= index).sum())
        return replace(stored, slots=tuple(slots), substituted=np.insert(stored.substituted, place, vectors, 0))
