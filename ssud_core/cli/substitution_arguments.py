"""The options for phrases, slots, frames and handouts."""

import argparse
import re

from ssud_core.cli import study_arguments


def _span(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([1-9]\d{0,3})\s*[-–]\s*([1-9]\d{0,3})\s*", text)
    if not found or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError(f"expected a first and a last position from 1, such as 3-5, not {text!r}")
    return int(found[1]) - 1, int(found[2]) - 1


def _words(text: str) -> list[str]:
    from ssud_core.io.word_lists import split_list

    return split_list(text)


def add_proforms_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--proforms",
        type=_words,
        metavar="WORD,…",
        help="what may stand for a phrase (default: a list for English; otherwise, or if empty, the model's fillers)",
    )


def add_phrases_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--span", type=_span, metavar="A-B", help="only this one; positions count punctuation, from 1")
    parser.add_argument(
        "--replacements",
        nargs="*",
        metavar="TEXT",
        help="a row for each replacement of --span, with any of your own, and how much of the tree it keeps",
    )
    add_proforms_option(parser)
    parser.add_argument(
        "--format", choices=("csv", "brackets", "forest"), help="the last two give the best bracketing (default: csv)"
    )


def add_own_words_option(parser: argparse.ArgumentParser, meaning: str, *, required: bool = False) -> None:
    parser.add_argument(
        "--words", type=_words, action="extend", default=[], required=required, metavar="WORD,…", help=meaning
    )


def add_frames_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--frame",
        dest="frames",
        action="extend",
        nargs="+",
        required=True,
        metavar="TEXT",
        help="a sentence with one _. Give two or more; the first is the base",
    )
    add_own_words_option(parser, "those to try in each frame", required=True)
    study_arguments.add_figure_options(parser, "the heatmap")
