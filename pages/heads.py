"""The Attention heads page."""

from ssud_core.ui import heads, shell

shell.run("Attention heads", heads.show)
