"""A model of the BERT family as plain functions of its weights, so that its layers can be run one at a time.

Importing transformers takes longer than importing torch, and these models need nothing from it.
"""

import functools
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

Module = Callable[[Tensor], Tensor]
Weights = Mapping[str, Tensor]

_CPU_ROWS = 640
"""A layer's widest step takes at most this many rows at a time: more spill from the cache and cost page faults."""
_AS_IN_BERT = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin": ".self.query",
    r"\.k_lin": ".self.key",
    r"\.v_lin": ".self.value",
    r"\.out_lin": ".output.dense",
    r"\.sa_layer_norm": ".attention.output.LayerNorm",
    r"\.ffn\.lin1": ".intermediate.dense",
    r"\.ffn\.lin2": ".output.dense",
    r"\.output_layer_norm": ".output.LayerNorm",
    r"^(vocab_transform|lm_head\.dense)": "cls.predictions.transform.dense",
    r"^(vocab_|lm_head\.)layer_norm": "cls.predictions.transform.LayerNorm",
    r"^(vocab_projector|lm_head\.decoder)": "cls.predictions.decoder",
    r"^lm_head\.": "cls.predictions.",
}
"""The family's members differ mostly in what they call their weights."""


@dataclass(frozen=True)
class Block:
    query: Module
    key: Module
    value: Module
    output: Module
    first_norm: Module
    widen: Module
    narrow: Module
    second_norm: Module

    def finish(self, mixed: Tensor, states: Tensor) -> Tensor:
        """The layer's output for any rows, from their mixed values and the layer's input: [rows, width]."""
        states = self.first_norm(self.output(mixed).add_(states))
        for part in states.chunk(1 + len(states) // _CPU_ROWS if states.is_cpu else 1):
            part.add_(self.narrow(self.widen(part)))
        return self.second_norm(states)


@dataclass(frozen=True)
class Stack:
    embed: Callable[[Tensor, Tensor], Tensor]
    """From pieces and their places in their sentences."""
    blocks: list[Block]
    head: Module
    attention_heads: int
    max_pieces: int


def read_weights(folder: Path) -> Weights:
    """Safetensors are mapped and not read, so a run pays only for the layers that it uses."""
    weights: dict[str, Tensor] = {}
    is_safe = any(folder.glob("model.safetensors*"))
    whole = folder / ("model.safetensors" if is_safe else "pytorch_model.bin")
    index = whole.with_name(f"{whole.name}.index.json")
    is_sharded = index.exists() and not whole.exists()
    for name in set(json.loads(index.read_bytes())["weight_map"].values()) if is_sharded else [whole.name]:
        path = folder / name
        weights |= safetensors.torch.load_file(path) if is_safe else torch.load(path, "cpu", weights_only=True)
    return weights


def bert_stack(config: Mapping[str, Any], weights: Weights, device: torch.device, dtype: torch.dtype) -> Stack:
    """Raises KeyError for a weight that is missing."""
    named = {_as_in_bert(name): tensor for name, tensor in weights.items()}
    tensor = functools.cache(lambda name: named[name].detach().to(device, dtype))
    activate = _activation(config.get("hidden_act") or config.get("activation") or "gelu")
    is_roberta = config["model_type"] not in ("bert", "distilbert")

    def linear(name: str) -> Module:
        return functools.partial(functional.linear, weight=tensor(f"{name}.weight"), bias=tensor(f"{name}.bias"))

    def norm(name: str) -> Module:
        weight, bias, small = tensor(f"{name}.weight"), tensor(f"{name}.bias"), config.get("layer_norm_eps", 1e-12)
        return lambda states: functional.layer_norm(states, weight.shape, weight, bias, small)

    def block(name: str) -> Block:
        widen = linear(f"{name}.intermediate.dense")
        return Block(
            query=linear(f"{name}.attention.self.query"),
            key=linear(f"{name}.attention.self.key"),
            value=linear(f"{name}.attention.self.value"),
            output=linear(f"{name}.attention.output.dense"),
            first_norm=norm(f"{name}.attention.output.LayerNorm"),
            widen=lambda states: activate(widen(states)),
            narrow=linear(f"{name}.output.dense"),
            second_norm=norm(f"{name}.output.LayerNorm"),
        )

    words, first_norm = tensor("embeddings.word_embeddings.weight"), norm("embeddings.LayerNorm")
    # The RoBERTa family numbers its positions from just after the padding index.
    reserved = config.get("pad_token_id", 1) + 1 if is_roberta else 0
    positions = tensor("embeddings.position_embeddings.weight")[reserved:]
    segment = 0 if config["model_type"] == "distilbert" else tensor("embeddings.token_type_embeddings.weight")[0]
    dense, last_norm = linear("cls.predictions.transform.dense"), norm("cls.predictions.transform.LayerNorm")
    decoder = words if config.get("tie_word_embeddings", True) else tensor("cls.predictions.decoder.weight")
    bias = tensor("cls.predictions.decoder.bias" if "cls.predictions.decoder.bias" in named else "cls.predictions.bias")
    activate_head = _activation("gelu") if is_roberta else activate
    return Stack(
        embed=lambda ids, places: first_norm(words[ids] + segment + positions[places]),
        blocks=[block(f"encoder.layer.{n}") for n in range(config.get("num_hidden_layers") or config["n_layers"])],
        head=lambda states: functional.linear(last_norm(activate_head(dense(states))), decoder, bias),
        attention_heads=config.get("num_attention_heads") or config["n_heads"],
        max_pieces=len(positions),
    )


def _as_in_bert(name: str) -> str:
    for pattern, replacement in _AS_IN_BERT.items():
        name = re.sub(pattern, replacement, name)
    return name


def _activation(name: str) -> Module:
    """It may overwrite its input."""
    activation: Module = torch.ops.aten.gelu_
    if name != "gelu":
        from transformers.activations import ACT2FN

        activation = ACT2FN[name]
    return activation
