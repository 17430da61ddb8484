"""The parts of a model of the BERT family, so that its layers can be run one at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ssud_core.model.hub import in_bert_family

Module = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Block:
    """One layer of the BERT family, as the modules that transformers loaded."""

    query: Module
    key: Module
    value: Module
    output: Module
    first_norm: Module
    widen: Module
    narrow: Module
    second_norm: Module


@dataclass(frozen=True)
class Stack:
    embed: Module
    blocks: list[Block]
    head: Module
    attention_heads: int


def bert_stack(network: Any) -> Stack | None:
    """The network's parts, if it is of the BERT family, whose layers `PackedPass` can run."""
    config, base = network.config, network.base_model
    if not in_bert_family(config.to_dict()):
        return None
    if config.model_type == "distilbert":
        blocks = [
            Block(
                layer.attention.q_lin, layer.attention.k_lin, layer.attention.v_lin, layer.attention.out_lin,
                layer.sa_layer_norm, torch.nn.Sequential(layer.ffn.lin1, layer.ffn.activation),
                layer.ffn.lin2, layer.output_layer_norm,
            )
            for layer in base.transformer.layer
        ]  # fmt: skip
        head = torch.nn.Sequential(
            network.vocab_transform, network.activation, network.vocab_layer_norm, network.vocab_projector
        )
    else:
        blocks = [
            Block(
                layer.attention.self.query, layer.attention.self.key, layer.attention.self.value,
                layer.attention.output.dense, layer.attention.output.LayerNorm,
                layer.intermediate, layer.output.dense, layer.output.LayerNorm,
            )
            for layer in base.encoder.layer
        ]  # fmt: skip
        head = network.cls if config.model_type == "bert" else network.lm_head
    return Stack(base.embeddings, blocks, head, config.num_attention_heads)
