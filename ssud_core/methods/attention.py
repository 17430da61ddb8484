"""The paper's method, by any recipe."""

from dataclasses import replace

from ssud_core.decoding.distribution import TreeKind
from ssud_core.methods.base import MODEL_OPTIONS, SUBSTITUTION_OPTIONS, Fitter, Method, ReadoutScorer
from ssud_core.readout.recipes import PUBLISHED, ROWS, Readout, Tuned

BELOW_THE_CHAIN = (
    "The paper's recipes were made for masked models. On GPT-2 their trees are worse than linking each word to the "
    "next. Try the method guided."
)


class AttentionScorer(ReadoutScorer):
    @property
    def readout(self) -> Readout:
        settings = self.roles.settings
        procedure = PUBLISHED if settings.recipe == "published" else ROWS
        procedure = replace(procedure, keeps_punctuation=settings.punctuation == "keep")
        if self.fitted is None:
            return Readout(procedure=procedure)
        arrays = self.fitted.arrays
        return Tuned(procedure=procedure, kind=self.method.kind, weights=arrays["weights"], bias=float(arrays["bias"]))

    def notes(self) -> list[str]:
        notes = super().notes()
        if self.fitted is None and self.roles.reader.files().is_causal:
            notes.append(BELOW_THE_CHAIN)
        return notes


_ANY = Method(
    name="attention",
    title="The paper's method",
    summary="The paper's method: a spanning tree over attention, averaged over substitutions.",
    supervision="No gold trees. A supervised tagger checks any substitutes.",
    options=MODEL_OPTIONS | SUBSTITUTION_OPTIONS | {"layer", "heads", "recipe", "root", "fast"},
    scorer=AttentionScorer,
)
RECIPES = {
    "published": replace(_ANY, summary="What the authors' released code computes. It reproduces the paper's tables."),
    "equation": replace(
        _ANY,
        title="The paper's equation",
        is_side_experiment=True,
        summary="Equation 6 as the paper prints it. It does best near layer 5.",
    ),
    "tuned": replace(
        _ANY,
        title="Self-taught",
        summary="Better trees from all layers. The model weighed its own heads on raw text, with no gold trees.",
        options=_ANY.options - {"layer", "heads"} | {"weights"},
        kind=TreeKind(projective=True),
        fitter=Fitter(kind="tuned"),
        account="The attention heads were weighted, which is an addition to the paper's method.",
        temperature=4,
    ),
}
METHOD = replace(_ANY, recipes=RECIPES)
