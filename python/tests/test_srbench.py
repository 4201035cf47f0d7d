import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.base import clone

ENTRY = runpy.run_path(str(Path(__file__).parents[2] / "srbench/experiment/methods/gradlaw/regressor.py"))


@pytest.fixture(scope="module")
def fitted():
    X = np.random.default_rng(0).uniform(-2, 2, (200, 2))
    estimator = clone(ENTRY["est"])
    estimator.random_state, estimator.max_time = 7, 3600
    return estimator.fit(X, X[:, 0] + np.sin(3 * X[:, 1])), X


def test_the_model_is_named_by_position_and_counted_in_full(fitted):
    estimator, X = fitted
    assert ENTRY["model"](estimator) == "x0 + sin(3*x1)"
    assert ENTRY["model"](estimator, X=pd.DataFrame(X, columns=["x1", "x0"])) == "x1 + sin(3*x0)"
    assert ENTRY["complexity"](estimator) == 6


def test_every_member_of_the_population_works_alone(fitted):
    estimator, X = fitted
    population = ENTRY["get_population"](estimator)
    assert [ENTRY["complexity"](member) for member in population] == sorted(set(estimator.front_["size"]))
    for member in population:
        function = sympy.lambdify(sympy.symbols("x0 x1"), sympy.sympify(ENTRY["model"](member)))
        np.testing.assert_allclose(member.predict(X), function(*X.T), atol=1e-12)
    assert ENTRY["complexity"](ENTRY["get_best_solution"](estimator)) == 6
