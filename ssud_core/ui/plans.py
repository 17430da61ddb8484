"""The controls that say how a run is to parse. The address keeps them, for each page by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from ssud_core.base.settings import DEFAULT_K, SUGGESTED_MODELS, Settings
from ssud_core.errors import ModelError
from ssud_core.methods import METHODS, RECIPES, method_of
from ssud_core.model.hub import layer_count
from ssud_core.running.serving import is_restricted, offered_models
from ssud_core.ui import checks, controls, naming, settings_menu, shell
from ssud_core.ui.kept import Kept
from ssud_core.ui.link import View, is_allowed_model

_MAX_MODELS = 4


@dataclass(frozen=True)
class Plan:
    settings: tuple[Settings, ...]
    """For each model."""
    ks: Sequence[int] | None
    layers: Sequence[int] | None


def choose(view: View, page: str, *, several_models: bool = False) -> Plan:
    """To be drawn in a horizontal container. What was not chosen here follows Explore, or the method."""
    chosen = Kept(f"{page}.method", view.method, checks.one_of(*METHODS))

    def keep(name: str) -> None:
        chosen.set(view, naming.variants()[name].name)
        view.recipe = name if name in RECIPES else view.recipe

    method = chosen.get(view)
    binding = shell.bound(chosen.name, naming.variant(method, view.recipe), keep)
    st.selectbox(
        "Method", list(naming.variants()), format_func=naming.choice, help=naming.method_help(), width=270, **binding
    )
    options = method_of(method, view.recipe).options
    ks = _ks(view, page, method) if "k" in options else None
    layers = _layers(view, page) if "layer" in options else None
    models = [view.model]
    if "model" in options:
        settings_menu.model_settings(view)
        models += _other_models(view, page) if several_models else []
    return Plan(tuple(dict.fromkeys(view.settings(method, model=model) for model in models)), ks, layers)


def _ks(view: View, page: str, method: str) -> list[int]:
    usual = METHODS[method]
    kept = Kept(f"{page}.k", tuple(usual.default_ks), checks.several(checks.number(0, DEFAULT_K), DEFAULT_K + 1))
    ks = st.multiselect(
        "Values of k",
        range(DEFAULT_K + 1),
        placeholder=str(usual.default_k),
        help=f"{controls.K_HELP} Only the largest costs time.",
        width=190,
        **kept.bound(view),
    )
    return sorted(ks) or [usual.default_k]


def _layers(view: View, page: str) -> list[int] | None:
    try:
        depth = layer_count(view.model)
    except ModelError:  # running the model will say why it cannot be found
        depth = 0
    kept: Kept[tuple[int, ...]] = Kept(f"{page}.layers", (), checks.several(checks.number(1, 999), 999))
    # A layer that was chosen for a deeper model stays in view, and the run refuses it by name.
    offered = sorted({*range(1, depth + 1), *kept.get(view)})
    why = f"{controls.LAYER_HELP} All come from one pass."
    return (
        sorted(st.multiselect("Layers", offered, placeholder="default", help=why, width=150, **kept.bound(view)))
        or None
    )


def _other_models(view: View, page: str) -> list[str]:
    kept: Kept[tuple[str, ...]] = Kept(f"{page}.models", (), checks.several(is_allowed_model, _MAX_MODELS - 1))

    def keep(names: list[str]) -> None:
        kept.set(view, list(dict.fromkeys(filter(None, (settings_menu.allowed(name, "") for name in names)))))

    others = list(kept.get(view))
    st.multiselect(
        "Other models",
        list(dict.fromkeys([*(name for name in offered_models() if name != view.model), *others])),
        format_func=lambda name: name.split("/")[-1] if name in SUGGESTED_MODELS else name,
        max_selections=_MAX_MODELS - 1,
        accept_new_options=not is_restricted(),
        placeholder="none",
        help="Each is run in turn, and gets its own rows in the tables and its own line in the charts.",
        width=200,
        **shell.bound(kept.name, others, keep),
    )
    return others
