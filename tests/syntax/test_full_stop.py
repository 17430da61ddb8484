import pytest

from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.written import WrittenWords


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
    assert with_full_stop(WrittenWords.as_usual(written.split())).words == tuple(read.split())
