"""Which installed fonts draw a figure. Left to choose, renderers take any font that has a letter, bold ones too."""

import functools
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

_MAIN_FONTS = ("Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans", "Segoe UI")
_MAIN_SCRIPTS = ("", "Latn", "Grek", "Cyrl")
_EAST_ASIAN = ("Hani", "Hira", "Kana", "Hang", "Bopo")


@dataclass(frozen=True)
class Fonts:
    main: str | None
    """For Latin, Greek, Cyrillic and signs. None on a computer with no usual sans-serif font."""
    by_script: tuple[tuple[str, str], ...]
    """One family for all the letters of each other script, so that they join and stack."""
    spare: tuple[str, ...]
    """For the characters that those lack."""
    missing: frozenset[str]

    def families(self, text: str) -> tuple[str, ...]:
        """To be tried in order for each letter of `text`."""
        scripts = set(map(script_of, text))
        own = [family for script, family in self.by_script if script in scripts]
        return tuple(dict.fromkeys(filter(None, (*own, self.main, *self.spare))))

    def family_of(self, char: str) -> str | None:
        return next((family for family in self.families(char) if _has(family, char)), None)


def choose_fonts(texts: Iterable[str]) -> Fonts:
    """The main font is the first that has all the signs, so that one such as ∅ matches the words around it."""
    chars = {char for text in texts for char in text if _is_drawn(char)}
    groups: dict[str, set[str]] = defaultdict(set)
    for char in sorted(chars):
        groups[script_of(char)].add(char)
    main = _best([family for family in _MAIN_FONTS if family in _files()], {"a", *groups.pop("", ())})
    by_script = [
        (script, family)
        for script, letters in groups.items()
        if (family := _best(_candidates(noto_font(letters)), letters))
    ]
    fonts = Fonts(main, tuple(by_script), (), frozenset())
    lacking, spare = {char for char in chars if not fonts.family_of(char)}, []
    while lacking and (family := _best(_candidates("Noto Sans"), lacking)):
        spare.append(family)
        lacking = {char for char in lacking if not _has(family, char)}
    return Fonts(main, tuple(by_script), tuple(spare), frozenset(lacking))


@functools.lru_cache(maxsize=8192)
def script_of(char: str) -> str:
    """Its ISO 15924 code; empty for what the main font draws. Scripts that share their fonts share a code."""
    import uharfbuzz

    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints([ord(char)])
    buffer.guess_segment_properties()
    script: str = buffer.script or ""
    if script in _EAST_ASIAN or "\u3000" <= char <= "\u30ff" or "\uff00" <= char <= "\uff9f":  # and their punctuation
        return _EAST_ASIAN[0]
    return "" if script in _MAIN_SCRIPTS else script


def noto_font(letters: Collection[str]) -> str:
    """The Noto family for letters of one script, whether it is installed or not."""
    names = {unicodedata.name(letter, "?").split()[0] for letter in letters}
    if script_of(min(letters)) in _EAST_ASIAN:
        region = "KR" if "HANGUL" in names else "JP" if names & {"HIRAGANA", "KATAKANA"} else "SC"
        return f"Noto Sans CJK {region}"
    return f"Noto Sans {min(names).split('-')[0].title()}"


@functools.cache
def installed() -> Any:
    """Typst's own list, so that a font that is chosen here is one that it can draw with."""
    import typst

    return typst.Fonts()


def _is_drawn(char: str) -> bool:
    is_selector = "VARIATION SELECTOR" in unicodedata.name(char, "")
    return not is_selector and not char.isspace() and unicodedata.category(char) not in ("Cc", "Cf", "Cs")


@functools.cache
def _files() -> dict[str, tuple[str, int]]:
    """The most regular face of each family. macOS has hidden fonts, and one that has a box for every letter."""
    faces = [face for face in installed().fonts() if face.path and not face.family.startswith((".", "LastResort"))]
    faces.sort(key=lambda face: (face.style != "normal", abs(face.weight - 400), abs(face.stretch - 1)), reverse=True)
    return {face.family: (face.path, face.index) for face in faces}


def _candidates(wanted: str) -> list[str]:
    def rank(family: str) -> tuple[bool, bool, bool, bool, str]:
        return (
            family != wanted,
            not family.startswith("Noto Sans"),
            family not in _MAIN_FONTS,
            "Sans" not in family,
            family,
        )

    return sorted(_files(), key=rank)


def _best(families: Iterable[str], chars: Collection[str]) -> str | None:
    """The first of those that have the most of the characters."""
    best, most = None, 0
    for family in families:
        if (count := sum(_has(family, char) for char in chars)) > most:
            best, most = family, count
        if most == len(chars):
            break
    return best


def _has(family: str, char: str) -> bool:
    return bool(_font(family).get_nominal_glyph(ord(char)))


@functools.cache
def _font(family: str) -> Any:
    import uharfbuzz

    path, index = _files()[family]
    try:
        return uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path), index))
    except uharfbuzz.HarfBuzzError:  # removed or unreadable since it was listed
        return uharfbuzz.Font(uharfbuzz.Face(b""))
