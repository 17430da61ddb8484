"""How a tree was made. Captions, comments, columns and the methods sentence are all written from this."""

from dataclasses import dataclass, field
from enum import Enum

from ssud_core.base.settings import model_label
from ssud_core.syntax.edits import Edits

AttentionHead = tuple[int, int]
"""A layer and a head within it, both counted from 1."""


class Direction(Enum):
    """Where a tree's heads come from."""

    FIRST_VERB = "not induced; edges point away from the first verb"
    FIRST_AUXILIARY = "not induced; edges point away from the first auxiliary"
    BEST_CONNECTED = "not induced; edges point away from the best-connected word"
    CHOSEN_ROOT = "not induced; edges point away from the chosen word"
    METHOD = "given by the method"
    METHOD_FROM_ROOT = "given by the method, from a given root"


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
    weights: str | None = None
    parser: str | None = None
    lang: str = "en"
    tagger: str | None = None
    precision: str | None = None
    fast: bool = False
    heads: tuple[AttentionHead, ...] = ()
    layer: int | None = None
    k: int | None = None
    edits: Edits = field(default_factory=Edits)
    direction: Direction | None = None
    gold_root: bool = False

    @property
    def reader_name(self) -> str | None:
        return self.model and model_label(self.model, self.untrained)

    def record(self) -> dict[str, str | int]:
        """The settings that exports state. Their names are part of the output formats."""
        named: dict[str, str | int | None] = {
            **{name: getattr(self, name) for name in ("model", "revision", "untrained", "proposer")},
            **{name: getattr(self, name) for name in ("method", "recipe", "weights", "parser")},
            "lang": None if self.lang == "en" else self.lang,
            "tagger": self.tagger,
            "precision": self.precision,
            "approximation": "fast" if self.fast else None,
            "heads": " ".join(f"{layer}-{head}" for layer, head in self.heads) or None,
            "layer": self.layer,
            "k": self.k,
            "edited_substitutes": (self.k and self.edits.substitutes_text()) or None,
            "direction": self.direction.value if self.direction else None,
            "root": "gold" if self.gold_root else None,
        }
        return {name: value for name, value in named.items() if value is not None}

    def columns(self) -> dict[str, str | int]:
        """Those of them that are short enough for every row of a table."""
        return {
            name: value for name, value in self.record().items() if name not in ("revision", "weights", "direction")
        }

    def caption(self) -> str:
        forms = {"k": "k = {}", "approximation": "{} approximation", "untrained": "untrained (seed {})"}
        return ", ".join(forms.get(n, n.replace("_", " ") + " {}").format(v) for n, v in self.columns().items())
