"""Showing text as text. Streamlit's alerts and tables would read a linguist's * and _ as Markdown."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from ssud_core.ui.control_names import for_page


def error(message: object) -> None:
    st.html(f'<div class="notice" role="alert">{escape(for_page(message))}</div>')


def note(message: object) -> None:
    st.html(f'<div class="notice" role="status">{escape(for_page(message))}</div>')


def text(message: str) -> None:
    st.html(f'<div class="plain" dir="auto">{escape(message)}</div>')


def table(rows: Sequence[Mapping[str, object]]) -> None:
    def cells(tag: str, values: Sequence[object]) -> str:
        return "".join(f"<{tag}><bdi>{'' if value is None else escape(str(value))}</bdi></{tag}>" for value in values)

    if rows:
        body = "".join(f"<tr>{cells('td', list(row.values()))}</tr>" for row in rows)
        st.html(f'<div class="grid" tabindex="0"><table><tr>{cells("th", list(rows[0]))}</tr>{body}</table></div>')


def code(name: str) -> str:
    """For a place that takes only Markdown, where a code span alone is literal."""
    return f"`{name.replace('`', '')}`"
