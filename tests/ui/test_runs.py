import io

import openpyxl

from tests.ui.running import checked, labelled, opened, press, said, table

HEADER = ["item", "condition", "sentence", "word1", "word2"]


def run_on_sheets(sheets, chosen):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in (HEADER, *rows):
            sheet.append(row)
    book.save(saved)
    page = opened("items", {"items.method": "chain", "items.source": "file"})
    checked(page.file_uploader[0].set_value(("items.xlsx", saved.getvalue(), "application/zip")).run())
    return press(checked(labelled(page.selectbox, "Sheet").select(chosen).run()), "Run")


def test_the_chosen_sheet_is_run_and_none_of_its_faults_is_dropped():
    faulty = [[number, "late", "Cats purr.", "dogs", "purr"] for number in range(250)]
    good = [1, "late", "Cats purr.", "Cats", "purr"]
    page = run_on_sheets({"one": [[1, "early", "Dogs bark.", "Dogs", "bark"]], "two": [good, *faulty]}, "two")
    assert "Finished items.xlsx, sheet two: 1 of 251 sentences." in said(page)
    assert [row["condition"] for row in table(page, "linked, %")] == ["late"]
    page.session_state[f"page-remarks-{page.session_state.view.items}"] = 3
    assert table(checked(page.run()), "remark")[-1]["remark"].startswith("Left out. Line 252:")
