"""The baseline for speed: stock transformers in float32, one word at a time, with no tag check.

It only runs the model. Merging pieces and decoding, which the product pays for, cost it nothing.
"""

from typing import Any

import torch
import transformers

from ssud_core import Sentence
from ssud_core.base.models import DEFAULT_MODEL
from ssud_core.model.hub import locate
from ssud_core.readout.recipes import PUBLISHED
from ssud_core.substitution.search import why_not_substituted


def stock_model(attention: str = "eager") -> tuple[Any, Any]:
    """bert-base and its tokenizer. Only eager attention can be returned."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = locate(DEFAULT_MODEL).folder
    network = transformers.AutoModelForMaskedLM.from_pretrained(folder, attn_implementation=attention)
    return network.eval(), transformers.AutoTokenizer.from_pretrained(folder)


@torch.inference_mode()
def plain_loop(network: Any, tokenizer: Any, sentence: Sentence, k: int) -> None:
    forms = sentence.forms
    for position, word in enumerate(sentence.words):
        if why_not_substituted(word, PUBLISHED, "en"):
            continue
        masked = tokenizer(
            " ".join([*forms[:position], tokenizer.mask_token, *forms[position + 1 :]]), return_tensors="pt"
        )
        logits = network(**masked).logits[masked.input_ids == tokenizer.mask_token_id][0]
        candidates = tokenizer.convert_ids_to_tokens(logits.topk(k + 10).indices.tolist())
        texts = [
            " ".join(filler if other == position else forms[other] for other in sentence.content)
            for filler in [word.form, *[candidate for candidate in candidates if candidate.isalpha()][:k]]
        ]
        network.base_model(**tokenizer(texts, padding=True, return_tensors="pt"), output_attentions=True)
