"""SyntaxGym's prediction formulas, such as `(5;%no comma%) > (5;%comma%)`. They are parsed, never run as code."""

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lark

from ssud_core.errors import InputError, excerpt

_MAX_CHARACTERS = 5_000
# As in SyntaxGym, & and | bind equally, from the left.
_GRAMMAR = r"""
    ?start: truth
    ?truth: comparison | truth LOGIC comparison -> apply
    ?comparison: sum RELATION sum -> apply | "[" truth "]" | "(" truth ")"
    ?sum: term | sum SIGN term -> apply
    ?term: REGION -> region | NUMBER -> number | SIGN term -> signed | "[" sum "]" | "(" sum ")"
    REGION.2: /\([^;%()\[\]]+;\s*%[^%]+%\s*\)/
    LOGIC: "&" | "|"
    RELATION: "<" | ">" | "="
    SIGN: "+" | "-"
    %import common.NUMBER
    %ignore /\s+/
"""
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "<": operator.lt,
    ">": operator.gt,
    "=": functools.partial(math.isclose, rel_tol=1e-5, abs_tol=1e-3),
    "&": operator.and_,
    "|": operator.or_,
}
WHOLE_SENTENCE = "*"


@dataclass(frozen=True)
class Formula:
    text: str
    tree: lark.Tree[lark.Token]

    @property
    def regions(self) -> list[tuple[str, str]]:
        """Each region that it reads, by number or name, with the condition."""
        tokens = (node.children[0] for node in self.tree.find_data("region"))
        return [_region(str(token)) for token in tokens]

    def is_met(self, value: Callable[[str, str], float]) -> bool:
        """`value` takes a region and a condition."""
        values: dict[int, Any] = {}
        for node in self.tree.iter_subtrees():  # from the leaves up
            parts = [values[id(child)] if isinstance(child, lark.Tree) else child for child in node.children]
            match node.data:
                case "region":
                    values[id(node)] = value(*_region(parts[0]))
                case "number":
                    values[id(node)] = float(parts[0])
                case "signed":
                    values[id(node)] = _OPERATORS[parts[0]](0, parts[1])
                case _:
                    values[id(node)] = _OPERATORS[parts[1]](parts[0], parts[2])
        return bool(values[id(self.tree)])


def _region(token: str) -> tuple[str, str]:
    region, condition, _ = token.split("%")
    return region.strip("(; \t\r\n"), " ".join(condition.split())


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr")


def parse_formula(text: str) -> Formula:
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"A formula may have up to {_MAX_CHARACTERS:,} characters.")
    try:
        return Formula(text, _parser().parse(text))
    except lark.UnexpectedInput as error:
        if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
            fault = "ends too soon: a bracket is still open, or a comparison is missing"
        else:
            fault = f"cannot be read from {excerpt(text[error.pos_in_stream :], 20)} on"
        raise InputError(
            f"The formula {excerpt(text, 80)} {fault}. One reads like (5;%one condition%) > (5;%another%)."
        ) from error
