"""What a study's conditions allow to be compared."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ssud_core.errors import SettingError, excerpt

_MOST_FOR_ALL_PAIRS = 8
_SEPARATORS = ("/", "_", ",", ";", "+", ":", "×", "|", ".", " ", "-")


def factors(conditions: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The two levels of each of four conditions whose names cross, as a_x, a_y, b_x and b_y do. Otherwise empty."""
    names = list(dict.fromkeys(conditions))
    for separator in _SEPARATORS if len(names) == 4 else ():
        cuts = [[found.start() for found in re.finditer(re.escape(separator), name)][:8] for name in names]
        for chosen in itertools.product(*cuts):
            levels = [(name[:cut].strip(), name[cut + 1 :].strip()) for name, cut in zip(names, chosen, strict=True)]
            if len(set(levels)) == 4 and all(len(set(column)) == 2 for column in zip(*levels, strict=True)):
                return dict(zip(names, levels, strict=True))
    return {}


def check_crossed(crossed: Sequence[str], conditions: Iterable[str]) -> None:
    known = list(dict.fromkeys(conditions))
    if unknown := [name for name in crossed if name not in known]:
        raise SettingError(f"There is no condition {excerpt(unknown[0])}, only {excerpt(', '.join(known), 200)}.")
    if len(set(crossed)) not in (0, 4):
        raise SettingError("An interaction needs four different conditions.")


def contrasts(conditions: Sequence[str], crossed: Sequence[str]) -> Iterator[tuple[str, str, Mapping[str, int]]]:
    """Each mean, difference and interaction: its kind, its name, and the weight of each of its conditions.

    `crossed` is the four conditions of (A − B) − (C − D), where their names do not show it.
    """
    for condition in conditions:
        yield "mean", condition, {condition: 1}
    pairs = itertools.combinations(conditions, 2)  # those with the first condition come first
    for one, other in itertools.islice(pairs, len(conditions) - 1 if len(conditions) > _MOST_FOR_ALL_PAIRS else None):
        yield "difference", f"{one} − {other}", {one: 1, other: -1}
    crossed = crossed if set(crossed) <= set(conditions) else ()
    if not crossed and (levels := factors(conditions)):
        first, second = levels[conditions[0]]
        crossed = sorted(conditions, key=lambda name: (levels[name][0] != first, levels[name][1] != second))
    if crossed:
        yield "interaction", "({} − {}) − ({} − {})".format(*crossed), dict(zip(crossed, (1, -1, -1, 1), strict=True))
