"""The Treebank page."""

from ssud_core.ui import shell
from ssud_core.ui.treebank import page

shell.run("Treebank", page.show)
