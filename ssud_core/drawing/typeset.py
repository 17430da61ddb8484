"""Text as Typst shapes it: measured for the layout, then drawn into PNG and PDF."""

import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ssud_core.drawing.diagram import Stretch
from ssud_core.drawing.fonts import installed

INDEX_SIZE, INDEX_DROP = 0.7, 0.22
"""A subscript's size and its depth below the line, as shares of the text's size."""
BUILT_IN_FONT = "Libertinus Serif"


@dataclass(frozen=True)
class Wording:
    stretches: tuple[Stretch, ...]
    size: float
    families: tuple[str, ...]
    bold: bool = False
    right_to_left: bool = False

    def data(self) -> dict[str, Any]:
        stretches = [(legible(stretch.text), stretch.lowered) for stretch in self.stretches]
        return vars(self) | {"stretches": stretches, "families": [*self.families, BUILT_IN_FONT]}


@dataclass(frozen=True)
class Extent:
    width: float
    ascent: float
    descent: float
    """How far the ink reaches above and below the line."""


def legible(text: str) -> str:
    """XML has no way to write these characters, and some would break the line."""
    return re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def compiler(template: str, **data: object) -> Any:
    """For one of the Typst files beside this one."""
    import typst

    job, folder = json.dumps({"index_size": INDEX_SIZE, "index_drop": INDEX_DROP, **data}), Path(__file__).parent
    return typst.Compiler(folder / f"{template}.typ", root=folder, font_paths=installed(), sys_inputs={"job": job})


@functools.lru_cache(maxsize=64)
def measure(texts: frozenset[Wording]) -> dict[Wording, Extent]:
    if not texts:
        return {}
    measuring = compiler("typeset", texts=[text.data() for text in texts])
    found = json.loads(measuring.query("<extents>", field="value", one=True))
    return {text: Extent(*extent) for text, extent in zip(texts, found, strict=True)}
