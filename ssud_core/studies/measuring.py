"""Running a study on one reader."""

import itertools
from collections.abc import Iterator, Sequence

from ssud_core.base.progress import Progress, silent
from ssud_core.errors import InputError, SettingError, excerpt
from ssud_core.readout.grid import Cell, Grid
from ssud_core.running.corpus import Runner
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.run import Run
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.studies.agreement import verb_findings
from ssud_core.studies.intervening import cuttable, named_sentence
from ssud_core.studies.observations import EndsFinding, LinkFinding, Observation, SurprisalFinding
from ssud_core.studies.same_input import Presented, input_warnings, tree_warnings
from ssud_core.studies.study import LINK, PROBABILITY, PSEUDO_SURPRISAL, RIGHT_VERB, SURPRISAL, Link, Stimulus, Study
from ssud_core.syntax.plain_tree import edge

_BYTES_A_REGION = 500
_LINKS_AT_ONCE = 32


def measure(
    run: Run[Observation], study: Study, pipeline: Pipeline, runner: Runner, progress: Progress = silent
) -> None:
    """Add to the run an observation of each stimulus, by the reader whose turn it is."""
    has_model = "model" in pipeline.options
    if SURPRISAL in study.measures and not has_model:
        raise SettingError(f"Surprisal needs a language model, and the method {pipeline.method.name} has none.")
    if has_model:
        run.check_language(_text(study, stimulus) for stimulus in study.stimuli)
    _warn(run, study, pipeline, progress)
    spec = pipeline.settings.reader if has_model else None
    reader = spec.label if spec else pipeline.method.name
    taken = _taken(run, study, pipeline) if pipeline.settings.cut else study
    linked = [stimulus.link for stimulus in taken.stimuli if isinstance(stimulus.link, Link)]
    surprisals = _surprisals(run, taken, pipeline, progress) if SURPRISAL in study.measures else itertools.repeat(None)
    verbs = iter(verb_findings(pipeline, linked, progress)) if RIGHT_VERB in study.measures else itertools.repeat(None)
    ends: Iterator[EndsFinding | None] = itertools.repeat(None)
    if study.measures == (LINK, PROBABILITY) and not all(each.reader.is_whole for each in run.plan.settings):
        ends = _ends(run, linked, pipeline, progress)
    grids = runner((link.sentence for link in linked), run.turn.cells)
    for stimulus in taken.rows:
        if isinstance(stimulus, InputError):
            run.step(stimulus)
            continue
        surprisal, verb, of_ends = next(surprisals), next(verbs), next(ends)
        try:
            grid, links = _link_findings(stimulus.link, grids, run.turn.cells)
        except InputError as error:
            if surprisal is None:
                run.step(error)
                continue
            grid, links = None, []
            place = f"{study.name}: item {stimulus.item}: condition {excerpt(stimulus.condition)}"
            run.report(InputError(f"{place} has no edge: {error}"))
        run.results.append(
            Observation(
                study=study,
                stimulus=stimulus,
                reader=reader,
                spec=spec,
                surprisal=surprisal,
                links=links,
                verb=verb,
                ends=of_ends,
            )
        )
        run.bytes += _BYTES_A_REGION * len(stimulus.regions)
        run.step(grid)


def _taken(run: Run[Observation], study: Study, pipeline: Pipeline) -> Study:
    """What a cut reader can take of it. The rows that it passes over count as done."""
    taken, warnings = cuttable(study, pipeline.roles.reader.intervention(), run.turn)
    run.warn(warnings)
    for _ in range(len(study.rows) - len(taken.rows)):
        run.step(None)
    return taken


def _warn(run: Run[Observation], study: Study, pipeline: Pipeline, progress: Progress) -> None:
    linked = [(s.item, s.condition, s.link.sentence) for s in study.stimuli if isinstance(s.link, Link)]
    alike = tree_warnings(pipeline, linked, progress) if linked else []
    if SURPRISAL in study.measures:
        texts = [stimulus.passage(spaces=study.spaces).text for stimulus in study.stimuli]
        presented = [Presented(s.item, s.condition, text, text) for s, text in zip(study.stimuli, texts, strict=True)]
        alike = [*input_warnings(pipeline, presented, "surprisal", progress), *alike]
        notes = SurprisalReader(pipeline, study.surprisal).notes(progress)
        if linked and not pipeline.method.has_probabilities:
            notes.append(f"The method {pipeline.method.name} gives an edge no probability. The method guided does.")
        run.warn_of_reader(notes)
    run.warn(f"{study.name}: {warning}" if study.name else warning for warning in alike)


def _text(study: Study, stimulus: Stimulus) -> str:
    if isinstance(stimulus.link, Link):
        return stimulus.link.sentence.text
    return stimulus.passage(spaces=study.spaces).text


def _surprisals(
    run: Run[Observation], study: Study, pipeline: Pipeline, progress: Progress
) -> Iterator[SurprisalFinding]:
    """For each stimulus in order. A verdict needs all the conditions of its item."""
    reader = SurprisalReader(pipeline, study.surprisal)
    settings = reader.settings(progress)
    passages, stated = [], []
    for stimulus in study.stimuli:
        passages.append(stimulus.passage(spaces=study.spaces))
        stated.append(settings)
        if pipeline.settings.cut:
            sentence = named_sentence(stimulus, pipeline.settings.lang)
            passages[-1] = passages[-1].with_cuts(reader.intervention.cuts(sentence), sentence)
            stated[-1] = settings | reader.stated_cuts(sentence)
            run.warn(() if pipeline.settings.matched else reader.cut_notes(sentence))
    scored, own_settings = reader.passages(passages, progress), iter(stated)
    for item in study.items:
        bits = {}
        for stimulus, parts in zip(item, scored, strict=False):
            bits[stimulus.condition] = [[piece.bits for piece in part] for part in parts]
            if notes := reader.window_notes(parts):
                run.warn(notes)
        is_met = study.is_met(item, bits)
        for stimulus in item:
            yield SurprisalFinding(
                measure=SURPRISAL if reader.is_exact() else PSEUDO_SURPRISAL,
                text=stimulus.passage(spaces=study.spaces).text,
                bits=[study.value(pieces) for pieces in bits[stimulus.condition]],
                pieces=[len(pieces) for pieces in bits[stimulus.condition]],
                is_met=is_met,
                settings=next(own_settings),
            )


def _ends(
    run: Run[Observation], links: Sequence[Link], pipeline: Pipeline, progress: Progress
) -> Iterator[EndsFinding]:
    """A tree cannot show whether the model uses an edge, so under an intervention an item table gets these too."""
    reader = SurprisalReader(pipeline)
    run.warn_of_reader(reader.notes(progress))
    measure, settings = SURPRISAL if reader.is_exact() else PSEUDO_SURPRISAL, reader.settings()
    for start in range(0, len(links), _LINKS_AT_ONCE):
        some = links[start : start + _LINKS_AT_ONCE]
        for link, found in zip(some, reader.sentences([link.sentence for link in some], progress), strict=True):
            run.warn(() if pipeline.settings.matched else reader.cut_notes(link.sentence))
            first, second = (sum(found.bits[word] or 0 for word in end) for end in (link.firsts, link.seconds))
            yield EndsFinding(measure=measure, bits=(first, second), settings=settings)


def _link_findings(
    link: Link | InputError | None, grids: Iterator[Grid | InputError], cells: Sequence[Cell]
) -> tuple[Grid | None, list[LinkFinding]]:
    """A link takes the next of the grids. One that cannot be measured raises the reason."""
    if link is None:
        return None, []
    if isinstance(link, InputError):
        raise link
    grid = next(grids)
    if isinstance(grid, InputError):
        raise grid
    span = set(grid.cells[cells[0]].span)
    pairs = [pair for pair in itertools.product(link.firsts, link.seconds) if span.issuperset(pair)]
    if not pairs:
        named = " and ".join(excerpt(link.sentence.forms[end[0]]) for end in (link.firsts, link.seconds))
        raise InputError(f"One of {named} is punctuation, which is not in the tree.", link.sentence.line)
    return grid, [_link_finding(link, pairs, grid, cell) for cell in cells]


def _link_finding(link: Link, pairs: Sequence[tuple[int, int]], grid: Grid, cell: Cell) -> LinkFinding:
    """Of the pairs, the one that the tree puts nearest together carries the edge."""
    tree, scores = grid.tree(cell), grid.cells[cell]

    def strength(pair: tuple[int, int]) -> float:
        return scores.probability(pair) or scores.pair(edge(*pair))[0]

    first, second = pair = min(pairs, key=lambda pair: (tree.distance(*pair), -strength(pair)))
    is_linked, direction, label = edge(*pair) in tree.edges, None, None
    if tree.directed and is_linked:  # an undirected tree's heads are a convention of its exports
        is_first_head = tree.heads[second] == first
        direction = "word1 heads word2" if is_first_head else "word2 heads word1"
        label = tree.relations[second if is_first_head else first]
    score, margin = scores.pair(edge(*pair))
    return LinkFinding(
        sentence=link.sentence,
        provenance=grid.provenance,
        cell=cell,
        first=first,
        second=second,
        is_linked=is_linked,
        score=score,
        margin=margin,
        path_length=tree.distance(*pair),
        probability=scores.probability(pair),
        direction=direction,
        label=label,
        is_determiner_linked=link.determiner is not None and edge(link.determiner, second) in tree.edges,
    )
