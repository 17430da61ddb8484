"""The Treebank page."""

from ssud_core.ui import shell, treebank

shell.run("Treebank", treebank.show)
