"""How a tree was made. Captions, comments, columns and the methods sentence are all written from this."""

from dataclasses import dataclass, field
from enum import Enum

from ssud_core.base.settings import model_label
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.edits import Edits

AttentionHead = tuple[int, int]
"""A layer and a head within it, both counted from 1."""


class Direction(Enum):
    """Where a tree's heads come from."""

    FIRST_VERB = "not induced; edges point away from the first verb"
    FIRST_AUXILIARY = "not induced; edges point away from the first auxiliary"
    BEST_CONNECTED = "not induced; edges point away from the best-connected word"
    CHOSEN_ROOT = "not induced; edges point away from the chosen word"
    ANNOTATED = "not induced; edges point as the input's own heads require"
    METHOD = "given by the method"
    METHOD_FROM_ROOT = "given by the method, from a given root"


@dataclass(frozen=True)
class Calibration:
    temperature: float
    source: str | None
    """The gold trees that it was chosen on; None if the weights came without one of their own."""

    def __str__(self) -> str:
        origin = f"chosen on the gold trees of {self.source}" if self.source else "not calibrated for these weights"
        return f"{self.temperature:g}, {origin}"


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """None stands for what does not apply to the method."""

    model: str | None = None
    revision: str | None = None
    untrained: int | None = None
    """The seed of the reader's random weights."""
    causal: bool = False
    proposer: str | None = None
    """Stated only where it is another model than the reader."""
    method: str | None = None
    recipe: str | None = None
    punctuation_kept: bool = False
    """Whether the user asked that the model read it."""
    weights: str | None = None
    calibration: Calibration | None = None
    parser: str | None = None
    lang: str = "en"
    tagger: str | None = None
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

    @property
    def reader_name(self) -> str | None:
        return self.model and model_label(self.model, self.untrained)

    @property
    def temperature(self) -> float | None:
        return self.calibration.temperature if self.calibration else None

    def record(self) -> dict[str, str | int]:
        """The settings that exports state. Their names are part of the output formats."""
        named: dict[str, str | int | None] = {
            **{name: getattr(self, name) for name in ("model", "revision", "untrained", "proposer")},
            **{name: getattr(self, name) for name in ("method", "recipe", "weights", "parser")},
            "temperature": str(self.calibration) if self.calibration else None,
            "punctuation": "keep" if self.punctuation_kept else None,
            "lang": None if self.lang == "en" else self.lang,
            "tagger": self.tagger,
            "precision": self.precision,
            "approximation": "fast" if self.fast else None,
            "heads": " ".join(f"{layer}-{head}" for layer, head in self.heads) or None,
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
        return {
            name: value
            for name, value in self.record().items()
            if name not in ("revision", "weights", "temperature", "direction")
        }

    def caption(self) -> str:
        forms = {
            "k": "k = {}",
            "approximation": "{} approximation",
            "untrained": "untrained (seed {})",
            "punctuation": "punctuation kept",
        }
        return ", ".join(forms.get(n, n.replace("_", " ") + " {}").format(v) for n, v in self.columns().items())
