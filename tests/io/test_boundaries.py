import pytest

from ssud_core.io.text import read_text
from tests.helpers import INPUTS


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        ("en", "It rained. |We stayed in."),
        ("en", "it rained. |we stayed in."),
        ("en", "He left. |*Him left."),
        ("en", '"Go." |She went.'),
        ("en", '"It rained. |We stayed in," he said.'),
        ("en", "So do I. |Tom does too."),
        ("en", 'She asked "Why?" and left.'),
        ("en", "It took approx. five days."),
        ("en", "See No. 5, Fig. A and pp. 3-4. |I ate a fig. |Tom said no. |Ann left."),
        ("en", "She saw me. |Mary was ill. |Tom came. |40 people left."),
        ("en", "J. K. Rowling met Dr. Who in the U.S. |She came back."),
        ("en", "Some words, e.g. The and A, are short."),
        ("en", "I wonder ... John left."),
        ("en", "It is so (Smith et al. 2003, illu. 4)."),
        ("ru", "Он уехал, см. рис. 2."),
        ("de", "Er sah mich. |Die Frau kam im 19. Jahrhundert, z. B. am 3. Tag. |Sie wurde 90. |Er nicht."),
        ("de", "„Er kommt.“ |Vgl. Abb. 3."),
        ("tr", "Bu 3. kez oldu. |Sonra 2. Dünya Savaşı bitti."),
        ("el", "Τι κάνεις; |Καλά είμαι."),
        ("en", "He came; She left."),
        ("hi", "बच्चे खेल रहे हैं। |वह पढ़ता है।"),
        ("hy", "Բարև։ |Ես եկա։"),
        ("ar", "هل جاء؟ |نعم جاء."),
        ("fr", "Il dit : « Oui ! » |M. Dupont part."),
        ("zh", "他说：“好。”|2019年我走了。|“来吗？”"),
        ("ja", "「行く。」と言った。|2019年に来た。"),
    ],
)
def test_a_sentence_ends_at_each_bar(lang, marked):
    sentences = read_text(marked.replace("|", ""), lang=lang)
    assert [sentence.typed or sentence.text for sentence in sentences] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("name", "lang", "count"),
    [
        ("abbreviations", "en", 2),
        ("german-year", "de", 3),
        ("czech-ordinal", "cs", 1),
        ("urdu", "ur", 2),
        ("chinese-paragraph", "zh", 60),
    ],
)
def test_awkward_files_lose_nothing(name, lang, count):
    text = (INPUTS / f"{name}.txt").read_text(encoding="utf-8")
    sentences = read_text(text, lang=lang)
    assert len(sentences) == count
    assert "".join(form for sentence in sentences for form in sentence.forms) == "".join(text.split())


def test_a_line_break_of_any_kind_ends_a_sentence():
    assert len(read_text("a\r\nb\rc\n\nd")) == 4
