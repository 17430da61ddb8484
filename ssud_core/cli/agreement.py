"""`ssud agreement`"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ssud_core.base.settings import check_range
from ssud_core.cli.console import Console, table
from ssud_core.cli.study import as_table, run_studies
from ssud_core.errors import InputError
from ssud_core.methods.statement import OWN_TAGS, rests_on_own_tags
from ssud_core.studies import agreement
from ssud_core.studies.changes import MEANING, cut_examples
from ssud_core.studies.observations import Observation
from ssud_core.studies.study import Stimulus, Study

_GENERATED, _MAX_GENERATED = 100, 5_000


def run(arguments: argparse.Namespace) -> int:
    ending = arguments.output.suffix.lower().lstrip(".") if arguments.output else ""
    writers = {"table": _as_text, "json": _as_json, "csv": as_table}
    return run_studies(arguments, _read, writers.get(arguments.format or ending, _as_text))


def _read(console: Console) -> list[Study]:
    """Each file is a condition, and --limit counts within each."""
    arguments = console.arguments
    if not arguments.files:
        check_range("--limit", arguments.limit or _GENERATED, 1, _MAX_GENERATED, " for generated sentences")
        return [agreement.agreement_study(agreement.generated(arguments.limit or _GENERATED))]
    rows: list[Stimulus | InputError] = []
    stems = [Path(name).name.split(".")[0] for name in arguments.files]
    for name, stem in zip(arguments.files, stems, strict=True):
        condition = stem if stems.count(stem) == 1 else name
        found = list(agreement.from_sentences(console.sentences(console.source(name)), condition))
        if not any(isinstance(row, Stimulus) for row in found):
            raise InputError(
                f"{name} is not an agreement file: no sentence has det_subj and n_subj pointing at its verb."
            )
        rows += found
    return [agreement.agreement_study(rows)]


def _as_json(console: Console, observations: Sequence[Observation]) -> str:
    settings = (console.run.turns[0].provenance or console.pipelines[0].provenance()).record()
    document = {"format": agreement.FORMAT, "settings": settings, "results": agreement.report(observations)}
    if changed := agreement.verb_changes(observations):
        document["changes"] = [estimate.record() | {"subject": number} for number, estimate in changed]
    return json.dumps(document, indent=1) + "\n"


def _as_text(console: Console, observations: Sequence[Observation]) -> str:
    heading = "Per cent, with 95% intervals.\n"
    for turn in console.run.turns:
        heading += f"{replace(turn.provenance, own_tags=False).caption()}\n" if turn.provenance else ""
    if any(rests_on_own_tags(link.provenance) for observation in observations for link in observation.links):
        heading += f"{OWN_TAGS}\n"
    rates = table(agreement.report_rows(agreement.report(observations)))
    if rows := agreement.verb_change_rows(observations):
        examples = "".join(f"In the first sentence, {example}\n" for example in cut_examples(observations))
        return f"{agreement.VERB_CHANGES}\n{MEANING}\n{examples}\n{table(rows)}\n{heading}\n{rates}"
    return f"{heading}\n{rates}\n{agreement.WHY_BY_NUMBER}\n"
