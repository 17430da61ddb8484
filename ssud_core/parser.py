"""The entry point of the Python library."""

import inspect
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, ParamSpec

from ssud_core.analysis import Analysis, exploration_of
from ssud_core.base.argument_checks import PathName, Texts, WordPair, checks_arguments, instance_of
from ssud_core.base.settings import DEFAULT_K, OPTION_TYPES, OPTIONS, Settings
from ssud_core.errors import InputError
from ssud_core.io.characters import NO_BREAK
from ssud_core.io.sentences import with_unique_ids
from ssud_core.io.text import TextOptions, read_text
from ssud_core.phrases import Phrases
from ssud_core.running.best_parser import target_trees
from ssud_core.running.cache import Cache
from ssud_core.running.corpus import streamed
from ssud_core.running.exploring import explore, with_substitute
from ssud_core.running.fillers import fill, typed_slot
from ssud_core.running.frames import checked_grid, frame_fits
from ssud_core.running.incremental import prefix_trees
from ssud_core.running.phrases import PhraseTester
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.sentence import Sentence, in_order
from ssud_core.syntax.fillers import Fillers
from ssud_core.syntax.frames import FrameFits
from ssud_core.syntax.phrase import Replacement
from ssud_core.syntax.surprisal import Surprisal, SurprisalOptions
from ssud_core.tree import Tree

P = ParamSpec("P")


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


def _with_every_option(function: Callable[P, None]) -> Callable[P, None]:
    """Puts each of the settings in the place of `**options`, for `help` and for the check of the arguments."""
    *own, _ = inspect.signature(function).parameters.values()
    added = []
    for name, option in OPTIONS.items():
        kind, default = PathName if option.is_path else OPTION_TYPES[name], getattr(Settings, name)
        if default == "":
            kind, default = kind | None, None
        if name != "model":
            added.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    function.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return function


class Parser:
    """Induces trees with one model and one method. The model loads on first use.

    The arguments are the command line's options of the same names; `cache` may also name a folder.
    Use a parser from one thread at a time.
    """

    @checks_arguments
    @_with_every_option
    def __init__(
        self,
        model: PathName | None = None,
        *,
        cache: bool | PathName = True,
        spaces: bool = TextOptions.spaces,
        notation: bool = TextOptions.notation,
        **options: Any,
    ) -> None:
        self._text_options = TextOptions(spaces=spaces, notation=notation)
        given = {"model": model, **options}
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
        self._pipeline = Pipeline(
            settings, Cache(Path(cache).expanduser() if isinstance(cache, str) else None) if cache else None
        )

    @checks_arguments
    def analyze(self, sentence: Input, *, k: int = DEFAULT_K) -> Analysis:
        """Run the model once, for every layer and every k up to this one."""
        return Analysis(explore(self._pipeline, self._one(sentence), k))

    @checks_arguments
    def add_substitute(
        self, analysis: Annotated[Analysis, "a result of analyze", instance_of(Analysis)], position: int, word: str
    ) -> Analysis:
        """A copy of `analysis` with your own substitute, which counts at every k above 0."""
        return Analysis(with_substitute(self._pipeline, exploration_of(analysis), position, word))

    @checks_arguments
    def parse(
        self, sentence: Input, *, k: int | None = None, layer: int | None = None, root: int | None = None
    ) -> Tree:
        """One tree, computing no more than it needs."""
        if root is not None:
            self._pipeline.check_options("root")
        cell = self._pipeline.cell(k, layer)
        return self._pipeline.score([self._one(sentence)], [cell])[0].tree(cell, root)

    @checks_arguments
    def parse_many(self, sentences: Inputs, *, k: int | None = None, layer: int | None = None) -> Iterator[Tree]:
        """Trees, lazily and in order. Text that holds several sentences gives a tree for each."""
        cell = self._pipeline.cell(k, layer)
        read = with_unique_ids(sentence for given in sentences for sentence in self._read(given))
        for grid in streamed(self._pipeline, (each for each in read if isinstance(each, Sentence)), [cell]):
            if isinstance(grid, InputError):
                raise grid
            yield grid.tree(cell)

    @checks_arguments
    def parse_prefixes(self, sentence: Input, *, k: int | None = None, layer: int | None = None) -> list[Tree]:
        """A tree for the first word, the first two, and so on. None is made with sight of a later word."""
        cell = self._pipeline.cell(k, layer)
        return prefix_trees(self._pipeline, self._one(sentence), cell)

    @checks_arguments
    def surprisal(self, sentence: Input, *, start_token: bool = True, word_boundary: bool = False) -> Surprisal:
        """Of each word, in bits: exact for a causal model, and a pseudo-log-likelihood for a masked one."""
        options = SurprisalOptions(start_token=start_token, word_boundary=word_boundary)
        return SurprisalReader(self._pipeline, options).sentences([self._one(sentence)])[0]

    @checks_arguments
    def phrases(self, sentence: Input, span: WordPair | None = None, *, proforms: Texts | None = None) -> Phrases:
        """How much each span, or just one, behaves like a phrase when pro-forms stand in for it."""
        tester, read = self._tester(proforms), self._one(sentence)
        return tester.every(read) if span is None else tester.one(read, span)

    @checks_arguments
    def replacements(
        self, sentence: Input, span: WordPair, *, own: Texts = (), proforms: Texts | None = None
    ) -> tuple[Replacement, ...]:
        """Pro-forms, the model's fillers and your `own` in the place of a span, with what each leaves of the tree."""
        found = self._tester(proforms).one(self._one(sentence), span, own, target_trees(self._pipeline))
        [phrase] = found.spans.values()
        return phrase.replacements

    @checks_arguments
    def fillers(self, sentence: Input, position: int | None = None, *, gap: bool = False, own: Texts = ()) -> Fillers:
        """What goes in the place of a word, in a `gap` before it, or with no position in a typed _."""
        read = self._one(sentence)
        if position is None:
            position, gap = typed_slot(read), True
        return fill(self._pipeline.settings, read, position, is_gap=gap, own=own)

    @checks_arguments
    def frames(self, frames: Texts, words: Texts) -> FrameFits:
        """How well each word fits each frame, against the first. A frame is a sentence with one _."""
        return frame_fits(self._pipeline, *checked_grid(frames, words, self._pipeline.settings.lang))

    def _tester(self, proforms: Iterable[str] | None) -> PhraseTester:
        return PhraseTester(self._pipeline.settings, self._pipeline.cache, proforms)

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
