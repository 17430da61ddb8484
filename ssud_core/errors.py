"""What can go wrong for a user. Each message is one line that names the cause and the remedy."""


class SSUDError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(SSUDError):
    """A sentence, file or table that cannot be used as it is."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message if line is None else f"Line {line}: {message}")
        self.line = line


class SettingError(SSUDError, ValueError):
    """An option that is out of range, unknown, or does not apply."""


class ModelError(SSUDError):
    """A model, tagger or fitted file that cannot be found or used."""


class AlreadyReported(SSUDError):
    """Every sentence of a run failed, and each failure has been shown."""


def first_line(error: BaseException) -> str:
    """Another library's error, cut down to fit into one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def excerpt(text: str, width: int = 40) -> str:
    """A user's value, quoted and short enough for a message."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


def described(value: object) -> str:
    """An argument of the wrong kind, for a message."""
    return f"the text {excerpt(value)}" if isinstance(value, str) else excerpt(repr(value))[1:-1]
