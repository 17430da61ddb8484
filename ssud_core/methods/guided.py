"""Directed trees with no gold tree fitted: attention, the tagger's tags and UD's conventions."""

from functools import cached_property

from ssud_core.methods.base import MODEL_OPTIONS, SUBSTITUTION_OPTIONS, Fitter, Method, ReadoutScorer
from ssud_core.readout.guided import DIRECTED_PROJECTIVE, Guided
from ssud_core.syntax.word_order import USUAL_ORDERS


class GuidedScorer(ReadoutScorer):
    @cached_property
    def readout(self) -> Guided:
        assert self.fitted
        return Guided(arrays=self.fitted.arrays, lang=self.roles.settings.lang)

    def notes(self) -> list[str]:
        notes, settings = super().notes(), self.roles.settings
        if not settings.weights and settings.lang != "en" and settings.lang not in USUAL_ORDERS:
            notes.append(
                "The language's word order is guessed from each sentence. `ssud fit guided` learns it from text."
            )
        return notes


METHOD = Method(
    name="guided",
    title="Guided by UD's conventions",
    summary="Directed, labelled trees from attention, the tagger's tags and a table of UD's conventions.",
    supervision=(
        "The read-out saw no gold tree, but the tags are supervised, and the conventions are prior knowledge, with "
        "weights tuned on gold development trees. Direction and labels came mostly from the tags and conventions."
    ),
    account="A read-out of attention was combined with the words' tags and a table of UD's conventions.",
    options=MODEL_OPTIONS | SUBSTITUTION_OPTIONS | {"weights", "root", "fast"},
    kind=DIRECTED_PROJECTIVE,
    fitter=Fitter(kind="guided", options=frozenset(["tagger"])),
    temperature=1.4,
    scorer=GuidedScorer,
)
