"""Fitting the supervised read-out."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ssud_core.base.progress import Progress
from ssud_core.fitting.files import LanguageText, all_sentences
from ssud_core.fitting.training import Regimen
from ssud_core.io.fitted import Arrays
from ssud_core.metrics.attachment import gold_tree
from ssud_core.model.pair_network import CausalPairNetwork, PairNetwork, read_features
from ssud_core.sentence import universal_label
from ssud_core.substitution.roles import Roles

MAX_PAIRS = 6_000_000
"""Pairs of words whose attention is held in memory: 2 GB on bert-base, and all of EWT train."""
_REGIMEN = Regimen(stage="Fitting the read-out", min_epochs=6)
_BATCH_WORDS = 130
_IGNORED = -100


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress) -> Arrays:
    sentences, generator = all_sentences(files), np.random.default_rng(0)
    shuffled = [sentences[index] for index in generator.permutation(len(sentences))]
    fits = np.cumsum([len(sentence) ** 2 for sentence in shuffled]) <= MAX_PAIRS
    drawn = sorted(itertools.compress(shuffled, fits), key=len)
    labels = sorted({universal_label(word.deprel) for sentence in drawn for word in sentence.words})
    model, examples = roles.reader.load(progress), []
    for sentence, (*features, _) in zip(drawn, read_features(model, drawn), strict=True):
        gold = gold_tree(sentence)
        heads = [word if head is None else head for word, head in enumerate(gold.heads)]
        relations = [labels.index(universal_label(label)) for label in gold.relations]
        relations[gold.root] = _IGNORED
        examples.append((*features, torch.tensor(heads), torch.tensor(relations)))
        progress("Reading the treebank", len(examples) / len(drawn))
    batches = []
    for size, same in itertools.groupby(examples, lambda example: len(example[1])):
        while batch := list(itertools.islice(same, max(1, _BATCH_WORDS // size))):
            batches.append(batch)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        kind = CausalPairNetwork if model.is_causal else PairNetwork
        readout = kind(examples[0][0].shape[-1], examples[0][1].shape[-1], len(labels))
        if isinstance(readout, CausalPairNetwork):
            readout.standardise(torch.cat([states for _, states, *_ in examples]))

        def losses() -> Iterator[torch.Tensor]:
            for index in generator.permutation(len(batches)):
                yield _loss(readout, *map(torch.stack, zip(*batches[index], strict=True)))

        _REGIMEN.train(readout.parameters(), losses, len(batches), progress)
    return {"labels": np.array(labels), **{name: value.half().numpy() for name, value in readout.state_dict().items()}}


def _loss(
    readout: PairNetwork, attention: torch.Tensor, states: torch.Tensor, heads: torch.Tensor, relations: torch.Tensor
) -> torch.Tensor:
    """Each word takes a softmax over its possible heads, and one over the labels of its true arc."""
    arcs, labels = readout(attention, states)
    true_arcs = labels.flatten(0, 1)[torch.arange(heads.numel()), heads.flatten()]
    entropy = torch.nn.CrossEntropyLoss(reduction="sum", ignore_index=_IGNORED)
    total: torch.Tensor = entropy(arcs.flatten(0, 1), heads.flatten()) + entropy(true_arcs, relations.flatten())
    return total / _BATCH_WORDS
