"""The Compare page."""

from ssud_core.ui import shell
from ssud_core.ui.compare import page

shell.run("Compare", page.show)
