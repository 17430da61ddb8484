"""docs/method.md as slow, literal loops over stock transformers, to check the product against."""

import numpy as np
import torch
import transformers

from ssud_core.model.hub import locate


def stock(name):
    """transformers' own network and tokenizer."""
    folder = locate(name).folder
    network = transformers.AutoModelForMaskedLM.from_pretrained(folder, attn_implementation="eager")
    return network.eval().requires_grad_(False), transformers.AutoTokenizer.from_pretrained(folder)


def word_attention(network, tokenizer, words, layer, recipe):
    """[heads, words, words]"""
    pieces = [tokenizer.encode(f" {word}" if i else word, add_special_tokens=False) for i, word in enumerate(words)]
    ids = [tokenizer.cls_token_id, *(piece for word in pieces for piece in word), tokenizer.sep_token_id]
    with torch.no_grad():
        heads = network(torch.tensor([ids]), output_attentions=True).attentions[layer - 1][0, :, 1:-1, 1:-1].numpy()
    spans = np.split(np.arange(len(ids) - 2), np.cumsum([len(word) for word in pieces])[:-1])
    merged = np.zeros((len(heads), len(words), len(words)))
    for head, matrix in enumerate(heads):
        if recipe == "published":
            matrix = matrix / matrix.sum(0)
        for i, rows in enumerate(spans):
            for j, columns in enumerate(spans):
                block = matrix[np.ix_(rows, columns)]
                merged[head, i, j] = block.mean(1).sum() if recipe == "published" else block.sum(1).mean()
            if recipe == "published" and len(rows) > 1:
                merged[head, i] /= merged[head, i].sum()
    return merged


def scores(network, tokenizer, words, substitutes, layer, recipe):
    result = np.zeros((len(words), len(words)))
    for i in range(len(words)):
        variants = [words, *([*words[:i], other, *words[i + 1 :]] for other in substitutes[i])]
        total = sum(word_attention(network, tokenizer, variant, layer, recipe).sum(0) for variant in variants)
        total = total / total.sum(1, keepdims=True)
        result[i] = total[:, i] if recipe == "published" else total[i]
    return result


def best_pieces(network, tokenizer, words, position, count):
    text = " ".join([*words[:position], tokenizer.mask_token, *words[position + 1 :]])
    ids = tokenizer.encode(text)
    with torch.no_grad():
        best = network(torch.tensor([ids])).logits[0, ids.index(tokenizer.mask_token_id)].softmax(-1).topk(count)
    return [tokenizer.decode([piece]).strip() for piece in best.indices], best.values.tolist()
