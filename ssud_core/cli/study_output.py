"""What `items` and `suite` write beside their rows: contrasts, and a figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ssud_core.cli.console import Console
from ssud_core.errors import InputError, SettingError
from ssud_core.io.tables import to_csv
from ssud_core.studies.contrasts import contrast_notes, estimates
from ssud_core.studies.items import Record
from ssud_core.studies.study_plots import scene


@contextmanager
def drawing(console: Console, records: Sequence[Record]) -> Iterator[None]:
    """Open the figure's file now, and draw the records that there are at the end."""
    path, output = console.arguments.figure, console.arguments.output
    if path is None:
        yield
        return
    from ssud_core.drawing.render import render_scene

    if output and output.resolve() == path.resolve():
        raise SettingError("The figure needs another file than the results.")
    with console.output(path) as file:
        yield
        drawn = scene(estimates(records, console.arguments.interaction), records)
        file.write(render_scene(drawn, path.suffix.lower()[1:]))


def contrast_records(console: Console, records: Sequence[Record]) -> list[Record]:
    found = estimates(records, console.arguments.interaction)
    if not found:
        raise InputError("No region has a surprisal, so there is nothing to compare.")
    console.warn(*contrast_notes(found))
    return [estimate.record() for estimate in found]


def table_of(console: Console, records: Sequence[Record]) -> str:
    return to_csv(contrast_records(console, records) if console.arguments.contrasts else records)
