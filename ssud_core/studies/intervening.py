"""A study's stimuli as a cut reader takes them."""

from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.cuts import read_cuts
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.io.named_words import end_of_cut
from ssud_core.model.intervention import LEFT_OUT_OF_CONTROL, Intervention, NoMatchedControl
from ssud_core.sentence import Sentence
from ssud_core.studies.study import SURPRISAL, Link, Stimulus, Study
from ssud_core.studies.suite_options import sentence_of


def named_sentence(stimulus: Stimulus, lang: str) -> Sentence:
    """Its words, with the names that a cut may use."""
    return stimulus.link.sentence if isinstance(stimulus.link, Link) else sentence_of(stimulus, lang)


def check_cuts(study: Study, readers: Sequence[Settings]) -> None:
    """Refuse a cut that fits no stimulus, before the whole model's turn has been waited for."""
    for text, lang in dict.fromkeys((reader.cut, reader.lang) for reader in readers):
        for cut in read_cuts(text):
            faults = []
            for stimulus in study.stimuli:
                try:
                    for name in (cut.attending, cut.attended):
                        end_of_cut(named_sentence(stimulus, lang), name)
                    break
                except InputError as error:
                    faults.append(error)
            if faults and len(faults) == len(study.stimuli):
                raise SettingError(f"The cut {excerpt(str(cut))} fits no item (--cut). In the first: {faults[0]}")


def cuttable(study: Study, intervention: Intervention, settings: Settings) -> tuple[Study, list[str]]:
    """With an error in the place of each stimulus that cannot be cut, and warnings.

    A verdict needs all the conditions of its item, so in a suite they go together. A matched control only leaves
    them out, since the cut that it matches has reported them.
    """
    faults: dict[object, InputError] = {}

    def unit(stimulus: Stimulus) -> object:
        return stimulus.item if SURPRISAL in study.measures else id(stimulus)

    for stimulus in study.stimuli:
        try:
            intervention.cuts(named_sentence(stimulus, settings.lang))
        except InputError as error:
            faults.setdefault(unit(stimulus), error)
    rows: list[Stimulus | InputError] = []
    for row in study.rows:
        if isinstance(row, InputError) or unit(row) not in faults:
            rows.append(row)
        elif not settings.matched:
            place = f"Item {row.item}, condition {excerpt(row.condition)}"
            rows.append(InputError(f"{place}, is left out of {settings.reader.label}. {faults[unit(row)]}"))
    lacks_control = any(isinstance(fault, NoMatchedControl) for fault in faults.values())
    return replace(study, rows=tuple(rows)), [LEFT_OUT_OF_CONTROL] if lacks_control else []
