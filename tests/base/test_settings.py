"""One declaration of each option, which everything else follows."""

import inspect
import re

import pytest

from ssud_core import Parser, SSUDError
from ssud_core.base.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ssud_core.base.settings import OPTIONS, Settings
from ssud_core.syntax.provenance import Provenance


def test_the_parser_keeps_its_released_arguments():
    defaults = {name: each.default for name, each in inspect.signature(Parser).parameters.items()}
    assert defaults == {
        **dict.fromkeys(["model", "proposer", "untrained", "weights"]),
        **{"method": "attention", "recipe": "published", "punctuation": "recipe", "tagger": "builtin", "lang": "en"},
        **{"device": "auto", "precision": "auto", "fast": False, "constrain": False},
        **{"cache": True, "spaces": False, "notation": True},
        **{"cut": None, "silence": None, "matched": False, "heads": None},
    }
    with pytest.raises(TypeError, match="layer"):
        Parser(layer=3)
    with pytest.raises(SSUDError, match="untrained must be a whole number"):
        Parser(untrained="yes")


def test_parse_takes_every_option(ssud):
    assert set(OPTIONS) <= set(re.findall(r"--([a-z]+)", ssud("parse", "--help").out))


def test_results_state_what_is_not_the_default_in_their_released_order():
    settings = Settings(model="m", untrained=0, punctuation="keep", lang="de", device="cpu")
    provenance = Provenance(settings=settings, model="m", method="attention", tagger="none", precision="fp32", k=1)
    assert provenance.caption() == (
        "model m, untrained (seed 0), method attention, punctuation kept, lang de, tagger none, precision fp32, k = 1"
    )
    assert provenance.reader_name == "m (untrained, seed 0)"


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("en", "eng EN en-US en_GB Eng-Latn-US"),
        ("de", "deu ger de-CH"),
        ("zh", "zho chi cmn zh-Hant-TW"),
        ("vi", "vie"),
        ("he", "heb iw"),
        ("xx", "mul"),
        ("grc", "grc GRC"),
    ],
)
def test_a_language_has_one_code_however_it_is_written(code, spellings):
    settings = {Settings(lang=spelling) for spelling in spellings.split()}
    assert [(each.lang, each.model) for each in settings] == [
        (code, DEFAULT_MODEL if code == "en" else MULTILINGUAL_MODEL)
    ]


@pytest.mark.parametrize("given", ["", "e", "English", "en-", "en US", "en\n", "../en", "ёж"])
def test_what_is_no_language_code_is_refused(given):
    with pytest.raises(SSUDError, match="ISO 639"):
        Settings(lang=given)
