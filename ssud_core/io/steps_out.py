"""Writing the trees of prefixes. docs/word-by-word.md describes the fields."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ssud_core.io.conllu_out import to_conllu
from ssud_core.io.json_out import FORMAT, to_record
from ssud_core.syntax.prefixes import Walk

_BITS = "SSUDSurprisal="


def steps_json(walks: Iterable[Walk[Any]]) -> str:
    records = [
        to_record(step.tree)
        | {
            "prefix_of": walk.sentence.id,
            "surprisal": [bits and round(bits, 4) for bits in step.bits] or None,
            "measure": walk.measure,
            "lost": step.lost,
            "gained": step.gained,
        }
        for walk in walks
        for step in walk.steps
    ]
    return json.dumps({"format": FORMAT, "sentences": records}, ensure_ascii=False) + "\n"


def step_rows(walk: Walk[Any]) -> Iterator[dict[str, object]]:
    for position, step in enumerate(walk.steps, 1):
        bits = step.bits[-1] if step.bits else None
        yield {
            "sentence_id": walk.sentence.id,
            "position": position,
            "word": step.word,
            "surprisal": bits and round(bits, 4),
            "measure": walk.measure,
            "arcs_lost": len(step.lost),
            "lost": step.named(step.lost),
            "gained": step.named(step.gained),
            **step.tree.provenance.columns(),
            "sentence": walk.sentence.text,
        }


def steps_conllu(walk: Walk[Any]) -> Iterator[str]:
    for step in walk.steps:
        words = list(step.tree.sentence.words)
        for position, bits in enumerate(step.bits):
            misc = [item for item in words[position].misc.split("|") if item != "_" and not item.startswith(_BITS)]
            misc += [] if bits is None else [f"{_BITS}{bits:.4f}"]
            words[position] = replace(words[position], misc="|".join(misc) or "_")
        more = {"measure": walk.measure, "lost": step.named(step.lost), "gained": step.named(step.gained)}
        settings = {**step.tree.settings, **{name: value for name, value in more.items() if value}}
        yield to_conllu(replace(step.tree, sentence=replace(step.tree.sentence, words=tuple(words)), settings=settings))
