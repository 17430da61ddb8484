"""What a word depends on, against a run at k = 10."""

import numpy as np

from benchmarks.results import publish, seconds_of
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.base.settings import Settings
from ssud_core.io.text import read_text
from ssud_core.running.exploring import explore
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.reliance import head_reliance, reliance
from ssud_core.syntax.reliance import WordInQuestion

TEXT = "The old pilot near the two young doctors in town is tired."
_ROUNDS = 3


def timed(model: str) -> dict[str, str]:
    running, [sentence] = Pipeline(Settings(model=model, device="cpu"), None), read_text(TEXT)
    question = WordInQuestion(sentence=sentence, position=sentence.forms.index("is"), rival="are")
    found = reliance(running, question)
    work = [
        lambda: explore(running, sentence, 10),
        lambda: (explore(running, sentence, 0), reliance(running, question)),
        lambda: head_reliance(running, found, 2),
    ]
    tree, first, by_head = np.min([list(map(seconds_of, work)) for _ in range(_ROUNDS)], 0)
    return {
        "model": model.partition("/")[2],
        "a run at k = 10, s": f"{tree:.2f}",
        "the first view, s": f"{first:.2f}",
        "times the run": f"{first / tree:.2f}",
        "one arc by layer and head, s": f"{by_head:.2f}",
    }


if __name__ == "__main__":
    publish("reliance", [timed(model) for model in (DEFAULT_MODEL, CAUSAL_MODEL)])
