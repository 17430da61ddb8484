"""A class handout: sentences with spans to test, and an answer key."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ssud_core.base.progress import Progress, silent
from ssud_core.base.wording import isolated
from ssud_core.drawing import diagram
from ssud_core.drawing.handout import Sheet, SheetPart
from ssud_core.errors import InputError, ModelError, excerpt
from ssud_core.io.characters import visible
from ssud_core.io.typed.brackets import brackets_as_notation, without_bracket_notation
from ssud_core.methods.statement import supervision
from ssud_core.methods.substitution_statement import phrases_sentence
from ssud_core.metrics.attachment import gold_tree
from ssud_core.running.best_parser import best_parser_for, scores_alone
from ssud_core.running.phrases import PhraseTester
from ssud_core.running.pipeline import Pipeline
from ssud_core.sentence import Sentence
from ssud_core.syntax.length import parsable
from ssud_core.syntax.plain_tree import PlainTree, without_mark_edges
from ssud_core.syntax.span_verdicts import verdict_on
from ssud_core.syntax.spans import (
    WordSpan,
    crosses,
    inner_subtrees,
    span_size,
    span_text,
    spans_of_size,
    typed_spans,
)

MAX_HANDOUT_SENTENCES, MAX_HANDOUT_WORDS, MAX_HANDOUT_SPANS, MAX_TITLE = 30, 25, 8, 100
USUAL_TITLE = "Phrases and dependencies"
_TASK = (
    "Above each sentence, draw an arrow from each word to the words that depend on it. Then test each span: can one "
    "short word or phrase stand in its place? If so, write the new sentence."
)
_READING_THE_TREES = (
    "A subtree is a word with all that depends on it. A span that cuts across one, or is no unit, is no phrase in that "
    "tree. One that lacks only some dependents may be a phrase, and the test has to decide."
)
_READING_THE_MODEL = (
    "A rank of 1 is the span that the model finds most like a phrase. The sentence that it tried is no answer: it is "
    "given even where it is not grammatical."
)
_SUGGESTED_SIZE = 3


@dataclass(frozen=True)
class Question:
    tree: PlainTree
    spans: Sequence[WordSpan]


def check_handout(sentences: Sequence[Sentence], title: str = USUAL_TITLE) -> None:
    if not sentences or len(sentences) > MAX_HANDOUT_SENTENCES:
        raise InputError(f"A handout takes from 1 to {MAX_HANDOUT_SENTENCES} sentences.")
    if len(title) > MAX_TITLE:
        raise InputError(f"A handout's title may have up to {MAX_TITLE} characters.")
    for sentence in map(parsable, sentences):
        for count, what, most in (
            (len(sentence.content), "words", MAX_HANDOUT_WORDS),
            (len(typed_spans(sentence)), "bracketed spans", MAX_HANDOUT_SPANS),
        ):
            if count > most:
                said = f"{excerpt(sentence.text)} has {count} {what}, and a handout takes up to {most} a sentence."
                raise InputError(said, sentence.line)


def usual_spans(tree: PlainTree) -> list[WordSpan]:
    """Those in typed brackets. Otherwise a subtree and a span that crosses one, in an order that tells nothing."""
    sentence = tree.sentence
    if typed := typed_spans(sentence):
        return typed
    found = inner_subtrees(tree)
    if not found:
        return spans_of_size(sentence, 2)[:2] if len(sentence.content) > 2 else []
    chosen = min(found, key=lambda span: abs(span_size(sentence, span) - _SUGGESTED_SIZE))
    rivals = [span for span in spans_of_size(sentence, span_size(sentence, chosen)) if crosses(span, chosen)]
    generator = random.Random(sentence.text)
    pair = [chosen, generator.choice(rivals)]
    generator.shuffle(pair)
    return pair


def questions_for(pipeline: Pipeline, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Question]:
    """A sentence that comes with heads keeps its tree. The others get the best parse."""
    sentences = list(map(brackets_as_notation, sentences))
    trees = {n: _given_tree(each) for n, each in enumerate(sentences) if any(word.head != "_" for word in each.words)}
    if bare := [number for number in range(len(sentences)) if number not in trees]:
        settings = best_parser_for(pipeline.settings)
        if settings is None:
            raise ModelError(f"No directed parser comes with {pipeline.settings.model}. Give the trees as CoNLL-U.")
        parser = Pipeline(settings, pipeline.cache, follows_traces=True)
        for number, scores in zip(bare, scores_alone(parser, [sentences[n] for n in bare], progress), strict=True):
            trees[number] = scores.best(PlainTree)
    return [Question(tree, usual_spans(tree)) for _, tree in sorted(trees.items())]


def _given_tree(sentence: Sentence) -> PlainTree:
    if any(comment.startswith("# ssud_direction = not induced") for comment in sentence.comments):
        raise InputError(
            "This tree was induced with no direction, so its subtrees mean nothing. Use the method weighted, or "
            "correct the tree and delete its ssud_direction line.",
            sentence.line,
        )
    return gold_tree(sentence)


def handout(
    questions: Sequence[Question], tester: PhraseTester | None, title: str, progress: Progress = silent
) -> list[Sheet]:
    """The students' sheet, and the key. With no `tester`, the key has nothing of the substitution scores."""
    title, tasks, answers = visible(title) or USUAL_TITLE, [], []
    for number, question in enumerate(questions, 1):
        tree, heading = question.tree, f"Sentence {number}"
        spans = [f"“{isolated(span_text(tree.sentence, span))}”" for span in question.spans]
        bare = replace(tree, sentence=without_bracket_notation(tree.sentence))
        blank = diagram.panel(bare, diagram.Side("", (), diagram.INK))
        room = min(4, 1.2 + 0.15 * len(tree.sentence.content))
        tasks.append(SheetPart(heading=heading, panel=blank, room_cm=room, lines=tuple(spans)))
        lines = [f"{name} {verdict_on(tree, span)}." for name, span in zip(spans, question.spans, strict=True)]
        if tester:
            lines = [f"{line} {more}" for line, more in zip(lines, _of_model(question, tester, progress), strict=True)]
        drawn = replace(without_mark_edges(tree), probabilities={})
        side = replace(diagram.side(drawn), is_constrained=False)
        answers.append(SheetPart(heading=heading, panel=diagram.panel(drawn, side), lines=(*lines, origin_of(tree))))
    parsed = [question.tree.provenance for question in questions if question.tree.provenance.model]
    given = (f"The parser is the method “{each.method}”, on {each.reader_name}. {supervision(each)}" for each in parsed)
    introduction, notes = _READING_THE_TREES, list(dict.fromkeys(given))
    if tester:
        introduction += f" {_READING_THE_MODEL}"
        notes.append(f"{phrases_sentence(tester.stated(progress))} {tester.reliability}")
    return [
        Sheet(title=title, introduction=_TASK, parts=tuple(tasks), is_ruled=True),
        Sheet(title=f"{title}: answer key", introduction=introduction, parts=tuple(answers), notes=tuple(notes)),
    ]


def _of_model(question: Question, tester: PhraseTester, progress: Progress) -> list[str]:
    sentence, said = question.tree.sentence, []
    phrases = tester.of_sizes(sentence, sorted({span_size(sentence, span) for span in question.spans}), progress)
    for span in question.spans:
        (rank, count), replaced = phrases.ranks[span], isolated(phrases.spans[span].best_replacement.text)
        said.append(f"The model ranks it {rank} of {count} spans of its length, and tried: {replaced}")
    return said


def origin_of(tree: PlainTree) -> str:
    provenance = tree.provenance
    if provenance.method == "gold":
        return "The tree is as the input file gave it."
    changes = list(filter(None, [provenance.edits.corrections_text(), provenance.constraints_text]))
    if not changes:
        return "The tree is the parser's, uncorrected."
    return f"The tree is the parser's, with what the teacher put in ({'; '.join(changes)})."
