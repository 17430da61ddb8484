import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core import Sentence, read_treebank
from ssud_core.errors import InputError
from ssud_core.io.sentences import read_source
from ssud_core.io.source import Source
from ssud_core.reviewing.draft import Draft, FileTrees
from ssud_core.reviewing.intake import begun_with, drafts_of
from ssud_core.syntax.edits import Edits
from ssud_core.ui.editor import corrected
from tests.helpers import INPUTS, assert_valid, sentences_of, tree_of
from tests.reviewing.drafts import example_drafts, parsed

RICH = """\
# newdoc id = d
# sent_id = s1
# text = Vámonos al mar.
# a free comment
1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tVamos\tir\tVERB\tv\tMood=Imp\t0\troot\t_\tNote=a=b
2\tnos\tnosotros\tPRON\tp\tCase=Acc\t1\tcomp:obj\t_\t_
3-4\tal\t_\t_\t_\t_\t_\t_\t_\t_
3\ta\ta\tADP\t_\t_\t5\tcase\t_\t_
4\tel\tel\tDET\t_\t_\t5\tdet\t_\t_
5\tmar\tmar\tNOUN\t_\tGender=Masc\t1\tobl\t_\tGloss=sea|SpaceAfter=No
6\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_

"""
WORD = st.integers(0, 5)
CORRECTIONS = st.one_of(
    st.tuples(st.just("head"), WORD, st.none() | WORD),
    st.tuples(st.just("label"), WORD, WORD, st.sampled_from(["obj", "obl:tmod"])),
    st.tuples(st.just("tag"), WORD, st.sampled_from(["ADJ", "VERB"])),
    st.tuples(st.sampled_from(["forbid", "free edge"]), WORD, WORD),
    st.tuples(st.sampled_from(["free head", "free label", "free tag"]), WORD),
)


def read(text, file_trees=FileTrees.TO_CHECK):
    return Draft.of(sentences_of(text)[0], file_trees)


def columns(draft, *names):
    return [tuple(getattr(word, name) for name in names) for word in draft.sentence.words]


@given(st.lists(CORRECTIONS, max_size=8))
def test_corrections_hold_travel_in_the_file_and_leave_the_rest_of_it_alone(corrections):
    original, draft = read(RICH), parsed(read(RICH, FileTrees.SET_ASIDE))
    for correction in corrections:
        edits = corrected(draft.fixed, correction)
        draft = read(parsed(draft, edits).text)
        if correction[0] == "head" and correction[1] != correction[2]:
            assert draft.tree.heads[correction[1]] == correction[2]
        if "note" not in draft.facts:
            fixed = draft.fixed
            assert (fixed.words, fixed.root) == (edits.words, edits.root)
            for name in ("pinned", "labels", "forbidden"):
                assert set(getattr(fixed, name)) == set(getattr(edits, name))
    assert read(draft.text).text == draft.text
    assert columns(draft, "form", "lemma", "xpos", "feats") == columns(original, "form", "lemma", "xpos", "feats")
    assert draft.text.startswith(RICH[: RICH.index("1-2")])
    assert all(kept in draft.text for kept in ("3-4\tal\t", "Note=a=b", "Gloss=sea|SpaceAfter=No"))


def test_a_files_own_tree_is_kept_even_with_a_label_that_ud_lacks():
    names = ("upos", "head", "deprel")
    own = columns(Draft(sentences_of(RICH)[0]), *names)
    to_check, checked = parsed(read(RICH)), read(RICH, FileTrees.CHECKED)
    assert columns(to_check, *names) == columns(checked, *names) == own
    assert (to_check.is_checked, checked.is_checked) == (False, True)
    assert 0 < to_check.sureness < 0.9  # the parser's own opinion, which the pins would have made 1
    assert read(RICH, FileTrees.SET_ASIDE).fixed == Edits()


def test_a_faulty_tree_is_not_checked_and_says_so():
    draft = read(RICH.replace("\t1\tobl", "\t4\tobl"), FileTrees.CHECKED)
    assert not draft.is_checked
    assert "make no tree" in draft.facts["note"]
    assert parsed(draft).tree.heads[:3] == (None, 0, 4)


@pytest.mark.parametrize("file_trees", FileTrees)
def test_a_download_carries_on_whatever_is_chosen(file_trees):
    for draft in (first := example_drafts()[0], first.accepted()):
        again = read(draft.text, file_trees)
        assert (again.text, again.is_checked, again.fixed) == (draft.text, draft.is_checked, Edits())


def test_what_another_editor_changed_is_never_parsed_away():
    draft = parsed(read(RICH, FileTrees.SET_ASIDE))
    rows = [line.split("\t") for line in draft.text.split("\n")]
    next(row for row in rows if row[0] == "6")[7] = "discourse"
    again = parsed(read("\n".join(map("\t".join, rows))))
    assert (again.tree.heads, again.tree.relations[5]) == (draft.tree.heads, "discourse")


def test_the_store_is_valid_and_a_new_parse_drops_its_marks():
    drafts = [parsed(each, each.fixed.with_label(0, 1, "nmod").with_forbidden((2, 3))) for each in example_drafts()]
    assert_valid("".join(draft.accepted().text for draft in drafts))
    assert "SSUDFixed=Head,Label" in drafts[0].text
    again = tree_of(drafts[0].accepted().sentence).to_conllu()
    assert not any(mark in again for mark in ("SSUDFixed", "SSUDForbid", "ssud_checked"))


@pytest.mark.parametrize("name", ["notation.txt", "no-spacing.conllx", "toolbox.txt", "literal-tokens.conllu"])
def test_saving_again_and_again_changes_nothing(name):
    for sentence in read_source(Source(name, INPUTS / name)):
        first = parsed(read(Draft.of(sentence).text))
        assert parsed(read(first.accepted().text.replace("checked = yes", "checked = no"))).text == first.text
        assert first.sentence.forms == sentence.forms


def test_a_label_that_is_not_ud_is_refused_and_nonsense_is_ignored():
    edits = Draft.of(next(read_treebank(INPUTS / "clean.conllu"))).fixed
    with pytest.raises(InputError, match="not one of UD's relations"):
        corrected(edits, ("label", 0, 1, "subject\tx"))
    for nonsense in [("head", 0, 999), ("head", -1, 0), ("tag", 0, "noun"), ("head", 0), None, "head"]:
        assert corrected(edits, nonsense) is edits


def test_a_tree_with_no_labels_is_not_checked_and_an_old_style_one_gets_one_root():
    assert not read(RICH.replace("\t5\tdet", "\t5\t_"), FileTrees.CHECKED).is_checked
    old_style = read(RICH.replace("1\tpunct", "0\tROOT").replace("0\troot", "0\tROOT"), FileTrees.CHECKED)
    assert old_style.text == read(RICH, FileTrees.CHECKED).text


def test_an_upload_names_its_language_and_gives_only_what_can_be_read_back():
    endless, penn = Sentence.from_words(["word"] * 2100), sentences_of(RICH.replace("PUNCT\t_", "_\t."))[0]
    refused, checked = drafts_of([endless, sentences_of(RICH)[0]], FileTrees.CHECKED, "a/model", "ga")
    assert "up to 2,000 lines" in str(refused)
    assert (checked.is_checked, begun_with(sentences_of(checked.text))) == (True, ("a/model", "ga"))
    assert next(drafts_of([penn], FileTrees.SET_ASIDE, "a/model", "ga")).fixed == Edits()
    [other] = drafts_of(sentences_of(f"# ssud_model = old\n# ssud_lang = de\n{RICH}"), FileTrees.CHECKED, "new", "ga")
    assert begun_with(sentences_of(other.text)) == ("new", "ga")
