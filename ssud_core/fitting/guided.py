"""The conventions and the seed teach a small network which attention marks a head, from nothing but words.

The files' own tags and trees are never read. The constants were chosen on the development sets.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from ssud_core.base.arrays import Array
from ssud_core.base.progress import Progress, silent
from ssud_core.errors import SettingError
from ssud_core.fitting.files import LanguageText
from ssud_core.fitting.raw_text import LENGTHS, drawn, seed_heads, strongest_offsets
from ssud_core.fitting.training import Regimen
from ssud_core.io.fitted import Arrays
from ssud_core.readout.guided import DIRECTED_PROJECTIVE, FARTHEST, PUNCTUATED_ROWS, WordRows
from ssud_core.readout.guided_arcs import PossibleArcs
from ssud_core.readout.guided_conventions import convention_scores
from ssud_core.sentence import Sentence, Word
from ssud_core.substitution.roles import Roles
from ssud_core.syntax.word_order import WordOrder, inferred_order

_HIDDEN = 64
_REGIMEN = Regimen(stage="Teaching the read-out", min_epochs=3)
_SENTENCES_A_STEP = 6
_CHUNK = 32
_CONVENTIONS_SHOWN = 0.7
"""The student learns beside this share of the conventions, so that it leaves word order mostly to them."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """One sentence."""

    rows: WordRows
    conventions: Array
    heads: NDArray[np.intp]
    """The teacher's tree, in which the root is its own head."""


@dataclass(frozen=True, eq=False)
class Course:
    lessons: list[Lesson]
    seed_heads: NDArray[np.bool_]
    orders: dict[str, WordOrder]


def fit(roles: Roles, files: Sequence[LanguageText], progress: Progress) -> Arrays:
    return teach(prepare(roles, files, progress), progress)


def prepare(roles: Roles, files: Sequence[LanguageText], progress: Progress, k: int = 0) -> Course:
    """With k above 0 the lessons hold the substituted sentences' rows too."""
    if roles.settings.tagger == "none":
        raise SettingError("Fitting guided needs a tagger, as it never reads a file's own tags.")
    bare = [[(lang or n, _words_alone(s)) for s in file] for n, (lang, file) in enumerate(files)]
    chosen = drawn([[pair for pair in file if len(pair[1].content) in LENGTHS] for file in bare])
    chosen.sort(key=lambda pair: len(pair[1]))
    languages = [lang for lang, _ in chosen]
    sentences, rows, offsets = zip(*_read(roles, [sentence for _, sentence in chosen], k, progress), strict=True)
    orders = {
        lang: inferred_order(s for s, own in zip(sentences, languages, strict=True) if own == lang)
        for lang in dict.fromkeys(languages)
    }
    seeding, lessons = seed_heads(offsets), []
    for sentence, lang, own in zip(sentences, languages, rows, strict=True):
        conventions = convention_scores(PossibleArcs(sentence, orders[lang]))
        lessons.append(Lesson(own, conventions, teacher(own[: len(conventions)].seed(seeding), conventions)))
    return Course(lessons, seeding, {lang: order for lang, order in orders.items() if isinstance(lang, str)})


def _words_alone(sentence: Sentence) -> Sentence:
    """With its spaces, which a causal model reads."""
    words = tuple(Word(word.form, misc=word.misc, read_as=word.read_as) for word in sentence.words)
    return replace(sentence, words=words)


def _read(
    roles: Roles, sentences: Sequence[Sentence], k: int, progress: Progress
) -> Iterator[tuple[Sentence, WordRows, NDArray[np.intp]]]:
    roles.reader.load(progress)
    for start in range(0, len(sentences), _CHUNK):
        progress("Reading the text", start / len(sentences))
        tagged = roles.tagger.tagged(sentences[start : start + _CHUNK])
        for stored in roles.attention(tagged, PUNCTUATED_ROWS, k, None, silent):
            rows, content = WordRows.of(stored), stored.sentence.content
            offsets = strongest_offsets(stored.target[:, :, content][..., content])
            yield stored.sentence, WordRows(rows.vectors.astype(np.float16), rows.owners), offsets


def teacher(seed: Array, conventions: Array) -> NDArray[np.intp]:
    heads = DIRECTED_PROJECTIVE.decode((seed + conventions)[None])[0]
    return np.where(heads < 0, np.arange(len(heads)), heads)


def teach(course: Course, progress: Progress, seed: int = 0) -> Arrays:
    """One hidden layer, and a softmax over each word's heads. `Guided` runs the same network in NumPy."""
    lessons, generator = course.lessons, np.random.default_rng(seed)
    inputs = 4 * course.seed_heads.size
    hidden, output = (
        torch.tensor(generator.uniform(-1, 1, shape) / shape[-1] ** 0.5, dtype=torch.float32, requires_grad=True)
        for shape in ((_HIDDEN, inputs), (_HIDDEN,))
    )
    distance = torch.zeros(2 * FARTHEST + 1, _HIDDEN, requires_grad=True)
    steps = -(-len(lessons) // _SENTENCES_A_STEP)

    def loss(lesson: Lesson) -> torch.Tensor:
        rows = lesson.rows
        near = torch.nn.functional.embedding(torch.from_numpy(rows.offsets), distance)
        student = (torch.from_numpy(rows.features()).mT @ hidden.T + near).relu() @ output
        scores = student + _CONVENTIONS_SHOWN * torch.from_numpy(lesson.conventions[rows.owners])
        return torch.nn.functional.cross_entropy(scores, torch.from_numpy(lesson.heads[rows.owners]), reduction="sum")

    def losses() -> Iterator[torch.Tensor]:
        for batch in np.array_split(generator.permutation(len(lessons)), steps):
            yield torch.stack([loss(lessons[index]) for index in batch]).mean()

    _REGIMEN.train([hidden, distance, output], losses, steps, progress)
    return {
        "hidden": hidden.detach().half().numpy().reshape(_HIDDEN, 4, *course.seed_heads.shape),
        "distance": distance.detach().half().numpy(),
        "output": output.detach().half().numpy(),
        "seed_heads": course.seed_heads,
        "languages": np.array(sorted(course.orders), dtype=str),
        "orders": np.array([course.orders[lang] for lang in sorted(course.orders)], dtype=bool),
    }
