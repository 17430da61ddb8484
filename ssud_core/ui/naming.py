"""What results are called. A name comes from the provenance of what it names, and never from a control."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from ssud_core.base.heads import head_names
from ssud_core.base.models import brief_names
from ssud_core.base.wording import listed
from ssud_core.drawing.figures import AGAINST_GOLD
from ssud_core.methods import method_of, variant_name, variants
from ssud_core.methods.statement import supervision
from ssud_core.metrics.alignment import Comparison
from ssud_core.running.run import Run
from ssud_core.studies.evaluation import cell_name
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import copying, plain

SIDE_EXPERIMENTS = "The paper's other experiments"


def method_help() -> str:
    main, others = list[str](), list[str]()
    for name, method in variants().items():
        lines = others if method.is_side_experiment else main
        lines.append(f"- **{name}**: {method.summary} *{method.supervision}*")
    return "\n".join([*main, "", f"**{SIDE_EXPERIMENTS}**", "", *others])


def option(name: str) -> str:
    """A method or a recipe in a list, which has no headings."""
    known = variants().get(name)
    return f"{SIDE_EXPERIMENTS}: {name}" if known and known.is_side_experiment else choice(name)


def choice(name: str) -> str:
    """A method or a recipe: its plain name, and the one that titles and exports use."""
    known = variants().get(name)
    return f"{known.title} ({name})" if known else name


def model_names(records: Sequence[Provenance]) -> list[str]:
    """Without their owners, unless that would make two alike."""
    labels = [provenance.reader_name or "" for provenance in records]
    brief = brief_names(labels)
    return [brief[label] for label in labels]


def tree_title(provenance: Provenance, others: Sequence[Provenance] = ()) -> str:
    """The recipe or method, k and layer, whatever the user changed, and the model if another has another."""
    with_models = [provenance, *(other for other in others if other.model)]
    names = model_names(with_models)
    parts = []
    if not provenance.heads:  # chosen heads are added up alike under every method
        parts.append(provenance.method_name)
    if len(set(names)) > 1:
        parts.append(names[0])
    parts.append(cell_name(provenance.k, provenance.layer, ""))
    if heads := head_names(provenance.heads):
        parts.append(f"{'heads' if len(heads) > 1 else 'head'} {listed(heads)}")
    if len(set(names)) == 1 and provenance.model:
        parts.append(provenance.settings.reader.intervention)
    if provenance.edits.words or (provenance.k and provenance.edits.substitutes_text()):
        parts.append("edited")
    if provenance.constraints.traced:
        parts.append("traced")
    if replace(provenance.constraints, traced=()):
        parts.append("pinned")
    return ", ".join(filter(None, parts))


def made_by(run: Run[Any]) -> None:
    """One line over a run's results."""
    settings, trees = run.plan.settings[0], [turn.provenance for turn in run.turns if turn.provenance]
    said = choice(variant_name(settings.method, settings.recipe)) if trees else "Surprisal"
    if "model" in method_of(settings.method, settings.recipe).options:
        said += f", on {listed(brief_names(turn.settings.reader.label for turn in run.turns).values())}"
    if any(provenance.fast for provenance in trees):
        said += ", with the fast approximation"
    plain.text(f"{said}.")


def given(provenance: Provenance) -> None:
    st.caption(f"**What the trees were given.** {supervision(provenance)}")


def statement(sentences: Sequence[str]) -> None:
    st.subheader("For your methods section", anchor=False)
    copying.text("\n\n".join(dict.fromkeys(sentences)), "the methods sentence")


def marked(title: str, comparison: Comparison, number: int) -> str:
    """A tree's title, with how it fares against gold."""
    if number in comparison.markings:
        return f"{title}: {comparison.markings[number].text()}"
    is_gold = comparison.trees[number].provenance.method == "gold"
    return f"{title}: no gold tree for its words" if comparison.markings and not is_gold else title


def legend(comparison: Comparison) -> list[str] | None:
    return ["right", AGAINST_GOLD] if comparison.markings else None
