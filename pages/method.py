"""The Method page."""

from ssud_core.ui import method, shell

shell.run("Method", method.show)
