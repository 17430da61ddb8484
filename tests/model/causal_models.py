"""Small random causal models, each with GPT-2's tokenizer."""

import torch
import transformers

from ssud_core.base.models import CAUSAL_MODEL
from ssud_core.model.hub import complete, describe


def save_causal(folder, kind="gpt2", seed=0, **changes):
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(kind, vocab_size=50257, initializer_range=0.3, **sizes, **changes)
    torch.manual_seed(seed)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(complete(describe(CAUSAL_MODEL), weights=False).folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
