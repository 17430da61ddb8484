"""`ssud phrases`"""

import argparse
import itertools
from collections.abc import Iterable, Iterator

from ssud_core.cli.console import MAX_DRAWN, Console, check_drawn, require_fp32
from ssud_core.drawing.forest import to_forest
from ssud_core.errors import SettingError
from ssud_core.io.csv_out import record_lines
from ssud_core.phrases import Phrases, bracketing_of
from ssud_core.readout.substitution_tables import phrase_rows, replacement_rows
from ssud_core.running.best_parser import target_trees
from ssud_core.running.phrases import PhraseTester, checked_replacements
from ssud_core.sentence import Sentence


def run(arguments: argparse.Namespace) -> int:
    require_fp32(arguments)
    is_tex = arguments.output is not None and arguments.output.suffix.lower() == ".tex"
    form = arguments.format or ("forest" if is_tex else "csv")
    if arguments.span and form != "csv":
        raise SettingError("A bracketing needs all spans. Leave out --span.")
    if arguments.replacements is not None and not arguments.span:
        raise SettingError("--replacements is for one span. Name it with --span.")
    own = checked_replacements(arguments.replacements or ())
    with Console(arguments) as console:
        pipeline = console.pipeline
        tester = PhraseTester(pipeline.settings, pipeline.cache, arguments.proforms)
        trees = None if arguments.replacements is None else target_trees(pipeline)

        def test(sentence: Sentence) -> tuple[Sentence, list[Phrases]]:
            if arguments.span:
                found = tester.one(sentence, arguments.span, own, trees, console.progress)
            else:
                found = tester.every(sentence, console.progress)
            return found.sentence, [found]

        entries = console.given_sentences()
        if form == "forest":
            entries = list(itertools.islice(entries, MAX_DRAWN + 1))
            check_drawn(len(entries))
        with console.output() as file:
            console.write(file, _written(console.one_by_one(entries, test), form, by_replacement=trees is not None))
        return console.status


def _written(results: Iterable[Phrases], form: str, *, by_replacement: bool) -> Iterator[str]:
    if form == "forest":
        yield to_forest(list(map(bracketing_of, results)))
    elif form == "brackets":
        yield from (f"{found.to_brackets()}\n" for found in results)
    else:
        rows = replacement_rows if by_replacement else phrase_rows
        yield from record_lines(row for found in results for row in rows(found))
