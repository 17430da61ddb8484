"""The `ssud` command. Each subcommand's module is imported only when it runs."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from ssud_core.cli.arguments import parse_arguments
from ssud_core.errors import AlreadyReported, SSUDError


def main(argv: Sequence[str] | None = None) -> int:
    """Exits with 0, with 1 if something was refused or skipped, and with 2 for a wrong command line."""
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    is_unheard = sys.stdout is None and arguments.command not in ("app", "fit") and arguments.output is None
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed before the start, as by >&-
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    if is_unheard:
        print("ssud: Standard output is closed. Name a file for the result with -o.", file=sys.stderr)
        return 1
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # whatever the console's own are
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        status: int = importlib.import_module(f"ssud_core.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except AlreadyReported:
        return 1
    except SSUDError as error:
        print(f"ssud: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
            print(f"ssud: {error.strerror or error}.", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # Python would try once more as it exits, and print the fault
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("ssud: Stopped.", file=sys.stderr)
        return 128 + signal.SIGINT
    return status
