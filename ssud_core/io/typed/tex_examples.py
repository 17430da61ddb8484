"""Examples pasted as LaTeX source, in the commands of gb4e, expex and linguex."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ssud_core.base.settings import MAX_LINE_CHARACTERS
from ssud_core.errors import InputError, excerpt
from ssud_core.io.typed.examples import Example

_NEW_EXAMPLE = r"(?:exg?|exi|exr|exp|pex|eal?|[a-f]g?(?=\.)|a)"
_COMMAND = re.compile(
    rf"\\(?P<name>(?:begin|end)\{{(?:exe|xlist[a-zA-Z]*)\}}|(?:{_NEW_EXAMPLE}|gll{{1,2}}|gl[abct]|glft|glpreamble|trans"
    r"|begingl|endgl|xe|zl?)(?![a-zA-Z]))[.~]?(?:\[(?P<option>[^\]\s]*|[^\]]*=[^\]]*)\])?(?:<[^<>\s]*>)?"
)
_LINE_END = re.compile(r"\\\\|//")
_MAX_LINES = 1_000


def from_tex(lines: Iterable[Example]) -> Iterator[Example]:
    """Read the examples among the lines. Other lines pass as they are."""
    lines = iter(lines)
    for first in lines:
        if len(first.text) > MAX_LINE_CHARACTERS or not _COMMAND.match(first.text.lstrip()):
            yield first
            continue
        block = [first]
        for line in itertools.islice(lines, 0 if _ends_example(first) else _MAX_LINES):
            block.append(line)
            if not line.text.strip() or _ends_example(line):
                break
        try:
            yield from _examples(block)
        except InputError as error:
            yield Example(first.line, "", fault=str(error))


def _ends_example(line: Example) -> bool:
    return bool(re.search(r"\\(end\{exe\}|xe|zl?|endgl)\s*$|\\(glt|trans)\b.*['’][\s}]*$", line.text))


def _examples(block: list[Example]) -> list[Example]:
    source = "\n".join(re.sub(r"(?<!\\)%.*", "", line.text[:MAX_LINE_CHARACTERS]) for line in block)
    commands = list(_COMMAND.finditer(source))
    found: list[Example] = []
    judgement = ""
    for command, stop in zip(commands, [*(it.start() for it in commands[1:]), len(source)], strict=True):
        name, body, first = command["name"], source[command.end() : stop], block[0].line
        line = None if first is None else first + source.count("\n", 0, command.start())
        if re.fullmatch(_NEW_EXAMPLE, name):
            judgement = _plain(option) if "=" not in (option := command["option"] or "") else ""
            body = re.sub(r"^\{[^{}]*\}", "", body) if name in ("exi", "exr", "exp") else body
        rows = [row for row in _LINE_END.split(body) if _plain(row)]
        if not rows:
            continue
        if name in ("glt", "glft", "trans") and found:
            found[-1] = replace(found[-1], translation=_plain(" ".join(rows)))
        elif name in ("glb", "glc") and found:
            found[-1] = replace(found[-1], glosses=_gloss_units(rows[0]))
        elif name in ("gll", "glll") or name.endswith("g"):
            tiers = 3 if name == "glll" else 2
            glosses = _gloss_units(rows[:tiers][-1]) if len(rows) > 1 else ()
            text = " ".join(unit.replace(" ", "\u00a0") for unit in _gloss_units(rows[0]))
            found.append(Example(line, judgement + text, glosses, _plain(" ".join(rows[tiers:]))))
        elif name == "gla":
            found.append(Example(line, judgement + " ".join(it.replace(" ", "\u00a0") for it in _gloss_units(rows[0]))))
        elif re.fullmatch(_NEW_EXAMPLE, name) and not re.match(r"\\(gl|begin)", source[stop:]):
            found.append(Example(line, judgement + _plain(" ".join(rows))))  # not the heading of what follows
    return found


def _gloss_units(row: str) -> tuple[str, ...]:
    """Braces make one unit of several words, and empty ones a unit with no gloss."""
    units, depth = [""], 0
    for char in row.strip():
        depth = max(0, depth + (char == "{") - (char == "}"))
        if char.isspace() and not depth:
            units.append("")
        else:
            units[-1] += char
    return tuple(text for unit in units if (text := _plain(unit)) or unit == "{}")


def _plain(tex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    tex = re.sub(r"\\(?:label|hfill|jambox|langinfo)\b(?:\{[^{}]*\})*", "", tex)
    tex = re.sub(
        r"\\textsc\{([^{}\\]*)\}|\{\\sc(?:shape)? ([^{}\\]*)\}", lambda it: (it[1] or it[2] or "").upper(), tex
    )
    tex = re.sub(r"(?<=[-.=:])\\([A-Z][A-Za-z]{1,5})\b(?:\{\})?", lambda it: it[1].upper(), tex)  # leipzig's \Pl
    tex = re.sub(r"(?:\$_|\\textsubscript)\{?(\w)\}?\$?", r"\\_\1", tex)
    try:
        text: str = LatexNodes2Text().latex_to_text(tex)
    except Exception as error:  # pylatexenc fails in many ways on a command that lacks its arguments
        raise InputError(f"The LaTeX {excerpt(tex)} cannot be read. Type the example as plain text.") from error
    return " ".join(text.replace("`", "‘").split())
