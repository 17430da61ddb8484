"""What results are called. A name comes from the provenance of what it names, and never from a control."""

from collections.abc import Sequence

import streamlit as st

from ssud_core.base.settings import Settings
from ssud_core.base.wording import listed
from ssud_core.drawing.figures import AGAINST_GOLD
from ssud_core.methods import METHODS, method_of
from ssud_core.methods.base import Method
from ssud_core.metrics.alignment import Comparison
from ssud_core.studies.evaluation import cell_name
from ssud_core.syntax.provenance import Provenance
from ssud_core.ui import copying, plain


def variants() -> dict[str, Method]:
    """What a page offers as a method: each recipe stands by itself."""
    return {name: each for m in METHODS.values() for name, each in (m.recipes or {m.name: m}).items()}


def method_help() -> str:
    return "\n".join(f"- **{name}**: {each.summary} *{each.supervision}*" for name, each in variants().items())


def variant(method: str, recipe: str) -> str:
    return recipe if method in METHODS and METHODS[method].recipes else method


def choice(name: str) -> str:
    """A method or a recipe in a list: its plain name, and the one that titles and exports use."""
    known = variants().get(name)
    return f"{known.title} ({name})" if known else name


def model_names(records: Sequence[Provenance]) -> list[str]:
    """Without their owners, unless that would make two alike."""
    names = [made.reader_name or "" for made in records]
    short = [name.split("/")[-1] for name in names]
    return short if len(set(short)) == len(set(names)) else names


def tree_title(made: Provenance, others: Sequence[Provenance] = ()) -> str:
    """The recipe or method, k and layer, whatever the user changed, and the model if another has another."""
    with_models = [made, *(other for other in others if other.model)]
    names = model_names(with_models)
    parts = [
        "" if made.heads else made.recipe or made.method,  # chosen heads are added up alike under every method
        names[0] if len(set(names)) > 1 else "",
        cell_name(made.k, made.layer, ""),
        made.heads and f"{'heads' if made.heads[1:] else 'head'} {listed(f'{a}-{b}' for a, b in made.heads)}",
        "edited" if made.edits.words or (made.k and made.edits.substitutes_text()) else "",
        "pinned" if made.constraints else "",
    ]
    return ", ".join(str(part) for part in parts if part)


def made_by(records: Sequence[Provenance]) -> None:
    """One line over a run's results."""
    made = records[0]
    models = f", on {listed(model_names(records))}" if made.model else ""
    fast = ", with the fast approximation" * any(each.fast for each in records)
    plain.text(f"{choice(made.recipe or made.method or '')}{models}{fast}.")


def given(made: Provenance, has_own_tags: bool) -> None:
    """Under a run's results."""
    supervision = "No trees and no tagger." if made.tagger == "none" and made.recipe else _method(made).supervision
    tags = " **The input's own tags were used in place of the tagger's.**" * (has_own_tags and bool(made.tagger))
    is_set = made.calibration and made.calibration.source
    temperature = " Gold trees set how sure its probabilities are, which changes no tree." * bool(is_set)
    st.caption(f"What it was given: {supervision}{temperature}{tags}")


def _method(made: Provenance) -> Method:
    return method_of(made.method or "", made.recipe or Settings.recipe)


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
