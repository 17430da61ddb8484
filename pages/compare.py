"""The Compare page."""

from ssud_core.ui import compare, shell

shell.run("Compare", compare.show)
