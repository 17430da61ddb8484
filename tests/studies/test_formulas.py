import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core.errors import InputError
from ssud_core.studies.formulas import parse_formula

VALUES = {("1", "a"): 5.0, ("1", "no comma"): 3.0, ("*", "a-b_c"): 10.0, ("main verb", "a"): 5.0004}


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("(1;%a%) > (1;%no comma%)", True),
        ("( 1 ; %a% )<(1;%no comma%)", False),
        ("(*;%a-b_c%) - (1;%a%) - (1;%no comma%) = 2", True),
        ("(*;%a-b_c%) - [(1;%a%) - (1;%no comma%)] = 8", True),
        ("(((1;%a%) + 1.5) > 6) & [[1 < 2]]", True),
        ("(1;%a%) = (main verb;%a%)", True),
        ("(1;%a%) = 5.01", False),
        ("(1;%no comma%) - (1;%a%) > -2.5", True),
        ("1 > 0 | 1 > 0 & 0 > 1", False),
        ("1 > 0 | [1 > 0 & 0 > 1]", True),
        ("[" * 2000 + "1 > 0" + "]" * 2000, True),
        ("-" * 2000 + "1 > 0", True),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_formula_means_what_it_does_in_syntaxgym(text, met):
    assert parse_formula(text).is_met(lambda *region: VALUES[region]) is met


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(1;%a%) + 2", "a comparison is missing"),
        ("[(1;%a%) > 2", "a bracket is still open"),
        ("", "ends too soon"),
        ("(1;%a%) >= 2", 'from "= 2" on'),
        ("[1 > 2) & 1 > 0", r'from "\) & 1 > 0" on'),
        ("1 < 2 < 3", 'from "< 3" on'),
        ("__import__('os').getcwd() > 0", 'from "__import__'),
        ("1 > 0 & " * 1000, "up to 5,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_formula_gets_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_formula(text)


@given(st.lists(st.sampled_from([*"[]()+-<>=&|%; 1.", "(1;%a%)", "1>0"]), max_size=9).map("".join))
def test_any_text_is_a_verdict_or_a_message(text):
    try:
        assert parse_formula(text).is_met(lambda *_: 1.0) in (True, False)
    except InputError as error:
        assert str(error).startswith("The formula")
