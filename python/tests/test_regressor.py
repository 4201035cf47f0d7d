import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from gradlaw import GradlawRegressor, _native, simplify

ROOT = Path(__file__).parents[2]


def command(*arguments):
    program = Path(sys.executable).with_name("gradlaw")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=True).stdout.strip()


# A small bound on size lets work, and not the clock, end the fits on these tables of noise.
@parametrize_with_checks([GradlawRegressor(max_time=3600, patience=1, max_size=5)])
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_has_every_option_of_the_library_with_its_default():
    estimator, defaults = GradlawRegressor(), json.loads(_native.default_options())
    assert estimator._options() | {"unit": []} == defaults
    own = {"max_time", "random_state", "group", "n_searches", "n_jobs", "warm_start"}
    assert estimator.get_params().keys() - own == defaults.keys() - {"seconds", "seed"}


def test_finds_a_law_in_the_names_of_the_columns(fitted, motion):
    m, v = sympy.symbols("m v")
    assert (fitted.equation_, fitted.sympy()) == ("m*v**2/2", m * v**2 / 2)
    assert fitted.latex() == r"\textrm{energy} = \frac{m \, v^{2}}{2}"
    assert fitted.front_.query("chosen")["size"].item() == 7
    assert "<mfrac>" in fitted._repr_mimebundle_()["text/html"] and "<svg" in fitted.report(*motion)
    np.testing.assert_allclose(fitted.predict(motion[0]), motion[1])


def test_another_equation_can_be_chosen(fitted, motion):
    assert np.ptp(fitted.choose(size=1, target=-1).predict(motion[0])) == 0


def test_several_targets_get_one_equation_each(motion):
    X, energy = motion
    y = pd.DataFrame({"energy": energy, "momentum": X["m"] * X["v"]})
    fitted = GradlawRegressor(unit={"m": "kg", "v": "m/s", "energy": "J", "momentum": "N s"}).fit(X, y)
    assert fitted.equation_ == ["m*v**2/2", "m*v"]
    np.testing.assert_allclose(fitted.predict(X), y)


def test_a_form_gives_constants_with_errors(motion):
    constants = GradlawRegressor(form="k*m*v**n", start={"k": 1, "n": 1}).fit(*motion).constants_
    assert dict(zip(constants["name"], constants["value"], strict=True)) == pytest.approx({"k": 0.5, "n": 2})
    assert (constants["standard_error"] < 1e-9).all()


def test_works_in_pipelines_and_parallel_searches(motion):
    pipeline = make_pipeline(FunctionTransformer(np.sqrt), GradlawRegressor())
    assert cross_val_score(pipeline, *motion, cv=2, n_jobs=2) == pytest.approx([1, 1])
    grid = GridSearchCV(GradlawRegressor(), {"max_size": [1, 20]}, cv=2, n_jobs=2).fit(*motion)
    assert grid.best_params_ == {"max_size": 20}


def test_a_pickle_predicts_the_same_in_a_fresh_process(fitted):
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).predict([[2.0, 3.0]])[0])"
    assert subprocess.check_output([sys.executable, "-Wignore", "-c", script], input=pickle.dumps(fitted)) == b"9.0\n"


def test_models_move_between_python_and_the_command(fitted, tmp_path):
    fitted.save(tmp_path / "python.json")
    assert command("show", tmp_path / "python.json", "--format=sympy") == "m*v**2/2"
    command("fit", ROOT / "examples/spring.csv", "--save", tmp_path / "command.json")
    loaded, table = GradlawRegressor.load(tmp_path / "command.json"), pd.read_csv(ROOT / "examples/spring.csv")
    X, y = table.drop(columns="period"), table["period"]
    assert loaded.score(X, y) > 0.999999
    assert loaded.set_params(warm_start=True).fit(X, y).equation_ == "2*pi*sqrt(mass/stiffness)"


@pytest.mark.parametrize(
    "options",
    [{"max_time": -1}, {"max_time": float("nan")}, {"method": "magic"}, {"threads": -1}, {"n_searches": 0}],
)
def test_a_bad_option_is_a_value_error_that_names_it(options, motion):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} is"):
        GradlawRegressor(**options).fit(*motion)


def test_a_failed_fit_leaves_no_equation_under_the_new_names(fitted, motion):
    X = motion[0].set_axis(["p", "q"], axis=1)
    with pytest.raises(ValueError):
        fitted.fit(X.assign(p=np.nan), motion[1])
    with pytest.raises(NotFittedError):
        fitted.predict(X)


def test_an_arrays_columns_are_those_of_a_table_without_a_header(tmp_path):
    x = np.random.default_rng(0).uniform(1, 5, (30, 2))
    GradlawRegressor().fit(x, 3 * x[:, 1]).save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("1.5,10\n2.5,20\n")
    assert command("predict", tmp_path / "model.json", tmp_path / "new.csv").endswith("2.5,20,60.0")


def test_ctrl_c_keeps_the_best_so_far(lawless):
    estimator = GradlawRegressor(max_time=3600, patience=1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    # The timer's thread can run only if the fit has released the GIL.
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(*lawless)
    assert "interrupted" in estimator.summary()
    assert np.isfinite(estimator.predict(lawless[0])).all()


@pytest.mark.parametrize("imports", ["import torch; from gradlaw import *", "from gradlaw import *"])
def test_lives_beside_the_users_torch(imports):
    pytest.importorskip("torch", reason="needs a full PyTorch", exc_type=Exception)
    script = f"""{imports}
print(GradlawRegressor().fit([[1], [2], [3], [4]], [2, 8, 18, 32]).equation_)
import torch
x = torch.tensor(3.0, requires_grad=True)
(x * x).backward()
print(x.grad.item(), torch.get_num_threads(), torch.cuda.has_magma)"""
    # Whether torch has MAGMA is asked of its CUDA part, so it shows that this is not hidden.
    alone = "import torch; print(torch.get_num_threads(), torch.cuda.has_magma)"
    settings = subprocess.check_output([sys.executable, "-c", alone], text=True)
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"2*x0**2\n6.0 {settings}"


def test_simplifies_text():
    assert simplify("a*x + a*y") == "a*(x + y)"


def test_the_readmes_example_runs(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == "m*v**2/2\n"
