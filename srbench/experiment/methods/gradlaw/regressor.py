"""gradlaw's entry in SRBench."""

import copy
from typing import Any

import pandas as pd

from gradlaw import GradlawRegressor

# A benchmark measures the search, so no named law competes.
est = GradlawRegressor(threads=1, catalogue="none")

# There is nothing to tune.
hyper_params: list[dict[str, Any]] = [{}]

# An equation in standardised units is never converted back, and centring destroys products.
eval_kwargs = {"scale_x": False, "scale_y": False}


def complexity(est: GradlawRegressor) -> int:
    """Every operator, constant and variable: `x + sin(3*y)` is 6."""
    front: pd.DataFrame = est.front_
    return int(front.loc[front["chosen"], "size"].item())


def model(est: GradlawRegressor, X: pd.DataFrame | None = None) -> str:
    """The equation for sympy. The columns of `X` name its inputs, by position."""
    found = est.models_[0]
    if isinstance(X, pd.DataFrame):
        found = found.with_names([str(name) for name in X.columns])
    return found.export("sympy")


def get_population(est: GradlawRegressor) -> list[GradlawRegressor]:
    """One regressor for each size on the front."""
    front: pd.DataFrame = est.front_
    return [copy.copy(est).choose(int(size)) for size in front["size"].unique()]


def get_best_solution(est: GradlawRegressor) -> GradlawRegressor:
    return est
