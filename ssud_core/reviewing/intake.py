"""From an uploaded corpus to the drafts that a store begins with."""

from collections.abc import Iterable, Iterator

from ssud_core.errors import InputError
from ssud_core.io.conllu_out import facts_in
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.running.corpus import Entry
from ssud_core.sentence import Sentence


def begun_with(entries: Iterable[Entry]) -> tuple[str, str] | None:
    """The model and the language of a review that the corpus was downloaded from."""
    for entry in entries:
        if isinstance(entry, Sentence) and {"checked", "model"} <= (facts := facts_in(entry)).keys():
            return facts["model"], facts.get("lang", "en")
    return None


def drafts_of(entries: Iterable[Entry], file_trees: FileTrees, model: str, lang: str) -> Iterator[Draft | InputError]:
    """Each as it will be read back. One that could not be is given as its error."""
    for entry in entries:
        if isinstance(entry, InputError):
            yield entry
            continue
        try:
            yield Draft.read(Draft.of(entry, file_trees).meant_for(model, lang).text.encode())
        except InputError as error:
            yield InputError(str(error).removeprefix(f"Line {error.line}: "), entry.line)
