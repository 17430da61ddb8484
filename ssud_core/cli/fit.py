"""`ssud fit`"""

import argparse
from pathlib import Path

from ssud_core.cli.console import Console
from ssud_core.errors import InputError
from ssud_core.io.fitted import write_fitted
from ssud_core.sentence import Sentence


def run(arguments: argparse.Namespace) -> int:
    from ssud_core.tagging.linear import fit_tagger

    with Console(arguments) as console:
        sentences = _sentences(console)
        path = arguments.output or Path(f"{arguments.kind}.npz")
        credit = arguments.credit or ", ".join(Path(name).name for name in arguments.files)
        with console.output(path) as file:
            write_fitted(
                file, fit_tagger(console.pipeline.engine.model, sentences, source=credit, progress=console.progress)
            )
        console.say(f"Wrote {path}. Use it with --tagger {path}")
        return console.status


def _sentences(console: Console) -> list[Sentence]:
    """Those that the model can read whole."""
    sentences = []
    for name in console.arguments.files:
        for item in console.sentences(console.source(name)):
            if isinstance(item, InputError):
                console.step(item)
                continue
            try:
                console.pipeline.engine.model.vocabulary.encode(item.readings)
            except InputError as error:
                console.step(InputError(str(error), item.line))
            else:
                sentences.append(item)
    console.expect(1)
    return sentences
