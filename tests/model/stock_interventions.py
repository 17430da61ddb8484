"""Cuts and silenced heads in stock transformers, by a mask or a hook: the oracle for ours."""

import contextlib
import math
import re

import torch
import transformers

from ssud_core.model.hub import describe

_ATTENTION = re.compile(r"\.(\d+)\.(attn|self_attn|attention\.self)$|(?:transformer\.layer|layers)\.(\d+)\.attention$")
_PROJECTION = re.compile(
    r"\.(\d+)\.(attn\.c_proj|self_attn\.o_proj|attention\.dense|attention\.output\.dense|attention\.out_lin)$"
)


class Stock:
    def __init__(self, model):
        files = describe(model)
        auto = transformers.AutoModelForCausalLM if files.is_causal else transformers.AutoModelForMaskedLM
        self.network = auto.from_pretrained(files.folder, attn_implementation="eager").eval().requires_grad_(False)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
        self.is_causal, self.heads = files.is_causal, files.shape.heads

    def encode(self, words):
        """The pieces of the words with spaces between, and each word's places among them."""
        ids, places = [self.tokenizer.bos_token_id if self.is_causal else self.tokenizer.cls_token_id], []
        for number, word in enumerate(words):
            pieces = self.tokenizer.encode(f" {word}" if number else word, add_special_tokens=False)
            places.append(list(range(len(ids), len(ids) + len(pieces))))
            ids += pieces
        return ids if self.is_causal else [*ids, self.tokenizer.sep_token_id], places

    def run(self, ids, rows=(), columns=(), cut_in=None, silenced=()):
        """With no `cut_in` heads, the cut is the model's own 4-D mask."""
        plain = torch.zeros(1, 1, len(ids), len(ids))
        if self.is_causal:
            plain = torch.full_like(plain, -1e9).triu(1)
        cut = plain.clone()
        for row in rows:
            cut[..., row, columns] = -1e9
        with contextlib.ExitStack() as hooks:
            for name, module in self.network.named_modules():
                if cut_in and (found := _ATTENTION.search(name)):
                    layer = int(found[1] or found[3]) + 1
                    mask = torch.cat([cut if (layer, n + 1) in cut_in else plain for n in range(self.heads)], 1)
                    hooks.enter_context(module.register_forward_pre_hook(_masking(mask), with_kwargs=True))
                if found := _PROJECTION.search(name):
                    heads = [head - 1 for layer, head in silenced if layer == int(found[1]) + 1]
                    hooks.enter_context(module.register_forward_pre_hook(_zeroing(heads, self.heads)))
            return self.network(torch.tensor([ids]), attention_mask=plain if cut_in else cut, output_attentions=True)

    def bits(self, words, cut=None, cut_in=None, silenced=()):
        """Of each word. `cut` is two positions."""
        ids, places = self.encode(words)
        rows, columns = (places[cut[0]], places[cut[1]]) if cut else ([], [])
        if self.is_causal:
            rows = rows and [rows[0] - 1, *rows]
            logs = self.run(ids, rows, columns, cut_in, silenced).logits[0].log_softmax(-1)
            return [-sum(float(logs[place - 1, ids[place]]) for place in word) / math.log(2) for word in places]
        found = []
        for word in places:
            nats = 0
            for place in word:
                masked = [self.tokenizer.mask_token_id if place <= at <= word[-1] else n for at, n in enumerate(ids)]
                nats -= float(
                    self.run(masked, rows, columns, cut_in, silenced).logits[0, place].log_softmax(-1)[ids[place]]
                )
            found.append(nats / math.log(2))
        return found


def _masking(mask):
    def hook(_module, arguments, options):
        if "attention_mask" in options:
            return arguments, options | {"attention_mask": mask}
        return (arguments[0], mask, *arguments[2:]), options

    return hook


def _zeroing(heads, count):
    def hook(_module, arguments):
        mixed = arguments[0].unflatten(-1, (count, -1)).clone()
        mixed[..., heads, :] = 0
        return (mixed.flatten(-2),)

    return hook
