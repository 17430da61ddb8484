"""Stanza and spaCy pipelines, as taggers and as supervised reference parsers."""

import functools
import importlib.metadata
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ssud_core.base.settings import Settings
from ssud_core.errors import ModelError, first_line
from ssud_core.model.hub import fingerprint
from ssud_core.sentence import UPOS

Attachments = list[tuple[int | None, str]]
"""Each word's head, None for the root, and its label."""


def _universal(tag: str | None) -> str:
    return tag if tag and tag in UPOS else "X"


def _version(package: str) -> str:
    return next((found.version for found in importlib.metadata.distributions(name=package)), "missing")


@functools.lru_cache(maxsize=2)
def _load_stanza(lang: str, folder: str | None, package: str, processors: str, device: str) -> Any:
    try:
        import stanza
    except ImportError as error:
        raise ModelError("Stanza is not installed. Install it with: python -m pip install stanza") from error
    from ssud_core.model.devices import choose_device

    chosen = choose_device(device)
    try:
        pipeline = stanza.Pipeline(
            lang,
            **({"dir": folder} if folder else {}),
            package=package,
            processors=processors,
            tokenize_pretokenized=True,
            download_method=None,
            device="cpu" if (device, chosen.type) == ("auto", "mps") else str(chosen),  # MPS only if it is asked for
            verbose=False,
        )
        if not set(processors.split(",")) <= set(pipeline.processors):
            raise ValueError("a processor is missing")
    except (OSError, ValueError, KeyError) as error:
        command = f"import stanza; stanza.download('{lang}', package='{package}')"
        raise ModelError(f'Stanza has no models for {lang} here. Get them with: python -c "{command}"') from error
    return pipeline


class Stanza:
    """The paper's tagger. STANZA_RESOURCES_DIR and SSUD_STANZA_PACKAGE choose the models."""

    def __init__(self, settings: Settings) -> None:
        self.lang, self.device = settings.lang, settings.device
        self.folder = os.environ.get("STANZA_RESOURCES_DIR")
        self.package = os.environ.get("SSUD_STANZA_PACKAGE", "default")
        self.name = f"stanza {_version('stanza')} ({self.lang} {self.package})"
        self.identity = [self.name, self.folder]

    def _run(self, processors: str, sentences: Sequence[Sequence[str]]) -> list[Any]:
        pipeline = _load_stanza(self.lang, self.folder, self.package, processors, self.device)
        return [found.words for found in pipeline([list(words) for words in sentences]).sentences]

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[_universal(word.upos) for word in words] for words in self._run("tokenize,pos", sentences)]

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[tuple[list[str], Attachments]]:
        return [
            (
                [_universal(word.upos) for word in words],
                [(word.head - 1 if word.head else None, word.deprel) for word in words],
            )
            for words in self._run("tokenize,pos,lemma,depparse", sentences)
        ]


@functools.lru_cache(maxsize=2)
def _load_spacy(model: str) -> Any:
    import spacy

    try:
        return spacy.load(model, exclude=["ner", "lemmatizer"])
    except OSError as error:
        raise ModelError(f"spaCy has no {model} here. Get it with: python -m spacy download {model}") from error
    except ValueError as error:
        raise ModelError(f"spaCy cannot load {model}: {first_line(error)}") from error


class Spacy:
    """SSUD_SPACY_MODEL names another pipeline than the language's small one, or its folder."""

    def __init__(self, settings: Settings) -> None:
        lang = settings.lang
        self.model = os.environ.get("SSUD_SPACY_MODEL") or f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_sm"
        folder = Path(self.model)
        self.name = f"spacy {_version('spacy')} ({folder.name})"
        self.identity = [self.name, fingerprint(folder) if folder.is_dir() else _version(self.model)]

    def _run(self, sentences: Sequence[Sequence[str]], needs: str) -> list[Any]:
        from spacy.tokens import Doc

        pipeline = _load_spacy(self.model)
        given = (
            Doc(pipeline.vocab, list(words), sent_starts=[index == 0 for index in range(len(words))])
            for words in sentences
        )
        docs = list(pipeline.pipe(given))
        if not all(doc.has_annotation(needs) for doc in docs):
            raise ModelError(f"The spaCy pipeline {self.model} gives no {'tags' if needs == 'POS' else 'trees'}.")
        return docs

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        # Rules that tell AUX from VERB read the parse, so the parser stays on.
        return [[_universal(token.pos_) for token in doc] for doc in self._run(sentences, "POS")]

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[tuple[list[str], Attachments]]:
        return [
            ([_universal(token.pos_) for token in doc], [(None if t.head == t else t.head.i, t.dep_) for t in doc])
            for doc in self._run(sentences, "DEP")
        ]


EXTERNAL: dict[str, type[Stanza | Spacy]] = {"stanza": Stanza, "spacy": Spacy}
