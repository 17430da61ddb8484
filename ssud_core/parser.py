"""The front door of the Python library."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from ssud_core.analysis import Analysis, exploration_of
from ssud_core.base.door import PathName, door, instance_of
from ssud_core.base.settings import DEFAULT_K, Settings
from ssud_core.errors import InputError
from ssud_core.io.characters import NO_BREAK
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.text import TextOptions, read_text
from ssud_core.running.cache import Cache
from ssud_core.running.corpus import serial, streamed
from ssud_core.running.incremental import prefix_trees
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence, in_order
from ssud_core.syntax.surprisal import Surprisal, SurprisalOptions
from ssud_core.tree import Tree


def _input(given: Any) -> str | Sentence:
    return given if isinstance(given, str | Sentence) else Sentence.from_words(list(in_order(given)))


def _inputs(given: Any) -> Iterator[Any]:
    """An open file gives its lines, of which the blank ones hold no sentence."""
    if isinstance(given, str | Sentence):
        return iter([given])
    if isinstance(given, io.IOBase) and ".conll" in str(getattr(given, "name", "")).lower():
        raise InputError("An open file is read as plain text. For a treebank, pass read_treebank(path).")
    return (item for item in in_order(given) if not isinstance(item, str) or item.strip("\ufeff").strip())


Input = Annotated[str | Sequence[str] | Sentence, "text, a list of words or a Sentence", _input]
Inputs = Annotated[Iterable[Input], "a list of sentences, an open file or read_treebank(path)", _inputs]
_WORD = re.compile(rf"\S+([ {NO_BREAK}]\S+)*")


class Parser:
    """Induces trees with one model and one method. The model loads on first use.

    The arguments are the command line's options of the same names; `cache` may also name a folder.
    Use a parser from one thread at a time.
    """

    @door
    def __init__(
        self,
        model: PathName | None = None,
        *,
        proposer: PathName | None = None,
        untrained: int | None = None,
        method: str = Settings.method,
        recipe: str = Settings.recipe,
        punctuation: str = Settings.punctuation,
        tagger: PathName = Settings.tagger,
        weights: PathName | None = None,
        lang: str = Settings.lang,
        device: str = Settings.device,
        precision: str = Settings.precision,
        fast: bool = Settings.fast,
        constrain: bool = Settings.constrain,
        cache: bool | PathName = True,
        spaces: bool = TextOptions.spaces,
        notation: bool = TextOptions.notation,
    ) -> None:
        self._text_options = TextOptions(spaces=spaces, notation=notation)
        settings = Settings(
            model=os.fspath(model or ""),
            proposer=os.fspath(proposer or ""),
            untrained=untrained,
            method=method,
            recipe=recipe,
            punctuation=punctuation,
            tagger=os.fspath(tagger),
            weights=os.fspath(weights or ""),
            lang=lang,
            device=device,
            precision=precision,
            fast=fast,
            constrain=constrain,
        )
        self._pipeline = Pipeline(
            settings, Cache(Path(cache).expanduser() if isinstance(cache, str) else None) if cache else None
        )

    @door
    def analyze(self, sentence: Input, *, k: int = DEFAULT_K) -> Analysis:
        """Run the model once, for every layer and every k up to this one."""
        return Analysis(self._pipeline.explore(self._one(sentence), k))

    @door
    def add_substitute(
        self, analysis: Annotated[Analysis, "a result of analyze", instance_of(Analysis)], position: int, word: str
    ) -> Analysis:
        """A copy of `analysis` with your own substitute, which counts at every k above 0."""
        return Analysis(self._pipeline.with_substitute(exploration_of(analysis), position, word))

    @door
    def parse(
        self, sentence: Input, *, k: int | None = None, layer: int | None = None, root: int | None = None
    ) -> Tree:
        """One tree, computing no more than it needs."""
        if root is not None:
            self._pipeline.check_options("root")
        cells = self._pipeline.cells(None if k is None else [k], None if layer is None else [layer])
        return self._pipeline.score([self._one(sentence)], cells)[0].tree(cells[0], root)

    @door
    def parse_many(self, sentences: Inputs, *, k: int | None = None, layer: int | None = None) -> Iterator[Tree]:
        """Trees, lazily and in order. Text that holds several sentences gives a tree for each."""
        [cell] = self._pipeline.cells(None if k is None else [k], None if layer is None else [layer])
        read = with_unique_ids(sentence for given in sentences for sentence in self._read(given))
        for grid in streamed(self._pipeline, (each for each in read if isinstance(each, Sentence)), [cell]):
            if isinstance(grid, InputError):
                raise grid
            yield grid.tree(cell)

    @door
    def parse_prefixes(self, sentence: Input, *, k: int | None = None, layer: int | None = None) -> list[Tree]:
        """A tree for the first word, the first two, and so on. None is made with sight of a later word."""
        [cell] = self._pipeline.cells(None if k is None else [k], None if layer is None else [layer])
        return prefix_trees(self._one(sentence), serial(self._pipeline), cell)

    @door
    def surprisal(self, sentence: Input, *, start_token: bool = True, word_boundary: bool = False) -> Surprisal:
        """Of each word, in bits: exact for a causal model, and a pseudo-log-likelihood for a masked one."""
        options = SurprisalOptions(start_token=start_token, word_boundary=word_boundary)
        return SurprisalReader(self._pipeline, options).sentences([self._one(sentence)])[0]

    def _read(self, given: Input) -> list[Sentence]:
        if isinstance(given, str):
            return read_text(given, lang=self._pipeline.settings.lang, options=self._text_options)
        sentence = given if isinstance(given, Sentence) else Sentence.from_words(given)
        if not sentence.words or any(not _WORD.fullmatch(form) for form in sentence.forms):
            raise InputError(
                "A sentence needs at least one word, and no word may be empty or hold a tab or line break."
            )
        return [sentence]

    def _one(self, given: Input) -> Sentence:
        first, *rest = self._read(given)
        if rest:
            raise InputError(f"This text holds {len(rest) + 1} sentences. Use parse_many, or pass a list of words.")
        return first
