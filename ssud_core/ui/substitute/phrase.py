"""Is this a phrase? One span's replacements at once, and the chart of all spans as it grows."""

import contextlib
import functools
import time
from typing import get_args

import streamlit as st

from ssud_core.base.progress import Progress
from ssud_core.base.settings import Settings
from ssud_core.base.wording import isolated
from ssud_core.errors import InputError, SSUDError
from ssud_core.io.typed.brackets import brackets_as_notation
from ssud_core.methods import METHODS
from ssud_core.phrases import Phrases
from ssud_core.readout.heatmaps import chart_span, span_chart
from ssud_core.running.jobs import Priority
from ssud_core.running.phrases import MAX_REPLACEMENTS, check_chartable, checked_replacements
from ssud_core.sentence import Sentence
from ssud_core.syntax.phrase import Phrase, ReplacementKind
from ssud_core.syntax.rewriting import NOTHING
from ssud_core.syntax.span_verdicts import verdict_on
from ssud_core.syntax.spans import WordSpan, checked_span, inner_subtrees, span_label, span_size, typed_spans
from ssud_core.tree import Tree
from ssud_core.ui import checks, diagrams, plain, shell, work
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import MAX_TEXT
from ssud_core.ui.substitute import phrase_exports, shared
from ssud_core.ui.substitute.picker import picker
from ssud_core.ui.view import View

_SPAN: Kept[tuple[str, WordSpan] | None] = Kept(
    "substitute.span", None, checks.optional(checks.pair(checks.text(8), checks.pair(shared.POSITION, shared.POSITION)))
)
_OWN = Kept("substitute.own", "", checks.text(MAX_TEXT))
_KINDS = get_args(ReplacementKind)
_SECONDS_A_STEP = 0.8
"""Each step of growth reruns the page, which takes time from the model."""
_BYTES_A_SPAN = 5_000


def show(view: View) -> None:
    typed = shared.current_sentence(view)
    sentence = brackets_as_notation(typed)
    settings, proforms, waiting = shared.settings_of(view), shared.proforms_of(view), st.container(key="waiting")
    with waiting:
        parse = shared.best_parse(view, typed, view.sentence)
    span = _span(view, sentence, parse.tree)
    _span_controls(view, sentence, span)
    left, right = st.columns([1.6, 1], gap="medium")
    with left:
        verdict, table = shell.fresh("verdict", (settings, sentence)), shell.fresh("table", (settings, sentence))
        own = _own_replacements(view)
        key = st.container()
    with right:
        chart_place = shell.fresh("chart", (settings, sentence, proforms))
    rest = shell.fresh("bracketings", (settings, sentence, proforms))
    reliability, trees = shared.tester(settings, proforms).reliability, shared.parser_of(view) or settings
    with waiting:
        tested = _tested(settings, proforms, trees, sentence, span, own)
    chart, phrases = None, None
    with chart_place:
        try:
            chart = _ask_for_chart(settings, proforms, sentence)
        except InputError as error:
            plain.note(error)
        else:
            phrases = chart.job.result() if chart.ends_within(0) else chart.job.partial
            phrases = phrases or Phrases(sentence=sentence, spans={}, settings={})
            _chart(view, phrases, span)
    if span_size(sentence, span) == len(sentence.content):
        with verdict:
            plain.note("That is the whole sentence, so there is no rest to stay as it was. Choose a part.")
    else:
        with verdict:
            _verdict(tested.spans[span], sentence, phrases, parse.tree)
            st.caption(reliability)
            for note in tested.sentence.notes:
                plain.note(note)
        with table:
            _table(tested.spans[span])
        with key:
            _key(trees)
    whole = phrases if phrases and phrases.is_complete else None
    with rest:
        phrase_exports.show(view, tested, whole, parse)
    if chart and phrases and not whole:
        with waiting:
            _wait_for_more(chart, phrases)


def _span(view: View, sentence: Sentence, tree: Tree | None) -> WordSpan:
    """The one that was chosen, or else the first in brackets, or else the first subtree, or else two words."""
    kept, content = _SPAN.get(view), sentence.content
    if kept and kept[0] == shared.shape_of(sentence):
        with contextlib.suppress(SSUDError):
            return checked_span(sentence, *kept[1])
    parsed = sorted(inner_subtrees(tree)) if tree else []
    return [*typed_spans(sentence), *parsed, (content[0], content[:2][-1])][0]


def _keep_span(view: View, sentence: Sentence, span: WordSpan) -> None:
    try:
        _SPAN.set(view, (shared.shape_of(sentence), checked_span(sentence, *span)))
    except SSUDError as error:
        shell.remark(str(error))


def _span_controls(view: View, sentence: Sentence, span: WordSpan) -> None:
    name = shared.shape_of(sentence)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch"):
            picker("span", sentence, name, span, lambda chosen: _keep_span(view, sentence, chosen))
        if len(typed_spans(sentence)) > 1:
            _typed_spans_menu(view, sentence, span)
        else:
            shared.hint("Drag across words, or type [brackets].")
        shared.proforms_menu(view)


def _typed_spans_menu(view: View, sentence: Sentence, span: WordSpan) -> None:
    def keep(chosen: WordSpan | None) -> None:
        if chosen:
            _keep_span(view, sentence, chosen)

    typed, label = typed_spans(sentence), "Your brackets"
    binding = shell.bound("typed-span", span if span in typed else None, keep)
    named = functools.partial(span_label, sentence)
    st.selectbox(label, typed, None, named, placeholder=label, label_visibility="collapsed", width=240, **binding)


def _own_replacements(view: View) -> tuple[str, ...]:
    st.text_input(
        "Your own replacement",
        placeholder=f"of any length; put | between several, and 0 or {NOTHING} to leave the span out",
        help=f"Up to {MAX_REPLACEMENTS}. They do not change the span's score.",
        **_OWN.field(view),
    )
    try:
        return checked_replacements(NOTHING if each.strip() == "0" else each for each in _OWN.get(view).split("|"))
    except InputError as error:
        plain.error(error)
        return ()


def _tested(
    settings: Settings,
    proforms: tuple[str, ...] | None,
    trees: Settings,
    sentence: Sentence,
    span: WordSpan,
    own: tuple[str, ...],
) -> Phrases:
    def job(progress: Progress) -> Phrases:
        return shared.tester(settings, proforms).one(sentence, span, own, work.pipeline(trees), progress)

    key = ("span", settings, proforms, trees, sentence, span, own)
    return work.wait(key, job, priority=Priority.FIRST_LOOK, size=lambda _: 4 * _BYTES_A_SPAN)


def _ask_for_chart(settings: Settings, proforms: tuple[str, ...] | None, sentence: Sentence) -> work.Pending[Phrases]:
    check_chartable(sentence)
    key = ("spans", settings, proforms, sentence)

    def job(progress: Progress) -> Phrases:
        own = work.worker().find(key)
        return shared.tester(settings, proforms).every(sentence, progress, own.offer if own else None)

    return work.Pending(key, job, size=lambda found: _BYTES_A_SPAN * len(found.spans))


def _wait_for_more(chart: work.Pending[Phrases], shown: Phrases) -> None:
    def has_grown() -> bool:
        return chart.job.partial is not None and len(chart.job.partial.spans) > len(shown.spans)

    shell.catch_up()
    drawn = time.monotonic()
    chart.watch(lambda: has_grown() and time.monotonic() > drawn + _SECONDS_A_STEP)
    if chart.ends_within(0):
        chart.job.result()  # a failure is not kept, so a rerun would start the work again
    st.rerun()


def _chart(view: View, phrases: Phrases, span: WordSpan) -> None:
    sentence, content = phrases.sentence, phrases.sentence.content
    chosen = (content.index(span[0]), content.index(span[1]) - 1) if span[0] < span[1] else None

    def keep(tile: tuple[int, int]) -> None:
        _keep_span(view, sentence, chart_span(phrases, *tile))

    hint = "Click a span to test it." if phrases.is_complete else "The spans are being scored, the shortest first…"
    diagrams.heatmap("span-chart", span_chart(phrases), shared.shape_of(sentence), chosen, keep, hint)


def _verdict(phrase: Phrase, sentence: Sentence, phrases: Phrases | None, tree: Tree | None) -> None:
    size = span_size(sentence, phrase.span)
    said = f"“{isolated(phrase.words)}” scores {phrase.score:.2f}"
    if phrases and (rank := phrases.rank(phrase.span)):
        said += f", and ranks {rank[0]} of the {rank[1]} spans of {size} words"
    said += "."
    if phrases is None or size == 1:
        said += " Compare that only with the scores of other spans of its length in this sentence."
    if phrases and phrases.is_complete and size > 1:
        said += f" It is {'in' if phrase.span in phrases.brackets else 'not in'} the best bracketing."
    if tree and size > 1:
        said += f" In the best parse it {verdict_on(tree, phrase.span)}."
    plain.text(said)


def _table(phrase: Phrase) -> None:
    rows = [
        {
            "in its place": f"{each.words}{' •' if each.in_score else ''}",
            "kind": each.kind,
            "the new sentence": each.text,
            "attention changed": f"{100 * each.attention_change:.1f}%",
            "edges kept": f"{each.edges_kept} of {each.edges}",
        }
        for each in sorted(phrase.replacements, key=lambda each: (_KINDS.index(each.kind), each.attention_change))
    ]
    with st.container(key="replacements"):
        plain.table(rows)


def _key(trees: Settings) -> None:
    method = METHODS[trees.method]
    which = "the target-only tree"
    if method.is_parser:
        which = f"the best parse ({method.name}), without your pins: a small network over the model"
    st.caption(
        "• In the score, whether or not it is grammatical. A filler is what the model would put there. Attention and "
        f"edges are those outside the span. The edges are of {which}. {method.supervision}"
    )
