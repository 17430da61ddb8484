"""`ssud frames`"""

import argparse
from contextlib import ExitStack

from ssud_core.cli.console import Console, require_fp32
from ssud_core.drawing.diagram import check_width
from ssud_core.drawing.figures import Style
from ssud_core.drawing.heatmap import lay_out_heatmap
from ssud_core.drawing.render import render_scene
from ssud_core.errors import SettingError
from ssud_core.io.csv_out import record_lines
from ssud_core.readout.heatmaps import frame_chart
from ssud_core.readout.substitution_tables import frame_rows
from ssud_core.running.frames import checked_grid, frame_fits
from ssud_core.syntax.provenance import caption_of


def run(arguments: argparse.Namespace) -> int:
    require_fp32(arguments)
    check_width(arguments.width)
    if arguments.figure is None and (arguments.width or arguments.greyscale):
        raise SettingError("--width and --greyscale are for a figure. Name one with --figure.")
    with Console(arguments) as console, ExitStack() as files:
        frames, words = checked_grid(arguments.frames, arguments.words, console.pipeline.settings.lang)
        file, figure = files.enter_context(console.output()), files.enter_context(console.figure_output())
        found = frame_fits(console.pipeline, frames, words, console.progress)
        if figure:
            style = Style(width_cm=arguments.width, greyscale=arguments.greyscale, caption=True)
            scene = lay_out_heatmap(frame_chart(found), style, caption_of(found.settings))
            figure.write(render_scene(scene, arguments.figure.suffix.lower()[1:]))
        console.write(file, record_lines(frame_rows(found)))
        return console.status
