"""The options for surprisal, suites and contrasts."""

import argparse
from pathlib import Path
from typing import Any

FIGURE_FORMATS = ("svg", "png", "pdf")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _names_or_none(text: str) -> tuple[str, ...] | None:
    if text.strip().lower() == "none":
        return ()
    return tuple(_names(text)) or None


def _figure(text: str) -> Path:
    if Path(text).suffix.lower().lstrip(".") not in FIGURE_FORMATS:
        raise argparse.ArgumentTypeError(f"expected a file that ends in .svg, .png or .pdf, not {text!r}")
    return Path(text)


def add_surprisal_options(parser: argparse.ArgumentParser) -> None:
    group, switch = parser.add_argument_group("surprisal"), ("on", "off")
    group.add_argument("--start-token", choices=switch, default="on", help="off: the first piece has no surprisal")
    group.add_argument(
        "--word-boundary", choices=switch, default="off", help="on: charge each space to the word before it"
    )
    group.add_argument(
        "--join",
        choices=("punctuation", "spaces"),
        default="punctuation",
        help="spaces: a space between all regions or rows, even before a comma",
    )


def add_word_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a table with a word on each row")
    group.add_argument("--word-column", metavar="NAME", help="default: word, IA_LABEL or the like")
    for role, meaning in {
        "text": "what tells one text from another (default: text, story, item or the like)",
        "position": "what numbers a text's words (default: zone, position or the like); none: the file's order",
        "reader": "what tells readings of one text apart (default: participant or the like); none: there is only one",
    }.items():
        group.add_argument(f"--{role}-column", type=_names_or_none, metavar="NAME,…", help=meaning)
    group = parser.add_argument_group("a table with whole sentences")
    _add_columns_option(group, "--sentence-column", "those to score word by word (default: sentence or text)")


def _add_columns_option(group: Any, flag: str, meaning: str) -> None:
    group.add_argument(flag, type=_names, default=[], metavar="NAME,…", help=meaning)


def _add_label_options(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("a table's columns")
    group.add_argument("--item-column", metavar="NAME", help="default: item or the like")
    _add_columns_option(group, "--condition-column", "one for each factor (default: condition)")
    return group


def add_item_table_options(parser: argparse.ArgumentParser) -> None:
    group = _add_label_options(parser)
    group.add_argument("--sentence-column", metavar="NAME", help="default: sentence or text")
    _add_columns_option(group, "--word-columns", "the two that name the words (default: word1,word2 or the like)")


def add_suite_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="SyntaxGym JSON, JSONL, or a table of regions or sentences"
    )
    parser.add_argument("--json", action="store_true", help="give each suite's accuracy and verdicts, not the regions")
    parser.add_argument(
        "--prediction",
        action="append",
        default=[],
        metavar="FORMULA",
        help="in place of the file's own, such as '(5;%%no comma%%) > (5;%%comma%%)'",
    )
    parser.add_argument(
        "--pair",
        nargs=2,
        metavar="REGION",
        help="also measure the edge between two regions, by name or number; REGION:first and REGION:last name one word",
    )
    group = _add_label_options(parser)
    _add_columns_option(group, "--regions", "the parts of the sentence, in order; or what the conditions share")
    _add_columns_option(group, "--sentence-column", "whole sentences; several columns are conditions")
    group.add_argument("--good", metavar="NAME", help="the column or key with the good sentence of a minimal pair")
    group.add_argument("--bad", metavar="NAME", help="and with the bad one")
    group.add_argument(
        "--label-column", metavar="NAME", help="true or false: whether a row is the good one of its pair"
    )


def add_print_options(group: Any) -> None:
    group.add_argument("--width", type=float, metavar="CM", help="for a column of this width")
    group.add_argument("--greyscale", action="store_true", help="use no colour")


def add_figure_options(parser: argparse.ArgumentParser, drawn: str) -> Any:
    group = parser.add_argument_group("figure")
    group.add_argument("--figure", type=_figure, metavar="FILE", help=f"also draw {drawn}, as .svg, .png or .pdf")
    add_print_options(group)
    return group


def leave_out_contrast_options(parser: argparse.ArgumentParser) -> None:
    """For a study that takes none of them."""
    with_them = argparse.ArgumentParser()
    add_contrast_options(with_them)
    parser.set_defaults(**vars(with_them.parse_args([])))


def add_control_option(group: Any) -> None:
    group.add_argument("--control", type=int, metavar="SEED", help="run each model untrained as well, to compare")


def add_contrast_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("contrasts")
    group.add_argument(
        "--contrasts", action="store_true", help="give means, paired differences and the interaction, with intervals"
    )
    group.add_argument(
        "--interaction",
        nargs=4,
        default=[],
        metavar=("A", "B", "C", "D"),
        help="the conditions of (A - B) - (C - D), where their names do not show the 2 x 2",
    )
    add_control_option(group)
    group = add_figure_options(parser, "the plots")
    group.add_argument(
        "--panels", type=_names, default=[], metavar="LETTER,…", help="only these of the whole figure's, in this order"
    )
    group.add_argument(
        "--caption", action=argparse.BooleanOptionalAction, help="state the settings under it (the default), or not"
    )
