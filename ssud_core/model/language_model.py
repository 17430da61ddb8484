"""A loaded language model: the one narrow interface to torch and transformers."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch
import transformers
from torch import Tensor

from ssud_core.errors import ModelError, first_line
from ssud_core.model.architectures import no_attention, no_output_head, not_a_language_model
from ssud_core.model.devices import DTYPES, after_batch, batch_pieces, choose_device, is_out_of_memory
from ssud_core.model.hub import ModelFiles, no_tokenizer
from ssud_core.model.passes import PackedPass, Pass, StockPass
from ssud_core.model.pieces import Encoding, Vocabulary
from ssud_core.model.stack import bert_stack
from ssud_core.sentence import Sentence

T = TypeVar("T")


def _from_transformers(files: ModelFiles, dtype: torch.dtype, untrained: int | None) -> tuple[Any, Any]:
    """The network and its tokenizer."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    auto: Any = transformers.AutoModelForCausalLM if files.is_causal else transformers.AutoModelForMaskedLM
    options = {"attn_implementation": "eager", "trust_remote_code": False}  # no other gives attention weights
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        if untrained is None:
            network, loading = auto.from_pretrained(files.folder, dtype=dtype, output_loading_info=True, **options)
        else:
            config = transformers.AutoConfig.from_pretrained(files.folder, trust_remote_code=False)
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(untrained)
                network, loading = auto.from_config(config, dtype=torch.float32, **options).to(dtype), {}
    except Exception as error:  # each weight format fails in its own way
        kind = "causal" if files.is_causal else "masked"
        raise ModelError(f"Cannot load {files.name} as a {kind} language model: {first_line(error)}") from error
    # transformers fills in a missing output head at random, which would give nonsense silently.
    if loading.get("missing_keys"):
        raise no_output_head(files.name)
    network.config.use_cache = False
    return network, tokenizer


class LanguageModel:
    def __init__(self, network: Any, tokenizer: Any, *, name: str, device: torch.device, is_causal: bool) -> None:
        self.name, self.device, self.is_causal, self.tokenizer = name, device, is_causal, tokenizer
        self.network = network.eval().requires_grad_(False).to(device)
        self.layers: int = network.config.num_hidden_layers
        self.is_accelerated = device.type != "cpu"
        self.batch_pieces = batch_pieces(device)
        self.stack = bert_stack(network)
        # The RoBERTa family numbers its positions from just after the padding index.
        reserved = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(network.config, "max_position_embeddings", tokenizer.model_max_length) - reserved
        start = _start_token(tokenizer, name) if is_causal else None
        self.vocabulary = Vocabulary(tokenizer, min(positions, tokenizer.model_max_length), start)

    @classmethod
    def load(
        cls, files: ModelFiles, *, device: str = "auto", precision: str = "fp32", untrained: int | None = None
    ) -> "LanguageModel":
        """With `untrained`, the weights are drawn at random from that seed."""
        chosen = choose_device(device)
        network, tokenizer = _from_transformers(files, DTYPES[precision], untrained)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise no_tokenizer(files.name)
        if tokenizer.mask_token is None and not files.is_causal:
            raise not_a_language_model(files.name, "it has no mask token")
        model = cls(network, tokenizer, name=files.name, device=chosen, is_causal=files.is_causal)
        if model.stack is None:
            model._check_attention()
        return model

    def _check_attention(self) -> None:
        """Some architectures have no attention, or pool pieces, or attend within a window."""
        ids = torch.tensor([self.vocabulary.encode(["a", "b", "c"]).ids], device=self.device)
        layers = getattr(self.network.base_model(ids, output_attentions=True), "attentions", None) or ()
        if [getattr(layer, "shape", ())[2:] for layer in layers] != [(ids.shape[1],) * 2] * self.layers:
            raise no_attention(self.name)
        if self.is_causal and any(layer.triu(1).any() for layer in layers):
            raise not_a_language_model(self.name, "it is saved as causal, but attends to later words")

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
            after_batch(self.device)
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


def _start_token(tokenizer: Any, name: str) -> int:
    """A model with no token to open a text saw, in training, the end of the one before."""
    for token in (tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.cls_token_id):
        if token is not None:
            return int(token)
    raise ModelError(f"The tokenizer of {name} has no start token. Set bos_token in its tokenizer_config.json.")


def word_states(run: Pass, membership: Tensor) -> Tensor:
    """Each word as the mean of its pieces at the current layer: [sentences, most words, width]."""
    means = membership / membership.sum(-1, keepdim=True).clamp(min=1)
    states = run.states()
    words = means.new_zeros(*means.shape[:2], states[0].shape[-1])
    for group, pieces in zip(run.groups, states, strict=True):
        words[group.rows] = means[group.rows, :, : pieces.shape[1]] @ pieces.float()
    return words
