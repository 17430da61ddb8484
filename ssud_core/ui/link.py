"""What the user is looking at. The address holds it, so a link or a reload restores it."""

import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ssud_core.base.settings import DEFAULT_K, DEFAULT_MODEL, PUNCTUATION, Settings, split_revision
from ssud_core.errors import SSUDError, excerpt
from ssud_core.io.text import TextOptions, read_paste
from ssud_core.methods import METHODS, RECIPES, method_of
from ssud_core.running.serving import is_restricted, offered_models
from ssud_core.sentence import UPOS, Sentence
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.languages import LANGUAGES
from ssud_core.tagging import TAGGERS
from ssud_core.ui import checks
from ssud_core.ui.uploads import Upload, find

MAX_TEXT = 3_000
"""Characters. It has to fit into an address."""
MAX_PARSES = 8
READINGS = 10
"""How many of the best parses Explore steps through."""
DEVICES = ("auto", "cpu", "cuda", "mps")
EXPLORABLE = {
    name: variant
    for method in METHODS.values()
    if method.is_explorable
    for name, variant in (method.recipes or {method.name: method}).items()
}
"""The methods that have a target-only and an SSUD tree, each recipe by itself."""
GOLD = "gold"
MAX_SEED = 2**32 - 1
_MAX_EDITS = 200
_SETTINGS = ("model", "proposer", "untrained", "punctuation", "recipe", "tagger", "fast", "device")


def is_allowed_model(name: object) -> bool:
    """A page may name a model on the hub, but never a folder of the server's that the host did not list."""
    if name in offered_models():
        return True
    part = r"\w[\w.-]{0,95}"
    if not isinstance(name, str) or not re.fullmatch(f"{part}(/{part})?(@{part})?", name, re.ASCII):
        return False
    return not is_restricted() and not any(Path(each).exists() for each in (name, split_revision(name)[0]))


_POSITION, _FROM_ONE = checks.number(0, 999), checks.number(1, 999)
_SUBSTITUTES = checks.several(
    checks.pair(_POSITION, lambda word: checks.text(40)(word) and len(word.split()) == 1), _MAX_EDITS
)
_EDGES = checks.several(checks.pair(_POSITION, _POSITION), _MAX_EDITS)
_EDIT_CHECKS: dict[str, checks.Check] = {
    "words": checks.several(checks.pair(checks.text(500), checks.one_of(None, *UPOS)), 500),
    "added": _SUBSTITUTES,
    "left_out": _SUBSTITUTES,
    "root": checks.optional(_POSITION),
    "pinned": _EDGES,
    "forbidden": _EDGES,
    "gloss": checks.text(MAX_TEXT),
}
_PARSE_CHECKS: dict[str, checks.Check] = {
    "text": checks.text(MAX_TEXT),
    "method": lambda name: name in (*METHODS, GOLD),
    "k": checks.number(0, DEFAULT_K),
    "layer": _FROM_ONE,
    "model": is_allowed_model,
    "recipe": checks.one_of(*RECIPES),
    "gold": checks.text(4 * MAX_TEXT),
}
_PARSE_SETTING = checks.pair(checks.one_of(*_PARSE_CHECKS), lambda _: True)
_CHECKS: dict[str, checks.Check] = {
    **_PARSE_CHECKS,
    "method": checks.one_of(*(method.name for method in EXPLORABLE.values())),
    "sentence": _FROM_ONE,
    "reading": checks.number(1, READINGS),
    "layout": checks.one_of("beside", "mirrored"),
    "tagger": checks.one_of(*TAGGERS),
    "lang": checks.one_of(*LANGUAGES),
    "proposer": lambda name: name == "" or is_allowed_model(name),
    "untrained": checks.number(0, MAX_SEED),
    "punctuation": checks.one_of(*PUNCTUATION),
    "device": checks.one_of(*DEVICES),
    **dict.fromkeys(("fast", "spaces", "notation", "lines"), checks.flag),
    "head": checks.pair(_FROM_ONE, _FROM_ONE),
    "heads": checks.several(checks.pair(_FROM_ONE, _FROM_ONE), 999),
    "pair": checks.pair(_POSITION, _POSITION),
    "parses": checks.several(
        checks.several(lambda item: _PARSE_SETTING(item) and _PARSE_CHECKS[item[0]](item[1]), len(_PARSE_CHECKS)),
        MAX_PARSES,
    ),
    "fitted": checks.several(checks.text(16), 8),
    "treebank": checks.text(32),
    "items": checks.text(32),
}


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
    model: str = DEFAULT_MODEL
    proposer: str = Settings.proposer
    untrained: int | None = None
    punctuation: str = Settings.punctuation
    method: str = Settings.method
    """One that can be explored."""
    recipe: str = Settings.recipe
    tagger: str = Settings.tagger
    lang: str = Settings.lang
    fast: bool = Settings.fast
    device: str = Settings.device
    fitted: tuple[str, ...] = ()
    """The digests of uploaded files."""
    edits: dict[str, Edits] = field(default_factory=dict)
    """By `_name`, which stays the same when other lines change."""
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

    def settings(self, method: str | None = None, **changes: Any) -> Settings:
        """For a method, by default Explore's, with only the options that apply to it."""
        chosen = {name: getattr(self, name) for name in _SETTINGS} | changes
        applying = method_of(method or self.method, chosen["recipe"])
        for upload in self.uploads(chosen["model"]):
            if upload.kind in (applying.fitted, "tagger"):
                chosen["tagger" if upload.kind == "tagger" else "weights"] = str(upload.path)
        options = {name: value for name, value in chosen.items() if name in applying.options}
        return Settings(method=method or self.method, lang=self.lang, **options)

    def uploads(self, model: str | None = None) -> list[Upload]:
        """Those that fit a model, by default the chosen one."""
        return [found for found in map(find, self.fitted) if found and found.model == (model or self.model)]

    @property
    def choice(self) -> str:
        """The key of EXPLORABLE."""
        return self.recipe if METHODS[self.method].recipes else self.method

    def choose(self, name: str) -> None:
        self.method = EXPLORABLE[name].name
        self.recipe = name if name in RECIPES else self.recipe

    def set_model(self, model: str) -> None:
        if model != self.model:
            self.model, self.layer, self.head, self.heads, self.reading = model, None, None, (), 1

    def set_language(self, lang: str) -> None:
        """The model follows the language, if the host offers it."""
        self.lang, usual = lang, Settings(lang=lang).model
        self.model = usual if is_allowed_model(usual) else self.model

    def set_text(self, text: str) -> None:
        """The sentence in view stays in view if the new text still has it."""
        if text != self.text:
            earlier = self._names()
            current, self.text = earlier[self.sentence - 1 : self.sentence], text
            names = self._names()
            if names[: len(earlier)] != earlier:
                self._forget_own_sentences()
            new = [number for number, name in enumerate(names, 1) if name not in earlier]
            if current and current[0] in names:
                self.sentence = names.index(current[0]) + 1
            else:
                self.go_to(new[0] if new else 1)

    def _forget_own_sentences(self) -> None:
        """A parse on the Compare page may have a sentence of its own, which a new text replaces."""
        self.parses = tuple(tuple(item for item in parse if item[0] != "text") for parse in self.parses)

    def go_to(self, number: int) -> None:
        self.sentence, self.reading, self.pair = number, 1, None

    def show_sentence(self, sentence: Sentence) -> None:
        """Make this the only sentence, with its own words and tags."""
        self.text = sentence.text
        self.go_to(1)
        self._forget_own_sentences()
        self.notation = self.notation and self._names() != [] and not any(each.typed for each in self.typed())
        self.lines = self.lines or len(self.typed()) > 1
        self.edit(replace(self.current_edits, words=tuple((word.form, word.upos) for word in sentence.words)))

    @property
    def text_options(self) -> TextOptions:
        return TextOptions(spaces=self.spaces, notation=self.notation)

    def typed(self) -> Sequence[Sentence]:
        """The sentences of the text, before any edit."""
        return _read(self.text, self.lang, self.lines, self.text_options)[0]

    def unread(self) -> Sequence[str]:
        """Why some lines gave no sentence."""
        return _read(self.text, self.lang, self.lines, self.text_options)[1]

    def _names(self) -> list[str]:
        try:
            return list(map(_name, self.typed()))
        except SSUDError:
            return []

    def _typed_at(self, number: int) -> Sentence:
        typed = self.typed()
        return typed[number - 1 if number <= len(typed) else 0]

    def edits_of(self, number: int) -> Edits:
        typed = self._typed_at(number)
        return replace(self.edits.get(_name(typed), Edits()), typed=tuple(typed.forms))

    @property
    def current_edits(self) -> Edits:
        return self.edits_of(self.sentence)

    def edit(self, edits: Edits, number: int | None = None) -> None:
        """Replace a sentence's edits, by default the current one's."""
        changed = {**self.edits, _name(self._typed_at(number or self.sentence)): replace(edits, typed=())}
        self.edits = {name: kept for name, kept in changed.items() if kept != Edits()}

    def keep_other_edits(self, earlier: "View") -> None:
        """An address holds only the edits of its own sentences. The session keeps the rest."""
        mine = self._names() if earlier.edits else []
        self.edits |= {name: edits for name, edits in earlier.edits.items() if name not in mine}

    def update(self, values: Mapping[str, Any]) -> list[str]:
        """Take the values that are sound, and give the names of the others."""
        refused = []
        for name, raw in values.items():
            value = checks.frozen(raw)
            if (
                name in _CHECKS
                and name in vars(self)
                and (_CHECKS[name](value) or (value is None and getattr(View, name) is None))
            ):
                setattr(self, name, value)
            else:
                refused.append(name)
        return refused

    def to_query(self) -> dict[str, str]:
        usual, names = View(model=offered_models()[0]), self._names() if self.edits else []
        edits = {name: _changed(each, Edits()) for name, each in self.edits.items() if name in names}
        always = {"text": self.text} | ({"model": self.model} if self.lang != "en" else {})
        changed = always | _changed(replace(self, kept={}, edits={}), usual) | ({"edits": edits} if edits else {})
        return {
            name: value if isinstance(value, str) else encoded(value) for name, value in changed.items()
        } | self.kept


@functools.lru_cache(maxsize=256)
def _read(text: str, lang: str, lines: bool, options: TextOptions) -> tuple[Sequence[Sentence], Sequence[str]]:
    return read_paste(text, lang=lang, one_per_line=lines, options=options)


def _name(sentence: Sentence) -> str:
    """Edits count words, so the same text split another way is another sentence."""
    return hashlib.sha256(encoded([sentence.typed, sentence.forms]).encode()).hexdigest()[:8]


def _changed(value: Any, usual: Any) -> dict[str, Any]:
    return {name: each for name, each in vars(value).items() if each != getattr(usual, name)}


def encoded(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def decoded(raw: str, *, is_text: bool) -> Any:
    try:
        return raw if is_text else json.loads(raw)
    except (ValueError, RecursionError):
        return raw


def not_understood(names: Sequence[str]) -> str:
    return f"Part of this link was not understood, so defaults are used for: {', '.join(map(excerpt, names[:8]))}."


def from_query(query: Mapping[str, str]) -> tuple[View, str | None]:
    """The view that an address describes, and a note if part of it made no sense."""
    texts = {each.name for each in fields(View) if each.type is str}
    values = {name: decoded(raw, is_text=name in texts) for name, raw in query.items() if "." not in name}
    if "model" in values:
        values["model"] = Settings(model=values["model"]).model
    view = View(model=offered_models()[0], kept={name: raw for name, raw in query.items() if "." in name})
    stored, single = values.pop("edits", {}), {name: values.pop(name) for name in query if name in _EDIT_CHECKS}
    refused = view.update(values)
    if "model" not in query:
        view.set_language(view.lang)
    try:
        view.edits = {name: checked_edits(each) for name, each in stored.items()}
    except (ValueError, AttributeError):
        refused.append("edits")
    for name, value in single.items():  # an address may also give the current sentence's edits one by one
        try:
            change = {name: value - 1 if name == "root" and value is not None else value}
            view.edit(checked_edits(change, view.current_edits))
        except (ValueError, TypeError, SSUDError):
            refused.append(name)
    return view, not_understood(refused) if refused else None


def checked_edits(values: Mapping[str, Any], base: Edits | None = None) -> Edits:
    """`base` with these changed. Raises ValueError for what no page would have made."""
    frozen = {name: checks.frozen(value) for name, value in values.items()}
    if not all(name in _EDIT_CHECKS and _EDIT_CHECKS[name](value) for name, value in frozen.items()):
        raise ValueError(values)
    return replace(base or Edits(), **frozen)
