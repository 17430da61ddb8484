import contextlib
import json
import subprocess
import sys
import threading
import time

import filelock
import pytest

from ssud_core.errors import InputError, SSUDError
from ssud_core.reviewing import parsing
from ssud_core.reviewing.desk import FILE_ORDER, LEAST_SURE, Desk, next_unchecked
from ssud_core.reviewing.store import (
    NoSuchStore,
    Overtaken,
    Store,
    create_store,
    delete_store,
    saved_stores,
    stores_folder,
)
from tests.helpers import random_parser_scores
from tests.reviewing.drafts import ABOUT, example_drafts, parsed, scores_for

TOGGLING = """
import sys
from ssud_core.reviewing.store import Store
store = Store(sys.argv[1])
old, new = store.drafts[0], store.drafts[0].accepted()
while True:
    store.change(0, old, new)
    old, new = new, old
    print(flush=True)
"""


@contextlib.contextmanager
def full_disk():
    """The system refuses this process any file past 100 bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def check(store, number):
    draft = store.drafts[number]
    store.change(number, draft, draft.accepted())


def correct(desk, word, head):
    edits = desk.fixed.with_head(word, head)
    desk.correct(edits, scores_for(desk.draft, edits))


def test_a_change_is_on_the_disk_at_once_and_touches_one_file(store):
    files = sorted((store.folder / "sentences").iterdir())
    before = [path.stat().st_ino for path in files]
    check(store, 2)
    assert [path.name for path, old in zip(files, before, strict=True) if path.stat().st_ino != old] == ["00003.conllu"]
    assert "".join(path.read_text() for path in files) == store.conllu() == Store(store.name).conllu()
    assert Store(store.name).checked == 1


def test_a_killed_server_leaves_a_whole_treebank(store):
    before = store.conllu()
    with subprocess.Popen([sys.executable, "-c", TOGGLING, store.name], stdout=subprocess.PIPE) as process:
        for _ in range(25):
            assert process.stdout.readline()
        process.kill()
    assert Store(store.name).conllu().replace("checked = yes", "checked = no") == before


def test_on_a_full_disk_nothing_saved_is_harmed_and_the_change_is_saved_later(store):
    before = store.conllu()
    with full_disk():
        check(store, 0)
        check(store, 1)
        store.refresh()
        with pytest.raises(SSUDError, match="cannot be saved"):
            create_store(ABOUT, example_drafts())
        download = store.conllu()
    assert (store.problem, store.checked, download.count("checked = yes")) == ("File too large", 2, 2)
    assert Store(store.name).conllu() == before
    store.refresh()
    assert (store.problem, Store(store.name).checked) == (None, 2)
    assert not list(stores_folder().rglob("*.partial"))


def test_two_servers_see_each_others_work_and_never_overwrite_it(store):
    other = Store(store.name)
    time.sleep(0.02)  # a folder's time moves in ticks
    check(store, 0)
    with pytest.raises(Overtaken):
        other.change(0, other.drafts[0], parsed(other.drafts[0], other.drafts[0].fixed.with_head(0, 3)))
    check(store, 1)
    check(other, 5)
    other.refresh()
    assert [number for number, draft in enumerate(other.drafts) if draft.is_checked] == [0, 1, 5]


def test_of_writers_that_start_from_one_tree_just_one_wins(store):
    stores, wins = [Store(store.name) for _ in range(5)], []

    def write(own, head):
        draft = own.drafts[0]
        with contextlib.suppress(Overtaken):
            own.change(0, draft, parsed(draft, draft.fixed.with_head(0, head)))
            wins.append(head)

    threads = [threading.Thread(target=write, args=(own, head)) for head, own in enumerate(stores, 1)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert wins == [Store(store.name).drafts[0].tree.heads[0]]


def test_a_deleted_treebank_stays_deleted(store):
    assert list(saved_stores()) == [store.name]
    delete_store(store.name)
    for step in (lambda: check(store, 0), store.refresh, lambda: Store(store.name), lambda: Store("..")):
        with pytest.raises(NoSuchStore):
            step()
    assert (saved_stores(), store.folder.exists()) == ({}, False)


def test_damage_and_a_newer_format_are_named(store):
    (store.folder / "sentences" / "00002.conllu").write_text("1\tcut")
    (store.folder / "sentences" / "00003.conllu").unlink()
    opened = Store(store.name)
    drafts = opened.drafts
    assert opened.conllu() == "".join([drafts[0].text, "1\tcut\n\n\n\n", *(draft.text for draft in drafts[3:])])
    assert [number for number, draft in enumerate(drafts) if draft.tree is None] == [1, 2]
    assert "00002.conllu is missing, unreadable or damaged" in drafts[1].facts["unparsed"]
    (store.folder / "about.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="newer SSUD Explorer"):
        Store(store.name)


def test_accepting_goes_from_the_least_sure_to_the_surest_and_undo_goes_back(store):
    desk, seen = Desk(store, next_unchecked(store.drafts, LEAST_SURE)), []
    for _ in store.drafts:
        seen.append(desk.number)
        desk.accept(desk.draft.checksum, LEAST_SURE)
    assert seen == sorted(range(8), key=lambda number: store.drafts[number].sureness) != list(range(8))
    desk.retrace("undo")
    desk.retrace("undo")
    assert (desk.number, Store(store.name).checked) == (seen[-2], 6)
    desk.retrace("redo")
    assert Store(store.name).checked == 7


@pytest.mark.parametrize("order", [LEAST_SURE, FILE_ORDER])
def test_next_comes_to_each_in_turn_and_previous_returns(store, order):
    desk, seen = Desk(store, 3), []
    for _ in range(16):
        seen.append(desk.number)
        desk.go_on(order)
    assert sorted(seen[:8]) == sorted(seen[8:]) == list(range(8))
    desk.go_back(order)
    assert desk.number == seen[-1]


def test_going_back_takes_back_the_passing_over(store):
    first, second, *_ = sorted(range(8), key=lambda number: store.drafts[number].sureness)
    desk = Desk(store, first)
    for step in [desk.go_on] * 3 + [desk.go_back] * 3:
        step(LEAST_SURE)
    desk.accept(desk.draft.checksum, LEAST_SURE)
    assert (store.drafts[first].is_checked, desk.number) == (True, second)


def test_a_correction_to_a_checked_tree_moves_nothing_else(store):
    desk = Desk(store, 0)
    before = desk.draft.tree
    desk.accept(desk.draft.checksum, FILE_ORDER)
    desk.go_to(0)
    leaf = next(
        word for word in before.sentence.content if word not in before.heads and before.heads[word] != before.root
    )
    edits = desk.fixed.with_head(leaf, before.root)
    desk.correct(edits, random_parser_scores(desk.draft.for_the_parser(edits), seed=1))  # as after learning
    assert desk.draft.tree.heads == (*before.heads[:leaf], before.root, *before.heads[leaf + 1 :])
    assert (desk.draft.tree.relations, desk.draft.is_checked) == (before.relations, False)


def test_a_second_tab_is_told_and_changes_nothing(store):
    first, second = Desk(store, 0), Desk(store, 0)
    correct(first, 0, 4)
    for step in (lambda: correct(second, 1, 5), lambda: second.accept(second.draft.checksum, FILE_ORDER)):
        with pytest.raises(Overtaken, match="Sentence 1 was changed elsewhere"):
            step()
    second.look_again()
    correct(second, 1, 5)
    with pytest.raises(Overtaken):
        first.retrace("undo")
    assert set(Store(store.name).drafts[0].fixed.pinned) == {(4, 0), (5, 1)}


def parse_again(store, number):
    """As other weights would."""
    draft = store.current(number)
    new = draft.parsed(draft.fixed, random_parser_scores(draft.for_the_parser(draft.fixed), seed=1))
    store.change(number, draft, new)
    return new.tree.heads


def test_a_new_parse_hinders_no_correction_or_undo_but_is_not_accepted_unseen(store):
    desk = Desk(store, 0)
    first = desk.draft
    correct(desk, 0, 4)
    seen = desk.draft
    assert parse_again(store, 0) != seen.tree.heads
    desk.look_again()
    with pytest.raises(Overtaken):
        desk.accept(seen.checksum, FILE_ORDER)
    desk.retrace("undo")
    assert store.current(0).text == first.text
    parse_again(store, 0)
    correct(desk, 0, 5)
    assert store.current(0).fixed.pinned == ((5, 0),)


def test_a_tree_that_is_unchecked_again_is_not_parsed_away(store):
    check(store, 0)
    desk = Desk(store, 0)
    desk.uncheck()
    assert parsing.is_stale(store, desk.draft)  # its probabilities were those with nothing fixed
    assert parse_again(store, 0) == desk.draft.tree.heads
    desk.retrace("undo")
    assert (store.current(0).is_checked, store.current(0).fixed.pinned) == (True, ())


def test_what_a_full_disk_held_back_does_not_overwrite_another_server(store):
    other = Store(store.name)
    with full_disk():
        check(store, 0)
        check(store, 1)
    correct(Desk(other, 0), 0, 4)
    parse_again(other, 1)
    store.refresh()
    assert (store.problem, store.given_up, store.drafts[0].fixed.pinned) == (None, [0], ((4, 0),))
    assert (Store(store.name).conllu(), store.drafts[1].is_checked) == (store.conllu(), True)


def test_a_change_waits_for_another_servers_lock_and_is_in_the_download_whatever_the_disk_does(store, monkeypatch):
    monkeypatch.setattr("ssud_core.reviewing.store._LOCK_SECONDS", 0)
    with filelock.FileLock(stores_folder() / "lock"):
        check(store, 0)
    assert (store.problem, Store(store.name).checked) == ("another server is writing", 0)
    (store.folder / "about.json").write_text("{")
    assert store.conllu().count("checked = yes") == 1


@pytest.mark.parametrize(("old", "new"), [("ferry\t_", "ferry\tFERRY"), ("# text", "# mine\n# text"), ("\n3", "\nx")])
def test_no_step_erases_what_another_editor_wrote(store, old, new):
    desk, path = Desk(store, 0), store.folder / "sentences" / "00001.conllu"
    correct(desk, 0, 4)
    path.write_text(theirs := path.read_text().replace(old, new))
    for step in (lambda: correct(desk, 1, 5), lambda: desk.retrace("undo")):
        with pytest.raises(Overtaken):
            step()
    assert path.read_text() == theirs


def test_a_file_that_was_edited_in_its_place_is_in_the_download(store):
    path = store.folder / "sentences" / "00002.conllu"
    path.write_text(f"# mine\n{path.read_text()}")
    assert "# mine\n" in store.conllu()
