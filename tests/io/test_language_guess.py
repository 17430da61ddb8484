import pytest

from ssud_core.io.language_guess import other_language


@pytest.mark.parametrize(
    ("text", "lang", "other"),
    [
        ("Der Hund hat die Katze gejagt.", "en", "de"),
        ("Der Hund hat die Katze gejagt.", "de", None),
        ("Der Hund hat die Katze gejagt.", "xx", None),
        ("Who did you say left the house?", "de", "en"),
        ("כלב ראה חתול", "en", "he"),
        ("개가 고양이를 쫓았다.", "en", "ko"),
        ("ძაღლი კატას დაედევნა.", "en", "xx"),
        ("Cats purr.", "en", None),
        ("Maria ate pasta in Milano.", "en", None),
        ("The wug blicked the dax.", "en", None),
    ],
)
def test_only_text_that_is_plainly_in_another_language_is_named(text, lang, other):
    assert other_language(text, lang) == other
