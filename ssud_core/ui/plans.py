"""The controls that say how a run is to parse. The address keeps them, for each page by itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from ssud_core.base.models import SUGGESTED_MODELS
from ssud_core.base.settings import DEFAULT_K, INTERVENTIONS, OF_THE_MODEL, Settings
from ssud_core.errors import ModelError
from ssud_core.io.text import TextOptions
from ssud_core.methods import METHODS, RECIPES, variant_name, variants
from ssud_core.methods.base import Method
from ssud_core.model.hub import layer_count
from ssud_core.running.run import Plan, with_controls
from ssud_core.running.serving import is_restricted, offered_models
from ssud_core.ui import checks, controls, naming, settings_menu, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.offered import is_allowed_model
from ssud_core.ui.view import View

_MAX_MODELS = 4


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What some input lets a user choose. No other control is shown."""

    has_trees: bool = True
    has_surprisal: bool = False
    """Then the method must run a model, and there is one tree for each sentence."""
    text_options: Collection[str] = ()
    several_models: bool = True
    first_models: Sequence[str] = ()
    """To be run before the chosen ones."""
    control: int | None = None
    """The seed with which each model is run untrained as well."""
    cut: str = ""
    silence: str = ""
    """These two stand in place of Explore's, whose positions mean nothing in other sentences."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Options that the input sets for itself."""


def choose(view: View, page: str, needs: Needs) -> Plan:
    """To be drawn in a horizontal container. What was not chosen here follows Explore, or the method."""
    method = _method(view, page, needs) if needs.has_trees else None
    options = method.options if method else OF_THE_MODEL
    ks = _ks(view, page, method, needs) if method and "k" in options else None
    layers = _layers(view, page, needs) if "layer" in options else None
    settings_menu.model_settings(view, {*(options - needs.fixed.keys() - INTERVENTIONS), *needs.text_options})
    models = [*needs.first_models, view.settings.model]
    if "model" in options and needs.several_models:
        models += _other_models(view, page)
    interventions = {"cut": needs.cut, "silence": needs.silence}
    if any(interventions.values()) and "model" not in options:
        shell.remark("This method runs no language model, so there is nothing to cut or silence.")
    if method:
        settings = [view.settings_for(method.name, model=model, **needs.fixed, **interventions) for model in models]
    else:
        chosen = Settings(**{name: getattr(view.settings, name) for name in options})
        settings = [replace(chosen, model=model, cut=needs.cut, silence=needs.silence) for model in models]
    text = view.text_options if needs.text_options else TextOptions()
    return Plan(with_controls(settings, needs.control), ks, layers, text)


def _method(view: View, page: str, needs: Needs) -> Method:
    kept = Kept(f"{page}.method", view.settings.method, checks.one_of(*METHODS))
    offered = {name: each for name, each in variants().items() if "model" in each.options or not needs.has_surprisal}

    def keep(name: str) -> None:
        kept.set(view, offered[name].name)
        if name in RECIPES:
            view.change(recipe=name)

    chosen = variant_name(kept.get(view), view.settings.recipe)
    if chosen not in offered:
        chosen = view.choice
    binding = shell.bound(kept.name, chosen, keep)
    st.selectbox("Method", list(offered), format_func=naming.option, help=naming.method_help(), width=310, **binding)
    return offered[chosen]


def _ks(view: View, page: str, method: Method, needs: Needs) -> list[int]:
    kept = Kept(f"{page}.k", tuple(method.default_ks), checks.several(checks.number(0, DEFAULT_K), DEFAULT_K + 1))
    if needs.has_surprisal:
        binding = shell.bound("one-k", min(kept.get(view), default=method.default_k), lambda k: kept.set(view, [k]))
        return [st.selectbox("Substitutes, k", range(DEFAULT_K + 1), help=controls.K_HELP, width=130, **binding)]
    ks = st.multiselect(
        "Values of k",
        range(DEFAULT_K + 1),
        placeholder=str(method.default_k),
        help=f"{controls.K_HELP} Only the largest costs time.",
        width=190,
        **kept.bound(view),
    )
    return sorted(ks) or [method.default_k]


def _layers(view: View, page: str, needs: Needs) -> list[int] | None:
    try:
        depth = layer_count(view.settings.model)
    except ModelError:  # running the model will say why it cannot be found
        depth = 0
    kept: Kept[tuple[int, ...]] = Kept(f"{page}.layers", (), checks.several(checks.number(1, 999), 999))
    # A layer that was chosen for a deeper model stays in view, and the run refuses it by name.
    offered = sorted({*range(1, depth + 1), *kept.get(view)})
    if needs.has_surprisal:
        binding = shell.bound(
            "one-layer", min(kept.get(view), default=None), lambda n: kept.set(view, [n] if n else [])
        )
        layer = st.selectbox(
            "Layer", offered, None, placeholder="default", help=controls.LAYER_HELP, width=130, **binding
        )
        return [layer] if layer else None
    why = f"{controls.LAYER_HELP} All come from one pass."
    layers = st.multiselect("Layers", offered, placeholder="default", help=why, width=150, **kept.bound(view))
    return sorted(layers) or None


def _other_models(view: View, page: str) -> list[str]:
    kept: Kept[tuple[str, ...]] = Kept(f"{page}.models", (), checks.several(is_allowed_model, _MAX_MODELS - 1))

    def keep(names: list[str]) -> None:
        kept.set(view, list(dict.fromkeys(filter(None, (settings_menu.allowed(name, "") for name in names)))))

    others = list(kept.get(view))
    st.multiselect(
        "Other models",
        list(dict.fromkeys([*(name for name in offered_models() if name != view.settings.model), *others])),
        format_func=lambda name: name.split("/")[-1] if name in SUGGESTED_MODELS else name,
        max_selections=_MAX_MODELS - 1,
        accept_new_options=not is_restricted(),
        placeholder="none",
        help="Each is run in turn, and gets its own rows in the tables and its own line in the charts.",
        width=200,
        **shell.bound(kept.name, others, keep),
    )
    return others
