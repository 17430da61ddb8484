"""`ssud fit`"""

import argparse
import importlib
import re
from pathlib import Path

from ssud_core.base.language_codes import language_code, usual_code
from ssud_core.base.settings import MAX_K, check_range
from ssud_core.base.wording import counted
from ssud_core.cli.console import Console, table
from ssud_core.errors import InputError, SettingError
from ssud_core.fitting.files import check_readable
from ssud_core.io.conllu_out import facts_in
from ssud_core.io.fitted import Fitted, shipped_path, write_fitted
from ssud_core.methods import fitters
from ssud_core.metrics.attachment import NoGoldTree, gold_tree
from ssud_core.sentence import Sentence


def run(arguments: argparse.Namespace) -> int:
    kind, (fitter, use) = arguments.kind, fitters()[arguments.kind]
    for option in ("k", "reads", "adapt", "tagger"):
        if getattr(arguments, option) is not None and option not in fitter.options:
            raise SettingError(f"The option {option} does not apply to fitting {kind}.")
    if arguments.adapt and arguments.reads:
        raise SettingError("The option reads does not apply with adapt: the shipped weights read both.")
    check_range("k", arguments.k or 0, 0, MAX_K)
    with Console(arguments) as console:
        path = arguments.output or Path(f"{kind}.npz")
        files = [_sentences(console, name, needs_trees=fitter.needs_trees) for name in arguments.files]
        if fitter.needs_trees and not any(len(sentence) > 1 for file in files for sentence in file):
            raise InputError("There are no gold trees to fit on: no sentence has a whole tree in its HEAD column.")
        credit = arguments.credit or ", ".join(Path(name).name for name in arguments.files)
        with console.output(path) as file:
            if arguments.adapt:
                fitted = _adapted(console, [sentence for each in files for sentence in each], credit)
            else:
                fitted = _fitted(console, arguments, files, credit)
            write_fitted(file, fitted)
        if fitter.table:
            print(table(fitter.table(fitted.arrays)), end="")
        lang = console.pipeline.settings.lang
        console.say(f"Wrote {path}. Use it with {use} {path}" + ("" if lang == "en" else f" --lang {lang}"))
        return console.status


def _fitted(console: Console, arguments: argparse.Namespace, files: list[list[Sentence]], credit: str) -> Fitted:
    kind, roles = arguments.kind, console.pipeline.roles
    fit = importlib.import_module(f"ssud_core.fitting.{kind}").fit
    texts = list(zip(_languages(arguments), files, strict=True))
    given = {name: value for name in ("k", "reads") if (value := getattr(arguments, name)) is not None}
    model, digest = roles.settings.reader.label, roles.reader.digest(console.progress)
    arrays = fit(roles, texts, console.progress, **given)
    return Fitted(kind, model, credit, arrays, format=fitters()[kind][0].format, model_digest=digest)


def _adapted(console: Console, sentences: list[Sentence], credit: str) -> Fitted:
    from ssud_core.fitting.adaptation import adapt, learnable

    settings = console.pipeline.settings
    if shipped_path("weighted", settings.model) is None or not settings.reader.is_trained:
        raise SettingError(f"No weights come with {settings.reader.label}, so fit it from nothing, without --adapt.")
    console.run.check_language(sentence.text for sentence in sentences)
    trees = []
    for sentence in sentences:
        try:
            trees.append(learnable(sentence))
        except InputError as error:
            console.run.step(InputError(str(error), sentence.line))
    adapted = adapt(settings, trees, f"{counted(len(trees), 'tree')} of {credit}", console.progress)
    print(table(adapted.scores.rows()) + adapted.scores.verdict())
    return adapted.fitted


def _languages(arguments: argparse.Namespace) -> list[str | None]:
    """Each file's. Several files under `--lang xx` may differ, and say theirs as UD's do: de_gsd.conllu, ja.txt."""
    lang, names = arguments.lang and language_code(arguments.lang), arguments.files
    if lang != "xx" or len(names) == 1:
        return [lang] * len(names)
    codes = (re.match("([a-z]{2,3})[_.-]", Path(name).name) for name in names)
    return [usual_code(code[1]) if code else None for code in codes]


def _sentences(console: Console, name: str, *, needs_trees: bool) -> list[Sentence]:
    """Those that the model can read whole. Unannotated and unchecked ones are passed over if trees are needed."""
    sentences, unchecked = [], 0
    for item in console.sentences(console.source(name)):
        if isinstance(item, InputError):
            console.run.step(item)
            continue
        if needs_trees and facts_in(item).get("checked") == "no":
            unchecked += 1
            continue
        try:
            if needs_trees:
                gold_tree(item)
            check_readable(console.pipeline.roles.reader.load(console.progress), item)
        except NoGoldTree:
            continue
        except InputError as error:
            console.run.step(error if error.line else InputError(str(error), item.line))
        else:
            sentences.append(item)
    if unchecked:
        console.run.warn([f"Passed over, as not yet checked in the review: {counted(unchecked, 'tree')} of {name}."])
    return sentences
