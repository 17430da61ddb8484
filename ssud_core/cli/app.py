"""`ssud app`"""

import argparse
import os
import runpy
import socket
import sys

from ssud_core.base.resources import APP_FOLDER
from ssud_core.base.settings import check_range
from ssud_core.errors import SettingError
from ssud_core.running.serving import warm_up


def run(arguments: argparse.Namespace) -> int:
    options = ["--server.address", arguments.host]
    check_range("The port", arguments.port or 1, 1, 65_535)
    try:
        family = socket.AF_INET6 if ":" in arguments.host else socket.AF_INET
        socket.create_server((arguments.host, arguments.port or 0), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SettingError(f"Cannot listen on {arguments.host}:{arguments.port or ''} ({reason}).") from error
    if arguments.port:
        options += ["--server.port", str(arguments.port)]
    if arguments.no_browser:
        options += ["--server.headless", "true"]
    if arguments.host in ("0.0.0.0", "::"):  # or Streamlit asks an outside service for this computer's address
        options += ["--browser.serverAddress", socket.gethostname()]
    warm_up()  # while the server starts and the browser opens
    # Everything else, telemetry off included, is in .streamlit/config.toml beside the script.
    # Streamlit is run as a program, since only the pages import it.
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")
    return 0
