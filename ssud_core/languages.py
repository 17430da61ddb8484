"""What is particular to a language."""

FIXED_WORDS = {
    "en": frozenset(
        "have has had 'd having being be is am are was 's ’s 'm 're will 'll must need needs should "
        "would want wants can might".split()
    ),
}
"""Words that are never substituted, whatever their tag. English has the paper's list; in other
languages the AUX tag alone keeps auxiliaries in place."""
