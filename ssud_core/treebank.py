"""Reading and scoring a treebank from Python."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from ssud_core.base.argument_checks import PathName, checks_arguments, each
from ssud_core.errors import InputError
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.io.text import TextOptions
from ssud_core.metrics.attachment import Tally, chain_tree, gold_tree
from ssud_core.sentence import Sentence
from ssud_core.tree import Tree


@checks_arguments
def read_treebank(
    path: PathName,
    *,
    lang: str = "en",
    spaces: bool = TextOptions.spaces,
    notation: bool = TextOptions.notation,
) -> Iterator[Sentence]:
    """The sentences of any file that `ssud parse` reads, lazily. A broken one raises, naming its line."""
    source = Source(os.fspath(path), Path(path))
    source.check()
    for item in read_source(source, lang=lang, options=TextOptions(spaces=spaces, notation=notation)):
        if isinstance(item, InputError):
            raise item
        yield item


@checks_arguments
def score(
    trees: Annotated[Iterable[Tree], "trees", each(Tree)],
    gold: Annotated[Iterable[Sentence], "sentences, as from read_treebank(path)", each(Sentence)] | None = None,
) -> dict[str, float | None]:
    """Scores in per cent, against `gold` or else the heads that the trees' sentences were read with."""
    tally, chain = Tally(), Tally()
    given = None if gold is None else iter(gold)
    for tree in trees:
        sentence = tree.sentence if given is None else next(given, None)
        if sentence is None or sentence.forms != tree.sentence.forms:
            raise InputError(f"The gold sentences do not have the words of sentence {tree.sentence.id} in its place.")
        reference = gold_tree(sentence)
        tally.add(tree, reference)
        chain.add(chain_tree(sentence), reference)
    if given is not None and (surplus := next(given, None)) is not None:
        raise InputError(f"There are more gold sentences than trees, from sentence {surplus.id} on.")
    return {**tally.summary(), "chain_uuas": chain.summary()["uuas"]}
