"""Where items come from. Each source draws its controls, and says how to read them once Run is pressed."""

import csv
import io
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from ssud_core.base.resources import asset
from ssud_core.base.settings import MAX_UPLOAD_MB
from ssud_core.errors import InputError
from ssud_core.io.csv_out import to_csv
from ssud_core.io.source import Source
from ssud_core.io.tables import Row, Table, sheet_names
from ssud_core.running.run import RunInput
from ssud_core.studies import agreement
from ssud_core.studies.item_tables import OPTIONAL, REQUIRED, items_of, to_items
from ssud_core.studies.settling import settled
from ssud_core.studies.stimulus_columns import NOTHING_NAMED, Columns, with_labels
from ssud_core.studies.stimulus_tables import open_stimuli
from ssud_core.studies.study import PAIR, Study
from ssud_core.studies.suite_files import at, published_suite, read_suite, suite_of
from ssud_core.ui import checks, downloads, plain
from ssud_core.ui.control_names import SHEET
from ssud_core.ui.item_sets import columns
from ssud_core.ui.kept import Kept
from ssud_core.ui.plans import Needs
from ssud_core.ui.view import View

_MAX_TABLE = 12_000
"""Bytes of a typed table that the address keeps. Escaped, they take up to three times as many."""
_MAX_GENERATED = 1_000
_COLUMNS = (*OPTIONAL, *REQUIRED)
_COLUMNS_HELP = "Name a word by its spelling, or by its position counted from 1, punctuation included."

_TABLE = Kept("items.table", asset("example-items.csv"), checks.text(_MAX_TABLE))
_GARDEN_PATHS = Kept("items.paths", 12, checks.number(1, 24))
_COUNT = Kept("items.count", 10, checks.number(1, _MAX_GENERATED))


_OF_ITEM_TABLES = Needs(text_options=("spaces", "notation"))


@dataclass(frozen=True)
class ItemSource:
    input: RunInput | None = None
    read: Callable[[], Study] | None = None
    """None while there is nothing that can be read."""
    needs: Needs = _OF_ITEM_TABLES
    choices: Hashable = None
    """Those of its own controls."""
    suite: Study | None = None
    """One is read at once, since the controls offer its regions."""
    own_names: tuple[str, ...] = PAIR

    @property
    def names(self) -> Sequence[str]:
        """What a cut may call its words or regions."""
        if self.suite is None:
            return self.own_names
        regions = self.suite.stimuli[0].regions
        return [str(r.number) if re.search("[:;@]", r.name) else r.name for r in regions] if regions[1:] else []


def _as_text(rows: list[dict[str, str]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows([_COLUMNS, *(row.values() for row in rows)])
    return output.getvalue()


def _as_frame(text: str) -> pd.DataFrame:
    _, *rows = list(csv.reader(io.StringIO(text, newline=""))) or [[]]
    return pd.DataFrame([(row + [""] * len(_COLUMNS))[: len(_COLUMNS)] for row in rows], columns=_COLUMNS, dtype=str)


def typed(view: View) -> ItemSource:
    """The editor holds changes to the table that it started from, so it starts again whenever it was not in view."""
    state, kept = st.session_state, _TABLE.get(view)
    if state.get("items-kept") != kept:  # on arrival, and after Back
        state["items-kept"], state["items-typed"], state["items-editor"] = kept, kept, state.get("items-editor", 0) + 1
    key = f"item-table-{state['items-editor']}"
    if key not in state:
        state["items-start"] = _as_frame(state["items-typed"])
    edited = st.data_editor(state["items-start"], num_rows="dynamic", hide_index=True, key=key)
    rows = [{name: " ".join(row[name].split()) for name in _COLUMNS} for row in edited.fillna("").to_dict("records")]
    text = state["items-typed"] = _as_text(rows)
    if len(text.encode()) <= _MAX_TABLE:
        _TABLE.set(view, text)
        state["items-kept"] = text
    else:
        plain.note("This table is too long for the page's link, so a reload would lose the latest changes. Save it.")
    with st.container(horizontal=True, vertical_alignment="center"):
        saved = [dict[str, object](row) for row in rows]
        downloads.button("Save this table", "items.csv", lambda: to_csv(saved), "To upload another day.")
        st.caption(f"Edit the cells, add rows at the bottom, or paste from a spreadsheet. {_COLUMNS_HELP}", width=380)
    filled = [Row(number, row) for number, row in enumerate(rows, 1) if any(row.values())]
    return ItemSource(
        RunInput.of("the table", text.encode()), lambda: to_items(filled, view.settings.lang, view.text_options)
    )


def uploaded(view: View) -> ItemSource:
    upload = st.file_uploader(
        "SyntaxGym JSON, minimal pairs, or a table of regions or sentences (CSV, TSV, xlsx, xls, ods, JSONL)",
        help="Regions and sentences give surprisal, and two named words an edge. You can say what each column is.",
        max_upload_size=MAX_UPLOAD_MB,
    )
    if upload is None:
        return ItemSource()
    source, sheet = Source(upload.name, upload.getvalue()), None
    given = RunInput.of(upload.name, upload.getvalue())
    try:
        if len(sheets := sheet_names(source)) > 1:
            usual = "the first that has such columns"
            sheet = st.selectbox(SHEET, sheets, None, placeholder=usual, help="One sheet is read.", key=upload.file_id)
        if sheet is not None:
            given = replace(given, name=f"{upload.name}, sheet {sheet}")
        opened = _opened(source, given, sheet)
        if isinstance(opened, Study):
            return ItemSource(given, lambda: opened, Needs(), None, opened)
        return _of_table(view, source, given, opened)
    except InputError as error:
        plain.error(error)
        return ItemSource(given)


def _of_table(view: View, source: Source, given: RunInput, table: Table) -> ItemSource:
    try:
        usual, doubt = settled(table, NOTHING_NAMED), None
    except InputError as error:
        usual, doubt = with_labels(table, NOTHING_NAMED), error
    # The choices hold for any file with these columns, such as a corrected one, and outlast a visit to another page.
    layout, remembered = repr(table.columns), st.session_state.setdefault("items-columns", {})
    chosen, place = columns.choose(table, remembered.get(layout, usual), layout)
    if chosen.read and (chosen != usual or layout in remembered):
        remembered[layout] = chosen
    with place:
        try:
            if doubt and not chosen.read:
                raise doubt
            return _previewed(view, source, given, table, chosen)
        except InputError as error:
            plain.error(error)
            return ItemSource(given, needs=Needs(has_trees=False), choices=chosen)


def _previewed(view: View, source: Source, given: RunInput, table: Table, chosen: Columns) -> ItemSource:
    if not chosen.is_item_table:
        suite = _suite(source, table, given, chosen)
        columns.preview(suite, table, chosen)
        return ItemSource(given, lambda: suite, Needs(), chosen, suite)
    lang, options = view.settings.lang, view.text_options
    columns.preview(
        items_of(replace(table, rows=table.rows[: columns.PREVIEWED]), chosen, lang, options), table, chosen
    )
    return ItemSource(given, lambda: items_of(table, chosen, lang, options), choices=chosen)


# Each rerun asks for these two, so their answers are kept by `given`.
@st.cache_resource(max_entries=8, ttl=3_600, show_spinner="Reading the file…")
def _opened(_source: Source, given: RunInput, sheet: str | None) -> Study | Table:
    with at(_source.name, unless_named=True):
        return published_suite(_source) or open_stimuli(_source, NOTHING_NAMED, sheet)


@st.cache_resource(max_entries=8, ttl=3_600, show_spinner="Reading the file…")
def _suite(_source: Source, _table: Table, given: RunInput, chosen: Columns) -> Study:
    return suite_of(_source, _table, chosen)


def garden_paths(view: View) -> ItemSource:
    st.markdown(
        "*While the cook **stirred** the soup **grew** cold.* With no comma, *the soup* first passes for an object. "
        "The controls add a comma, or have an intransitive verb (*dozed*). Unless you choose another, the edge is "
        "from the first verb to the noun. The model reads the punctuation. These stimuli are model-written."
    )
    table = asset("example-suite.csv")
    suite = read_suite(Source("garden-paths.csv", table.encode()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        why = "Each has four conditions."
        count = st.number_input("Items", 1, len(suite.items), width=140, help=why, **_GARDEN_PATHS.bound(view))
        downloads.button("Save these stimuli", "garden-paths.csv", lambda: table, "A pattern for your own.")
    given, chosen = RunInput.of("the garden paths", table.encode()), suite.first_items(int(count))
    return ItemSource(given, lambda: chosen, Needs(fixed={"punctuation": "keep"}), count, chosen)


def generated(view: View) -> ItemSource:
    st.markdown(
        "The paper's experiment 2: is the main verb linked to its subject across a relative clause, as in "
        "*the baker that the nurses trust waits* and *the baker that trusts the nurses waits*?"
    )
    why = "They are generated from two templates."
    count = int(st.number_input("Sentences of each kind", 1, _MAX_GENERATED, width=220, help=why, **_COUNT.bound(view)))
    given = RunInput.of("the agreement example", b"")
    return ItemSource(
        given,
        lambda: agreement.agreement_study(agreement.generated(count)),
        Needs(several_models=False),
        count,
        own_names=agreement.NAMES,
    )
