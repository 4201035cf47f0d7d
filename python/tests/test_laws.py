import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from gradlaw import GradlawRegressor


def saturation(conc, top, half):
    return top * conc / (half + conc)


@pytest.fixture(scope="module")
def assay():
    X = pd.DataFrame({"conc": np.linspace(1, 12, 12)}, index=range(100, 112))
    return X, saturation(X["conc"], 9, 7) + np.random.default_rng(1).normal(0, 0.12, 12)


def test_a_named_form_has_scipys_constants_and_intervals(assay):
    X, y = assay
    fitted = GradlawRegressor(form="Michaelis-Menten").fit(X, y)
    (top, half), covariance = optimize.curve_fit(saturation, X["conc"], y, p0=[9, 7])
    assert fitted.name_ == "Michaelis-Menten" and list(fitted.constants_["name"]) == ["Vmax", "Km"]
    np.testing.assert_allclose(fitted.constants_["value"], [top, half], rtol=1e-5)

    slopes = np.column_stack([X["conc"] / (half + X["conc"]), -top * X["conc"] / (half + X["conc"]) ** 2])
    width = stats.t.ppf(0.95, 10) * np.sqrt(np.einsum("ij,jk,ik->i", slopes, covariance, slopes))
    bands = fitted.predict_interval(X, level=0.9)
    assert bands.index.equals(X.index)
    np.testing.assert_allclose(bands["curve_high"] - bands["predicted"], width, rtol=1e-4)


def test_an_input_is_read_back_given_the_others(motion):
    X, energy = motion
    fitted = GradlawRegressor(form="a*m*v**2").fit(X, energy + np.random.default_rng(0).normal(0, 0.1, len(X)))
    estimates = fitted.solve_for("v", [9.0, 16.0], {"m": 2.0})
    assert (estimates["low"] < [3, 4]).all() and (estimates["high"] > [3, 4]).all()
    assert (estimates["high"] - estimates["low"] < 0.1).all()
    with pytest.raises(ValueError, match="also uses 'm'"):
        fitted.solve_for("v", [9.0])


def test_rivals_have_rows_probabilities_and_advice(assay):
    fitted = GradlawRegressor(max_time=3600, patience=1).fit(*assay)
    second = fitted.front_.nlargest(2, "probability").iloc[1]
    assert "Michaelis-Menten" in set(fitted.front_["name"]) and fitted.measure_next().shape == (5, 1)
    assert fitted.choose(row=second["row"]).equation_ == second["equation"]
    assert GradlawRegressor(catalogue="none").fit(*assay).front_["name"].isna().all()
