"""Text as Typst shapes it: measured for the layout, then drawn into PNG and PDF."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ssud_core.drawing.diagram import Stretch
from ssud_core.drawing.fonts import installed

INDEX_SIZE, INDEX_DROP = 0.7, 0.22
"""A subscript's size and its depth below the line, as shares of the text's size."""
_BUILT_IN_FONT = "Libertinus Serif"
_TEMPLATE = Path(__file__).with_suffix(".typ")


@dataclass(frozen=True)
class Wording:
    stretches: tuple[Stretch, ...]
    size: float
    families: tuple[str, ...]
    bold: bool = False
    right_to_left: bool = False

    def data(self) -> dict[str, Any]:
        stretches = [(legible(stretch.text), stretch.lowered) for stretch in self.stretches]
        return vars(self) | {"stretches": stretches, "families": [*self.families, _BUILT_IN_FONT]}


@dataclass(frozen=True)
class Extent:
    width: float
    ascent: float
    descent: float
    """How far the ink reaches above and below the line."""


def legible(text: str) -> str:
    """XML has no way to write these characters, and some would break the line."""
    return re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def compiler(texts: Sequence[dict[str, Any]], **page: object) -> Any:
    import typst

    job = json.dumps({"texts": texts, "index_size": INDEX_SIZE, "index_drop": INDEX_DROP, **page})
    return typst.Compiler(_TEMPLATE, root=_TEMPLATE.parent, font_paths=installed(), sys_inputs={"job": job})


@functools.lru_cache(maxsize=64)
def measure(texts: frozenset[Wording]) -> dict[Wording, Extent]:
    if not texts:
        return {}
    found = json.loads(compiler([text.data() for text in texts]).query("<extents>", field="value", one=True))
    return {text: Extent(*extent) for text, extent in zip(texts, found, strict=True)}
