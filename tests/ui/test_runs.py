import io
import threading

import openpyxl
import pytest

from ssud_core.base.settings import Settings
from ssud_core.running.jobs import Worker
from ssud_core.running.run import Plan, Run
from ssud_core.ui.runs import HeldRun
from tests.helpers import INPUTS
from tests.ui.running import checked, labelled, opened, press, said, table, upload

HEADER = ["item", "condition", "sentence", "word1", "word2"]


def run_on_sheets(sheets, chosen):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in (HEADER, *rows):
            sheet.append(row)
    book.save(saved)
    page = opened("items", {"items.method": "chain", "items.source": "file"})
    upload(page, "items.xlsx", saved.getvalue())
    return press(checked(labelled(page.selectbox, "Sheet").select(chosen).run()), "Run")


def test_the_chosen_sheet_is_run_and_none_of_its_faults_is_dropped():
    faulty = [[number, "late", "Cats purr.", "dogs", "purr"] for number in range(250)]
    good = [1, "late", "Cats purr.", "Cats", "purr"]
    page = run_on_sheets({"one": [[1, "early", "Dogs bark.", "Dogs", "bark"]], "two": [good, *faulty]}, "two")
    assert "Finished items.xlsx, sheet two: 1 of 251 sentences." in said(page)
    assert [row["condition"] for row in table(page, "linked, %")] == ["late"]
    page.session_state[f"page-remarks-{page.session_state.view.items}"] = 3
    assert table(checked(page.run()), "remark")[-1]["remark"].startswith("Left out. Line 252:")


NEAR, FAR = (f"{','.join(HEADER)}\n1,a,{sentence},Dogs,bark\n" for sentence in ("Dogs bark.", "Dogs often bark."))


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("a.csv", NEAR, None),
        ("a.csv", FAR, "from an earlier version of a.csv"),
        ("b.csv", NEAR, "from a.csv, and not from b.csv"),
        ("b.json", "{", "from a.csv, and not from b.json"),
    ],
)
def test_results_are_named_for_their_own_input(name, text, warning):
    page = opened("items", {"items.method": "chain", "items.source": "file"})
    page = upload(press(upload(page, "a.csv", NEAR), "Run"), name, text)
    assert "Finished a.csv" in said(page)
    assert table(page, "linked, %")[0]["linked, %"].startswith("100.0")
    if warning:  # above the results, and again beside the downloads
        assert said(page).count(f"Out of date: these results are {warning}") == 2
    else:
        assert "Out of date" not in said(page)


@pytest.mark.slow
@pytest.mark.parametrize("change", ["regions", "prediction", "start token"])
def test_each_choice_about_a_suite_puts_its_results_out_of_date(tiny, monkeypatch, change):
    monkeypatch.setenv("SSUD_MODELS", tiny)
    page = opened("items", {"items.source": "file"})
    page = press(upload(page, "regions.csv", (INPUTS / "regions.csv").read_text()), "Run")
    assert "Out of date" not in said(page)
    assert not {"Method", "Substitutes, k", "Layer", "Tagger"} & {box.label for box in page.selectbox}
    if change == "regions":
        labelled(page.multiselect, "Regions").unselect("verb")
    elif change == "prediction":
        labelled(page.text_input, "Prediction").set_value("(1;%comma%) > 0")
    else:
        labelled(page.checkbox, "Start token").uncheck()
    assert "Out of date: these results are from regions.csv." in said(checked(page.run()))


def test_a_cancelled_run_has_not_ended_while_its_last_batch_may_add_to_it():
    worker, started, batch_ends = Worker(), threading.Event(), threading.Event()

    def work(progress):
        started.set()
        batch_ends.wait(30)
        progress("Parsing", 0)

    first, queued = (HeldRun(name, Run(Plan((Settings(),))), worker.ask(name, work, client=name)) for name in "ab")
    assert started.wait(30)
    worker.release("a")
    worker.release("b")
    assert (first.is_running, queued.is_running) == (True, False)
    batch_ends.set()
    assert first.job.done.wait(30)
    assert not first.is_running
