"""Drafts that need no model."""

from ssud_core import read_treebank
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.store import About
from tests.helpers import EXAMPLE, random_parser_scores

ABOUT = About(title="example.conllu", model=DEFAULT_MODEL, lang="en", owner="")


def scores_for(draft, edits):
    return random_parser_scores(draft.for_the_parser(edits))


def parsed(draft, edits=None):
    edits = draft.fixed if edits is None else edits
    return draft.parsed(edits, scores_for(draft, edits))


def example_drafts():
    return [parsed(Draft.of(sentence, FileTrees.SET_ASIDE)) for sentence in read_treebank(EXAMPLE)]
