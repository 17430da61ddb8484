"""The Item sets page."""

from ssud_core.ui import item_sets, shell

shell.run("Item sets", item_sets.show)
