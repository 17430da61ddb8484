"""Checks for values that come from an address or from the browser. Lists have become tuples by then."""

import re
from collections.abc import Callable
from typing import Any

from ssud_core.sentence import universal_label

Check = Callable[[Any], bool]


def number(lowest: int, highest: int) -> Check:
    return lambda value: type(value) is int and lowest <= value <= highest


def text(longest: int) -> Check:
    return lambda value: isinstance(value, str) and len(value) <= longest and not re.search("[\ud800-\udfff]", value)


def label(value: object) -> bool:
    return isinstance(value, str) and len(value) <= 40 and universal_label(value) == value


def one_of(*choices: object) -> Check:
    return lambda value: value in choices


def flag(value: object) -> bool:
    return type(value) is bool


def optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def pair(first: Check, second: Check) -> Check:
    return lambda value: isinstance(value, tuple) and len(value) == 2 and first(value[0]) and second(value[1])


def several(check: Check, most: int) -> Check:
    return lambda value: isinstance(value, tuple) and len(value) <= most and all(map(check, value))


def frozen(value: Any, depth: int = 4) -> Any:
    return tuple(frozen(item, depth - 1) for item in value) if isinstance(value, list | tuple) and depth else value
