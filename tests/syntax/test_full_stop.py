import pytest

from ssud_core.syntax.full_stop import with_full_stop


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Owls hunt", "Owls hunt ."),
        ("Owls hunt .", "Owls hunt ."),
        ("猫 が 寝る 。", "猫 が 寝る ."),
        ("वह सोया ।", "वह सोया ."),
        ("in the U.S.", "in the U.S. ."),
        ("Who left ?", "Who left ?"),
        ("Stop ?!", "Stop ?!"),
    ],
)
def test_the_model_reads_one_ending(written, read):
    assert with_full_stop(written.split()) == read.split()
