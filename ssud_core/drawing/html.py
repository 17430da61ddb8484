"""The Explore page's diagram as one HTML file that needs no network."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from ssud_core.base.resources import asset

SCRIPTS = ("arcs.js", "details.js", "editing.js", "picker.js", "editor.js", "explorer.js")


def explorer_script() -> str:
    return "\n".join(map(asset, SCRIPTS))


def to_html(views: Sequence[dict[str, Any]]) -> str:
    """`views` come from `readout.diagram_data`."""
    # No "<" may reach the page raw: "</script>" in a sentence would end the data.
    data = json.dumps(list(views), separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(views[0]["text"])} · SSUD Explorer</title>
<style>{asset("explorer.css")}</style>
</head>
<body class="standalone">
<script type="application/json" id="views">{data}</script>
<script type="module">
{explorer_script()}
showStandalone(document.body, JSON.parse(document.getElementById("views").textContent));
</script>
</body>
</html>
"""
