"""Tables of any length, a page at a time."""

from collections.abc import Mapping, Sequence

import streamlit as st

from ssud_core.ui import plain

ROWS_A_PAGE = 100


def table(rows: Sequence[Mapping[str, object]], key: str) -> None:
    pages, start = -(-len(rows) // ROWS_A_PAGE), 0
    if pages > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            start = (st.pagination(pages, key=f"page-{key}") - 1) * ROWS_A_PAGE
            st.caption(f"Rows {start + 1:,} to {min(len(rows), start + ROWS_A_PAGE):,} of {len(rows):,}")
    plain.table(rows[start : start + ROWS_A_PAGE])
