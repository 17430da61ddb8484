"""The commands whose outputs are kept in released/, which is also the folder that they run in.

Commit d270fc8 wrote those outputs and the fitted files. They stand for what users have stored: never write them again.
"""

from pathlib import Path

RELEASED = Path(__file__).parent / "released"
TEXT = ["--text", "(1) *Old owls, sadly, hunt mice."]
TINY = ["--model", "tiny", "--text", "The old dog barked."]

COMMANDS = {
    "published.conllu": ["parse", *TEXT, "--k", "2"],
    "equation.conllu": ["parse", *TEXT, "--k", "2", "--recipe", "equation", "--layer", "5", "--root", "2"],
    "tuned.conllu": ["parse", *TEXT, "--k", "2", "--recipe", "tuned"],
    "fast.conllu": ["parse", *TEXT, "--k", "2", "--fast"],
    **{f"{name}.conllu": ["parse", *TEXT, "--method", name] for name in ("ensembles", "weighted", "cpmi", "chain")},
    "cmi.conllu": ["parse", "--text", "Old owls hunt.", "--method", "cmi"],
    "german.conllu": ["parse", "--text", "Der Hund jagt Katzen.", "--lang", "de", "--recipe", "tuned", "--k", "0"],
    "treebank.conllu": ["parse", "gold.conllu", "--k", "0", "--limit", "2"],
    "published.json": ["parse", *TEXT, "--k", "2", "--format", "json"],
    "weighted.json": ["parse", *TEXT, "--method", "weighted", "--format", "json"],
    **{
        f"figure.{form}": ["parse", *TEXT, "--k", "2", "--format", form, "--compare", "--caption", "--width", "8"]
        for form in ("svg", "tikz", "png", "pdf")
    },
    "diagram.html": ["parse", *TEXT, "--k", "2", "--format", "html"],
    "evaluate.json": ["evaluate", "gold.conllu", "--k", "0,1", "--layer", "7,10", "--limit", "3", "--json"],
    "evaluate-weighted.json": ["evaluate", "gold.conllu", "--method", "weighted", "--json"],
    "evaluate.txt": ["evaluate", "gold.conllu", "--k", "0", "--details"],
    "items.csv": ["items", "table.csv", "--k", "0,1"],
    "agreement.json": ["agreement", "--limit", "3", "--k", "0", "--json"],
    "agreement.csv": ["agreement", "--limit", "3", "--k", "0", "--format", "csv"],
    "own-tagger.conllu": ["parse", *TINY, "--k", "1", "--tagger", "tagger.npz"],
    "own-tuned.conllu": ["parse", *TINY, "--k", "1", "--tagger", "none", "--recipe", "tuned", "--weights", "tuned.npz"],
    **{
        f"own-{kind}.conllu": ["parse", *TINY, "--tagger", "tagger.npz", "--method", kind, "--weights", f"{kind}.npz"]
        for kind in ("ensembles", "weighted")
    },
}
