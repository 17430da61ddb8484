"""What a model's tokenizer makes of a text, without loading torch or the weights."""

import functools
from collections.abc import Hashable
from pathlib import Path

from tokenizers import Tokenizer

from ssud_core.model.hub import ModelFiles


@functools.lru_cache(maxsize=4)
def _tokenizer(path: Path, revision: str) -> Tokenizer | None:
    try:
        tokenizer: Tokenizer = Tokenizer.from_file(str(path))
    except Exception:  # it raises nothing narrower; an old model has no such file
        return None
    tokenizer.no_truncation()
    return tokenizer


def input_identity(files: ModelFiles, text: str) -> Hashable:
    """Equal for texts that become the same pieces, as they may by case, accents or unknown words."""
    tokenizer = _tokenizer(files.folder / "tokenizer.json", files.revision)
    return tuple(tokenizer.encode(text, add_special_tokens=False).ids) if tokenizer else text
