"""The field's stimulus files: SyntaxGym JSON, BLiMP JSONL, and tables with a column for each region."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ssud_core.base.settings import MAX_TABLE_ROWS, MAX_UPLOAD_MB
from ssud_core.base.wording import counted, listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.characters import visible
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, name_key, read_table
from ssud_core.studies.formulas import Formula, parse_formula
from ssud_core.studies.study import METRICS, SURPRISAL, Region, Stimulus, Study, in_condition

T = TypeVar("T")

_LABELS = ("item", "condition")
_PAIR = ("word1", "word2")
_BLIMP = {"good": "sentence_good", "bad": "sentence_bad"}
_RELATIONS = {"greaterthan": ">", "lessthan": "<", "equals": "="}
_NUMBER = re.compile(r"([-+]?\d+([.,]\d+)?|NA)?")
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def read_suite(source: Source, *, sheet: str | None = None, regions: Sequence[str] = ()) -> Study:
    """`regions` names a table's region columns.

    Any fault refuses the whole suite, since an accuracy over part of it would pass for the whole one's.
    """
    with at(source.name, unless_named=True):
        suite = _from_json(source) if _is_json(source) else _from_table(source, sheet, regions)
        if not suite.rows:
            raise InputError("The suite has no items.")
        if len(suite.rows) > MAX_TABLE_ROWS:
            raise InputError(f"A suite may have up to {MAX_TABLE_ROWS:,} sentences. Split this one.")
        check_items(suite)
    return replace(suite, notes=(*suite.notes, *_unpaired(suite)))


def check_items(suite: Study) -> None:
    for item in suite.items:
        with at(f"item {item[0].item}"):
            _check(item, suite.predictions)


def is_suite(source: Source, sheet: str | None = None) -> bool:
    """As against an item table, which has its sentences whole and names two of their words."""
    if _is_json(source):
        return True
    try:
        keys = set(map(name_key, read_table(source, _LABELS, sheet=sheet).columns))
    except InputError:
        return False
    return "sentence" not in keys or not keys & set(_PAIR)


def _is_json(source: Source) -> bool:
    with source.open() as file:
        start = file.read(512)
    return source.suffix in (".json", ".jsonl") or bool(re.match(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', start))


def _unpaired(suite: Study) -> Iterator[str]:
    """A slip in an item's or a condition's name shows as a gap in the design."""
    had = [{stimulus.condition for stimulus in item} for item in suite.items]
    every = set().union(*had)
    if gaps := [(item, every - own) for item, own in zip(suite.items, had, strict=True) if own != every]:
        item, lacking = gaps[0]
        yield (
            f"Item {item[0].item} has no condition {excerpt(min(lacking))}. Contrasts leave out what is unpaired, "
            f"here in {counted(len(gaps), 'item')}."
        )


@contextmanager
def at(place: str, *, unless_named: bool = False) -> Iterator[None]:
    """Put the place in front of any error."""
    try:
        yield
    except InputError as error:
        if unless_named and str(error).startswith(place):
            raise
        raise InputError(f"{place}: {error}") from error


def _check(item: Sequence[Stimulus], predictions: Sequence[Formula]) -> None:
    conditions = [stimulus.condition for stimulus in item]
    for stimulus in item:
        if conditions.count(stimulus.condition) > 1:
            raise InputError(f"The condition {excerpt(stimulus.condition)} occurs twice.")
        if not any(region.content for region in stimulus.regions):
            raise InputError(f"Every region of the condition {excerpt(stimulus.condition)} is empty.")
    for formula in predictions:
        with at(f"formula {excerpt(formula.text, 60)}"):
            for region, condition in formula.regions:
                in_condition(item, condition).places(region)


def _stem(source: Source) -> str:
    return Path(source.name.removesuffix(".gz")).stem


def _tidy(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no tokenizer takes.
    return visible(text.encode(errors="replace").decode())


def _field(holder: object, name: str, kind: type[T], default: T | None = None) -> T:
    if not isinstance(holder, dict):
        raise InputError(f'An object with "{name}" should stand where there is {excerpt(json.dumps(holder))}.')
    value = default if holder.get(name) is None else holder[name]
    if kind is str and type(value) in (int, float):
        value = str(value).removesuffix(".0")
    if not isinstance(value, kind):
        raise InputError(f'"{name}" is missing.' if value is None else f'"{name}" must be {_KINDS[kind]}.')
    return value


def _from_json(source: Source) -> Study:
    with source.open() as file:
        content = file.read(MAX_UPLOAD_MB * 1_000_000 + 1)
        if len(content) > MAX_UPLOAD_MB * 1_000_000:
            raise InputError(f"A suite may have up to {MAX_UPLOAD_MB} MB.")
        values = list(_json_values(content.decode("utf-8-sig")))
    values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if len(values) == 1 and isinstance(values[0], dict) and values[0].keys() & {"items", "meta", "predictions"}:
        return _syntaxgym(values[0], _stem(source))
    if values and not any(isinstance(value, dict) and value.keys() & _BLIMP.values() for value in values):
        raise InputError('It is neither a SyntaxGym suite, with "items", nor BLiMP pairs, with "sentence_good".')
    return _blimp(values, _stem(source))


def _json_values(text: str) -> Iterator[Any]:
    """One document, or one after another as in JSON Lines."""
    decoder, end, filled = json.JSONDecoder(), 0, re.compile(r"[^\s\ufeff]")
    while start := filled.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"This is not valid JSON at column {error.colno} ({error.msg}).", error.lineno) from error
        except (RecursionError, ValueError) as error:
            raise InputError("Its JSON is nested too deeply, or holds too long a number.") from error
        yield value


def _syntaxgym(document: dict[str, Any], stem: str) -> Study:
    meta, names = _field(document, "meta", dict, {}), _field(document, "region_meta", dict, {})
    items: dict[str, list[Stimulus]] = {}
    for position, item in enumerate(_field(document, "items", list), 1):
        with at(f"item {position}"):
            name = _tidy(_field(item, "item_number", str, "")) or str(position)
        with at(f"item {name}"):
            name = f"{name} (position {position})" if name in items else name  # or the two would be pooled
            items[name] = [_condition(name, given, names) for given in _field(item, "conditions", list)]
            if not items[name]:
                raise InputError("It has no conditions.")
    predictions = []
    for number, prediction in enumerate(_field(document, "predictions", list, []), 1):
        with at(f"prediction {number}"):
            predictions.append(parse_formula(_formula(prediction)))
    suite = _suite(_tidy(_field(meta, "name", str, "")) or stem, items.values())
    return replace(suite, predictions=tuple(predictions), metric=_metric(meta.get("metric") or "sum"))


def _suite(name: str, items: Iterable[Iterable[Stimulus]]) -> Study:
    return Study(name=name, rows=tuple(itertools.chain.from_iterable(items)), measures=(SURPRISAL,))


def _metric(given: object) -> str:
    """A suite may ask for several. Its formulas are then about the sum, or else about the first."""
    asked = given if isinstance(given, list) else [given]
    metric = "sum" if "sum" in asked or "all" in asked else str(asked[0])
    if metric not in METRICS:
        raise InputError(f"There is no metric {excerpt(metric)}. Choose from: {', '.join(METRICS)}.")
    return metric


def _formula(prediction: object) -> str:
    if isinstance(prediction, str):
        return prediction
    if not isinstance(prediction, dict) or "relation" not in prediction:
        return _field(prediction, "formula", str)
    fields = ("region_number", "l_operand", "relation", "r_operand")  # SyntaxGym's first format
    region, left, relation, right = (_field(prediction, name, str) for name in fields)
    return f"({region};%{left}%) {_RELATIONS.get(relation, relation)} ({region};%{right}%)"


def _condition(item: str, condition: object, names: dict[str, Any]) -> Stimulus:
    name, regions = _tidy(_field(condition, "condition_name", str)), {}
    with at(f"condition {excerpt(name)}"):
        for region in _field(condition, "regions", list):
            if not re.fullmatch(r"[0-9]{1,4}", given := _field(region, "region_number", str)):
                raise InputError(f'"region_number" must be a whole number, not {excerpt(given)}.')
            if (number := int(given)) in regions:
                raise InputError(f"Region {number} occurs twice.")
            title = _tidy(_field(names, str(number), str, "")) or str(number)
            content = "" if region.get("content", "") is None else _field(region, "content", str)
            regions[number] = Region(number, title, _tidy(content))
    return Stimulus(item=item, condition=name, regions=tuple(regions[number] for number in sorted(regions)))


def _blimp(pairs: Sequence[Any], stem: str) -> Study:
    names, sentences = [], []
    for position, pair in enumerate(pairs, 1):
        with at(f"pair {position}"):
            sentences.append({condition: _tidy(_field(pair, key, str)) for condition, key in _BLIMP.items()})
            names.append(_field(pair, "pairID", str, str(position)))
    if len(set(names)) < len(names):  # as when paradigms are joined into one file
        names = [str(position) for position in range(1, len(names) + 1)]
    items = [
        [Stimulus(item=name, condition=c, regions=(Region(1, "sentence", text),)) for c, text in texts.items()]
        for name, texts in zip(names, sentences, strict=True)
    ]
    paradigms = {_tidy(_field(pair, "UID", str, "")) for pair in pairs}
    name = paradigms.pop() if len(paradigms) == 1 else ""
    return replace(_suite(name or stem, items), predictions=(parse_formula("(*;%good%) < (*;%bad%)"),))


def _from_table(source: Source, sheet: str | None, regions: Sequence[str]) -> Study:
    table = read_table(source, _LABELS, sheet=sheet, kind="a suite")
    rows = [row for row in table.rows if isinstance(row, Row)]
    if fault := next((row for row in table.rows if isinstance(row, InputError)), None):
        raise fault
    keys = {name_key(column): column for column in table.columns}
    others = [column for column in table.columns if name_key(column) not in (*_LABELS, *_PAIR)]
    columns = [_column(region, others) for region in regions] or _region_columns(others, rows)
    if not columns:
        raise InputError("Beside item and condition, the table needs a column for each region.")
    passed = [column for column in others if column not in columns]
    items: dict[str, list[Stimulus]] = {}
    for row in rows:
        if empty := next((label for label in _LABELS if not row.cells[label]), None):
            raise InputError(f"The {empty} cell is empty. Fill it in: a CSV file does not keep merged cells.", row.line)
        first, second = (row.cells[keys[key]] if key in keys else "" for key in _PAIR)
        stimulus = Stimulus(
            item=row.cells["item"],
            condition=row.cells["condition"],
            regions=tuple(Region(number, column, row.cells[column]) for number, column in enumerate(columns, 1)),
            pair=(first, second) if first or second else None,
            extras={column: row.cells[column] for column in passed},
        )
        items.setdefault(row.cells["item"], []).append(stimulus)
    notes = (*table.notes, *(() if regions else _doubts(columns, passed, rows)))
    example = [excerpt(" ".join(filter(None, (row.cells[column] for column in columns))), 200) for row in rows[:1]]
    said = f"The regions are {listed(map(excerpt, columns))}, so the first sentence reads: {''.join(example)}"
    return replace(_suite(_stem(source), items.values()), explanation=said, notes=notes)


def _column(name: str, columns: Sequence[str]) -> str:
    if found := next((column for column in columns if name_key(column) == name_key(name)), None):
        return found
    raise InputError(f"There is no column {excerpt(name)}. Choose from: {excerpt(', '.join(columns), 200)}.")


def _region_columns(columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """Those that are named like regions; or those that spell out a column of sentences; or all but numbers."""
    keys = {name_key(column): column for column in columns}
    if "content" in keys and keys.keys() & {"region", "regionnumber"}:
        raise InputError("This table has a row for each region. Give it a row for each sentence instead.")
    if numbered := [column for key, column in keys.items() if re.match(r"(region|r)\d", key)]:
        return numbered
    if whole := keys.get("sentence"):
        parts = [c for c in columns if c != whole and all(row.cells[c] in row.cells[whole] for row in rows)]
        spelt = (("".join(row.cells[column] for column in parts), row.cells[whole]) for row in rows)
        return parts if all(name_key(joined) == name_key(given) for joined, given in spelt) else [whole]
    cells = {column: [row.cells[column] for row in rows] for column in columns}
    return [c for c in columns if not (any(cells[c]) and all(map(_NUMBER.fullmatch, cells[c])))]


def _doubts(columns: Sequence[str], passed: Sequence[str], rows: Sequence[Row]) -> Iterator[str]:
    if passed:
        named = ", ".join(map(excerpt, passed))
        yield f"Not read as regions, but passed through: {named}. You can choose the regions (--regions)."
    # "ambiguous" in "ambiguous/comma" is a factor's level, but "that" in "that_gap" is a word of the sentence.
    for column in columns:
        if rows and all(row.cells[column] and row.cells[column] in row.cells["condition"] for row in rows):
            yield f"The model reads the column {excerpt(column)} as a region. Leave out a factor (--regions)."
