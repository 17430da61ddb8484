"""The one way in which `items`, `suite` and `agreement` run their studies."""

import argparse
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from ssud_core.cli.console import Console
from ssud_core.drawing.diagram import Figure
from ssud_core.drawing.figures import Style
from ssud_core.drawing.plots import Plot, panel_letter
from ssud_core.drawing.render import render_scene
from ssud_core.errors import AlreadyReported, InputError, SettingError, excerpt
from ssud_core.io.csv_out import Record, to_csv
from ssud_core.running.corpus import serial
from ssud_core.studies import study_plots
from ssud_core.studies.changes import changes
from ssud_core.studies.designs import check_crossed
from ssud_core.studies.estimates import contrast_notes, estimates
from ssud_core.studies.intervening import check_cuts
from ssud_core.studies.measuring import measure
from ssud_core.studies.observations import Observation, result_rows
from ssud_core.studies.study import Study

Writer = Callable[[Console, Sequence[Observation]], str]


def as_table(console: Console, observations: Sequence[Observation]) -> str:
    return to_csv(contrast_rows(console, observations) if console.arguments.contrasts else result_rows(observations))


def contrast_rows(console: Console, observations: Sequence[Observation]) -> list[Record]:
    found = estimates(observations, console.arguments.interaction)
    if not found:
        raise InputError("No region has a surprisal, so there is nothing to compare.")
    console.run.warn(contrast_notes(found, observations))
    return [estimate.record() for estimate in (*found, *changes(observations, console.arguments.interaction))]


def run_studies(
    arguments: argparse.Namespace, read: Callable[[Console], Sequence[Study]], write: Writer = as_table
) -> int:
    _check_outputs(arguments)
    with Console(arguments, several_models=arguments.command != "agreement") as console, ExitStack() as files:
        studies, run = read(console), console.run
        stimuli = [stimulus for study in studies for stimulus in study.stimuli]
        check_crossed(arguments.interaction, (stimulus.condition for stimulus in stimuli))
        for study in studies:
            check_cuts(study, run.plan.settings)
        console.expect(sum(len(study.rows) for study in studies))
        figure = files.enter_context(console.figure_output())
        with console.output() as file:
            for pipeline in console.each_model():
                runner = console.runner() if any(study.has_links for study in studies) else serial(pipeline)
                for study in studies:
                    measure(run, study, pipeline, runner, console.progress)
            if not run.results:
                raise AlreadyReported
            console.write(file, [write(console, run.results)])
        if figure:
            figure.write(_figure(arguments, run.results))
        return console.status


def _check_outputs(arguments: argparse.Namespace) -> None:
    if arguments.figure is None:
        if arguments.width is not None or arguments.greyscale or arguments.panels or arguments.caption is not None:
            raise SettingError("--width, --greyscale, --panels and --caption are for a figure. Name one with --figure.")
        if arguments.interaction and not arguments.contrasts:
            raise SettingError("--interaction is for --contrasts and --figure. Add one of them.")
        return
    Figure(panels=(), width_cm=arguments.width)  # refuses a wrong width before the model runs


def _figure(arguments: argparse.Namespace, observations: Sequence[Observation]) -> bytes:
    found = estimates(observations, arguments.interaction)
    if not found:
        raise InputError("No region has a surprisal, so there is nothing to draw.")
    style = Style(width_cm=arguments.width, greyscale=arguments.greyscale, caption=arguments.caption is not False)
    plots = study_plots.plots(found, observations, changes=changes(observations, arguments.interaction))
    chosen = _panels(plots, arguments.panels)
    scene = study_plots.figure(chosen, style, study_plots.caption(found, observations))
    return render_scene(scene, arguments.figure.suffix.lower()[1:])


def _panels(plots: Sequence[Plot], letters: Sequence[str]) -> Sequence[Plot]:
    lettered = {panel_letter(place): plot for place, plot in enumerate(plots)}
    for letter in letters:
        if letter.lower() not in lettered:
            known = "; ".join(f"{name}: {plot.title}" for name, plot in lettered.items())
            raise SettingError(f"There is no panel {excerpt(letter)}. The panels are {known}.")
    return [lettered[letter.lower()] for letter in letters] or plots
