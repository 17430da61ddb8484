"""The Substitute page."""

from ssud_core.ui import shell
from ssud_core.ui.substitute import page

shell.run("Substitute", page.show)
