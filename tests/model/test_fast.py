"""The fast approximation against its definition, written with whole matrices."""

import pytest
import torch

from ssud_core.model.fast import Change, recomputed
from ssud_core.model.hub import locate
from ssud_core.model.language_model import LanguageModel

WORDS = "the old dog saw a small cat in the yard and ran after it".split()


def by_definition(stack, encoding, base, place, piece):
    """Each layer's attention, and the changed piece's last state. Pieces not yet chosen are the base's."""
    ids, places = torch.tensor(encoding.ids), torch.arange(len(encoding))
    old, new = (stack.embed(each, places) for each in (ids, ids.where(places != place, piece)))

    def layer(block, states):
        query, key, value = (
            p(states).unflatten(1, (2, -1)).transpose(0, 1) for p in (block.query, block.key, block.value)
        )
        attention = (query @ key.mT / query.shape[-1] ** 0.5).softmax(-1)
        return attention, block.finish((attention @ value).transpose(0, 1).flatten(1), states)

    layers = []
    for number, block in enumerate(stack.blocks, 1):
        (_, old), (attention, new) = layer(block, old), layer(block, new)
        chosen = base.nearest[place, : recomputed(len(ids), number / 2)]  # the default layer of three
        assert chosen[0] == place
        assert len(chosen) < len(ids) - 2
        new = old.index_copy(0, chosen, new[chosen])
        layers.append(attention)
    return layers, new[place]


def test_patched_attention_and_predictions_are_those_of_whole_matrices(tiny, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "index_copy_", None)  # which older versions of torch lack on MPS
    model = LanguageModel.load(locate(tiny), device="cpu")
    encodings = [model.vocabulary.encode(words) for words in (WORDS, WORDS[2:])]
    bases = model.bases(encodings, model.layers)
    cases = [(0, 3, 2000), (1, 1, 3000), (0, 14, 4000)]
    run = model.start_fast([Change(bases[n], place, piece) for n, place, piece in cases])
    expected = [by_definition(model.stack, encodings[n], bases[n], *change) for n, *change in cases]
    for layer in range(model.layers):
        for group, attention in zip(run.groups, run.attend(), strict=True):
            whole = torch.stack([expected[row][0][layer] for row in group.rows])
            identity = torch.eye(attention.pieces).expand(len(whole), 1, -1, -1)
            torch.testing.assert_close(attention.received(identity), whole, atol=2e-5, rtol=0)
            torch.testing.assert_close(attention.paid(identity), whole.mT, atol=2e-5, rtol=0)
    logits = model.stack.head(torch.stack([state for _, state in expected]))
    torch.testing.assert_close(run.logits(), logits, atol=2e-4, rtol=0)


@pytest.mark.parametrize("kind", ["bert", "electra", "fast"])
def test_no_empty_group_goes_on(tiny, tiny_model, kind):
    model = LanguageModel.load(locate(tiny_model(kind) if kind == "electra" else tiny), device="cpu")
    encodings = [model.vocabulary.encode(words) for words in (WORDS, WORDS[2:], WORDS[::-1])]
    changes = [Change(base, 1, 2000) for base in model.bases(encodings, 3)] if kind == "fast" else None
    some, every = (model.start_fast(changes) if changes else model.start(encodings) for _ in range(2))
    some.attend()
    some.keep(torch.tensor([False, False, True]))
    assert [group.rows.tolist() for group in some.groups] == [[2]]
    some.attend(), every.attend(), every.attend()
    focus = model.membership(encodings)[:, 0]
    torch.testing.assert_close(some.word_state(focus, alone=True)[2], every.word_state(focus, alone=False)[2])
    some.keep(torch.zeros(3, dtype=torch.bool))
    assert some.groups == []
