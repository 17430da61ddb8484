"""The BERT family's usual tokenizers, straight from tokenizer.json, as transformers would set them up."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tokenizers

_BERT = {"unk_token": "[UNK]", "mask_token": "[MASK]", "cls_token": "[CLS]", "sep_token": "[SEP]", "pad_token": "[PAD]"}
_ROBERTA = {
    "unk_token": "<unk>",
    "mask_token": "<mask>",
    "cls_token": "<s>",
    "sep_token": "</s>",
    "pad_token": "<pad>",
}
_SPECIAL_TOKENS = {
    "bert": _BERT,
    "distilbert": _BERT,
    "roberta": _ROBERTA,
    "xlmroberta": _ROBERTA,
    "camembert": _ROBERTA,
}


class FileTokenizer:
    """Has the names of a transformers tokenizer for all that `Vocabulary` uses."""

    def __init__(self, backend: tokenizers.Tokenizer, settings: Mapping[str, Any]) -> None:
        self.backend_tokenizer = backend
        named = {role: token["content"] if isinstance(token := settings[role], dict) else token for role in _BERT}
        self.added_tokens_decoder = backend.get_added_tokens_decoder()
        added = [token.content for token in self.added_tokens_decoder.values() if token.special]
        self.all_special_tokens = [token for token in dict.fromkeys([*named.values(), *added]) if token]
        ids: dict[str, Any] = {role: backend.token_to_id(token or "") for role, token in named.items()}
        self.all_special_ids = list(map(backend.token_to_id, self.all_special_tokens))
        self.mask_token_id, self.unk_token_id = ids["mask_token"], ids["unk_token"]
        self.mask_token = None if self.mask_token_id is None else named["mask_token"]
        self.model_max_length = int(settings.get("model_max_length") or sys.maxsize)
        self._frame = ids["cls_token"], ids["sep_token"]

    def __len__(self) -> int:
        return int(self.backend_tokenizer.get_vocab_size())

    def encode(self, text: str, add_special_tokens: bool = True) -> list[int]:
        ids: list[int] = self.backend_tokenizer.encode(text, add_special_tokens=False).ids
        return [self._frame[0], *ids, self._frame[1]] if add_special_tokens else ids

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.backend_tokenizer.decode(ids, skip_special_tokens=False))

    def convert_ids_to_tokens(self, ids: Sequence[int]) -> list[str | None]:
        return list(map(self.backend_tokenizer.id_to_token, ids))


def read_tokenizer(folder: Path, config: Mapping[str, Any]) -> FileTokenizer | None:
    """None where transformers has to build it: from an older format, or with code of its own, as for Japanese."""
    settings: dict[str, Any] = {}
    for name in ("special_tokens_map.json", "tokenizer_config.json"):
        settings |= json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}
    kind = settings.get("tokenizer_class") or config.get("tokenizer_class") or config["model_type"]
    kind = kind.removesuffix("Fast").removesuffix("Tokenizer").replace("-", "").lower()
    if kind not in _SPECIAL_TOKENS or not (folder / "tokenizer.json").exists():
        return None
    backend = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    backend.no_truncation()
    backend.no_padding()
    # Where the two files disagree, transformers follows the settings.
    if _SPECIAL_TOKENS[kind] is _BERT:
        backend.normalizer = tokenizers.normalizers.BertNormalizer(
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
            strip_accents=settings.get("strip_accents"),
            lowercase=settings.get("do_lower_case", True),
        )
    elif kind == "roberta":
        backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(settings.get("add_prefix_space", False))
    tokenizer = FileTokenizer(backend, _SPECIAL_TOKENS[kind] | settings)
    return None if None in tokenizer.all_special_ids else tokenizer
