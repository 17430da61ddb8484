"""What a model's configuration says about it, so that one that cannot be read is refused before its weights come."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ssud_core.base.models import ModelShape
from ssud_core.errors import ModelError

Configuration = Mapping[str, Any]

_BERT_KINDS = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")
_CAUSAL_KINDS = ("gpt2", "gpt_neox", "llama")
_PARTIAL_ATTENTION = ("longformer", "funnel", "perceiver", "reformer")
_CAUSAL_CLASS = re.compile("(ForCausalLM|(?<!With)LMHeadModel)$")  # XLMWithLMHeadModel is masked
_TASK_CLASS = re.compile("For(.*Classification|QuestionAnswering.*|MultipleChoice)$")
_OUTPUT_HEAD = re.compile("predictions|lm_head|vocab_|pred_layer|decoder|mlm")


def in_bert_family(config: Configuration) -> bool:
    """Whether the model's layers can be run one at a time, which `--fast` needs."""
    return config.get("model_type") in _BERT_KINDS and not config.get("is_decoder")


def is_causal(config: Configuration) -> bool:
    """Whether each piece sees only those before it."""
    named = any(map(_CAUSAL_CLASS.search, config.get("architectures") or ()))
    return named or config.get("model_type") in _CAUSAL_KINDS


def shape_of(name: str, config: Configuration) -> ModelShape:
    """Refuses what shows at a glance, with no import of transformers."""
    kind, positions = config.get("model_type"), str(config.get("position_embedding_type") or "absolute")
    if config.get("is_encoder_decoder"):
        raise ModelError(f"{name} is an encoder-decoder model. Choose a masked or a causal language model.")
    # transformers builds these with plain positions, and says nothing.
    if positions.startswith("relative_key") or (kind in _BERT_KINDS and positions != "absolute"):
        raise ModelError(f"{name} has {positions} positions, which transformers does not run. Choose another model.")
    classes = config.get("architectures") or []
    if not isinstance(classes, list) or not all(isinstance(each, str) for each in classes):
        raise not_a_language_model(name, "the architectures in its config.json are not a list of names")
    layers = _size(config, "num_hidden_layers", "n_layers", "n_layer", "num_layers")
    heads = _size(config, "num_attention_heads", "n_heads", "n_head", "num_heads")
    width = _size(config, "hidden_size", "dim", "n_embd", "d_model")
    if layers is None:
        raise not_a_language_model(name, "its config.json gives no number of layers")
    return ModelShape(layers, heads, width)


def _size(config: Configuration, *keys: str) -> int | None:
    return next((size for key in keys if isinstance(size := config.get(key), int) and size > 0), None)


def check_readable(name: str, config: Configuration, tensors: Callable[[], Iterable[str] | None]) -> None:
    """The closer look that is worth taking before a download. `tensors` gives the weights' names, if it can."""
    kind, classes = config.get("model_type"), config.get("architectures") or ()
    if kind not in _BERT_KINDS + _CAUSAL_KINDS:
        import transformers
        from transformers.models.auto import modeling_auto as auto

        known = auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES if is_causal(config) else auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
        if not isinstance(kind, str) or kind not in known:
            raise not_a_language_model(name, f"transformers has none of the type {kind}")
        if kind in _PARTIAL_ATTENTION or not hasattr(transformers.AutoConfig.for_model(kind), "num_attention_heads"):
            raise no_attention(name)
    if classes and all(map(_TASK_CLASS.search, classes)):
        raise not_a_language_model(name, f"it is a {classes[0]}")
    # Some models that call themselves a bare BertModel do hold an output head.
    if not is_causal(config) and not any(each.endswith("ForMaskedLM") for each in classes):
        names = tensors()
        if names and not any(_OUTPUT_HEAD.search(each) and "discriminator" not in each for each in names):
            raise no_output_head(name)


def not_a_language_model(name: str, why: str) -> ModelError:
    return ModelError(f"{name} is not a masked language model, nor a causal one: {why}.")


def no_output_head(name: str) -> ModelError:
    return not_a_language_model(name, "it has no output head to predict words with")


def no_attention(name: str) -> ModelError:
    return ModelError(f"{name} does not give, at every layer, the attention between every two pieces.")


def wrong_shape(tensor: str, found: Iterable[int], expected: Iterable[int]) -> ValueError:
    return ValueError(f"{tensor} has the shape {list(found)}, and its config.json calls for {list(expected)}")
