"""The Item sets page."""

from ssud_core.ui import shell
from ssud_core.ui.item_sets import page

shell.run("Item sets", page.show)
