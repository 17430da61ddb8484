"""Pages run without a browser."""

import html
import json
import re

from streamlit.testing.v1 import AppTest

from tests.helpers import ROOT


def opened(script, query=None, **more):
    """Values that are not text are written as an address has them."""
    page = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page(f"pages/{script}.py")
    for name, value in {**(query or {}), **more}.items():
        page.query_params[name] = value if isinstance(value, str) else json.dumps(value)
    return checked(page.run())


def checked(page):
    assert not page.exception
    return page


def address(page):
    return {name: value if isinstance(value, str) else value[0] for name, value in page.query_params.items()}


def labelled(widgets, label, nth=0):
    return [widget for widget in widgets if widget.label == label][nth]


def press(page, label):
    return checked(labelled(page.button, label).click().run())


def upload(page, name, content):
    """Into the page's own field. The settings have one for fitted files."""
    [field] = [each for each in page.file_uploader if "fitted" not in each.label]
    return checked(
        field.set_value((name, content.encode() if isinstance(content, str) else content, "text/plain")).run()
    )


def _text(markup):
    return html.unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]+>", "", markup, flags=re.DOTALL))


def said(page):
    """All the page's own words."""
    blocks = [_text(block.proto.body) for block in page.get("html")]
    return "\n".join([*blocks, *(each.value for each in (*page.caption, *page.markdown))])


def table(page, column):
    """The rows of the first table that has this column."""
    for block in page.get("html"):
        rows = re.findall("<tr>(.*?)</tr>", block.proto.body)
        header, *cells = [list(map(_text, re.findall("<t[dh]>(.*?)</t[dh]>", row))) for row in rows] or [[]]
        if column in header:
            return [dict(zip(header, row, strict=True)) for row in cells]
    return None


def drawn(page, key):
    """Each tree of a diagram: its title, its words, and its marked edges."""
    return [
        (
            view["fixed"]["title"],
            " ".join(word["form"] for word in view["words"]),
            {(arc["left"], arc["right"]) for arc in view["fixed"]["arcs"] if arc["differs"]},
        )
        for view in page.session_state[f"mounted-{key}"][0]["trees"]
    ]
