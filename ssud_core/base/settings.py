"""Options, defaults and limits, declared once for the app, the command line and the API."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, get_args

from ssud_core.base.cuts import cuts_text, read_cuts
from ssud_core.base.heads import HOW_TO_WRITE_HEADS, heads_text, read_heads
from ssud_core.base.language_codes import language_code
from ssud_core.base.models import DEFAULT_MODEL, ModelSpec, full_name, usual_model
from ssud_core.errors import SettingError, excerpt

DEFAULT_K = 10

MAX_K = 50
MAX_WORDS = 120
"""Punctuation aside. Time grows with the square of the length, and so does an analysis."""
MAX_WORDS_AND_PUNCTUATION = 4 * MAX_WORDS
"""The tagger and some methods read punctuation too."""
MAX_LINE_CHARACTERS = 20_000
MAX_SENTENCE_LINES = 2_000
MAX_UPLOAD_MB = 50
MAX_UNPACKED_MB = 200
MAX_TABLE_ROWS = 20_000
FEWEST_TREES_TO_ADAPT = 5
MAX_WORKERS = 64
"""Local ones. Each holds a model."""


@dataclass(frozen=True, kw_only=True)
class Option:
    """How one of the settings appears on the command line, in `Parser`, in the app and in what results state."""

    help: str = ""
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    limits: tuple[int, int] | None = None
    is_path: bool = False
    """Whether it may name a file or a folder."""
    is_about: Literal["model", "intervention", "trees", "input"] = "trees"
    """Commands take their options by this."""
    applies_to: Literal["every method", "models", "some methods"] = "some methods"
    """A `Method` lists those of the last kind that it takes."""
    control: str = ""
    """Its label in the app."""
    tip: str = ""
    in_link: bool = True
    caption: str = ""
    """With this, results state it wherever it is not the default. Other options are stated as the run resolved them."""
    statement: str = ""
    """Likewise, for the methods sentence."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a parser is built from, in the order in which results state it. k, the layer and the root go with a call."""

    model: Annotated[
        str,
        Option(
            help=f"a masked or causal language model on the hub, or a folder (default: {DEFAULT_MODEL}). "
            "Repeat it to compare models in evaluate, items, surprisal and suite",
            metavar="NAME[@REVISION]",
            is_path=True,
            is_about="model",
            applies_to="models",
            control="Model",
            tip="A masked or causal model on huggingface.co, as NAME or NAME@REVISION. It is downloaded on first use.",
        ),
    ] = ""
    untrained: Annotated[
        int | None,
        Option(
            help="give the model random weights, as a control",
            metavar="SEED",
            limits=(0, 2**32 - 1),
            is_about="model",
            applies_to="models",
            control="Untrained control: seed",
            tip="Gives the model random weights, to show what a tree owes to training.",
            caption="untrained (seed {})",
            statement="As a control, the model had random weights from seed {} in place of its own.",
        ),
    ] = None
    cut: Annotated[
        str,
        Option(
            help="keep A from attending to B. Each is a position from 1, a range such as 1-2, a word, * for all, or "
            "in a study a region or a column. @8-10,9 cuts only in head 10 of layer 8 and in layer 9. It may be "
            "repeated",
            metavar="A:B[@HEADS]",
            is_about="intervention",
            applies_to="models",
            control="Cut",
            tip="`is:pilot` or `6:2` keeps the one word from attending to the other. Put a semicolon between two "
            f"cuts. To cut only in some attention heads, add them after an `@`. {HOW_TO_WRITE_HEADS}",
            caption="cut {}",
        ),
    ] = ""
    silence: Annotated[
        str,
        Option(
            help=f"attention heads that give nothing. {HOW_TO_WRITE_HEADS}",
            metavar="L-H,…",
            is_about="intervention",
            applies_to="models",
            control="Silence attention heads",
            tip=f"These give nothing. {HOW_TO_WRITE_HEADS}",
            caption="silence {}",
        ),
    ] = ""
    matched: Annotated[
        bool,
        Option(
            help="the control alone: other words as far away, or as many other heads of the same layers",
            is_about="intervention",
            applies_to="models",
            in_link=False,
            caption="matched control",
        ),
    ] = False
    proposer: Annotated[
        str,
        Option(
            help="the masked model that suggests substitutes (default: the model, or BERT)",
            metavar="NAME",
            is_path=True,
            control="Substitutes come from",
            tip="It must be a masked model.",
        ),
    ] = ""
    method: Annotated[str, Option(applies_to="every method", control="Method")] = "attention"
    recipe: Annotated[str, Option(control="Method")] = "published"
    weights: Annotated[
        str,
        Option(
            help="from `ssud fit`, in place of the shipped ones",
            metavar="FILE",
            is_path=True,
            control="Your own fitted file",
            tip="From `ssud fit`. It takes the place of the shipped weights of its kind, for its model.",
            in_link=False,
        ),
    ] = ""
    punctuation: Annotated[
        str,
        Option(
            help="keep: the model reads it, whatever the recipe; no tree holds it",
            choices=("recipe", "keep"),
            applies_to="models",
            control="The model reads punctuation",
            tip="The paper's recipes remove it, so a comma changes nothing. It never enters the tree.",
            caption="punctuation kept",
            statement="The model read the punctuation.",
        ),
    ] = "recipe"
    lang: Annotated[
        str,
        Option(
            help="en (default), or another language's code, which makes multilingual BERT the default",
            is_about="model",
            applies_to="every method",
            control="Language",
            tip="It decides how text is split into words, and which model and tagger are used. If yours is "
            "not listed, choose “Another language”.",
            caption="lang {}",
        ),
    ] = "en"
    tagger: Annotated[
        str,
        Option(
            help="builtin (default), stanza, spacy, none, or a file from `ssud fit tagger`",
            is_path=True,
            applies_to="models",
            control="Tagger",
            tip="A substitute must have the word's part of speech.",
        ),
    ] = "builtin"
    device: Annotated[
        str,
        Option(
            help="auto (default), cpu, cuda, cuda:N or mps",
            is_about="model",
            applies_to="models",
            control="Device",
            tip="Where the model runs. auto takes a GPU if there is one.",
        ),
    ] = "auto"
    precision: Annotated[
        str,
        Option(
            help="default: auto, which is fp32 unless a GPU, or a CPU under --fast, passes a trial",
            choices=("auto", "fp32", "bf16", "fp16"),
            is_about="model",
            applies_to="models",
            in_link=False,
        ),
    ] = "auto"
    fast: Annotated[
        bool,
        Option(
            help="approximate the substituted sentences; a few edges in a hundred change",
            control="Fast approximation",
            tip="Recomputes only the words that a substitute affects most. A few edges in a hundred change.",
        ),
    ] = False
    constrain: Annotated[
        bool,
        Option(
            help="keep the input's filled-in heads, make typed brackets subtrees, and follow typed traces",
            is_about="input",
            applies_to="every method",
            in_link=False,
        ),
    ] = False
    heads: Annotated[
        str,
        Option(
            help="read trees from the sum of these attention heads, in place of a layer: 8-10,7-4, or 8 for all of one",
            metavar="L-H,…",
            in_link=False,
        ),
    ] = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "lang", language_code(self.lang))
        object.__setattr__(self, "model", full_name(self.model) or usual_model(self.lang))
        object.__setattr__(self, "proposer", full_name(self.proposer))
        object.__setattr__(self, "cut", cuts_text(read_cuts(self.cut)))
        for name in ("silence", "heads"):
            object.__setattr__(self, name, heads_text(read_heads(getattr(self, name))))
        if self.matched and not self.cut and not self.silence:
            raise SettingError("A matched control needs a cut (--cut) or silenced heads (--silence) to match.")
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if option.choices:
                check_choice(f"{name} setting", value, option.choices)
            if option.limits and value is not None:
                check_range(f"The {(option.metavar or name).lower()}", value, *option.limits)

    @property
    def reader(self) -> ModelSpec:
        """The model under study."""
        return ModelSpec(self.model, self.untrained, self.cut, self.silence, self.matched)

    @property
    def whole(self) -> "Settings":
        """With nothing cut or silenced."""
        return replace(self, cut="", silence="", matched=False)

    @property
    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults. That of the model depends on the language."""
        usual = vars(Settings()) | {"model": usual_model(self.lang)}
        return {name: value for name, value in vars(self).items() if value != usual[name]}


OPTION_TYPES: dict[str, Any] = {field.name: get_args(field.type)[0] for field in fields(Settings)}
OPTIONS: dict[str, Option] = {field.name: get_args(field.type)[1] for field in fields(Settings)}
OF_THE_MODEL = frozenset(name for name, option in OPTIONS.items() if option.is_about == "model")
"""The options that say which model runs, and where."""
INTERVENTIONS = frozenset(name for name, option in OPTIONS.items() if option.is_about == "intervention")


def default_layer(layers: int) -> int:
    """The paper's layer for 12 and 24 layers; otherwise five sixths of the way up, as 10 of 12."""
    return 17 if layers == 24 else max(1, round(layers * 5 / 6))


def configured_bytes(variable: str, default_mb: int) -> int:
    value = os.environ.get(variable, str(default_mb))
    if not value.isdecimal():
        raise SettingError(f"{variable} must be a whole number of megabytes, not {value!r}.")
    return int(value) * 1_000_000


def check_choice(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise SettingError(f"There is no {name} {excerpt(value)}. Choose from: {', '.join(choices)}.")


def check_range(name: str, value: int, lowest: int, highest: int, why: str = "") -> None:
    if value not in range(lowest, highest + 1):
        raise SettingError(f"{name} must be from {lowest} to {highest}{why}, not {value}.")
