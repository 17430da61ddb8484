"""Dependency trees from a language model's attention. docs/python.md is the guide.

The names in `__all__` are the whole public interface. They are imported on first use, so that the
command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ssud_core.analysis import Analysis
    from ssud_core.errors import SSUDError
    from ssud_core.parser import Parser
    from ssud_core.sentence import Sentence
    from ssud_core.tree import Tree
    from ssud_core.treebank import read_treebank, score

__version__ = "0.1.0"
__all__ = ["Analysis", "Parser", "SSUDError", "Sentence", "Tree", "read_treebank", "score"]

_HOMES = {
    "Analysis": "analysis",
    "Parser": "parser",
    "SSUDError": "errors",
    "Sentence": "sentence",
    "Tree": "tree",
    "read_treebank": "treebank",
    "score": "treebank",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
