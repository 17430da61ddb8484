"""A user who wanders. After each move the link, the screen and the export must all have what they did."""

import random
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from ssud_core import Tree
from ssud_core.io.text import read_text, with_words
from ssud_core.syntax.edits import Edits
from ssud_core.ui.link import from_query
from tests.helpers import exported_edges
from tests.ui.browser.driving import button, download, expect_edges, idle, settled, type_sentence, word_in

LINES = ("Old owls chase mice.", "Cats like warm milk.")
SEED = 4


@dataclass(frozen=True)
class Expected:
    text: str = "\n".join(LINES)
    sentence: int = 1
    k: int = 10
    layer: int | None = None
    edits: tuple[Edits, ...] = (Edits(), Edits())

    @property
    def own(self):
        return self.edits[self.sentence - 1]

    def edited(self, **changes):
        edits = list(self.edits)
        edits[self.sentence - 1] = replace(self.own, **changes)
        return replace(self, edits=tuple(edits))

    @classmethod
    def at(cls, url):
        view, note = from_query(dict(parse_qsl(urlsplit(url).query)))
        assert note is None
        return cls(view.text, view.sentence, view.k, view.layer, (view.edits_of(1), view.edits_of(2)))


class Wanderer:
    """Each move gives what should hold after it."""

    def __init__(self, page, parser):
        self.page, self.parser, self.random = page, parser, random.Random(SEED)
        self.now, self.history = Expected(), []

    def analysis(self):
        [sentence] = read_text(LINES[self.now.sentence - 1])
        own = self.now.own
        analysis = self.parser.analyze(with_words(sentence, own.words) if own.words else sentence)
        for position, word in own.added:
            analysis = self.parser.add_substitute(analysis, position, word)
        for position, word in own.left_out:
            is_listed = word in [each.word for each in analysis.substitutions[position].accepted]
            analysis = analysis.without(position, word) if is_listed else analysis
        return analysis

    def open_word(self):
        position = self.random.randrange(4)
        word_in(self.page, "pair", position).click()
        return position

    def add_substitute(self):
        position, word = self.open_word(), f"wug{len(self.history)}"
        self.page.get_by_label("Your own substitute").fill(word)
        self.page.keyboard.press("Enter")
        return self.now.edited(added=(*self.now.own.added, (position, word)))

    def untick(self):
        position, own = self.open_word(), self.now.own
        words = [(position, each.word) for each in self.analysis().substitutions[position].accepted]
        rank = next(rank for rank, pair in enumerate(words) if pair not in own.left_out)
        self.page.locator(".inspector").get_by_role("checkbox").nth(rank).click()
        return self.now.edited(left_out=(*own.left_out, words[rank]))

    def give_head(self):
        word = self.open_word()
        pins = [pin for pin in self.now.own.pinned if pin[1] != word]
        if word == 3 or (word + 1, word) in self.now.own.pinned:  # only the next word, so that pins never conflict
            return self.now
        self.page.get_by_label("Its head").select_option(str(word + 1))
        return self.now.edited(pinned=(*pins, (word + 1, word)))

    def correct_tag(self):
        forms = self.analysis().sentence.forms
        tag = "ADJ" if self.now.own.words and self.now.own.words[0][1] == "PROPN" else "PROPN"
        if not self.page.get_by_label("Tag of word 1").is_visible():
            self.page.get_by_text("What the model read").click()
        self.page.get_by_label("Tag of word 1").select_option(tag)
        button(self.page, "Use these words and tags").click()
        return self.now.edited(words=tuple((form, None if position else tag) for position, form in enumerate(forms)))

    def gloss(self):
        gloss = f"a b c d{len(self.history)}"
        self.page.get_by_role("textbox", name="Gloss row").fill(gloss)
        self.page.keyboard.press("Enter")
        return self.now.edited(gloss=gloss)

    def slide(self):
        name, field, value = self.random.choice([("Substitutes", "k", 4), ("Layer", "layer", 5)])
        value += getattr(self.now, field) == value
        self.page.get_by_role("slider", name=name).fill(str(value))
        return replace(self.now, **{field: value})

    def step(self):
        button(self.page, "Next" if self.now.sentence == 1 else "Previous").click()
        return replace(self.now, sentence=3 - self.now.sentence)

    def add_line(self):
        text = f"{self.now.text}\nGo."
        type_sentence(self.page, text)
        return replace(self.now, text=text)

    def visit_another_page(self):
        self.page.get_by_role("link", name="Treebank").click()
        expect(self.page.locator(".best")).to_have_count(0)
        idle(self.page)
        self.page.get_by_role("link", name="Explore").click()
        self.history += [None, self.now]  # two steps, the first on the other page
        return self.now

    def reload(self):
        self.page.reload()
        return self.now

    def back(self):
        if len(self.history) < 2:
            return self.now
        steps = 2 if self.history[-2] is None else 1
        del self.history[-steps:]
        self.page.evaluate("steps => history.go(-steps)", steps)
        return self.history[-1]

    def check(self):
        page, now = self.page, self.now
        page.wait_for_url(lambda url: urlsplit(url).path == "/" and Expected.at(url) == now)
        analysis = self.analysis()
        settled(page, analysis.sentence.forms)
        expect(page.locator(".best .tag").first).to_have_text(analysis.sentence.tags[0])
        expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value(now.text)
        expect(page.get_by_role("textbox", name="Gloss row")).to_have_value(now.own.gloss)
        expect(page.locator(".pair h3").last).to_have_text(f"SSUD, k = {now.k}")
        expect(page.locator(".chip")).to_have_count(len(now.own.pinned) + sum(bool(tag) for _, tag in now.own.words))
        tree = analysis.tree(k=now.k, layer=now.layer)
        if now.own.pinned:
            pins = replace(tree.provenance.edits, pinned=now.own.pinned)
            tree = tree.origin.held_to(pins).best(Tree)
        expect_edges(page, 1, set(tree.edges))
        conllu = download(page, "CoNLL-U").decode()
        assert exported_edges(conllu) == set(tree.edges)
        assert all(tree.heads[word] == head for head, word in now.own.pinned)
        corrected = f"# ssud_corrected = {now.own.words[0][0]} as {now.own.words[0][1]}\n" if now.own.words else ""
        assert corrected in conllu
        assert conllu.replace(corrected, "") == tree.to_conllu()
        if self.history[-1:] != [now]:
            self.history.append(now)


def test_random_moves_lose_nothing(visit, parser):
    user = Wanderer(visit(text=Expected.text), parser)
    edits = [user.add_substitute, user.untick, user.give_head, user.correct_tag, user.gloss, user.slide]
    moves = [
        *edits,
        *edits[:3],
        user.add_line,
        user.visit_another_page,
        user.reload,
        *[user.back] * 3,
        *[user.step] * 4,
    ]
    user.random.shuffle(moves)
    user.check()
    for move in moves:
        print(move.__name__)
        user.now = move()
        user.check()
    assert all(edits != Edits() for edits in user.now.edits)
