"""Every command, with each option that it takes. A new option fails here until it is given a value."""

import contextlib
import re

import pytest

from ssud_core.running.corpus import serial
from tests.compatibility.cases import RELEASED
from tests.helpers import EXAMPLE, INPUTS

pytestmark = pytest.mark.slow
TINY, REGIONS = RELEASED / "tiny", INPUTS / "regions.csv"
QUICK = {"--model": [TINY], "--tagger": ["none"], "--k": [0], "--limit": [2]}
COMMANDS = {
    "parse": ([], QUICK | {"--text": ["Old dogs bark."]}),
    "evaluate": ([EXAMPLE], QUICK),
    "items": ([INPUTS / "items-comma.csv"], QUICK),
    "suite": ([REGIONS], QUICK | {"--pair": [2, 4]}),
    "agreement": ([], QUICK),
    "surprisal": ([], {"--model": [TINY], "--text": ["Old dogs bark."]}),
    "phrases": ([], {"--model": [TINY], "--text": ["Old dogs bark."]}),
    "slot": ([], {"--model": [TINY], "--tagger": ["none"], "--text": ["Old _ bark."]}),
    "frames": ([], {"--model": [TINY], "--frame": ["_ bark.", "Old _ bark."], "--words": ["the"]}),
    "handout": ([EXAMPLE], {"--model": [TINY], "--limit": [1], "--output": ["out.tex"]}),
    "fit": (["ensembles", EXAMPLE], {"--model": [TINY], "--limit": [2], "--output": ["fitted.npz"]}),
}
FIGURE, SVG = {"--figure": ["plots.svg"]}, {"--format": ["svg"]}
FLAGS = "--fast --no-cache --constrain --spaces --no-notation --one-per-line --json --details --words-only --contrasts"
VALUES = {
    flag: [] for flag in [*FLAGS.split(), "--incremental", "--explain", "--greyscale", "--no-caption", "--adapt"]
} | {
    **QUICK,
    **FIGURE,
    "--text": ["Dogs bark."],
    "--k": [1],
    "--layer": [1],
    "--method": ["cpmi"],
    "--recipe": ["equation"],
    "--weights": ["tuned.npz"],
    "--punctuation": ["keep"],
    "--proposer": [TINY],
    "--untrained": [0],
    "--cut": ["2:1"],
    "--silence": ["1-1"],
    "--matched": [],
    "--heads": ["1-1,2"],
    "--lang": ["de"],
    "--device": ["cpu"],
    "--precision": ["fp32"],
    "--output": ["out.txt"],
    "--workers": [2],
    "--scheduler": ["tcp://127.0.0.1:8786"],
    "--format": ["json"],
    "--root": ["auto"],
    "--best": [2],
    "--width": [8],
    "--compare": [],
    "--caption": [],
    "--gloss": ["a b c d"],
    "--panels": ["a"],
    "--control": [1],
    "--interaction": list("abcd"),
    "--sheet": ["one"],
    "--regions": ["verb,noun phrase"],
    "--prediction": ["(2;%comma%) > 0"],
    "--pair": ["verb", "critical"],
    "--start-token": ["off"],
    "--word-boundary": ["on"],
    "--join": ["spaces"],
    "--word-column": ["form"],
    "--text-column": ["text"],
    "--position-column": ["none"],
    "--reader-column": ["none"],
    "--item-column": ["item"],
    "--condition-column": ["condition"],
    "--sentence-column": ["sentence"],
    "--word-columns": ["word1,word2"],
    "--good": ["good_sentence"],
    "--bad": ["bad_sentence"],
    "--label-column": ["label"],
    "--credit": ["mine"],
    "--reads": ["attention"],
    "--span": ["1-2"],
    "--replacements": ["the the"],
    "--proforms": ["the,a"],
    "--position": [1],
    "--before": [1],
    "--words": ["the,a"],
    "--frame": ["_ bark.", "_ sleep."],
    "--trees-only": [],
    "--title": ["Week 1"],
}


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    """Clusters have tests of their own. Here the options only have to reach one."""
    from ssud_core.running import cluster

    for name in ("on_workers", "on_scheduler"):
        monkeypatch.setattr(cluster, name, lambda pipeline, *_: contextlib.nullcontext(serial(pipeline)))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny").symlink_to(TINY)
    (tmp_path / "tuned.npz").symlink_to(RELEASED / "tuned.npz")


def table_for(command):
    """A workbook that gives the option something to act on."""
    import openpyxl

    rows = {
        "surprisal": [["text", "word", "form"], [1, "Dogs", "Dogs"], [1, "bark", "bark"]],
        "items": [
            ["item", "condition", "sentence", "word1", "word2"],
            *([1, c, f"Dogs bark {c}", 1, 2] for c in "abcd"),
        ],
        "suite": [["item", "condition", "x", "y", "z", "w"], *([1, c, "Old", "dogs", "bark", c * 3] for c in "abcd")],
    }[command]
    book = openpyxl.Workbook()
    book.active.title = "one"
    for row in rows:
        book.active.append(row)
    book.save("table.xlsx")
    return ["table.xlsx"]


def command_with(command, option):
    """With whatever else the option needs, and without what it rules out. None leaves an option out."""
    files, options = COMMANDS[command]
    options = options | {option: VALUES[option]}
    if option in ("--width", "--greyscale", "--caption", "--no-caption", "--panels", "--compare", "--gloss"):
        options |= SVG if command == "parse" else FIGURE
    if option in ("--sheet", "--interaction") or (command == "surprisal" and option.endswith(("column", "join"))):
        files, options = table_for(command), options | {"--text": None, "--limit": None}
    if option in ("--good", "--bad", "--label-column", "--sentence-column") and command != "items":
        files = [INPUTS / "tables" / ("good-sentence.jsonl" if option in ("--good", "--bad") else "true-false.txt")]
        options |= {"--pair": None, "--k": None, "--tagger": None}
        if command == "surprisal":
            files = table_for("items")
    needed = {
        "--interaction": {"--contrasts": []},
        "--matched": {"--silence": ["1-1"]},
        "--explain": {"--k": [1]},
        "--method": {"--k": None},
        "--weights": {"--recipe": ["tuned"], "--model": ["tiny"]},
        "--regions": {"--pair": [1, 2]},
        "--replacements": {"--span": ["1-2"]},
    }
    options |= needed.get(option, {})
    if (command, option) == ("phrases", "--format"):
        options |= {"--format": ["forest"]}
    if (command, option) == ("slot", "--text") or (command == "slot" and option in ("--spaces", "--no-notation")):
        options |= {"--position": [1]}
    if command == "handout":
        options |= {"--output": ["out.tex"]}
        if option in ("--text", "--spaces", "--no-notation", "--one-per-line"):  # these need a parser's tree
            files, options = [], options | {"--text": ["Dogs bark."], "--model": None}
    if (command, option) == ("fit", "--tagger"):
        files = ["guided", RELEASED.parent / "d7a2436" / "text.txt"]
        options |= {"--tagger": ["builtin"], "--limit": None}
    if option == "--adapt":  # only a model that has shipped weights
        files, options = ["weighted", EXAMPLE], options | {"--model": None, "--limit": [5]}
    if option == "--reads":
        files = ["weighted", *files[1:]]
    return [
        command,
        *files,
        *(part for name, values in options.items() if values is not None for part in (name, *values)),
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_runs(ssud, command):
    options = set(re.findall(r"(?m)(?:^  |, )(--[a-z-]+)(?= [A-Z{\[]|,|  |$)", ssud(command, "--help").out)) - {
        "--help"
    }
    assert len(options) > 8
    for option in sorted(options):
        ran = ssud(*command_with(command, option))
        assert ran.status == 0, f"{option}: {ran.err}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parse", "--text", "Hi", "--method", "chain", "--method", "cpmi"], "--method: it is given twice"),
        (["evaluate", EXAMPLE, "--k", 0, "--k", 1], "--k: it is given twice"),
        (["suite", RELEASED.parent / "d7a2436" / "blimp.jsonl", "--regions", "a"], "--regions is for tables"),
        (["suite", RELEASED.parent / "d7a2436" / "blimp.jsonl", "--sheet", "a"], "--sheet is for tables"),
        (["suite", RELEASED.parent / "d7a2436" / "blimp.jsonl", "--k", 10], "--k does not apply"),
        (["items", INPUTS / "items.csv", "--width", 8], "Name one with --figure"),
        (["items", INPUTS / "items.csv", "--interaction", *"abcd"], "is for --contrasts and --figure"),
        (["surprisal", "--text", "Hi", "--join", "spaces"], "--join is for a table"),
        (["parse", EXAMPLE, "--spaces"], "has its words already"),
        (["parse", EXAMPLE, "--one-per-line"], "has its words already"),
        (["surprisal", EXAMPLE, "--no-notation"], "has its words already"),
        (["surprisal", RELEASED.parent / "d7a2436" / "words.csv", "--spaces"], "has its words already"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(ssud, passes, arguments, message):
    assert message in ssud(*arguments).complaint
    assert passes == []


def test_a_suite_with_no_edge_names_the_options_that_it_has_no_use_for(ssud):
    ran = ssud("suite", REGIONS, "--model", TINY, "--layer", 1, "--recipe", "equation")
    assert "nothing here depends on --layer and --recipe" in ran.err
    assert ran.out == ssud("suite", REGIONS, "--model", TINY).out != ""
