"""How a tree was made. Captions, comments, columns and the methods sentence are all written from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

from ssud_core.base.heads import AttentionHead, heads_text
from ssud_core.base.settings import OPTIONS, Settings
from ssud_core.sentence import Sentence
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.edits import Edits

READ_OUTS_OWN = "the read-out's own"
"""The tagger's name, where the method makes the tags."""


class Direction(Enum):
    """Where a tree's heads come from."""

    FIRST_VERB = "not induced; edges point away from the first verb"
    FIRST_AUXILIARY = "not induced; edges point away from the first auxiliary"
    BEST_CONNECTED = "not induced; edges point away from the best-connected word"
    CHOSEN_ROOT = "not induced; edges point away from the chosen word"
    ANNOTATED = "not induced; edges point as the input's own heads require"
    PINNED = "not induced; edges point as the pins require"
    METHOD = "given by the method"
    METHOD_FROM_ROOT = "given by the method, from a given root"


@dataclass(frozen=True)
class Calibration:
    temperature: float
    source: str | None
    """The gold trees that it was chosen on, as in "300 gold trees of X"; None if the weights brought none."""

    def __str__(self) -> str:
        origin = f"chosen on {self.source}" if self.source else "not calibrated for these weights"
        return f"{self.temperature:g}, {origin}"


@dataclass(frozen=True)
class FittedWeights:
    digest: str
    source: str
    """The data that they were fitted on."""
    model: str = ""
    """The reader that they were fitted to."""
    reads: str = "attention"
    """What of it they read."""
    heed_tags: bool = True

    def __str__(self) -> str:
        return f"{self.digest}, fitted on {self.source}"


_CAPTIONS = {"k": "k = {}", "approximation": "{} approximation", "proforms": "replaced by: {}"} | {
    name: option.caption for name, option in OPTIONS.items() if option.caption
}


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """None stands for what does not apply to the method."""

    settings: Settings = field(default_factory=Settings)
    """As they were asked for. A field below with an option's name is what the run made of that option."""
    model: str | None = None
    revision: str | None = None
    causal: bool = False
    cut_words: str | None = None
    """What the option `cut` came to in this sentence."""
    silenced_heads: str | None = None
    proposer: str | None = None
    """Stated only where it is another model than the reader."""
    method: str | None = None
    recipe: str | None = None
    weights: FittedWeights | None = None
    calibration: Calibration | None = None
    projective: bool = False
    """Whether only trees with no crossing edges were considered."""
    parser: str | None = None
    tagger: str | None = None
    own_tags: bool = False
    """Whether the input brought tags, which stand in place of the tagger's."""
    precision: str | None = None
    fast: bool = False
    heads: tuple[AttentionHead, ...] = ()
    layer: int | None = None
    k: int | None = None
    edits: Edits = field(default_factory=Edits)
    constraints: Constraints = field(default_factory=Constraints)
    constraints_text: str | None = None
    """The same, with the sentence's words."""
    direction: Direction | None = None
    gold_root: bool = False

    def given(self, sentence: Sentence) -> "Provenance":
        """That of this sentence's trees. Punctuation is marked even in input whose other tags are of no use."""
        has_tags = any(tag not in (None, "PUNCT") for tag in sentence.tags)
        return replace(self, own_tags=self.tagger is not None and has_tags)

    @property
    def of_any_sentence(self) -> "Provenance":
        """For a run over several."""
        return replace(self, cut_words=None)

    @property
    def method_name(self) -> str | None:
        """A recipe stands for its method."""
        return self.recipe or self.method

    @property
    def reader_name(self) -> str | None:
        return self.model and replace(self.settings.reader, name=self.model).label

    @property
    def heeds_tags(self) -> bool:
        """Whether tags can change its trees, if only by saying what is punctuation."""
        return self.weights is None or self.weights.heed_tags

    @property
    def temperature(self) -> float | None:
        return self.calibration.temperature if self.calibration else None

    @property
    def stated_options(self) -> dict[str, str | int]:
        """Those that are stated as they were given. They are all about the model."""
        changed = self.settings.changed if self.model else {}
        return {name: value for name, value in changed.items() if OPTIONS[name].caption}

    def record(self) -> dict[str, str | int]:
        """The settings that exports state. Their names are part of the output formats."""
        resolved: dict[str, dict[str, str | None]] = {
            "model": {"model": self.model, "revision": self.revision},
            "weights": {
                "weights": str(self.weights) if self.weights else None,
                "parser": self.parser,
                "temperature": str(self.calibration) if self.calibration else None,
            },
            "tagger": {"tagger": self.tagger, "tags": "from the input" if self.own_tags else None},
            "fast": {"approximation": "fast" if self.fast else None},
        }
        given = vars(self) | self.stated_options
        named: dict[str, str | int | None] = {}
        for name in OPTIONS:
            named |= resolved.get(name, {name: given.get(name)})
        named |= {
            "cut_words": self.cut_words,
            "silenced_heads": self.silenced_heads,
            "heads": heads_text(self.heads, " ") or None,
            "layer": self.layer,
            "k": self.k,
            "corrected": self.edits.corrections_text() or None,
            "edited_substitutes": (self.k and self.edits.substitutes_text()) or None,
            "constraints": self.constraints_text,
            "direction": self.direction.value if self.direction else None,
            "root": "gold" if self.gold_root else None,
        }
        return {name: value for name, value in named.items() if value is not None}

    def columns(self) -> dict[str, str | int]:
        """Those of them that are short enough for every row of a table."""
        return _brief(self.record())

    def caption(self) -> str:
        return caption_of(self.record())


def _brief(stated: Mapping[str, str | int]) -> dict[str, str | int]:
    return {
        name: value for name, value in stated.items() if name not in ("revision", "weights", "temperature", "direction")
    }


def caption_of(stated: Mapping[str, str | int]) -> str:
    """The settings that some result states, as one line."""
    columns = _brief(stated).items()
    return ", ".join(
        _CAPTIONS.get(name, name.replace("_", " ") + " {}").format(value) for name, value in columns if value != ""
    )
