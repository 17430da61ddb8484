"""`ssud handout`"""

import argparse
import itertools

from ssud_core.cli.console import Console, require_fp32
from ssud_core.drawing.handout import HANDOUT_FORMATS, render_handout
from ssud_core.errors import InputError, SettingError
from ssud_core.running.handout import MAX_HANDOUT_SENTENCES, check_handout, handout, questions_for
from ssud_core.running.phrases import PhraseTester


def run(arguments: argparse.Namespace) -> int:
    require_fp32(arguments)
    form = arguments.output.suffix.lower()[1:] if arguments.output else ""
    if form not in HANDOUT_FORMATS:
        raise SettingError("Name a PDF or LaTeX file for the handout, as in -o handout.pdf or -o handout.tex.")
    if arguments.trees_only and (arguments.proforms is not None or arguments.proposer):
        raise SettingError("--trees-only replaces no span. Leave out --proforms and --proposer.")
    with Console(arguments) as console:
        pipeline, sentences = console.pipeline, []
        for entry in itertools.islice(console.given_sentences(), MAX_HANDOUT_SENTENCES + 1):
            if isinstance(entry, InputError):  # a class would not notice that a sentence is missing
                raise entry
            sentences.append(entry)
        check_handout(sentences, arguments.title)
        tester = None if arguments.trees_only else PhraseTester(pipeline.settings, pipeline.cache, arguments.proforms)
        with console.output() as file:
            questions = questions_for(pipeline, sentences, console.progress)
            file.write(render_handout(handout(questions, tester, arguments.title, console.progress), form))
        for question in questions:
            console.run.step(question.tree.sentence)
        return console.status
