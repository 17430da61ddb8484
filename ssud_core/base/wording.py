"""Small pieces of English that messages share."""

import unicodedata
from collections.abc import Iterable, Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 substitute" and "1,000 substitutes"."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def listed(items: Iterable[object]) -> str:
    """As in "1, 2 and 3"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def from_to(numbers: Sequence[int]) -> str:
    low, high = min(numbers), max(numbers)
    return str(low) if low == high else f"{low} to {high}"


def on_lines(lines: Sequence[int]) -> str:
    if len(lines) > 3:
        return f"On line {lines[0]} and {counted(len(lines) - 1, 'other')}"
    return f"On {'lines' if lines[1:] else 'line'} {listed(lines)}"


def isolated(text: str) -> str:
    """Right-to-left words, marked so that they do not reorder the English around them. Others stay as they are."""
    if any(unicodedata.bidirectional(char) in ("R", "AL") for char in text):
        return f"\u200e\u2068{text}\u2069\u200e"
    return text


def with_minus_sign(value: float, form: str) -> str:
    """A number for a figure, where a hyphen would be too short."""
    return format(value, form).replace("-", "−")
