"""`python -m ssud_core` is the `ssud` command."""

import sys

from ssud_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
