import subprocess
import sys

import pytest

from ssud_core import SSUDError
from ssud_core.io.text import TextOptions, read_text
from ssud_core.io.typed import words
from ssud_core.io.typed.spacy_rules import spacy_rules
from ssud_core.syntax.languages import LANGUAGES
from tests.helpers import INPUTS


def forms(text, lang="en", **options):
    [sentence] = read_text(text, lang=lang, one_per_line=True, options=TextOptions(**options))
    return "|".join(sentence.forms)


@pytest.mark.parametrize(
    ("lang", "typed", "read"),
    [
        ("en", "See Fig. 2, No. 5 and ex. 12.", "See|Fig.|2|,|No.|5|and|ex.|12|."),
        ("en", "It costs 26\u00a0000 euros\u00a0now", "It|costs|26\u00a0000|euros|now"),
        ("en", "The \x1b[01;31m\x1b[Kdog\x1b[m\x1b[K \x1b]8;;file:a\x1b\\ran\x1b(B", "The|dog|ran"),
        ("en", "-LRB-so-RRB- it -LSB- is -RSB-", "-LRB-|so|-RRB-|it|-LSB-|is|-RSB-"),
        ("en", "Hi 👩\u200d🔧 👍🏽", "Hi|👩\u200d🔧|👍🏽"),
        ("en", "Capt. Kirk saw me. Tom left", "Capt.|Kirk|saw|me|.|Tom|left"),
        ("en", "News (BBC): ex-Mr. Lee wed", "News|(|BBC|)|:|ex|-|Mr.|Lee|wed"),
        ("de", "Am 3. Mai war es 1911.", "Am|3.|Mai|war|es|1911|."),
        ("fra", "L’homme dit\u00a0: «\u00a0Oui\u202f!\u00a0»", "L’|homme|dit|:|«|Oui|!|»"),
        ("zh", (INPUTS / "chinese-spaced.txt").read_text(encoding="utf-8"), "孩子|们|在|2019|年|参观|了|博物馆|。"),
        ("zh", "孩子 们 来了，老师 走了。", "孩子|们|来了|，|老师|走了|。"),
        ("zh", "他在 2019 年买了3.5个iPhone。", "他|在|2019|年|买|了|3.5|个|iPhone|。"),
        ("ja", "子供たちは 公園で 遊ぶ 。", "子供たちは|公園で|遊ぶ|。"),
        ("ja", "子供たちは公園で遊ぶ。", "子供|たち|は|公園|で|遊ぶ|。"),
        ("ko", "나는 학교에 간다.", "나는|학교에|간다|."),
        ("qqq", "Ka pai, e hoa.", "Ka|pai|,|e|hoa|."),
    ],
)
def test_words(lang, typed, read):
    assert forms(typed, lang) == read


def test_the_users_spaces_can_be_the_words():
    assert forms("*I can't re-enter New\u00a0York.", spaces=True) == "I|can't|re-enter|New\u00a0York."
    assert forms("เด็ก เล่น", "th", spaces=True) == "เด็ก|เล่น"


def test_the_model_reads_penn_brackets_as_brackets():
    [sentence] = read_text((INPUTS / "penn-brackets.txt").read_text())
    assert (sentence.forms[2], sentence.readings[2], sentence.readings[6]) == ("-LRB-", "(", ")")
    assert sentence.content == [0, 1, 3, 4, 5, 7, 8]


def test_japanese_without_its_extra_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    words._segmenter.cache_clear()
    with pytest.raises(SSUDError, match=r"\[ja\].*--spaces"):
        read_text("子供が遊ぶ。", lang="ja")


def test_chinese_read_as_english_says_so():
    assert "--lang zh" in read_text("孩子们在公园里跑步。")[0].notes[0]


@pytest.mark.parametrize(
    ("lang", "typed", "read"),
    [
        ("pl", "Mam psa i kota w. domu", "Mam|psa|i|kota|w|.|domu"),
        ("lt", "Jis (apie 8) ir o. kitas", "Jis|(|apie|8|)|ir|o|.|kitas"),
        ("tr", "Bunu yapan o. Sonra (saat 8) geldi", "Bunu|yapan|o|.|Sonra|(|saat|8|)|geldi"),
        ("fa", "او (شماره 8) آمد", "او|(|شماره|8|)|آمد"),
        ("ht", "Li wè kay la a. Li (gen 8) ale", "Li|wè|kay|la|a|.|Li|(|gen|8|)|ale"),
    ],
)
def test_shared_exceptions_that_a_language_drops_stay_dropped(lang, typed, read):
    import spacy

    assert forms(typed, lang) == read == "|".join(token.text for token in spacy.blank(lang)(typed))


@pytest.mark.slow
@pytest.mark.parametrize("lang", sorted({*LANGUAGES, "uk", "bg", "ur", "hu"} - {"ja", "ko", "zh"}))
def test_the_tokenizer_is_set_up_as_spacy_does_it(lang):
    import spacy

    text = "«Dr. O'Neil's» (e.g. l'été, да́же 3km) well-known a.b@c.org, http://a.org/b-c z.B. 5-6% arc-en-ciel..."
    expected = [token.text for token in spacy.blank("xx" if lang == "mt" else lang)(text)]  # it lacks Maltese
    assert [text[start:stop] for start, stop in spacy_rules(lang).spans(text)] == expected


@pytest.mark.slow
def test_threads_that_all_start_at_once_get_their_own_words():
    script = """if True:
        import sys
        from concurrent.futures import ThreadPoolExecutor
        from ssud_core.io.text import read_text

        def check(n):
            [sentence] = read_text(f"Dr. X{n} (y{n}) didn't go.", lang=("en", "eng")[n % 2], one_per_line=True)
            assert sentence.forms == ["Dr.", f"X{n}", "(", f"y{n}", ")", "did", "n't", "go", "."], sentence.forms

        assert "spacy" not in sys.modules
        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(check, range(400)))
    """
    subprocess.run([sys.executable, "-c", script], check=True)
