"""A model of the BERT family as plain functions of its weights, so that its layers can be run one at a time.

Importing transformers takes longer than importing torch, and these models need nothing from it.
"""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from ssud_core.base.models import ModelShape
from ssud_core.model.architectures import wrong_shape
from ssud_core.model.finite import FiniteWatch
from ssud_core.model.weight_files import weight_files

Module = Callable[[Tensor], Tensor]
Weights = Mapping[str, Tensor]

_CPU_ROWS = 640
"""A layer's widest step takes at most this many rows at a time: more spill from the cache and cost page faults."""
_WORDS, _DECODER = "embeddings.word_embeddings.weight", "cls.predictions.decoder"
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
    vocabulary_size: int
    watch: FiniteWatch
    """It sees each layer's output and the head's. A pass shows it what its attention is made of."""


def read_weights(folder: Path) -> Weights:
    """Safetensors are mapped and not read, so a run pays only for the layers that it uses."""
    weights: dict[str, Tensor] = {}
    for path in weight_files(folder):
        is_safe = path.suffix == ".safetensors"
        weights |= safetensors.torch.load_file(path) if is_safe else torch.load(path, "cpu", weights_only=True)
    return weights


def bert_stack(
    config: Mapping[str, Any],
    shape: ModelShape,
    weights: Weights,
    device: torch.device,
    dtype: torch.dtype,
    watch: FiniteWatch,
) -> Stack:
    """Raises KeyError for a weight that is missing, and ValueError for sizes that do not go together."""
    named = {_as_in_bert(name): tensor for name, tensor in weights.items()}
    if config.get("tie_word_embeddings", True):
        _tie(named, _WORDS, f"{_DECODER}.weight")
    _tie(named, "cls.predictions.bias", f"{_DECODER}.bias")
    placed: Module = functools.cache(lambda weight: weight.detach().to(device, dtype))  # tied weights stay one
    activate = _activation(config.get("hidden_act") or config.get("activation") or "gelu")
    is_roberta = config["model_type"] not in ("bert", "distilbert")
    pieces, width, heads = len(named[_WORDS]), shape.width or named[_WORDS].shape[1], shape.heads
    if not heads or width % heads:
        raise ValueError(f"its config.json gives no number of attention heads that divides its width of {width}")

    def tensor(name: str, *sizes: int) -> Tensor:
        if named[name].shape != sizes:
            raise wrong_shape(name, named[name].shape, sizes)
        return placed(named[name])

    def table(name: str) -> Tensor:
        return tensor(name, len(named[name]), width)

    def linear(name: str, outputs: int = width, inputs: int = width) -> Module:
        weight, bias = tensor(f"{name}.weight", outputs, inputs), tensor(f"{name}.bias", outputs)
        return functools.partial(functional.linear, weight=weight, bias=bias)

    def norm(name: str) -> Module:
        weight, bias = tensor(f"{name}.weight", width), tensor(f"{name}.bias", width)
        small = float(config.get("layer_norm_eps", 1e-12))
        return lambda states: functional.layer_norm(states, weight.shape, weight, bias, small)

    def block(name: str) -> Block:
        wide = len(named[f"{name}.intermediate.dense.weight"])
        widen, second_norm = linear(f"{name}.intermediate.dense", outputs=wide), norm(f"{name}.output.LayerNorm")
        return Block(
            query=linear(f"{name}.attention.self.query"),
            key=linear(f"{name}.attention.self.key"),
            value=linear(f"{name}.attention.self.value"),
            output=linear(f"{name}.attention.output.dense"),
            first_norm=norm(f"{name}.attention.output.LayerNorm"),
            widen=lambda states: activate(widen(states)),
            narrow=linear(f"{name}.output.dense", inputs=wide),
            second_norm=lambda states: watch.see(second_norm(states)),
        )

    words, first_norm = table(_WORDS), norm("embeddings.LayerNorm")
    # The RoBERTa family numbers its positions from just after the padding index.
    reserved = config.get("pad_token_id", 1) + 1 if is_roberta else 0
    positions = table("embeddings.position_embeddings.weight")[reserved:]
    segment = 0 if config["model_type"] == "distilbert" else table("embeddings.token_type_embeddings.weight")[0]
    dense, last_norm = linear("cls.predictions.transform.dense"), norm("cls.predictions.transform.LayerNorm")
    decode, activate_head = linear(_DECODER, outputs=pieces), _activation("gelu") if is_roberta else activate
    return Stack(
        embed=lambda ids, places: first_norm(words[ids] + segment + positions[places]),
        blocks=[block(f"encoder.layer.{n}") for n in range(shape.layers)],
        head=lambda states: watch.see_logits(decode(last_norm(activate_head(dense(states))))),
        attention_heads=heads,
        max_pieces=len(positions),
        vocabulary_size=pieces,
        watch=watch,
    )


def _tie(named: dict[str, Tensor], one: str, other: str) -> None:
    """As in transformers, either stands in for the other, and a checkpoint that holds both keeps both."""
    for present, absent in ((one, other), (other, one)):
        if present in named:
            named.setdefault(absent, named[present])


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
