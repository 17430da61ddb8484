"""The Explore page, and the script that Streamlit is started on."""

from ssud_core.ui import shell
from ssud_core.ui.explore import page

shell.run("Explore", page.show)
