"""The Explore page, and the script that Streamlit is started on."""

from ssud_core.ui import explore, shell

shell.run("Explore", explore.show)
