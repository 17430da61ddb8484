"""A user who wanders among uploads and runs. Every number, shown or saved, must be that of the input named by it."""

import csv
import hashlib
import io
import json
import random
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.helpers import rows_of, sentences_of
from tests.ui.browser.driving import button, download, idle

SEED = 1
SENTENCES = {
    "owls": "Old owls chase small mice",
    "cats": "Cats near the door like milk",
    "dogs": "Dogs that bark seldom bite",
    "many": "Many people say that the long winter nights in the north never end",
}
FILES = {"owls": ("a", 2), "cats": ("a", 3), "dogs": ("b", 4), "many": ("long", 4_000)}
"""Each one's name and length. The second is a corrected first."""


def sentences(version):
    return [f"{SENTENCES[version]} {number}".split() for number in range(FILES[version][1])]


class ItemSets:
    path, ending, run = "items", "csv", "Run"
    query = {"items.source": "file", "items.k": "[0]"}  # noqa: RUF012

    def content(self, version):
        rows = (f"{n},{version},{' '.join(words)},#2,#3\n" for n, words in enumerate(sentences(version)))
        return "item,condition,sentence,word1,word2\n" + "".join(rows)

    def check(self, page, ssud, path, count):
        rows = rows_of(ssud("items", path, "--k", 0, "--limit", count))
        share = 100 * sum(row["linked"] == "1" for row in rows) / count
        cells = page.locator(".grid", has_text="target-only").first.locator("td")
        expect(cells).to_have_text(
            [rows[0]["condition"], "target-only, layer 10", re.compile(f"^{share:.1f} .*= {count}$")]
        )
        assert list(csv.DictReader(io.StringIO(download(page, "Results CSV").decode()))) == rows


class Treebank:
    path, ending, run = "treebank", "conllu", "Run on my corpus"
    query = {"treebank.k": "[0]"}  # noqa: RUF012

    def content(self, version):
        lines = (
            [f"{n + 1}\t{word}\t_\t_\t_\t_\t{n}\tdep\t_\t_\n" for n, word in enumerate(w)] for w in sentences(version)
        )
        return "\n".join(map("".join, lines))

    def check(self, page, ssud, path, count):
        report = json.loads(ssud("evaluate", path, "--k", 0, "--limit", count, "--json").out)
        expect(page.locator(".grid tr").nth(2).locator("td").nth(1)).to_have_text(f"{report['results'][0]['uuas']:.1f}")
        expect(page.get_by_text(f"{report['edges']:,} gold edges found in {count:,} sentence")).to_be_visible()
        saved = sentences_of(download(page, "All trees, CoNLL-U").decode())
        assert [each.forms for each in saved] == sentences(path.parent.name)[:count]
        about = zipfile.ZipFile(io.BytesIO(download(page, "All tables"))).read("about.txt").decode()
        assert f"{path.name} (SHA-256 {hashlib.sha256(path.read_bytes()).hexdigest()}), for {count:,} of" in about
        assert ("had not finished" in about) == (count < FILES[path.parent.name][1])


class Wanderer:
    def __init__(self, page, kind, ssud, folder):
        self.page, self.kind, self.ssud, self.random = page, kind, ssud, random.Random(SEED)
        self.chosen = self.ran = None
        self.paths = {version: folder / version / f"{name}.{kind.ending}" for version, (name, _) in FILES.items()}
        for version, path in self.paths.items():
            path.parent.mkdir()
            path.write_text(kind.content(version))

    def upload(self, version=None):
        self.chosen = version or self.random.choice([each for each in ("owls", "cats", "dogs") if each != self.chosen])
        for remove in self.page.get_by_role("button", name=re.compile(r"Remove \w+\.")).all():
            remove.click()
            expect(button(self.page, self.kind.run)).to_be_disabled()
        self.page.locator('input[type="file"]').set_input_files(self.paths[self.chosen])
        expect(button(self.page, self.kind.run)).to_be_enabled()
        idle(self.page)

    def start(self):
        earlier = self.page.url
        button(self.page, self.kind.run).click()
        self.page.wait_for_url(lambda url: url != earlier)
        self.ran = self.chosen

    def run(self):
        if self.chosen in (None, "many"):
            self.upload()
        self.start()
        expect(self.page.get_by_text(f"Finished {self.paths[self.ran].name}")).to_be_visible()

    def run_and_cancel(self):
        self.upload("many")
        self.start()
        expect(button(self.page, "Cancel")).to_be_visible()
        # While the script waits, Streamlit by itself would keep the last run's results, and offer its own Stop.
        shown = self.page.locator('[data-testid="stMain"]').text_content()
        assert not re.search(r"(a|b)\.(csv|conllu)|owls|Cats|Dogs", shown)
        expect(self.page.locator('[data-testid="stStatusWidget"] button')).to_have_css("display", "none")
        expect(self.page.locator(".grid", has_not_text="the model will read").first).to_be_visible()
        button(self.page, "Cancel").click()
        expect(self.page.get_by_text("Cancelled after")).to_be_visible()

    def reload(self):
        self.page.reload()
        self.chosen = None

    def visit_another_page(self):
        self.page.get_by_role("link", name="Method", exact=True).click()
        expect(self.page.get_by_role("heading", name="The citation")).to_be_visible()
        self.page.go_back()
        self.chosen = None

    def check(self):
        page, path = self.page, self.paths[self.ran]
        ending = page.get_by_text(re.compile("^(Finished|Cancelled after) "))
        expect(ending).to_contain_text(path.name)
        is_stale = self.chosen not in (None, self.ran)
        expect(page.get_by_text(re.compile(f"^Out of date: .*{path.name}"))).to_have_count(int(is_stale))
        idle(page)
        count = int(re.search(r"([\d,]+) of", ending.inner_text())[1].replace(",", ""))
        self.kind.check(page, self.ssud, path, count)


@pytest.mark.parametrize("kind", [ItemSets(), Treebank()], ids=lambda kind: kind.path)
def test_every_number_belongs_to_the_input_beside_it(visit, ssud, tmp_path, kind):
    user = Wanderer(visit(kind.path, **kind.query), kind, ssud, tmp_path)
    moves = [*[user.upload] * 4, *[user.run] * 3, user.run_and_cancel, user.reload, user.visit_another_page]
    user.random.shuffle(moves)
    user.upload("owls")
    for move in (user.run, lambda: user.upload("cats"), *moves):
        print(move.__name__)
        move()
        user.check()
