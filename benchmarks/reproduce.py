"""Experiments 1 to 3 beside the paper's figures. Stop it at any time: a rerun resumes from the cache."""

import json
from pathlib import Path

from benchmarks.remembering import remembering, with_weights
from benchmarks.results import (
    SAMPLE,
    beside,
    english,
    evaluated,
    interval,
    observed,
    pipeline,
    publish,
    publish_in_app,
    run_parts,
    scored,
)
from ssud_core import read_treebank
from ssud_core.base.progress import silent
from ssud_core.fitting import ensembles
from ssud_core.methods.ensembles import DIRECTIONS
from ssud_core.metrics.intervals import paired_bootstrap
from ssud_core.studies import agreement
from ssud_core.studies.study import NOUN_OR_DETERMINER

KS = [0, 1, 3, 5, 10]
# From the paper's tables 1, 2, 4 and 5. UUAS is by scheme, k and layer.
PAPER = {
    **{("UD", 0, layer): uuas for layer, uuas in enumerate([44.8, 44.2, 43.2, 43.9], 6)},
    **{("UD", 1, layer): uuas for layer, uuas in enumerate([44.8, 44.1, 43.2, 44.0], 6)},
    **{("UD", k, 10): uuas for k, uuas in zip(KS, [44.3, 44.7, 45.6, 46.2, 46.4], strict=True)},
    ("SUD", 0, 10): 56.0,
    ("SUD", 10, 10): 59.0,
}
PAPER_LARGE = (45.5, 47.0)
PAPER_AGREEMENT = {"obj": (71.1, 79.5), "subj": (54.7, 63.0)}
AGREEMENT_WITH_SUBSTITUTES = 500
PAPER_ENSEMBLES = {0: (52.8, 22.5), 3: (54.5, 26.3)}


def experiment1(folder: Path) -> None:
    base = pipeline()
    reports = dict(zip(("UD", "SUD"), evaluated(base, english(folder), base.cells(KS, range(6, 11))), strict=True))
    rows = []
    for scheme, report in reports.items():
        results = {(result["k"], result["layer"]): result for result in report["results"]}
        for layer in range(6, 11):
            row = {"gold": scheme, "layer": layer, "chain": f"{report['chain']['uuas']:.1f}"}
            row |= {f"k = {k}": beside(results[k, layer]["uuas"], PAPER.get((scheme, k, layer))) for k in KS}
            rows.append(row | {"k = 10 over k = 0": interval(results[10, layer]["over_target_only"])})
    publish("experiment1", rows)
    chain = {
        "trees": "chain baseline",
        **{scheme: round(report["chain"]["uuas"], 1) for scheme, report in reports.items()},
    }
    headline = [
        {"trees": name, **{row["gold"]: row[f"k = {k}"].replace("(", "(paper: ") for row in rows if row["layer"] == 10}}
        for name, k in (("target-only, layer 10", 0), ("SSUD, k = 10, layer 10", 10))
    ]
    publish_in_app([chain, *headline])


def trees(folder: Path) -> None:
    base, sample = pipeline(), english(folder, SAMPLE)
    cells = base.cells([0, 10])
    lines = (folder / "paper" / "en_pud-200-published-trees.jsonl").read_text().splitlines()
    pairs = list(zip(scored(base, sample[0], cells), map(json.loads, lines), strict=True))
    ud, sud = evaluated(base, sample, cells)
    rows = []
    for number, (cell, name) in enumerate(zip(cells, ("target_only", "ssud"), strict=True)):
        same = [[i + 1, j + 1] in theirs[name] for scores, theirs in pairs for i, j in scores.tree(cell).edges]
        uuas = {
            f"UUAS, {title}": f"{report['results'][number]['uuas']:.1f}" for title, report in (("UD", ud), ("SUD", sud))
        }
        rows.append({"k": cell[0], "edges equal to the authors'": f"{100 * sum(same) / len(same):.2f}%", **uuas})
    publish("trees", rows)


def tagger(folder: Path) -> None:
    sentences = english(folder)[0]
    guesses = pipeline().roles.tagger.load().tag([sentence.readings for sentence in sentences])
    right = [
        a == b
        for sentence, tags in zip(sentences, guesses, strict=True)
        for a, b in zip(sentence.tags, tags, strict=True)
    ]
    publish("tagger", [{"words": f"{len(right):,}", "UPOS right": f"{100 * sum(right) / len(right):.1f}%"}])


def large(folder: Path) -> None:
    running = pipeline(model="google-bert/bert-large-uncased")
    ud, sud = (report["results"][0]["uuas"] for report in evaluated(running, english(folder), running.cells([0])))
    rows = [{"sentences": "all 1,000", "k": 0, "UUAS, UD": beside(ud, PAPER_LARGE[0]), "UUAS, SUD": beside(sud)}]
    fast = pipeline(model=running.settings.model, fast=True)
    ud, sud = (report["results"] for report in evaluated(fast, english(folder, SAMPLE), fast.cells([0, 10])))
    for ours, other, paper in zip(ud, sud, (None, PAPER_LARGE[1]), strict=True):
        row = {"sentences": "every fifth", "k": "10, `--fast`" if ours["k"] else 0}
        row |= {"UUAS, UD": beside(ours["uuas"], paper), "UUAS, SUD": beside(other["uuas"])}
        rows.append(row | {"over k = 0, UD": interval(ours["over_target_only"]) if ours["k"] else ""})
    publish("large", rows)


def experiment2(folder: Path) -> None:
    base, recall = pipeline(), []
    for kind, paper in PAPER_AGREEMENT.items():
        name = f"{kind}ect relatives"
        items = list(agreement.from_sentences(read_treebank(folder / "paper" / f"{kind}_rel_sampled.conllx"), name))
        for chosen, ks in ((items, [0]), (items[:AGREEMENT_WITH_SUBSTITUTES], [0, 10])):
            by_item = [each.links for each in observed(base, agreement.agreement_study(chosen), ks)]
            for number, k in enumerate(ks):
                row = {"sentences": f"{name}, {'all' if len(ks) == 1 else 'first'} {len(chosen):,}", "k": k}
                for measure in agreement.RATES:
                    hits = [links[number].value(measure) for links in by_item]
                    is_papers = measure == NOUN_OR_DETERMINER and k == ks[-1]
                    row[measure.name] = beside(100 * sum(hits) / len(hits), paper[number] if is_papers else None)
                if k:
                    gains = [
                        ssud.value(NOUN_OR_DETERMINER) - target.value(NOUN_OR_DETERMINER) for target, ssud in by_item
                    ]
                    [(low, high)] = paired_bootstrap([gains], [1] * len(gains))
                    gain = interval({"difference": 100 * sum(gains) / len(gains), "low": low, "high": high})
                    row["gain, noun or determiner"] = f"{gain}; paper {paper[1] - paper[0]:+.1f}"
                recall.append(row)
    publish("experiment2", recall)


def experiment3(folder: Path) -> None:
    """The paper's protocol: heads chosen on the test set itself, the gold root given, labels whole."""
    golds, rows, selections = english(folder)[:1], [], {}
    for k, (uas, las) in PAPER_ENSEMBLES.items():
        arrays = ensembles.fit(remembering(max(PAPER_ENSEMBLES)).roles, [("en", golds[0])], silent, k)
        running = with_weights("ensembles", arrays, method="ensembles", at_least=max(PAPER_ENSEMBLES))
        [result] = evaluated(running, golds, running.cells([k]), gold_root=True)[0]["results"]
        rows.append({"k": k, "UAS": beside(result["uas"], uas), "LAS": beside(result["las_with_subtypes"], las)})
        for relation, accuracy in zip(arrays["relations"], 100 * arrays["accuracy"], strict=True):
            row = selections.setdefault(relation, {"relation": relation})
            row |= {f"{name}, k = {k}": beside(share) for name, share in zip(DIRECTIONS, accuracy, strict=True)}
    publish("experiment3", rows)
    publish("selection", list(selections.values()))


if __name__ == "__main__":
    run_parts(__doc__, [experiment1, trees, tagger, large, experiment2, experiment3])
