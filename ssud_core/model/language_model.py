"""A loaded masked language model: the one narrow interface to torch and transformers."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch
import transformers
from torch import Tensor

from ssud_core.errors import ModelError, first_line
from ssud_core.model.devices import DTYPES, batch_pieces, choose_device, is_out_of_memory
from ssud_core.model.hub import ModelFiles
from ssud_core.model.passes import PackedPass, Pass, StockPass
from ssud_core.model.pieces import Encoding, Vocabulary
from ssud_core.model.stack import bert_stack
from ssud_core.sentence import Sentence

T = TypeVar("T")


class LanguageModel:
    def __init__(self, network: Any, tokenizer: Any, *, name: str, device: torch.device) -> None:
        self.name = name
        self.device = device
        self.network = network.eval().requires_grad_(False).to(device)
        self.layers: int = network.config.num_hidden_layers
        self.is_accelerated = device.type != "cpu"
        self.batch_pieces = batch_pieces(device)
        self.stack = bert_stack(network)
        # The RoBERTa family numbers its positions from just after the padding index.
        reserved = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(network.config, "max_position_embeddings", tokenizer.model_max_length) - reserved
        self.vocabulary = Vocabulary(tokenizer, min(positions, tokenizer.model_max_length))

    @classmethod
    def load(cls, files: ModelFiles, *, device: str = "auto", precision: str = "fp32") -> "LanguageModel":
        chosen = choose_device(device)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
            network, loading = transformers.AutoModelForMaskedLM.from_pretrained(
                files.folder,
                attn_implementation="eager",  # the others return no attention weights
                dtype=DTYPES[precision],
                output_loading_info=True,
                trust_remote_code=False,
            )
        except Exception as error:  # each weight format fails in its own way
            raise ModelError(f"Cannot load {files.name} as a masked language model: {first_line(error)}") from error
        # transformers fills in a missing output head at random, which would give nonsense silently.
        if loading["missing_keys"] or tokenizer.mask_token is None or network.config.is_encoder_decoder:
            raise ModelError(f"{files.name} is not a masked language model: it cannot fill in a masked word.")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ModelError(f"{files.name} has no tokenizer files. Save the tokenizer beside the weights.")
        model = cls(network, tokenizer, name=files.name, device=chosen)
        if model.stack is None and not model._shows_attention():
            raise ModelError(f"{files.name} does not give, at every layer, the attention between every two pieces.")
        return model

    def _shows_attention(self) -> bool:
        """Some architectures have no attention, or pool pieces, or attend within a window."""
        ids = torch.tensor([self.vocabulary.encode(["a", "b", "c"]).ids], device=self.device)
        layers = getattr(self.network.base_model(ids, output_attentions=True), "attentions", None) or ()
        return [getattr(layer, "shape", ())[2:] for layer in layers] == [(ids.shape[1],) * 2] * self.layers

    def checked(self, sentence: Sentence) -> Sentence:
        """Refuse a sentence that is too long; note one whose words are not in the vocabulary."""
        self.vocabulary.encode(sentence.readings)
        words = [sentence.words[position].reading for position in sentence.content]
        if 2 * sum(map(self.vocabulary.hardly_knows, words)) > len(words):
            return sentence.with_notes(
                f"{self.name} hardly knows these words, so the tree means little. Choose a model for their language."
            )
        return sentence

    def start(self, encodings: Sequence[Encoding]) -> Pass:
        if self.stack is None:
            return StockPass(self.network, encodings, self.device)
        return PackedPass(self.stack, encodings, self.device)

    def in_batches(
        self, encodings: Sequence[Encoding], work: Callable[[slice], T], size: Callable[[Encoding], int] = len
    ) -> Iterator[tuple[slice, T]]:
        """Do `work` on runs of `encodings`, halving the batch for good when memory runs out."""
        start = 0
        while start < len(encodings):
            stop, pieces = start + 1, size(encodings[start])
            while stop < len(encodings) and pieces + size(encodings[stop]) <= self.batch_pieces:
                pieces += size(encodings[stop])
                stop += 1
            try:
                with torch.inference_mode():
                    result = work(slice(start, stop))
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if stop - start == 1:
                    raise ModelError(
                        f"The {self.device.type} device has too little free memory for one sentence. "
                        "Free some, or choose another device or a smaller model."
                    ) from error
                self.batch_pieces = pieces // 2
                continue
            yield slice(start, stop), result
            start = stop

    def membership(self, encodings: Sequence[Encoding]) -> Tensor:
        """1 where a piece belongs to a word: [sentences, most words, most pieces]."""
        longest = max(map(len, encodings))
        owners = [encoding.owners + (-1,) * (longest - len(encoding)) for encoding in encodings]
        words = torch.arange(max(map(max, owners)) + 1, device=self.device)
        return (torch.tensor(owners, device=self.device)[:, None, :] == words[:, None]).float()

    def predict(self, encodings: Sequence[Encoding]) -> Tensor:
        """Log probabilities at every mask of a batch, in reading order: [masks, vocabulary]."""
        run, mask = self.start(encodings), self.vocabulary.mask
        rows = torch.cat([group.rows.repeat_interleave(group.ids.shape[1]) for group in run.groups])
        sentences = rows[torch.cat([group.ids.flatten() for group in run.groups]) == mask]
        return run.logits(mask)[sentences.argsort(stable=True)].float().log_softmax(-1)


def word_states(run: Pass, membership: Tensor) -> Tensor:
    """Each word as the mean of its pieces at the current layer: [sentences, most words, width]."""
    means = membership / membership.sum(-1, keepdim=True).clamp(min=1)
    states = run.states()
    words = means.new_zeros(*means.shape[:2], states[0].shape[-1])
    for group, pieces in zip(run.groups, states, strict=True):
        words[group.rows] = means[group.rows, :, : pieces.shape[1]] @ pieces.float()
    return words
