"""How much of a sentence's tree each replacement of a span leaves as it was."""

from dataclasses import replace

from ssud_core.base.progress import Progress
from ssud_core.io.text import TextOptions, read_text
from ssud_core.running.best_parser import scores_alone
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.phrase import Phrase
from ssud_core.syntax.rewriting import Rewriting, outer_edges
from ssud_core.tree import Tree


def with_kept_edges(sentence: Sentence, phrase: Phrase, trees: Pipeline, progress: Progress) -> Phrase:
    """The old sentence is parsed just as the new ones are: with no traces or pins."""
    parsed = [(Sentence.from_words(sentence.readings, sentence.tags), list(range(len(sentence))))]
    for replacement in phrase.replacements:
        rewriting = Rewriting(sentence, phrase.span, replacement.words)
        [split] = read_text(
            rewriting.words, lang=trees.settings.lang, one_per_line=True, options=TextOptions(notation=False)
        )
        parsed.append(rewriting.as_sentence(split.readings))
    scores = iter(scores_alone(trees, [new for new, _ in parsed if new.content], progress))
    before, *after = (
        outer_edges(next(scores).best(Tree), positions, phrase.span) if new.content else set()
        for new, positions in parsed
    )
    counted = (
        replace(replacement, edges=len(before), edges_kept=len(before & edges))
        for replacement, edges in zip(phrase.replacements, after, strict=True)
    )
    return replace(phrase, replacements=tuple(counted))
