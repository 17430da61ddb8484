"""What the user is looking at: the text, the settings, their edits and each page's choices."""

import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ssud_core.base.models import usual_model
from ssud_core.base.settings import DEFAULT_K, OPTIONS, Settings
from ssud_core.errors import SSUDError
from ssud_core.io.glossed.toolbox import to_toolbox
from ssud_core.io.text import TextOptions, read_paste
from ssud_core.methods import RECIPES, method_of, variant_name
from ssud_core.sentence import Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.retyping import carried_edits, is_near_copy, successors_of
from ssud_core.ui.offered import EXPLORABLE, MAX_TEXT, is_allowed_model
from ssud_core.ui.uploads import Upload, find

STEP = "words.step"
"""The one value among `kept` that counts the words of the sentences in view, and so lapses with them."""


@dataclass(kw_only=True)
class View:
    text: str = "The kids run in a park with the ball."
    sentence: int = 1
    """Counted from 1, since people read and type addresses."""
    spaces: bool = TextOptions.spaces
    notation: bool = TextOptions.notation
    lines: bool = False
    """Whether each line is one sentence, whatever stops it holds."""
    k: int = DEFAULT_K
    layer: int | None = None
    layout: str = "beside"
    reading: int = 1
    """Which of the best parses is shown."""
    settings: Settings = field(default_factory=Settings)
    """As chosen, with a method that can be explored. It keeps options that this method does not take."""
    fitted: tuple[str, ...] = ()
    """The digests of uploaded files."""
    edits: dict[str, Edits] = field(default_factory=dict)
    """By `sentence_name`, which stays the same when other lines change."""
    head: tuple[int, int] | None = None
    heads: tuple[tuple[int, int], ...] = ()
    pair: tuple[int, int] | None = None
    parses: tuple[tuple[tuple[str, Any], ...], ...] = ()
    """For each parse on the Compare page, the settings that the user changed."""
    treebank: str = ""
    items: str = ""
    """The names of runs that the server holds."""
    kept: dict[str, str] = field(default_factory=dict)
    """What pages declare for themselves, as the address spells it. See `Kept`."""

    def change(self, **options: Any) -> None:
        self.settings = replace(self.settings, **options)

    def settings_for(self, method: str | None = None, **changes: Any) -> Settings:
        """For a method, by default Explore's, with only the options that apply to it."""
        chosen = vars(self.settings) | changes
        applying = method_of(method or self.settings.method, chosen["recipe"])
        for upload in self.uploads(chosen["model"]):
            if upload.kind == "tagger":
                chosen["tagger"] = str(upload.path)
            elif applying.fitter and upload.kind == applying.fitter.kind:
                chosen["weights"] = str(upload.path)
        options = {name: value for name, value in chosen.items() if name in applying.options}
        return Settings(method=applying.name, lang=self.settings.lang, **options)

    def adopt(self, settings: Settings) -> None:
        """The reverse of `settings_for`. A method that cannot be explored leaves Explore's as it is."""
        method = method_of(settings.method, settings.recipe)
        if settings.lang != self.settings.lang:
            self.set_language(settings.lang)
        options = {name: getattr(settings, name) for name in method.options & OPTIONS.keys()}
        uploads = {name: find(Path(value).stem) for name, value in options.items() if OPTIONS[name].is_path}
        if "model" in options:
            self.set_model(settings.model)
            self.fitted = tuple(upload.digest for upload in uploads.values() if upload)
        self.change(
            **{name: value for name, value in options.items() if OPTIONS[name].in_link and not uploads.get(name)}
        )
        if method.is_explorable:
            self.change(method=method.name)

    def uploads(self, model: str | None = None) -> list[Upload]:
        """Those that fit a model, by default the chosen one."""
        return [found for found in map(find, self.fitted) if found and found.model == (model or self.settings.model)]

    @property
    def choice(self) -> str:
        """The key of EXPLORABLE."""
        return variant_name(self.settings.method, self.settings.recipe)

    def choose(self, name: str) -> None:
        self.change(method=EXPLORABLE[name].name, recipe=name if name in RECIPES else self.settings.recipe)

    def set_model(self, model: str) -> None:
        if model != self.settings.model:
            self.change(model=model)
            self.layer, self.head, self.heads, self.reading = None, None, (), 1

    def set_language(self, lang: str) -> None:
        """The model follows the language, if the host offers it."""
        self.change(lang=lang, model=usual_model(lang) if is_allowed_model(usual_model(lang)) else self.settings.model)

    def set_text(self, text: str, on_loss: Callable[[Sentence], None] = lambda _: None) -> None:
        """Edits follow their words, and so does the view. `on_loss` gets a sentence whose edits its near copy lacks."""
        if text == self.text:
            return
        self.kept.pop(STEP, None)
        old, earlier = self._readable(), self.names()
        self.text = text
        new, names = self._readable(), self.names()
        if names[: len(earlier)] != earlier:
            self._forget_own_sentences()
        successors = successors_of(old, new)
        had = {number: self.edits[name] for number, name in enumerate(earlier) if name in self.edits}
        carried = {n: carried_edits(edits, old[n], new[successors[n]]) for n, edits in had.items() if n in successors}
        taken_over = {names[number] for number in successors.values()}
        self.edits = {name: edits for name, edits in self.edits.items() if name not in taken_over}
        self.edits |= {names[successors[number]]: edits for number, edits in carried.items() if edits}
        fresh = [number for number in range(len(new)) if number not in successors.values()]
        if (current := successors.get(self.sentence - 1)) is None:
            self.go_to(fresh[0] + 1 if fresh else 1)
        elif old[self.sentence - 1].forms == new[current].forms:
            self.sentence = current + 1
        else:
            self.go_to(current + 1)
        for number in had:
            has_near_copy = number in successors or any(is_near_copy(old[number], new[other]) for other in fresh)
            if has_near_copy and not carried.get(number):
                on_loss(old[number])

    def _forget_own_sentences(self) -> None:
        """A parse on the Compare page may have a sentence of its own, which a new text replaces."""
        self.parses = tuple(tuple(item for item in parse if item[0] != "text") for parse in self.parses)

    def go_to(self, number: int) -> None:
        self.sentence, self.reading, self.pair = number, 1, None
        self.kept.pop(STEP, None)

    def show_sentence(self, sentence: Sentence) -> None:
        """Make this the only sentence, with its own words, tags and glosses."""
        self.text = sentence.text
        has_gloss = sentence.translation or any(word.gloss for word in sentence.words)
        if sentence.interlinear and has_gloss and len(record := to_toolbox(sentence)) <= MAX_TEXT:
            self.text = record
        self.go_to(1)
        self._forget_own_sentences()
        self.notation = self.notation and self.names() != [] and not any(each.typed for each in self.typed())
        self.lines = self.lines or len(self.typed()) > 1
        self.edit(replace(self.current_edits, words=tuple((word.form, word.upos) for word in sentence.words)))

    @property
    def text_options(self) -> TextOptions:
        return TextOptions(spaces=self.spaces, notation=self.notation)

    def typed(self) -> Sequence[Sentence]:
        """The sentences of the text, before any edit."""
        return _read(self.text, self.settings.lang, self.lines, self.text_options)[0]

    def unread(self) -> Sequence[str]:
        """Why some lines gave no sentence."""
        return _read(self.text, self.settings.lang, self.lines, self.text_options)[1]

    def _readable(self) -> Sequence[Sentence]:
        try:
            return self.typed()
        except SSUDError:
            return []

    def names(self) -> list[str]:
        """Of the sentences, as `edits` has them."""
        return list(map(sentence_name, self._readable()))

    def _typed_at(self, number: int) -> Sentence:
        typed = self.typed()
        return typed[number - 1 if number <= len(typed) else 0]

    def edits_of(self, number: int) -> Edits:
        typed = self._typed_at(number)
        return replace(self.edits.get(sentence_name(typed), Edits()), typed=tuple(typed.forms))

    @property
    def current_edits(self) -> Edits:
        return self.edits_of(self.sentence)

    def edit(self, edits: Edits, number: int | None = None) -> None:
        """Replace a sentence's edits, by default the current one's."""
        changed = {**self.edits, sentence_name(self._typed_at(number or self.sentence)): replace(edits, typed=())}
        self.edits = {name: kept for name, kept in changed.items() if kept != Edits()}

    def keep_other_edits(self, earlier: "View") -> None:
        """An address holds only the edits of its own sentences. The session keeps the rest."""
        mine = self.names() if earlier.edits else []
        self.edits |= {name: edits for name, edits in earlier.edits.items() if name not in mine}


@functools.lru_cache(maxsize=256)
def _read(text: str, lang: str, lines: bool, options: TextOptions) -> tuple[Sequence[Sentence], Sequence[str]]:
    return read_paste(text, lang=lang, one_per_line=lines, options=options)


def sentence_name(sentence: Sentence) -> str:
    """Edits count words, so the same text split another way is another sentence."""
    return hashlib.sha256(encoded([sentence.typed, sentence.forms]).encode()).hexdigest()[:8]


def encoded(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
