"""The field's stimulus files: SyntaxGym JSON, BLiMP JSONL, and tables."""

import itertools
import json
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ssud_core.base.settings import MAX_TABLE_ROWS
from ssud_core.base.wording import counted, listed
from ssud_core.errors import InputError, excerpt
from ssud_core.io.json_in import is_json, json_records, tidy
from ssud_core.io.source import Source
from ssud_core.io.tables import Table
from ssud_core.studies.formulas import Formula, parse_formula
from ssud_core.studies.settling import doubts, settled
from ssud_core.studies.stimulus_columns import NOTHING_NAMED, Columns
from ssud_core.studies.stimulus_tables import open_stimuli
from ssud_core.studies.study import METRICS, PAIR, SURPRISAL, Region, Stimulus, Study, in_condition
from ssud_core.studies.table_suites import BAD, GOOD, GOOD_IS_LIKELIER, table_suite

T = TypeVar("T")

_BLIMP = {GOOD: "sentence_good", BAD: "sentence_bad"}
_RELATIONS = {"greaterthan": ">", "lessthan": "<", "equals": "="}
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def read_suite(source: Source, *, sheet: str | None = None, named: Columns = NOTHING_NAMED) -> Study:
    """Any fault refuses the whole suite, since an accuracy over part of it would pass for the whole one's."""
    with at(source.name, unless_named=True):
        if suite := published_suite(source, named):
            return suite
        table = open_stimuli(source, named, sheet)
        columns = settled(table, named)
        if columns.is_item_table and not named.read and not set(columns.pair) <= set(table.all_of(PAIR)):
            raise InputError(
                f"With {listed(map(excerpt, columns.pair))} it looks like a table for `ssud items`. For the surprisal "
                f"of its sentences, name their column (--sentence-column {shlex.quote(columns.sentences[0])})."
            )
        suite = suite_of(source, table, columns)
    return replace(suite, notes=(*suite.notes, *doubts(table, named, columns)))


def published_suite(source: Source, named: Columns = NOTHING_NAMED) -> Study | None:
    """SyntaxGym's format or BLiMP's, which say themselves what their parts are. None for any other file."""
    records = json_records(source) if is_json(source) else []
    if len(records) == 1 and isinstance(records[0], dict) and records[0].keys() & {"items", "meta", "predictions"}:
        return _checked(_syntaxgym(records[0], _stem(source)))
    is_blimp = any(isinstance(record, dict) and record.keys() & _BLIMP.values() for record in records)
    return _checked(_blimp(records, _stem(source))) if is_blimp and not (named.good or named.bad) else None


def suite_of(source: Source, table: Table, columns: Columns) -> Study:
    return _checked(table_suite(table, columns, _stem(source)))


def _checked(suite: Study) -> Study:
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


def _unpaired(suite: Study) -> Iterator[str]:
    """A slip in an item's or a condition's name shows as a gap in the design."""
    every = {stimulus.condition for stimulus in suite.stimuli}
    if partial := [item for item in suite.items if len(item) < len(every)]:
        lacking = every - {stimulus.condition for stimulus in partial[0]}
        yield (
            f"Item {partial[0][0].item} has no condition {excerpt(min(lacking))}. Contrasts leave out what is "
            f"unpaired, here in {counted(len(partial), 'item')}."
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
    conditions = Counter(stimulus.condition for stimulus in item)
    for stimulus in item:
        if conditions[stimulus.condition] > 1:
            raise InputError(f"The condition {excerpt(stimulus.condition)} occurs twice.")
        if not any(region.content for region in stimulus.regions):
            raise InputError(f"Every region of the condition {excerpt(stimulus.condition)} is empty.")
    for formula in predictions:
        with at(f"formula {excerpt(formula.text, 60)}"):
            for region, condition in formula.regions:
                in_condition(item, condition).places(region)


def _stem(source: Source) -> str:
    return Path(source.name.removesuffix(".gz")).stem


def _field(holder: object, name: str, kind: type[T], default: T | None = None) -> T:
    if not isinstance(holder, dict):
        raise InputError(f'An object with "{name}" should stand where there is {excerpt(json.dumps(holder))}.')
    value = default if holder.get(name) is None else holder[name]
    if kind is str and type(value) in (int, float):
        value = str(value).removesuffix(".0")
    if not isinstance(value, kind):
        raise InputError(f'"{name}" is missing.' if value is None else f'"{name}" must be {_KINDS[kind]}.')
    return value


def _syntaxgym(document: dict[str, Any], stem: str) -> Study:
    meta, names = _field(document, "meta", dict, {}), _field(document, "region_meta", dict, {})
    items: dict[str, list[Stimulus]] = {}
    for position, item in enumerate(_field(document, "items", list), 1):
        with at(f"item {position}"):
            name = tidy(_field(item, "item_number", str, "")) or str(position)
        with at(f"item {name}"):
            name = f"{name} (position {position})" if name in items else name  # or the two would be pooled
            items[name] = [_condition(name, given, names) for given in _field(item, "conditions", list)]
            if not items[name]:
                raise InputError("It has no conditions.")
    predictions = []
    for number, prediction in enumerate(_field(document, "predictions", list, []), 1):
        with at(f"prediction {number}"):
            predictions.append(parse_formula(_formula(prediction)))
    suite = _suite(tidy(_field(meta, "name", str, "")) or stem, items.values())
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
    name, regions = tidy(_field(condition, "condition_name", str)), {}
    with at(f"condition {excerpt(name)}"):
        for region in _field(condition, "regions", list):
            if not re.fullmatch(r"[0-9]{1,4}", given := _field(region, "region_number", str)):
                raise InputError(f'"region_number" must be a whole number, not {excerpt(given)}.')
            if (number := int(given)) in regions:
                raise InputError(f"Region {number} occurs twice.")
            title = tidy(_field(names, str(number), str, "")) or str(number)
            content = "" if region.get("content", "") is None else _field(region, "content", str)
            regions[number] = Region(number, title, tidy(content))
    return Stimulus(item=item, condition=name, regions=tuple(regions[number] for number in sorted(regions)))


def _blimp(pairs: Sequence[Any], stem: str) -> Study:
    names, sentences = [], []
    for position, pair in enumerate(pairs, 1):
        with at(f"pair {position}"):
            sentences.append({condition: tidy(_field(pair, key, str)) for condition, key in _BLIMP.items()})
            names.append(_field(pair, "pairID", str, str(position)))
    if len(set(names)) < len(names):  # as when paradigms are joined into one file
        names = [str(position) for position in range(1, len(names) + 1)]
    items = [
        [Stimulus(item=name, condition=c, regions=(Region(1, "sentence", text),)) for c, text in texts.items()]
        for name, texts in zip(names, sentences, strict=True)
    ]
    paradigms = {tidy(_field(pair, "UID", str, "")) for pair in pairs}
    name = paradigms.pop() if len(paradigms) == 1 else ""
    return replace(_suite(name or stem, items), predictions=GOOD_IS_LIKELIER)
