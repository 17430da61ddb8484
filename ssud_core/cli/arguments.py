"""The command line's options. Only the chosen command's are built, so that `ssud --help` imports no NumPy."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from ssud_core import __version__
from ssud_core.base.settings import DEFAULT_K, OPTION_TYPES, OPTIONS
from ssud_core.cli import study_arguments, substitution_arguments

FORMATS = ("conllu", "json", "svg", "png", "pdf", "tikz", "html")


class _Once(argparse.Action):
    """By default the last of two values would win, and the first be dropped in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option: str | None = None
    ) -> None:
        seen = vars(namespace).setdefault("values_seen", {})
        if seen.setdefault(self.dest, values) != values:
            raise argparse.ArgumentError(self, "it is given twice, and takes one value. Run the command once for each")
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"ssud: {message}. See `{self.prog} --help`.\n")


def _numbers(text: str) -> list[int]:
    parts = [re.fullmatch(r"\s*(\d{1,3})(?:-(\d{1,3}))?\s*", part) for part in text.split(",")]
    ranges = [range(int(part[1]), int(part[2] or part[1]) + 1) if part else range(0) for part in parts]
    if not all(ranges):
        raise argparse.ArgumentTypeError(f"expected numbers such as 0,1,3 or 6-10, not {text!r}")
    return [number for numbers in ranges for number in numbers]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _root(text: str) -> int | None:
    return None if text == "auto" else _positive(text) - 1


def _add_settings(group: Any, about: str, also: Sequence[str] = (), repeated: Sequence[str] = ()) -> None:
    """The options that `Settings` declares. One that is left out is None, so that `Settings` gives its default."""
    from ssud_core.methods import METHODS, RECIPES

    tables = {"method": METHODS, "recipe": RECIPES}
    for name, option in OPTIONS.items():
        if option.is_about != about and name not in also:
            continue
        details: dict[str, Any] = {"help": option.help}
        if name in tables:
            details = {"choices": tables[name], "help": " ".join(f"{n}: {m.summary}" for n, m in tables[name].items())}
        elif OPTION_TYPES[name] is bool:
            details["action"] = "store_true"
        else:
            details |= {"metavar": option.metavar, "choices": option.choices or None}
            details["type"] = int if option.limits else str
        if name in ("model", *repeated):
            details |= {"action": "append", "dest": f"{name}s"}
        group.add_argument(f"--{name}", **details)


def _add_model_options(parser: argparse.ArgumentParser, *also: str) -> None:
    _add_settings(parser.add_argument_group("model"), "model", also)


def _add_interventions(parser: argparse.ArgumentParser, *, compared: bool) -> None:
    """A command that compares readers runs the whole model and the matched control unasked."""
    meaning = "The model is also run whole, and with a matched control." if compared else None
    group = parser.add_argument_group("interventions", meaning)
    parser.set_defaults(compares_readers=compared)
    for name in ("cut", "silence"):
        group.add_argument(f"--{name}", action="append", metavar=OPTIONS[name].metavar, help=OPTIONS[name].help)
    if not compared:
        group.add_argument("--matched", action="store_true", help=OPTIONS["matched"].help)


def _add_run_options(parser: argparse.ArgumentParser, *, several: bool, repeated: Sequence[str] = ()) -> None:
    group = parser.add_argument_group("trees")
    if several:
        parser.set_defaults(adds_target_only=True)
        group.add_argument("--k", type=_numbers, help=f"substitutes a word, such as 0,1,3 (default: 0,{DEFAULT_K})")
        group.add_argument("--layer", type=_numbers, help="counted from 1, such as 6-10 (default: 10 of 12, 17 of 24)")
    else:
        group.add_argument(
            "--k", type=int, nargs=1, help=f"substitutes a word; 0 is target-only (default: {DEFAULT_K})"
        )
        group.add_argument("--layer", type=int, nargs=1, help="counted from 1 (default: 10 of 12, 17 of 24)")
    _add_settings(group, "trees", repeated=repeated)
    _add_model_options(parser)
    _add_running_options(parser, can_spread=True)


def _add_output_options(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("running")
    group.add_argument("-o", "--output", type=Path, metavar="OUT", help="replaced only when the run has finished")
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    return group


def _add_running_options(parser: argparse.ArgumentParser, *, can_spread: bool) -> None:
    group = _add_output_options(parser)
    group.add_argument("--limit", type=_positive, metavar="N", help="stop after N sentences")
    if not can_spread:
        return
    spread = group.add_mutually_exclusive_group()
    spread.add_argument("--workers", type=_positive, metavar="N", help="use N local processes, or GPUs (needs Dask)")
    spread.add_argument("--scheduler", metavar="ADDRESS", help="use a running Dask cluster, as in tcp://HOST:8786")


def _add_text_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("typed text")
    group.add_argument("--spaces", action="store_true", help="the strings between spaces are the words, as they are")
    group.add_argument(
        "--no-notation", action="store_true", help="read numbers, stars, indices, traces and glosses as words"
    )


def _add_input_options(parser: argparse.ArgumentParser, kinds: str) -> None:
    given = parser.add_mutually_exclusive_group()
    given.add_argument("file", nargs="?", metavar="FILE", help=f"{kinds}, maybe gzipped; - is standard input")
    given.add_argument("--text", help="one or more sentences")
    parser.add_argument("--one-per-line", action="store_true", help="never split a line of text into several sentences")


def _add_parse(parser: argparse.ArgumentParser) -> None:
    _add_input_options(parser, "text, CoNLL-U, Toolbox, FLEx or CLDF")
    parser.add_argument("--root", type=_root, help="auto (default: the first verb), or a word's position from 1")
    parser.add_argument("--format", choices=FORMATS, help="default: by the ending of OUT, or else conllu")
    _add_settings(parser, "input")
    more = parser.add_mutually_exclusive_group()
    more.add_argument("--best", type=_positive, metavar="N", help="the N best trees of each sentence, in order")
    more.add_argument(
        "--incremental", action="store_true", help="a tree for each prefix, with surprisal and the arcs that changed"
    )
    more.add_argument(
        "--explain",
        action="store_true",
        help="in place of trees, a CSV of the substitutes that moved each changed edge",
    )
    _add_text_options(parser)
    _add_run_options(parser, several=False)
    _add_interventions(parser, compared=False)
    group = parser.add_argument_group("figures (svg, png, pdf, tikz)")
    group.add_argument("--compare", action="store_true", help="draw target-only above the words and SSUD below")
    study_arguments.add_print_options(group)
    group.add_argument(
        "--gloss", nargs="?", const="", help="a gloss for each word, between spaces; alone, MISC's Gloss"
    )
    group.add_argument("--caption", action="store_true", help="state the settings under the figure")


def _add_app(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_positive, help="default: 8501, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this computer can reach")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def _add_evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="GOLD", help="CoNLL-U, CoNLL-U Plus or CoNLL-X, maybe gzipped")
    parser.add_argument("--json", action="store_true", help="give every table as JSON")
    parser.add_argument("--words-only", action="store_true", help="ignore the file's tags")
    parser.add_argument("--details", action="store_true", help="also print recall by relation and by distance")
    parser.add_argument(
        "--root", choices=["auto", "gold"], default="auto", help="gold: give a directed method the root"
    )
    parser.add_argument(
        "--best", type=_positive, metavar="N", help="also score the best among each sentence's first N trees"
    )
    study_arguments.add_control_option(parser)
    parser.epilog = "Repeat --model, --method or --recipe to compare them, with intervals paired by sentence."
    _add_run_options(parser, several=True, repeated=("method", "recipe"))
    _add_interventions(parser, compared=True)


def _add_sheet_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook (default: the first that has the columns)")


def _add_items(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="TABLE", help="CSV, TSV or workbook: item, condition, sentence, word1, word2")
    _add_settings(parser, "input")
    _add_sheet_option(parser)
    study_arguments.add_item_table_options(parser)
    study_arguments.add_contrast_options(parser)
    _add_text_options(parser)
    _add_run_options(parser, several=True)
    _add_interventions(parser, compared=True)


def _add_surprisal(parser: argparse.ArgumentParser) -> None:
    _add_input_options(parser, "text, CoNLL-U, or a table with a word or a sentence on each row")
    _add_sheet_option(parser)
    study_arguments.add_surprisal_options(parser)
    study_arguments.add_word_table_options(parser)
    _add_text_options(parser)
    _add_model_options(parser)
    _add_interventions(parser, compared=False)
    _add_running_options(parser, can_spread=False)


def _add_suite(parser: argparse.ArgumentParser) -> None:
    study_arguments.add_suite_options(parser)
    _add_sheet_option(parser)
    study_arguments.add_surprisal_options(parser)
    study_arguments.add_contrast_options(parser)
    _add_run_options(parser, several=False)
    _add_interventions(parser, compared=True)


def _add_agreement(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="the paper's files (default: generated sentences)")
    parser.add_argument("--format", choices=["table", "json", "csv"], help="csv has a row for each sentence")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    study_arguments.leave_out_contrast_options(parser)
    _add_run_options(parser, several=True)
    _add_interventions(parser, compared=True)


def _add_substitution_input(parser: argparse.ArgumentParser, *settings: str) -> None:
    _add_input_options(parser, "text, CoNLL-U, Toolbox, FLEx or CLDF")
    _add_text_options(parser)
    _add_model_options(parser, "proposer", *settings)
    _add_running_options(parser, can_spread=False)


def _add_phrases(parser: argparse.ArgumentParser) -> None:
    _add_substitution_input(parser)
    substitution_arguments.add_phrases_options(parser)


def _add_slot(parser: argparse.ArgumentParser) -> None:
    _add_substitution_input(parser, "tagger")
    slot = parser.add_mutually_exclusive_group()
    slot.add_argument("--position", type=_positive, metavar="N", help="the word to replace (default: a typed _)")
    slot.add_argument("--before", type=_positive, metavar="N", help="a gap before this word, counted from 1")
    substitution_arguments.add_own_words_option(parser, "your own, to be given their probabilities")


def _add_frames(parser: argparse.ArgumentParser) -> None:
    substitution_arguments.add_frames_options(parser)
    _add_model_options(parser)
    _add_output_options(parser)


def _add_handout(parser: argparse.ArgumentParser) -> None:
    _add_substitution_input(parser)
    parser.add_argument("--title", default="", help="at the top of both sheets")
    parser.add_argument(
        "--trees-only", action="store_true", help="leave the model's ranks and sentences out of the key"
    )
    substitution_arguments.add_proforms_option(parser)


def _add_fit(parser: argparse.ArgumentParser) -> None:
    from ssud_core.methods import fitters

    parser.add_argument("kind", choices=fitters())
    parser.add_argument("files", nargs="+", metavar="FILE", help="treebanks; for tuned and guided, raw text will do")
    parser.add_argument("--k", type=int, help="for ensembles: substitutes a word while heads are chosen (default: 0)")
    parser.add_argument(
        "--reads", choices=("both", "attention", "states"), help="for weighted: what of the model (default: both)"
    )
    parser.add_argument(
        "--adapt",
        action="store_const",
        const=True,
        help="for weighted: start from the shipped weights, and keep those if they do better on held-out trees",
    )
    parser.add_argument("--tagger", help="for guided: the tagger, as for parse (default: builtin)")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="default: KIND.npz")
    parser.add_argument("--limit", type=_positive, metavar="N", help="use the first N sentences of each file")
    parser.add_argument("--credit", help="what the data was, to be stored in the file (default: the files' names)")
    _add_model_options(parser)


_COMMANDS = {
    "app": ("open the app in a browser (the default)", _add_app),
    "parse": ("give the trees of sentences", _add_parse),
    "phrases": ("test spans by substitution: which behave like phrases?", _add_phrases),
    "slot": ("give the words that the model would put in a slot, by tag", _add_slot),
    "frames": ("tell which words fit which frames", _add_frames),
    "handout": ("make a class handout with an answer key, as PDF or LaTeX", _add_handout),
    "evaluate": ("score trees against a treebank, for each k and layer", _add_evaluate),
    "items": ("tell whether two words are linked, by item and condition", _add_items),
    "surprisal": ("give each word's surprisal, in bits", _add_surprisal),
    "suite": ("run SyntaxGym, BLiMP or region stimuli: surprisal, verdicts and an edge", _add_suite),
    "agreement": ("run the paper's subject-verb agreement experiment", _add_agreement),
    "fit": ("fit a small read-out of the model to your own data", _add_fit),
}


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    if not argv or argv[0].split("=")[0] in ("--port", "--host", "--no-browser"):
        argv = ["app", *argv]
    parser = _Parser(prog="ssud", description="Dependency trees from a language model's attention.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"SSUD Explorer {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", required=True)
    for name, (summary, add_options) in _COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        if name in argv:
            add_options(command)
    return parser.parse_args(argv)
