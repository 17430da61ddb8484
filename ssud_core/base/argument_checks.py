"""Checking the arguments of the public functions, once, as they come in."""

import functools
import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, ParamSpec, TypeVar, Union, get_args, get_origin

from ssud_core.errors import SettingError, described
from ssud_core.sentence import in_order

P = ParamSpec("P")
T = TypeVar("T")
PathName = str | os.PathLike[str]


def _whole(value: Any) -> int:
    """NumPy's integers count, and so does 2.0, which a table's column easily gives."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1:
        raise TypeError
    return int(value)  # type: ignore[call-overload, no-any-return]


def _flag(value: Any) -> bool:
    if getattr(value, "ndim", 0) or value not in (True, False, None):
        raise TypeError
    return bool(value)


def _text(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise TypeError
    return str(value)


def _pair(value: Any) -> tuple[int, int]:
    one, other = map(_whole, value)
    return one, other


def _heads(value: Any) -> list[int | tuple[int, int]]:
    return [_pair(head) if isinstance(head, Iterable) else _whole(head) for head in value]


WordPair = Annotated[tuple[int, int], "a pair of word positions, such as (3, 6)", _pair]
WordPairs = Annotated[
    Iterable[tuple[int, int]], "a list of pairs of word positions, such as [(3, 6)]", lambda v: tuple(map(_pair, v))
]
Texts = Annotated[Iterable[str], 'a list of texts, such as ["it", "do so"]', lambda v: tuple(map(_text, in_order(v)))]
HeadChoice = Annotated[Iterable[int | tuple[int, int]], "a list of head numbers or of (layer, head) pairs", _heads]
"""Attention heads, counted from 1. A bare number is within `layer`."""

_KINDS: dict[object, tuple[str, Callable[[Any], object]]] = {
    int: ("a whole number", _whole),
    bool: ("True or False", _flag),
    str: ("text", _text),
    os.PathLike[str]: ("a path", lambda value: _text(os.fspath(value))),
}


def _kinds(annotation: Any) -> list[tuple[str, Callable[[Any], object]]]:
    if get_origin(annotation) is Annotated:
        return [annotation.__metadata__]
    if get_origin(annotation) in (Union, UnionType):
        return [kind for option in get_args(annotation) if option is not NoneType for kind in _kinds(option)]
    return [_KINDS[annotation]]


def checks_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """Convert each argument to what its annotation says, or refuse it in a line.

    An annotation is int, bool, str, a path, a union of those, or Annotated[type, its description, a converter].
    Any other fails on import, so no public argument goes unchecked.
    """
    signature = inspect.signature(function)
    annotations = {name: p.annotation for name, p in signature.parameters.items() if name != "self"}
    kinds = {name: _kinds(annotation) for name, annotation in annotations.items()}

    def converted(name: str, value: object) -> object:
        if value is None and NoneType in get_args(annotations[name]):
            return None
        for _, convert in kinds[name]:
            try:
                return convert(value)
            except (TypeError, ValueError):
                continue
        wanted = " or ".join(description for description, _ in kinds[name])
        raise SettingError(f"{name} must be {wanted}, not {described(value)}.")

    @functools.wraps(function)
    def checked(*arguments: P.args, **options: P.kwargs) -> T:
        bound = signature.bind(*arguments, **options)
        bound.arguments.update({name: converted(name, v) for name, v in bound.arguments.items() if name in kinds})
        return function(*bound.args, **bound.kwargs)

    return checked


def instance_of(kind: type[T]) -> Callable[[Any], T]:
    def convert(value: Any) -> T:
        if not isinstance(value, kind):
            raise TypeError
        return value

    return convert


def each(kind: type[T]) -> Callable[[Any], Iterator[T]]:
    """For one or many of a kind, which are checked as they are used."""

    def checked(item: Any) -> T:
        if not isinstance(item, kind):
            raise SettingError(f"Expected a {kind.__name__}, not {described(item)}.")
        return item

    return lambda value: map(checked, [value] if isinstance(value, kind) else in_order(value))
