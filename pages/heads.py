"""The Attention heads page."""

from ssud_core.ui import shell
from ssud_core.ui.heads import page

shell.run("Attention heads", page.show)
