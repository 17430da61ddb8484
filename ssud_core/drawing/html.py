"""The Explore page's diagram as one HTML file that needs no network."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from ssud_core.base.resources import asset
from ssud_core.sentence import Sentence

SCRIPTS = ("arcs.js", "details.js", "editing.js", "explorer.js")


def explorer_script() -> str:
    return "\n".join(map(asset, SCRIPTS))


def interlinear_html(sentence: Sentence) -> str:
    """A glossed example's words over their glosses, and then its translation. Empty for any other sentence."""
    parts = []
    if sentence.interlinear and any(word.gloss for word in sentence.words):
        columns = "".join(
            f"<span><i>{escape(word.form)}</i><br><bdi>{escape(word.gloss)}</bdi></span>" for word in sentence.words
        )
        direction = "rtl" if sentence.right_to_left else "ltr"
        parts.append(f'<div dir="{direction}" style="display: flex; flex-wrap: wrap; gap: 0.4em 1em">{columns}</div>')
    if sentence.interlinear and sentence.translation:
        parts.append(f'<p dir="auto">‘{escape(sentence.translation)}’</p>')
    return "".join(parts)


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
{{
  const views = JSON.parse(document.getElementById("views").textContent);
  showStandalone(document.body, views);
  const gloss = document.body.appendChild(document.createElement("section"));
  const choice = document.querySelector("body > select");
  const showGloss = () => (gloss.innerHTML = views[choice?.selectedIndex ?? 0].interlinear);
  choice?.addEventListener("change", showGloss);
  showGloss();
}}
</script>
</body>
</html>
"""
