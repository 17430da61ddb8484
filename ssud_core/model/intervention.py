"""What a reader's cuts and silenced heads come to, for its shape and for each sentence."""

import random
from collections.abc import Collection, Iterator

from ssud_core.base.cuts import read_cuts
from ssud_core.base.heads import AttentionHead, heads_text, read_heads
from ssud_core.base.models import ModelSpec
from ssud_core.base.wording import counted
from ssud_core.errors import InputError, excerpt
from ssud_core.io.named_words import end_of_cut
from ssud_core.model.hub import ModelFiles
from ssud_core.sentence import Sentence
from ssud_core.syntax.cuts import WordCut, matched_control

LIMITS_OF_A_CUT = (
    "A cut blocks only the direct route, so the same information may still arrive by way of other words. It also puts "
    "the model in a state that it was not trained on."
)
LEFT_OUT_OF_CONTROL = "Where there are too few other words to cut, the sentence is left out of the matched control."
_LIMITS_OF_SILENCE = (
    "Other heads may make up for a silenced one, and silencing puts the model in a state that it was not trained on."
)


class NoMatchedControl(InputError):
    """There are too few other words or attention heads."""


class Intervention:
    """For a whole model it is empty."""

    def __init__(self, spec: ModelSpec, files: ModelFiles) -> None:
        self._spec, self._files = spec, files
        self._cuts = [(cut, files.attention_heads(cut.heads)) for cut in read_cuts(spec.cut)]
        self.silenced = files.attention_heads(read_heads(spec.silence))
        if spec.matched:
            self.silenced = self._as_many_others(self.silenced)

    def _in_layer(self, layer: int) -> set[AttentionHead]:
        return set(self._files.heads_of(layer))

    def _as_many_others(self, chosen: tuple[AttentionHead, ...]) -> tuple[AttentionHead, ...]:
        """Of the same layers. They are drawn at random, and alike in every run."""
        draw, others = random.Random(heads_text(chosen)), []
        for layer in sorted({layer for layer, _ in chosen}):
            free, count = sorted(self._in_layer(layer) - set(chosen)), len(self._in_layer(layer) & set(chosen))
            if len(free) < count:
                raise NoMatchedControl(
                    f"There is no matched control, since more than half of the heads of layer {layer} are silenced."
                )
            others += draw.sample(free, count)
        return tuple(sorted(others))

    def cuts(self, sentence: Sentence) -> tuple[WordCut, ...]:
        """Refuses a sentence that lacks one of their words."""
        cuts = []
        for cut, heads in self._cuts:
            try:
                attending, attended = end_of_cut(sentence, cut.attending), end_of_cut(sentence, cut.attended)
            except InputError as error:
                raise InputError(f"Cannot cut {excerpt(str(cut))} (--cut). {error}") from error
            cuts.append(WordCut(attending, attended, heads))
        if not self._spec.matched:
            return tuple(cuts)
        controls, avoided = [], {word for each in cuts for word in each.attended}
        for each in cuts:
            control = matched_control(each, sentence, avoided, is_causal=self._files.is_causal)
            if control is None:
                raise NoMatchedControl("There are too few other words for a matched control.")
            controls.append(control)
            if [other.attending for other in cuts].count(each.attending) > 1:  # or two cuts would share one control
                avoided.update(control.attended)
        return tuple(controls)

    def cut_words(self, sentence: Sentence) -> str | None:
        """What is cut in this sentence, for results to state."""
        return "; ".join(cut.text(sentence.forms) for cut in self.cuts(sentence)) or None

    @property
    def silenced_heads(self) -> str | None:
        """Which they are, for results to state."""
        return heads_text(self.silenced, " ") or None

    def notes(self) -> list[str]:
        """Those that hold for all of its results."""
        notes = []
        if self._cuts:
            notes.append(LIMITS_OF_A_CUT)
        if self.silenced:
            notes.append(f"Silenced: {counted(len(self.silenced), 'attention head')}. {_LIMITS_OF_SILENCE}")
        return notes

    def silent_layers(self) -> list[int]:
        layers = sorted({layer for layer, _ in self.silenced})
        return [layer for layer in layers if self._in_layer(layer) <= set(self.silenced)]

    def sentence_notes(self, sentence: Sentence, read: Collection[int], *, predicts: bool = False) -> Iterator[str]:
        """Where a cut does less than it seems to. The model reads the words at `read`, and maybe `predicts` each."""
        is_causal = self._files.is_causal
        for cut in self.cuts(sentence):
            attending, attended = ([word for word in end if word in read] for end in (cut.attending, cut.attended))
            if not cut.attending or not cut.attended:
                yield "A cut names an empty region, so there it changes nothing."
            elif not attending or not attended:
                yield (
                    "A cut names punctuation, which is removed first, so it changes nothing. The model can be made to "
                    "read it (--punctuation keep)."
                )
            elif len({*attending, *attended}) == 1:
                yield "A cut has the same word at both ends, so it changes nothing."
            elif is_causal and attended[0] >= attending[-1]:
                yield "A causal model never attends to later words, so a cut towards them changes nothing."
            elif is_causal and predicts and attending[0] - 1 in attended:
                yield (
                    "A causal model predicts a word at the word before it, so no cut keeps that one from the "
                    "prediction. The cut shows only in what follows."
                )
