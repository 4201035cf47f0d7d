#!/usr/bin/env python3
"""Times every feature through the command and Python, beside pandas and NumPy.

    interfaces.py [ROWS...]

Run it with the Python of .venv, after tests/run. Each figure is the best of three runs.
"""

import json
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import sympy

from gradlaw import GradlawRegressor, simplify

PROGRAM = Path(__file__).parents[1] / "target/release/gradlaw"
LAW = "x0*x1*exp(-x2/3) + x3**2"
FORM = "a*x0*x1*exp(-x2/b) + x3**c"
UNTIDY = "(a + b)**3 - (a - b)**3 + sin(a)**2 + cos(a)**2"
LAYERED = ["--method=layered", "--columns=x0,x3", "--layers=1", "--starts=8", "--refit=false"]


def seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def command(*arguments: object) -> None:
    subprocess.run([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def peak_mebibytes(*arguments: object) -> float:
    # A child's peak starts at that of the process which forks it, so a small one does.
    script = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:], stdout=-3).pid, 0)[2][2])"
    return int(subprocess.check_output([sys.executable, "-c", script, PROGRAM, *map(str, arguments)])) / 1024


def measure(rows: int, folder: Path) -> dict[str, float]:
    table, model = folder / "table.csv", folder / "model.json"
    symbols, x = sympy.symbols("x0:9"), np.random.default_rng(0).uniform(1, 5, (rows, 9))
    law = sympy.lambdify(symbols, sympy.sympify(LAW))
    y = law(*x.T)
    pd.DataFrame(x, columns=map(str, symbols)).assign(y=y).to_csv(table, index=False)

    def predict_through_pandas() -> None:
        frame = pd.read_csv(table)
        frame.assign(predicted=law(*frame.to_numpy().T[:-1])).to_csv(os.devnull, index=False)

    def fit_in_rust() -> float:
        command("fit", table, "--save", model)
        return json.loads(model.read_text())["seconds"]

    estimator = GradlawRegressor().fit(x, y)
    return {
        # A misspelt target is refused once the whole table is read.
        "read, with start-up": seconds(lambda: command("fit", table, "--target=none")),
        "pandas.read_csv": seconds(lambda: pd.read_csv(table)),
        "whole fit command": seconds(lambda: command("fit", table)),
        "its peak MiB": peak_mebibytes("fit", table),
        "fit in Rust": min(fit_in_rust() for _ in range(3)),
        "fit in Python": seconds(lambda: estimator.fit(x, y)),
        "predict command": seconds(lambda: command("predict", model, table)),
        "predict through pandas": seconds(predict_through_pandas),
        "predict in Python": seconds(lambda: estimator.predict(x)),
        "lambdified in NumPy": seconds(lambda: law(*x.T)),
        "fit command with report": seconds(lambda: command("fit", table, "--report", folder / "report.html")),
        "form, command": seconds(lambda: command("fit", table, "--form", FORM)),
        "form, Python": seconds(lambda: GradlawRegressor(form=FORM).fit(x, y)),
        "layered, command": seconds(lambda: command("fit", table, *LAYERED)),
        "export, command": seconds(lambda: command("show", model, "--format=c")),
        "export, Python": seconds(lambda: estimator.export("c")),
        "simplify, command": seconds(lambda: command("simplify", UNTIDY)),
        "simplify, Python": seconds(lambda: simplify(UNTIDY)),
        "report, Python": seconds(lambda: estimator.report(x, y)),
        "report KiB": (folder / "report.html").stat().st_size / 1024,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sizes = [int(rows) for rows in sys.argv[1:]] or [100, 100_000, 1_000_000]
        print(pd.DataFrame({rows: measure(rows, Path(folder)) for rows in sizes}).to_string(float_format="%.3g"))
