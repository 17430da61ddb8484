import json
import xml.etree.ElementTree as ET

from playwright.sync_api import expect

from tests.studies.test_suite_files import GYM, changed
from tests.ui.browser.driving import button, download, idle


def test_an_uploaded_suite_gives_the_command_lines_rows_and_a_figure(visit, ssud, tmp_path):
    good, bad = tmp_path / "good.json", tmp_path / "bad.json"
    good.write_text(json.dumps(changed(["region_meta", "1"], "<b>*who*</b>")))
    bad.write_text(json.dumps(GYM).replace("%bad%", "%worse%"))
    expected = ssud("suite", good).out
    page = visit("items", **{"items.source": "file", "items.gpt2": "false"})
    page.locator("input[type=file]").set_input_files(bad)
    expect(page.get_by_role("alert")).to_contain_text("bad.json: item 7: formula")
    page.locator("input[type=file]").set_input_files(good)
    expect(page.get_by_text("Edge from")).to_be_visible()
    idle(page)
    button(page, "Run").click()
    expect(page.get_by_text("Finished good.json: 4 of 4")).to_be_visible()
    expect(page.locator(".xtick").first).to_have_text("<b>*who*</b>")
    idle(page)
    assert download(page, "Results CSV").decode() == expected
    assert {"<b>*who*</b>", "good", "bad"} <= set(ET.fromstring(download(page, "Plots SVG")).itertext())
