"""What a word depends on, in words, as diagrams and as rows."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ssud_core.base.wording import isolated, with_minus_sign
from ssud_core.drawing import diagram
from ssud_core.drawing.diagram import Arc, Figure, Side
from ssud_core.drawing.figures import Style
from ssud_core.drawing.heatmap import Heatmap, Tile
from ssud_core.drawing.layout import label_room, place_arcs
from ssud_core.io.csv_out import Record
from ssud_core.readout.diagram_data import tree_data
from ssud_core.syntax.plain_tree import PlainTree, edge
from ssud_core.syntax.provenance import caption_of
from ssud_core.syntax.reliance import HeadReliance, Reliance

MOST_ARCS = 12
"""They all meet at one word, so each stands above the last."""
_FULL_STROKE, _FULL_SHADE = 1.0, 0.1
"""Bits. Smaller changes are never drawn at full strength, even if there is none larger."""


def signed(bits: float) -> str:
    return with_minus_sign(bits, "+z.2f")


def other_word(found: Reliance, other: int) -> str:
    return f"“{isolated(found.question.sentence.forms[other])}” ({other + 1})"


def _bits(value: float) -> str:
    return with_minus_sign(value, "z.2f")


def _attending(found: Reliance) -> str:
    """A causal model predicts a word at the one before it, so it is that word's attention that counts."""
    position = found.question.position
    if found.is_causal and position:
        return f"{other_word(found, position - 1)}, at which {other_word(found, position)} is predicted,"
    return other_word(found, position)


def summary(found: Reliance) -> str:
    done = [f"{name} {found.settings[name]}" for name in ("cut", "silence") if name in found.settings]
    opening = f"With the settings' {' and '.join(done)}" if done else "Uncut"
    said = f"{opening}, the {found.measure} is {_bits(found.baseline)} bits."
    if not found.changes:
        return said
    other = found.by_size[0]
    after = _bits(found.baseline + found.changes[other])
    return f"{said} It moves most, to {after}, when {_attending(found)} cannot attend to {other_word(found, other)}."


def explanation(found: Reliance) -> str:
    """What an arc is, and why some word has none."""
    position, said = found.question.position, [f"For each arc, {_attending(found)} cannot attend to the other word."]
    if found.is_causal and position:
        said.append(f"So {other_word(found, position - 1)} itself cannot be tested, and the model sees no later word.")
    if "cut_words" in found.settings:
        said.append(f"Already cut: {found.settings['cut_words']}.")
    if len(found.changes) > MOST_ARCS:
        said.append(f"Only the {MOST_ARCS} largest changes are drawn.")
    return " ".join(said)


def _side(found: Reliance) -> Side:
    position, arcs = found.question.position, []
    labels = {edge(position, other): signed(found.changes[other]) for other in found.by_size[:MOST_ARCS]}
    for pair, (level, feet) in place_arcs(list(labels)).items():
        arcs.append(Arc(*pair, level, feet, label_room(labels[pair]), label=labels[pair]))
    return Side(f"Each cut's change in the {found.measure}, in bits", tuple(arcs), diagram.COLOURS[1])


def reliance_data(found: Reliance, tree: PlainTree, title: str, chosen: int | None) -> dict[str, Any]:
    """For the browser: the cuts above the words, and the tree below with the word's own edges marked."""
    position, side = found.question.position, _side(found)
    largest, arcs = max([_FULL_STROKE, *map(abs, found.changes.values())]), []
    for arc in side.arcs:
        change = found.changes[arc.left + arc.right - position]
        arcs.append(asdict(arc) | {"strength": abs(change) / largest, "hinders": found.harm(round(change, 2)) < 0})
    data = tree_data(tree, title, colour=2, differing=[pair for pair in tree.edges if position in pair])
    state = {"word": position, "edge": None if chosen is None else edge(position, chosen)}
    return data | {"kind": "reliance", "cuts": {"title": side.title, "colour": 1, "arcs": arcs}, "chosen": state}


def reliance_figure(found: Reliance, tree: PlainTree, title: str, style: Style) -> Figure:
    below = diagram.side(tree, title, colour=2, differing=[p for p in tree.edges if found.question.position in p])
    panel = diagram.panel(tree, _side(found), below, gloss=style.gloss_for(0))
    lines = [explanation(found)]
    if style.caption:
        lines += [summary(found), f"Cuts: {caption_of(found.settings)}", f"Tree: {tree.provenance.caption()}"]
    figure = Figure(panels=(panel,), width_cm=style.width_cm, greyscale=style.greyscale, caption="\n".join(lines))
    return replace(figure, marked=f"an edge of {other_word(found, found.question.position)} in the tree")


def head_chart(found: Reliance, by_head: HeadReliance) -> Heatmap:
    changes = np.column_stack([by_head.heads, by_head.layers])
    columns = (*map(str, range(1, changes.shape[1])), "all")
    largest = max(_FULL_SHADE, float(np.abs(changes).max()))

    def tile(layer: int, column: str, change: float) -> Tile:
        where = f"all heads of layer {layer}" if column == "all" else f"attention head {layer}-{column}"
        told = f"Cut in {where} alone: {signed(change)} bits."
        return Tile(signed(change) if round(change, 2) else "", found.harm(change) / largest, told, column == "all")

    return Heatmap(
        rows=tuple(f"layer {layer}" for layer in range(1, len(changes) + 1)),
        columns=columns,
        tiles=tuple(
            tuple(tile(layer, column, change) for column, change in zip(columns, row.tolist(), strict=True))
            for layer, row in enumerate(changes, 1)
        ),
        key=(
            f"The change in the {found.measure}, in bits, when {_attending(found)} cannot attend to "
            f"{other_word(found, by_head.other)} in one attention head (a column) or in all of one layer. That "
            "attention helps the word (blue) or works against it (orange). Cut everywhere, the change is "
            f"{signed(found.changes[by_head.other])}: the parts need not add up to that."
        ),
    )


def reliance_rows(found: Reliance, tree: PlainTree, by_head: HeadReliance | None) -> Iterator[Record]:
    """Each cut in all heads, and then one word's by layer and by head. docs/formats.md describes the columns."""
    question, sentence = found.question, found.question.sentence
    cuts: list[tuple[int, int | None, int | None, float]] = [(o, None, None, c) for o, c in found.changes.items()]
    if by_head:
        cuts += [(by_head.other, n + 1, None, float(change)) for n, change in enumerate(by_head.layers)]
        cuts += [(by_head.other, n + 1, h + 1, float(change)) for (n, h), change in np.ndenumerate(by_head.heads)]
    for other, layer, head, change in cuts:
        yield {
            "sentence": sentence.typed or sentence.text,
            "position": question.position + 1,
            "word": question.word,
            "rival": question.rival,
            "cut_position": other + 1,
            "cut_word": sentence.forms[other],
            "layer": layer,
            "head": head,
            "quantity": "preference" if question.rival else "surprisal",
            "baseline": round(found.baseline, 4),
            "change": round(change, 4),
            "linked": int(edge(question.position, other) in tree.edges),
            "tree": tree.provenance.caption(),
            **found.settings,
        }
