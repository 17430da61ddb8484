import ast
import re

from ssud_core.ui.control_names import for_page
from tests.helpers import ROOT

ONLY_IN_A_TERMINAL = (
    "cli",
    "cluster.py",
    "reading_times",
    "surprisal_tables.py",
    "settings.py",
    "control_names.py",
    "__init__.py",
)


def messages(path):
    module = ast.parse(path.read_text(encoding="utf-8"))
    docstrings = {node.value for node in ast.walk(module) if isinstance(node, ast.Expr)}
    templates = [node for node in ast.walk(module) if isinstance(node, ast.JoinedStr)]
    passed_over = docstrings | {part for node in templates for part in node.values}
    strings = (node for node in ast.walk(module) if isinstance(node, ast.Constant) and node not in passed_over)
    filled = ["".join(part.value if isinstance(part, ast.Constant) else "x" for part in n.values) for n in templates]
    return [*filled, *(node.value for node in strings if isinstance(node.value, str))]


def test_no_message_that_can_reach_a_page_names_a_flag():
    paths = [path for path in (ROOT / "ssud_core").rglob("*.py") if not set(path.parts[-2:]) & set(ONLY_IN_A_TERMINAL)]
    flag = re.compile(r"(?<![\w-])--[a-z]")
    with_flags = [message for path in paths for message in messages(path) if flag.search(message)]
    assert len(with_flags) > 10
    assert [message for message in with_flags if flag.search(for_page(message))] == []


def test_a_flag_becomes_its_control_and_other_text_stays():
    assert for_page("Choose them (--regions).") == "Choose them (under “Regions”)."
    assert for_page("Keep it (--punctuation keep).") == "Keep it (“The model reads punctuation”, in the settings)."
    assert for_page("He left (--or so) --regions") == "He left (--or so) --regions"
