"""Observations that no model made."""

from ssud_core import Sentence
from ssud_core.studies.observations import LinkFinding, Observation, SurprisalFinding
from ssud_core.studies.study import LINK, PROBABILITY, SURPRISAL, Link, Region, Stimulus, Study
from ssud_core.syntax.provenance import Provenance

SENTENCE = Sentence.from_words(["Owls", "hunt"])
STUDY = Study(name="s", rows=(), measures=(SURPRISAL, LINK, PROBABILITY))


def observation(item, condition, *, study=STUDY, reader="one", bits=None, cell=(0, 1), **link):
    """`bits` are by region name; None for a region makes it empty."""
    usual = {"is_linked": False, "is_determiner_linked": False, "probability": None, "direction": None, "label": None}
    found = LinkFinding(
        sentence=SENTENCE,
        provenance=Provenance(method="attention", recipe="published"),
        cell=cell,
        **{"first": 0, "second": 1, "score": 0, "margin": None, "path_length": 1} | usual | link,
    )
    regions = tuple(Region(n, name, "" if bits[name] is None else "x") for n, name in enumerate(bits or (), 1))
    surprisal = bits and SurprisalFinding(
        measure=SURPRISAL,
        text="x",
        bits=[value or 0 for value in bits.values()],
        pieces=[1] * len(bits),
        is_met=None,
        settings={},
    )
    stimulus = Stimulus(item=str(item), condition=condition, regions=regions, link=Link(SENTENCE, [0], [1]))
    return Observation(study=study, stimulus=stimulus, reader=reader, surprisal=surprisal, links=[found])
