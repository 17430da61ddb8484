"""`ssud fit`"""

import argparse
import importlib
import re
from pathlib import Path

from ssud_core.base.language_codes import language_code, usual_code
from ssud_core.base.settings import MAX_K, check_range
from ssud_core.cli.console import Console, table
from ssud_core.errors import InputError, SettingError
from ssud_core.io.fitted import Fitted, write_fitted
from ssud_core.methods import fitters
from ssud_core.metrics.attachment import NoGoldTree, gold_tree
from ssud_core.sentence import Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.written import WrittenWords


def run(arguments: argparse.Namespace) -> int:
    kind, (fitter, use) = arguments.kind, fitters()[arguments.kind]
    for option in ("k", "reads", "tagger"):
        if getattr(arguments, option) is not None and option not in fitter.options:
            raise SettingError(f"The option {option} does not apply to fitting {kind}.")
    check_range("k", arguments.k or 0, 0, MAX_K)
    with Console(arguments) as console:
        roles, path = console.pipeline.roles, arguments.output or Path(f"{kind}.npz")
        files = [_sentences(console, name, needs_trees=fitter.needs_trees) for name in arguments.files]
        if fitter.needs_trees and not any(len(sentence) > 1 for file in files for sentence in file):
            raise InputError("There are no gold trees to fit on: no sentence has a whole tree in its HEAD column.")
        credit = arguments.credit or ", ".join(Path(name).name for name in arguments.files)
        with console.output(path) as file:
            fit = importlib.import_module(f"ssud_core.fitting.{kind}").fit
            texts = list(zip(_languages(arguments), files, strict=True))
            given = {name: value for name in ("k", "reads") if (value := getattr(arguments, name)) is not None}
            model, digest = roles.settings.reader.label, roles.reader.digest(console.progress)
            arrays = fit(roles, texts, console.progress, **given)
            write_fitted(file, Fitted(kind, model, credit, arrays, format=fitter.format, model_digest=digest))
        if fitter.table:
            print(table(fitter.table(arrays)), end="")
        console.say(f"Wrote {path}. Use it with {use} {path}")
        return console.status


def _languages(arguments: argparse.Namespace) -> list[str | None]:
    """Each file's. Several files under `--lang xx` may differ, and say theirs as UD's do: de_gsd.conllu, ja.txt."""
    lang, names = arguments.lang and language_code(arguments.lang), arguments.files
    if lang != "xx" or len(names) == 1:
        return [lang] * len(names)
    codes = (re.match("([a-z]{2,3})[_.-]", Path(name).name) for name in names)
    return [usual_code(code[1]) if code else None for code in codes]


def _sentences(console: Console, name: str, *, needs_trees: bool) -> list[Sentence]:
    """Those that the model can read whole. Unannotated ones are passed over if trees are needed."""
    sentences = []
    for item in console.sentences(console.source(name)):
        if isinstance(item, InputError):
            console.run.step(item)
            continue
        try:
            if needs_trees:
                gold_tree(item)
            written = with_full_stop(WrittenWords.of(item))
            console.pipeline.roles.reader.load(console.progress).vocabulary.encode(written)
        except NoGoldTree:
            continue
        except InputError as error:
            console.run.step(error if error.line else InputError(str(error), item.line))
        else:
            sentences.append(item)
    return sentences
