"""`ssud slot`"""

import argparse

from ssud_core.cli.console import Console, require_fp32
from ssud_core.io.csv_out import Record, record_lines
from ssud_core.readout.substitution_tables import filler_rows
from ssud_core.running.fillers import checked_words, fill, typed_slot
from ssud_core.sentence import Sentence


def run(arguments: argparse.Namespace) -> int:
    require_fp32(arguments)
    own, number = checked_words(arguments.words), arguments.position or arguments.before
    with Console(arguments) as console:

        def rows(sentence: Sentence) -> tuple[Sentence, list[Record]]:
            position, is_gap = number - 1 if number else typed_slot(sentence), arguments.position is None
            found = fill(
                console.pipeline.settings, sentence, position, is_gap=is_gap, own=own, progress=console.progress
            )
            return found.sentence.with_notes(*filter(None, [found.doubt])), filler_rows(found)

        entries = console.given_sentences()
        with console.output() as file:
            console.write(file, record_lines(console.one_by_one(entries, rows)))
        return console.status
