"""Text to take into a paper. The setting that guards tables' exports also removes Streamlit's own copy button."""

from html import escape

import streamlit as st

from ssud_core.base.resources import asset


def text(content: str, name: str) -> None:
    """`name` completes "Copy …"."""
    st.html(
        f'<div class="copyable"><div role="region" aria-label="{escape(name)}" tabindex="0">{escape(content)}</div>'
        f'<button type="button">Copy {escape(name)}</button> <span role="status"></span></div>'
        f"<style>{asset('copying.css')}</style><script>{asset('copying.js')}</script>",
        unsafe_allow_javascript=True,
    )
