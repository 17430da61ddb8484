"""What the fitted recipe and the head ensembles found out about the attention heads."""

import numpy as np
import streamlit as st

from ssud_core.io.fitted import read_fitted, shipped_path
from ssud_core.methods import METHODS
from ssud_core.methods.ensembles import ensemble_rows
from ssud_core.ui import charts, plain
from ssud_core.ui.view import View


def show(view: View) -> None:
    if path := shipped_path("tuned", view.settings.model):
        fitted = read_fitted(path, "tuned")
        st.subheader("The weights of the recipe tuned", anchor=False)
        st.caption(
            "Self-taught on raw text, with no gold trees. Each head has two: a positive one is evidence for an edge."
        )
        weights = fitted.arrays["weights"]
        layers, heads = (
            [f"{name} {n}" for n in range(1, count + 1)]
            for name, count in zip(("layer", "head"), weights.shape[1:], strict=True)
        )
        for column, title, matrix in zip(st.columns(2), ("On the attention", "On its logarithm"), weights, strict=True):
            with column:
                st.markdown(f"**{title}**")
                name = f"tuned weights {title.lower()}".replace(" ", "-")
                charts.heatmap(matrix, layers, name, top=float(np.abs(matrix).max()), signed=True, columns=heads)
    if path := shipped_path("ensembles", view.settings.model):
        fitted = read_fitted(path, "ensembles")
        st.subheader("Each relation's heads", anchor=False)
        plain.text(
            f"The method ensembles. {METHODS['ensembles'].supervision} Heads are written layer-head, each set with how "
            f"often it points at the right word in {fitted.source}."
        )
        plain.table(ensemble_rows(fitted.arrays))
