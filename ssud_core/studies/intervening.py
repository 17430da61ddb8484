"""A study's stimuli as a cut reader takes them."""

from collections.abc import Sequence
from dataclasses import replace

from ssud_core.base.cuts import read_cuts
from ssud_core.base.settings import Settings
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.io.named_words import end_of_cut
from ssud_core.model.intervention import LEFT_OUT_OF_CONTROL, Intervention, NoMatchedControl
from ssud_core.readout.grid import Cell
from ssud_core.running.run import Turn
from ssud_core.sentence import Sentence
from ssud_core.studies.study import SURPRISAL, Link, Stimulus, Study
from ssud_core.studies.suite_options import sentence_of

_BY_CONSTRUCTION = (
    "The cut takes attention between the edge's own two words out of the tree's scores. If the tree then loses that "
    "edge, this says nothing of the model. Judge by the surprisal or the preference, or cut only in earlier layers."
)
_UNEVEN_CONTROL = (
    "The matched control falls on different words in two conditions of an item, so its contrast between them may be "
    "due to that. To choose the control yourself, run a second cut."
)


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
                    sentence = named_sentence(stimulus, lang)
                    for name in (cut.attending, cut.attended):
                        end_of_cut(sentence, name)
                    break
                except InputError as error:
                    faults.append(error)
            if faults and len(faults) == len(study.stimuli):
                raise SettingError(f"The cut {excerpt(str(cut))} fits no item (--cut). In the first: {faults[0]}")


def cuttable(study: Study, intervention: Intervention, turn: Turn) -> tuple[Study, list[str]]:
    """With an error in the place of each stimulus that cannot be cut, and warnings.

    A verdict needs all the conditions of its item, so in a suite they go together. A matched control only leaves
    them out, since the cut that it matches has reported them.
    """
    settings, faults = turn.settings, dict[object, InputError]()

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
    taken = replace(study, rows=tuple(rows))
    if not settings.matched:
        return taken, [_BY_CONSTRUCTION] if _cuts_the_measured_edge(taken, intervention, turn.cells) else []
    warnings = []
    if lacking := [s.item for s in study.stimuli if isinstance(faults.get(unit(s)), NoMatchedControl)]:
        warnings.append(f"{LEFT_OUT_OF_CONTROL} Items: {_some(lacking)}.")
    if uneven := [item[0].item for item in taken.items if _has_uneven_controls(item, intervention, settings.lang)]:
        warnings.append(f"{_UNEVEN_CONTROL} Items: {_some(uneven)}.")
    return taken, warnings


def _some(items: Sequence[str]) -> str:
    return excerpt(", ".join(dict.fromkeys(items)), 60)[1:-1]


def _cuts_the_measured_edge(study: Study, intervention: Intervention, cells: Sequence[Cell]) -> bool:
    """In a layer that the tree is read from. With no choice of layer, that may be any."""
    read = {layer for _, layer in cells}
    for link in (stimulus.link for stimulus in study.stimuli if isinstance(stimulus.link, Link)):
        for cut in intervention.cuts(link.sentence):
            is_read = not cut.heads or None in read or any(layer in read for layer, _ in cut.heads)
            for one, other in ((link.firsts, link.seconds), (link.seconds, link.firsts)):
                if is_read and set(one) & set(cut.attending) and set(other) & set(cut.attended):
                    return True
    return False


def _has_uneven_controls(item: Sequence[Stimulus], intervention: Intervention, lang: str) -> bool:
    """Whether the control falls on other words in two conditions, though the first condition's are there in both."""
    controls = []
    for sentence in (named_sentence(stimulus, lang) for stimulus in item):
        cuts = [cut for cut in intervention.cuts(sentence) if cut.attending]
        if words := [sentence.forms[word] for cut in cuts for word in cut.attended]:
            controls.append((words, set(sentence.forms)))
    return any(words != controls[0][0] and forms.issuperset(controls[0][0]) for words, forms in controls[1:])
