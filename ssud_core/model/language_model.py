"""A loaded language model: the one narrow interface to torch and transformers."""

import contextlib
import copy
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import torch
from torch import Tensor

from ssud_core.base.models import ModelSpec
from ssud_core.errors import ModelError, first_line
from ssud_core.model.architectures import no_attention, no_output_head, not_a_language_model, wrong_shape
from ssud_core.model.blocking import Blocking
from ssud_core.model.devices import DTYPES, after_batch, batch_pieces, choose_device, is_out_of_memory
from ssud_core.model.fast import Base, Change, FastPass, RecordingPass
from ssud_core.model.finite import FiniteWatch
from ssud_core.model.hub import ModelFiles, no_tokenizer
from ssud_core.model.intervention import Intervention
from ssud_core.model.passes import PackedPass, Pass, StockPass
from ssud_core.model.pieces import Encoding, Vocabulary
from ssud_core.model.stack import Stack, bert_stack, read_weights
from ssud_core.model.tokenizer import read_tokenizer
from ssud_core.sentence import Sentence
from ssud_core.syntax.written import WrittenWords

T = TypeVar("T")


def _transformers() -> Any:
    """Imported only where it is needed: that takes seconds."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@contextlib.contextmanager
def _loading(files: ModelFiles) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # each weight format fails in its own way
        kind = "causal" if files.is_causal else "masked"
        raise ModelError(
            f"Cannot load {files.name} as a {kind} language model: {first_line(error).rstrip('.:')}. "
            "Check that its files are whole and belong together."
        ) from error


def _stock_network(files: ModelFiles, dtype: torch.dtype, spec: ModelSpec) -> Any:
    transformers = _transformers()
    auto = transformers.AutoModelForCausalLM if files.is_causal else transformers.AutoModelForMaskedLM
    options = {"attn_implementation": "eager", "trust_remote_code": False}  # no other gives attention weights
    if spec.is_trained:
        network, loading = auto.from_pretrained(
            files.folder, dtype=dtype, output_loading_info=True, ignore_mismatched_sizes=True, **options
        )
    else:
        config = transformers.AutoConfig.from_pretrained(files.folder, trust_remote_code=False)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(spec.untrained)
            network, loading = auto.from_config(config, dtype=torch.float32, **options).to(dtype), {}
    # transformers fills in at random what is missing or does not fit, which would give nonsense silently.
    if mismatched := loading.get("mismatched_keys"):
        raise wrong_shape(*min(mismatched))
    missing = sorted(loading.get("missing_keys", ()))
    if in_layers := [name for name in missing if name.startswith(f"{network.base_model_prefix}.")]:
        raise ValueError(f"it lacks {in_layers[0]!r}")
    if missing:
        raise no_output_head(files.name)
    network.config.use_cache = False
    return network.eval().requires_grad_(False)


def _watched(network: Any, watch: FiniteWatch) -> Any:
    """A NaN in any layer's attention or states reaches the last states."""

    def see_states(_module: Any, _inputs: Any, output: Any) -> None:
        watch.see(output[0])

    def see_logits(_module: Any, _inputs: Any, output: Any) -> None:
        watch.see_logits(output.logits)

    network.base_model.register_forward_hook(see_states)
    network.register_forward_hook(see_logits)
    return network


class LanguageModel:
    """It has a `stack` if it is of the BERT family, and otherwise transformers' own `network`."""

    def __init__(self, files: ModelFiles, device: torch.device, dtype: torch.dtype, spec: ModelSpec) -> None:
        self.name, self.layers, self.is_causal = files.name, files.layers, files.is_causal
        self.device, self.dtype, self.is_accelerated = device, dtype, device.type != "cpu"
        self.stack: Stack | None = None
        self.network: Any = None
        self._files, self._watch = files, FiniteWatch()
        self._intervention = Intervention(spec.whole, files)
        with _loading(files):
            config = json.loads((files.folder / "config.json").read_bytes())
            tokenizer = read_tokenizer(files.folder, config) if files.in_bert_family and not files.is_causal else None
            if tokenizer is None:
                tokenizer = _transformers().AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
            if files.in_bert_family and not files.is_causal:
                self.stack = _stack(files, config, device, dtype, spec, self._watch)
            else:
                self.network = _watched(_stock_network(files, dtype, spec).to(device), self._watch)
            self.tokenizer: Any = tokenizer
            self.vocabulary = self._vocabulary()
            if self.network:
                self._check_attention()
        self.batch_pieces = batch_pieces(device)  # by the memory that the weights have left

    @classmethod
    def load(
        cls, files: ModelFiles, *, device: str = "auto", precision: str = "fp32", spec: ModelSpec | None = None
    ) -> "LanguageModel":
        """Without `spec`, the model as its files have it."""
        return cls(files, choose_device(device), DTYPES[precision], spec or ModelSpec(files.name))

    def under(self, intervention: Intervention) -> "LanguageModel":
        """A copy that shares the weights."""
        changed = copy.copy(self)
        changed._intervention = intervention
        return changed

    def written(self, sentence: Sentence) -> WrittenWords:
        """The words for this model to read, which carry its cuts to every sentence that is made from them."""
        return replace(WrittenWords.of(sentence), cuts=self._intervention.cuts(sentence))

    def blocking(self, encodings: Sequence[Encoding], *, predicts: bool = False) -> Blocking:
        return Blocking(encodings, self._intervention.silenced, self._files.shape, self.device, predicts=predicts)

    def _vocabulary(self) -> Vocabulary:
        tokenizer = self.tokenizer
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise no_tokenizer(self.name)
        if tokenizer.mask_token is None and not self.is_causal:
            raise not_a_language_model(self.name, "it has no mask token")
        start = _start_token(tokenizer, self.name) if self.is_causal else None
        positions = self.stack.max_pieces if self.stack else _positions(self.network)
        vocabulary = Vocabulary(tokenizer, min(positions, tokenizer.model_max_length), start)
        embedded = self.stack.vocabulary_size if self.stack else len(self.network.get_input_embeddings().weight)
        # A special token that was added later, as for padding, does no harm: no text gives it.
        used = {*vocabulary.frame, *([] if self.is_causal else [vocabulary.mask]), tokenizer.unk_token_id}
        if set(range(embedded, len(tokenizer))) - (vocabulary.special_ids - used):
            raise ModelError(
                f"The tokenizer of {self.name} has {len(tokenizer):,} pieces, and the model has embeddings for only "
                f"{embedded:,}. Save the model's own tokenizer beside it, or resize its embeddings."
            )
        return vocabulary

    def _check_finite(self) -> None:
        if self._watch.is_finite:
            return
        if self.dtype == torch.float32:
            raise ModelError(
                f"{self.name} gives values that are not finite (NaN or infinity), even in fp32. Its weights are "
                "damaged, or its training diverged. Choose another checkpoint."
            )
        precision = next(name for name, dtype in DTYPES.items() if dtype == self.dtype)
        raise ModelError(
            f"{self.name} gives values that are not finite (NaN or infinity) in {precision}. "
            "Choose fp32 (--precision), which is also the default on the CPU (--device)."
        )

    def _check_attention(self) -> None:
        """Some architectures have no attention, or pool pieces, or attend within a window."""
        ids = torch.tensor([self.vocabulary.encode(["a", "b", "c"]).ids], device=self.device)
        layers = getattr(self.network.base_model(ids, output_attentions=True), "attentions", None) or ()
        if [getattr(layer, "shape", ())[2:] for layer in layers] != [(ids.shape[1],) * 2] * self.layers:
            raise no_attention(self.name)
        self._check_finite()
        if self.is_causal and any(layer.triu(1).any() for layer in layers):
            raise not_a_language_model(self.name, "it is saved as causal, but attends to later words")

    def checked(self, sentence: Sentence) -> Sentence:
        """Refuse a sentence that is too long; note one whose words are not in the vocabulary."""
        self.vocabulary.encode(WrittenWords.of(sentence))
        words = [sentence.words[position].reading for position in sentence.content]
        if 2 * sum(map(self.vocabulary.hardly_knows, words)) > len(words):
            return sentence.with_notes(
                f"{self.name} hardly knows these words, so the result means little. Choose a model for their language."
            )
        return sentence

    def start(self, encodings: Sequence[Encoding]) -> Pass:
        if self.stack is None:
            return StockPass(self.network, encodings, self.device, self.blocking(encodings))
        return PackedPass(self.stack, encodings, self.device, self.blocking(encodings))

    def start_recording(self, encodings: Sequence[Encoding]) -> RecordingPass:
        assert self.stack
        return RecordingPass(self.stack, encodings, self.device, self.blocking(encodings))

    def start_fast(self, changes: Sequence[Change]) -> FastPass:
        assert self.stack
        return FastPass(self.stack, changes, self.device)

    def bases(self, encodings: Sequence[Encoding], depth: int) -> list[Base]:
        """What the fast approximation starts from, up to layer `depth`."""
        batches = self.in_batches(encodings, lambda batch: self.start_recording(encodings[batch]).bases(depth))
        return [base for _, bases in batches for base in bases]

    def in_batches(
        self, encodings: Sequence[Encoding], work: Callable[[slice], T], size: Callable[[Encoding], int] = len
    ) -> Iterator[tuple[slice, T]]:
        """Do `work` on runs of `encodings`, halving the batch for good when memory runs out.

        A batch in which the model gave a value that is not finite is refused.
        """
        start = 0
        while start < len(encodings):
            stop, pieces = start + 1, size(encodings[start])
            while stop < len(encodings) and pieces + size(encodings[stop]) <= self.batch_pieces:
                pieces += size(encodings[stop])
                stop += 1
            self._watch.reset()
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
            self._check_finite()
            after_batch(self.device)
            yield slice(start, stop), result
            start = stop

    def membership(self, encodings: Sequence[Encoding]) -> Tensor:
        """1 where a piece belongs to a word: [sentences, most words, most pieces]."""
        longest = max(map(len, encodings))
        owners = [encoding.owners + (-1,) * (longest - len(encoding)) for encoding in encodings]
        words = torch.arange(max(encoding.word_count for encoding in encodings), device=self.device)
        membership = (torch.tensor(owners, device=self.device)[:, None, :] == words[:, None]).float()
        for row, encoding in enumerate(encodings):
            for word, place in encoding.shared:
                membership[row, word, place] = 1
        return membership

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


def _stack(
    files: ModelFiles,
    config: dict[str, Any],
    device: torch.device,
    dtype: torch.dtype,
    spec: ModelSpec,
    watch: FiniteWatch,
) -> Stack:
    weights = read_weights(files.folder) if spec.is_trained else _stock_network(files, dtype, spec).state_dict()
    try:
        return bert_stack(config, files.shape, weights, device, dtype, watch)
    except KeyError as error:
        if str(error.args[0]).startswith("cls."):
            raise no_output_head(files.name) from error
        raise ValueError(f"it lacks {error}") from error


def _positions(network: Any) -> int:
    # Models after RoBERTa number their positions from just after the padding index.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    reserved = 0 if padding is None else padding + 1
    return int(getattr(network.config, "max_position_embeddings", sys.maxsize) - reserved)
