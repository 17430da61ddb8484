from dataclasses import replace

import pytest

from ssud_core.base.settings import Settings
from ssud_core.errors import InputError
from ssud_core.io.fitted import SHIPPED
from ssud_core.io.text import read_text
from ssud_core.syntax.edits import Edits
from ssud_core.ui import uploads
from ssud_core.ui.link import from_query, to_query
from ssud_core.ui.offered import EXPLORABLE, is_allowed_model
from ssud_core.ui.view import View

EDITS = Edits(
    words=(("Cats", "PROPN"), ("purr", None), (".", None)),
    added=((0, "lions"),),
    left_out=((1, "sleep"),),
    root=1,
    pinned=((1, 0),),
    gloss="Katzen schnurren",
)


def edited():
    view = View(text="Dogs bark.\nCats purr.", sentence=2)
    view.edit(EDITS)
    return view


def test_an_address_gives_back_the_whole_view():
    view = replace(edited(), k=3, reading=2, spaces=False, lines=True, kept={"page.sort": "worst"})
    view.choose("guided")
    view.change(device="cpu", untrained=0, punctuation="keep", proposer="roberta-base")
    assert from_query(to_query(view)) == (view, None)


def test_edits_and_the_place_stay_with_their_sentence_when_lines_change():
    view = edited()
    view.set_text("Owls hunt.\nDogs bark.\n\nCats  purr.")
    assert (view.sentence, view.current_edits, view.edits_of(2)) == (3, EDITS, Edits())


def test_a_link_tells_nothing_of_a_sentence_that_has_left_the_box_but_the_session_keeps_it():
    view = edited()
    view.set_text("Dogs bark.")
    assert to_query(view) == {"text": "Dogs bark."}
    returned, _ = from_query(to_query(view))
    returned.keep_other_edits(view)
    returned.set_text("Cats purr.")
    assert returned.current_edits == EDITS


def test_edits_wait_while_their_words_are_split_another_way():
    view = edited()
    view.spaces = True
    assert view.current_edits == Edits()
    view.spaces = False
    assert view.current_edits == EDITS


@pytest.mark.parametrize("text", ["Stop! He said so.", "He [sic] left *early*.", "(1)"])
def test_a_given_sentence_is_shown_whole_with_no_notation(text):
    view = View()
    [sentence] = read_text(text, one_per_line=True, options=replace(view.text_options, notation=False))
    view.show_sentence(sentence)
    [typed] = view.typed()
    assert (typed.typed, [form for form, _ in view.current_edits.words]) == (None, sentence.forms)


def test_every_choice_gives_its_own_settings():
    view = View()
    for name in [*EXPLORABLE, "equation"]:
        view.choose(name)
        settings = view.settings_for()
        assert view.choice == name == (settings.recipe if settings.method == "attention" else settings.method)


def test_a_revision_does_not_let_a_folder_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").mkdir()
    assert is_allowed_model("EleutherAI/pythia-70m@step1000")
    assert not is_allowed_model("private@main")


def test_an_uploaded_file_serves_only_its_kind_and_its_model():
    upload = uploads.keep("mine.npz", (SHIPPED / "tuned-bert-base-uncased.npz").read_bytes())
    view = View(fitted=(upload.digest,), settings=Settings(recipe="tuned"))
    assert view.settings_for().weights == str(upload.path)
    assert str(upload.path.parent) not in str(to_query(view))
    assert view.settings_for("guided").weights == view.settings_for(model="roberta-base").weights == ""


def test_a_runs_settings_come_back_whole_with_its_uploaded_files():
    files = [
        uploads.keep(kind, (SHIPPED / f"{kind}-bert-base-uncased.npz").read_bytes()) for kind in ("tuned", "tagger")
    ]
    chosen = Settings(recipe="tuned", untrained=3, proposer="roberta-base", punctuation="keep", device="cpu", fast=True)
    ran = View(fitted=tuple(each.digest for each in files), settings=chosen).settings_for()
    later = View(settings=Settings(lang="de", method="guided"))
    later.adopt(ran)
    assert from_query(to_query(later))[0].settings_for() == ran
    assert str(files[0].path.parent) not in str(to_query(later))


@pytest.mark.parametrize(
    "content", [b"", b"word,tag", (SHIPPED / "tuned-bert-base-uncased.npz").read_bytes()[:-9]], ids=len
)
def test_another_file_is_refused_by_its_name(content):
    with pytest.raises(InputError, match=r'"mine\.npz" is not a file'):
        uploads.keep("mine.npz", content)
