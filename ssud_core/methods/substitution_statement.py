"""The sentences for a paper's methods section, about phrases, slots and frames."""

from collections.abc import Mapping

from ssud_core.methods.statement import TOOL, model_and_revision, option_statements
from ssud_core.syntax.fillers import FILLERS_TAGGED
from ssud_core.syntax.frames import IN_SLOT
from ssud_core.syntax.phrase import FILLERS_TRIED, OWN_FILLERS, PROFORMS_SCORED

Stated = Mapping[str, str | int]


def phrases_sentence(stated: Stated) -> str:
    proposer = stated.get("proposer", "the model")
    if stated["proforms"] == OWN_FILLERS:
        how = f"left out, and replaced by the {FILLERS_TRIED} words that {proposer} found likeliest in its place"
    else:
        how = (
            f"replaced by those of a given list of pro-forms ({stated['proforms']}) that {proposer} found likeliest "
            f"in its place, up to {PROFORMS_SCORED}"
        )
    said = (
        f"Spans were tested by substitution with {TOOL}. Each was {how}. Its score is minus the mean binary log of "
        "the change in attention among the other words (a relative squared Hellinger distance), in all heads of layers "
        f"{stated['layers']} of {model_and_revision(stated)}. Nothing was fitted to gold trees; the measure was "
        "chosen on some."
    )
    return " ".join([said, *option_statements(stated)])


def fillers_sentence(stated: Stated) -> str:
    said = (
        f"The slot was masked, and its fillers and their probabilities were taken with {TOOL} from "
        f"{model_and_revision(stated)}. A word of several pieces was filled in from the left."
    )
    if stated["tagger"] != "none":
        said += (
            f" The {FILLERS_TAGGED} likeliest were tagged, each in its own sentence, by a supervised tagger "
            f"({stated['tagger']})."
        )
    return f"{said} The original word's tag was given." if stated["tags"] else said


def frames_sentence(stated: Stated) -> str:
    pieces = ", masked and filled in piece by piece from the left," if stated["probability_of"] == IN_SLOT else ""
    said = (
        f"A word's fit in a frame was computed with {TOOL} as the log probability in bits of "
        f"{stated['probability_of']}{pieces} under {model_and_revision(stated)}, less the same in the base frame "
        f"“{stated['base']}”."
    )
    return " ".join([said, *option_statements(stated)])
