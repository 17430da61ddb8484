"""Where the app's scripts and assets are: inside an installed wheel, or in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


def asset(name: str) -> str:
    return (APP_FOLDER / "assets" / name).read_text(encoding="utf-8")
