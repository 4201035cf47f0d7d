import pickle

import numpy as np
import pandas as pd
import pytest
import sympy

from gradlaw import GradlawRegressor

STARTS = {"a": 3.1, 'b"\\\né': 8.4, "c": 5.2}


@pytest.fixture(scope="module")
def decays():
    X = pd.DataFrame({"sample": np.repeat(list(STARTS), 15), "t": np.tile(np.linspace(0, 7, 15), 3)})
    return X, X["sample"].map(STARTS) * np.exp(-0.37 * X["t"]) + np.random.default_rng(0).normal(0, 0.03, 45)


@pytest.fixture(scope="module")
def grouped(decays):
    return GradlawRegressor(max_time=3600, patience=1).fit(*decays)


def test_a_column_of_text_becomes_the_groups(grouped, decays):
    table = grouped.groups_.query("name == 'A'")
    assert grouped.name_ == "Exponential decay" and list(grouped.constants_["name"]) == ["k"]
    assert list(table["label"]) == list(STARTS)
    np.testing.assert_allclose(table["value"], list(STARTS.values()), atol=0.08)
    assert pickle.loads(pickle.dumps(grouped)).score(*decays) > 0.999 and "<svg" in grouped.report(*decays)


def test_an_unknown_label_has_no_value(grouped):
    new = pd.DataFrame({"t": [0.0, 0.0], "sample": pd.Categorical(["C", "z"])})
    assert np.isnan(grouped.predict(new)).tolist() == [False, True]
    assert grouped.predict_interval(new)["curve_low"].isna().tolist() == [False, True]
    assert grouped.solve_for("t", [2.6], {"sample": "c"})["estimate"].item() == pytest.approx(1.87, abs=0.05)


def test_exports_take_the_label(grouped, decays):
    X, space = decays[0], {}
    exec(grouped.export("python"), space)
    np.testing.assert_allclose(space["predict"](X["t"], X["sample"]), grouped.predict(X), rtol=1e-12)
    assert np.isnan(space["predict"](1.0, "z"))
    of_c = grouped.sympy().subs({sympy.Symbol("sample"): sympy.Symbol("c"), sympy.Symbol("t"): 0})
    assert float(of_c.args[-1][0]) == pytest.approx(5.2, abs=0.08)


def test_numbers_are_groups_if_the_user_says_so(decays):
    X = decays[0].assign(sample=np.repeat([1, 2, 3], 15))
    for options in ({"group": "sample", "form": "top*exp(-k*t)"}, {"form": "top[sample]*exp(-k*t)"}):
        fitted = GradlawRegressor(**options).fit(X, decays[1])
        assert list(fitted.constants_["name"]) == ["k"] and fitted.score(X, decays[1]) > 0.999


def test_labels_that_do_not_matter_are_left_out(motion):
    X = motion[0].assign(lab=["north", "south"] * 60)
    fitted = GradlawRegressor().fit(X, motion[1])
    assert fitted.equation_ == "m*v**2/2" and fitted.groups_.empty and fitted.score(X, motion[1]) == pytest.approx(1)
