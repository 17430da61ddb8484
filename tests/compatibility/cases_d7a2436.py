"""The commands whose outputs are kept in d7a2436/, which is also the folder that they run in.

That commit wrote the outputs, the fitted files and the links. They stand for what users have stored: never write them
again. The stimuli and the heads in partial.conllu are model-labelled.
"""

from pathlib import Path

FOLDER = Path(__file__).parent / "d7a2436"
GOLD = "../released/gold.conllu"
TINY = ["--model", "../released/tiny"]
TAGGED = [*TINY, "--tagger", "tagger.npz"]
TEXT = ["--text", "The old dog barked at dawn."]

FITTED = {
    "tagger": ["fit", "tagger", GOLD, *TINY],
    "tuned": ["fit", "tuned", "text.txt", *TINY],
    "guided": ["fit", "guided", "text.txt", *TAGGED],
    "ensembles": ["fit", "ensembles", GOLD, *TINY],
    "weighted": ["fit", "weighted", GOLD, *TINY],
}

_PARSES = {
    "guided": [*TEXT, "--method", "guided", "--k", "1"],
    "weighted": [*TEXT, "--method", "weighted"],
    "weighted-best": [*TEXT, "--method", "weighted", "--best", "3"],
    "best": [*TEXT, *TAGGED, "--k", "1", "--best", "3"],
    "constrain": ["partial.conllu", *TAGGED, "--k", "0", "--constrain"],
    "brackets": ["--text", "The old [dog barked] at dawn.", "--method", "guided", "--k", "0", "--constrain"],
    "incremental": ["--text", "The dog barked.", "--model", "gpt2", "--method", "weighted", "--incremental"],
    "untrained": [*TEXT, *TAGGED, "--k", "1", "--untrained", "3"],
}
TREES = {
    **{
        f"{name}.{form}": ["parse", *arguments, "--format", form]
        for name, arguments in _PARSES.items()
        for form in ("conllu", "json")
    },
    "own-tuned.conllu": ["parse", *TEXT, *TAGGED, "--k", "1", "--recipe", "tuned", "--weights", "tuned.npz"],
    **{
        f"own-{kind}.conllu": ["parse", *TEXT, *TAGGED, "--method", kind, "--weights", f"{kind}.npz"]
        for kind in ("guided", "ensembles", "weighted")
    },
}

_ITEMS = ["items", "table.csv", *TAGGED, "--k", "0,1"]
_PREDICTION = ["--prediction", "(4;%far/plural%) > (4;%near/plural%)"]
_REGIONS = ["suite", "regions.csv", "--model", "gpt2", "--k", "0", *_PREDICTION]
_AGREEMENT = ["agreement", "--limit", "3", "--k", "0,1"]
STUDIES = {
    "items.csv": _ITEMS,
    "items-contrasts.csv": [*_ITEMS, "--contrasts"],
    "items-control.csv": [*_ITEMS, "--control", "1"],
    "items-control-contrasts.csv": [*_ITEMS, "--control", "1", "--contrasts"],
    "items-guided.csv": ["items", "table.csv", *TAGGED, "--method", "guided", "--weights", "guided.npz"],
    "suite-regions.csv": _REGIONS,
    "suite-regions.json": [*_REGIONS, "--json"],
    "suite-regions-contrasts.csv": [*_REGIONS, "--contrasts"],
    **{
        f"suite-{kind}{ending}": ["suite", file, "--model", "gpt2", *options]
        for kind, file in (("syntaxgym", "syntaxgym.json"), ("blimp", "blimp.jsonl"))
        for ending, options in ((".csv", []), (".json", ["--json"]), ("-contrasts.csv", ["--contrasts"]))
    },
    "suite-control.csv": ["suite", "blimp.jsonl", *TINY, "--control", "1"],
    "agreement.txt": _AGREEMENT,
    "agreement.csv": [*_AGREEMENT, "--format", "csv"],
    "agreement.json": [*_AGREEMENT, "--json"],
    "surprisal.csv": ["surprisal", *TEXT, "--model", "gpt2", *TINY],
    "surprisal-words.csv": ["surprisal", "words.csv", "--model", "gpt2"],
    "evaluate.json": ["evaluate", GOLD, *TINY, "--model", "bert-base-uncased", "--k", "0", "--layer", "2,3", "--json"],
}
