"""The sentences for a paper's methods section: how some results were made, and what they were given."""

from collections.abc import Iterator, Mapping, Sequence

from ssud_core import __version__
from ssud_core.base.heads import head_names
from ssud_core.base.settings import OPTIONS, Settings
from ssud_core.base.wording import counted, listed
from ssud_core.methods import method_of
from ssud_core.methods.base import Method
from ssud_core.methods.intervention_statement import intervention_statements
from ssud_core.readout.grid import Cell
from ssud_core.syntax.provenance import READ_OUTS_OWN, Direction, Provenance
from ssud_core.syntax.surprisal import EXACT

OWN_TAGS = "The input's own tags were used in place of the tagger's. In a treebank, those are gold tags."
TOOL = f"SSUD Explorer {__version__}"


def method_behind(provenance: Provenance) -> Method:
    return method_of(provenance.method or "", provenance.recipe or Settings.recipe)


def supervision(provenance: Provenance) -> str:
    """What some trees were given."""
    said = [method_behind(provenance).supervision]
    if provenance.recipe and provenance.tagger == "none":
        said = ["No gold trees and no tagger."]
    # Methods other than the recipes speak of gold trees already.
    if provenance.recipe and provenance.calibration and provenance.calibration.source:
        said.append("Gold trees calibrated the probabilities only.")
    if rests_on_own_tags(provenance):
        said.append(OWN_TAGS)
    return " ".join(said)


def rests_on_own_tags(provenance: Provenance) -> bool:
    """Whether the input's tags had a part in the trees. A few corrected tags are named one by one instead."""
    if provenance.tagger is None or not provenance.heeds_tags:
        return False
    return provenance.edits.has_every_tag or (provenance.own_tags and not provenance.edits.corrections_text())


def methods_sentence(provenance: Provenance, *, cells: Sequence[Cell] = ()) -> str:
    """`cells` are a run's values of k and layers."""
    if provenance.method == "gold":
        return "The gold tree was supplied by the user."
    cells = cells or [(provenance.k, provenance.layer)]
    ks = sorted({k for k, _ in cells if k is not None})
    layers = sorted({layer for _, layer in cells if layer is not None})
    return " ".join(filter(None, [*_how(provenance, ks, layers), *_given(provenance, any(ks))]))


def model_and_revision(stated: Mapping[str, str | int]) -> str:
    return f"{stated['model']} (revision {str(stated['revision'])[:12]})"


def surprisal_sentence(stated: Mapping[str, str | int]) -> str:
    """From the settings that a surprisal states."""
    model = model_and_revision(stated)
    if stated["measure"] == EXACT:
        start = "after a start token" if stated["start_token"] == "on" else "with no start token"
        space = "it ends" if stated["word_boundary"] == "on" else "follows it"
        said = (
            f"Surprisal was computed in bits with {TOOL} from {model}, {start}, and with each space charged to the "
            f"word that {space}."
        )
    else:
        said = (
            f"Pseudo-surprisal (PLL-word-l2r; Kauf & Ivanova, 2023) was computed in bits with {TOOL} from the "
            f"masked model {model}, which also saw the later words."
        )
    return " ".join([said, *option_statements(stated)])


def control_sentence(seed: int) -> str:
    """In place of the sentences of each control that stands beside its trained model."""
    return (
        f"As a control, each model was run again with random weights from seed {seed}. Any tagger, substitutes and "
        "fitted weights stayed as they were."
    )


def _how(provenance: Provenance, ks: Sequence[int], layers: Sequence[int]) -> Iterator[str]:
    method = method_behind(provenance)
    model = f"{provenance.model} (revision {str(provenance.revision)[:12]}, {provenance.precision})"
    if provenance.heads:  # they are added up alike under every method
        trees = "Undirected dependency trees"
    else:
        trees = f"{'Directed' if method.kind.directed else 'Undirected'} dependency trees"
    if provenance.recipe or provenance.heads:
        named = "SSUD" if any(ks) else "the target-only baseline of SSUD"
        if provenance.recipe:
            variant = f'recipe "{provenance.recipe}"'
        else:
            variant = f'attention read as for the method "{method.name}"'
        yield (
            f"{trees} were induced with {named} (Jian & Reddy, 2023) as implemented in {TOOL} ({variant}), "
            f"from {_attention(provenance, layers)} of {model}."
        )
        yield _substitution(provenance, ks)
        yield "" if provenance.heads else method.account
        yield "No gold tree was used to choose edges."
        if provenance.causal:
            yield "The model is causal: attention is from the later word to the earlier, without the start token."
        return
    source = f", from {model}" if provenance.model else f", using {provenance.parser}" if provenance.parser else ""
    yield f'{trees} were made with the method "{method.name}" of {TOOL}{source}.'
    yield method.account.format(reads=provenance.weights.reads) if provenance.weights else method.account
    yield _substitution(provenance, ks)
    yield method.supervision


def _attention(provenance: Provenance, layers: Sequence[int]) -> str:
    if provenance.heads:
        heads = listed(head_names(provenance.heads))
        what = "the plain sum of attention heads" if len(provenance.heads) > 1 else "attention head"
        return f"{what} {heads} (layer-head)"
    if not layers:
        return "the attention of all layers"
    return f"the attention of {'each of layers' if len(layers) > 1 else 'layer'} {listed(layers)}"


def _substitution(provenance: Provenance, ks: Sequence[int]) -> str:
    counts = [k for k in ks if k]
    if not counts:
        return "Attention was read from the target sentence alone." if ks else ""
    said = "Attention was read from the target sentence alone, and also" if 0 in ks else "Attention was"
    most = f"{listed(counts)} substitutes" if len(counts) > 1 else counted(counts[0], "substitute")
    said += f" averaged over up to {most} a word"
    if provenance.proposer:
        trained = "" if provenance.settings.reader.is_trained else "the trained "
        said += f", proposed by {trained}{provenance.proposer}"
    if provenance.tagger != "none" and method_behind(provenance).checks_tags:
        said += ", each with the word's part of speech"
    else:
        said += ", with no part-of-speech check"
    if provenance.fast:
        said += ", using the fast approximation"
    return f"{said}."


def option_statements(options: Mapping[str, str | int]) -> Iterator[str]:
    for name, value in options.items():
        if name in OPTIONS and OPTIONS[name].statement:
            yield OPTIONS[name].statement.format(value)
    yield from intervention_statements(options)


def _given(provenance: Provenance, is_substituted: bool) -> Iterator[str]:
    yield from option_statements(provenance.record())
    if not provenance.settings.reader.is_whole:
        yield "Any tagger, substitutes and fitted weights were those of the whole model."
    if weights := provenance.weights:
        yield f"The fitted weights (digest {weights.digest}) come from {weights.source}."
        if not provenance.settings.reader.is_trained and weights.model != provenance.settings.reader.whole.label:
            yield "They were fitted to the trained model."
    if calibration := provenance.calibration:
        trees = "projective trees" if provenance.projective else "trees"
        yield f"Edge probabilities are marginals over all {trees}, at temperature {calibration}."
    yield from _words(provenance, is_substituted)
    if is_substituted and (edited := provenance.edits.substitutes_text()):
        yield f"Substitutes were edited: {edited}."
    if provenance.constraints_text:
        yield f"The trees were held to these constraints: {provenance.constraints_text}."
    if provenance.constraints.traced and provenance.settings.cut:
        yield "Traces were followed without the cut."
    if provenance.gold_root:
        yield "The gold root was given."
    elif provenance.direction is Direction.CHOSEN_ROOT:
        yield "Direction was not induced: edges point away from a root that the user chose."
    elif provenance.direction is Direction.PINNED:
        yield "Direction was not induced: edges point as the user's pins require."
    elif provenance.direction is Direction.METHOD_FROM_ROOT:
        yield "The root was given."


def _words(provenance: Provenance, is_substituted: bool) -> Iterator[str]:
    edits, tagger = provenance.edits, provenance.tagger
    has_tagger = tagger not in (None, "none")
    by = "the read-out itself" if tagger == READ_OUTS_OWN else f"a supervised tagger ({tagger})"
    if not provenance.heeds_tags:
        edits = edits.without_tags
        yield "Part-of-speech tags had no part in the trees."
    elif rests_on_own_tags(provenance):
        edits = edits.without_tags
        yield "The input's own part-of-speech tags were used."
        if has_tagger:
            others = "Substitutes and any untagged words" if is_substituted else "Any untagged words"
            yield f"{others} were tagged by {by}."
    elif has_tagger:
        yield f"Words were tagged by {by}."
    if tagger == READ_OUTS_OWN and provenance.own_tags:
        yield "Where a given tag went against the read-out's guess, the model may have read typical words of that tag."
    if corrections := edits.corrections_text():
        yield f"Words or tags were corrected: {corrections}."
    elif edits.words:
        yield "The sentence was given already split into words."
