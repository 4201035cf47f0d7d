#!/usr/bin/env python3
"""Times every feature through the command, Rust and Python, beside pandas and NumPy.

    interfaces.py [ROWS...]

Run it with the Python of .venv, after tests/run. Each figure is the median of five runs, with seeds 0 to 4.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import sympy

from gradlaw import GradlawRegressor, simplify

ROOT = Path(__file__).parents[1]
PROGRAM = ROOT / "target/release/gradlaw"
LAW = "x0*x1*exp(-x2/3) + x3**2"
FORM = "a*x0*x1*exp(-x2/b) + x3**c"
UNTIDY = "(a + b)**3 - (a - b)**3 + sin(a)**2 + cos(a)**2"
LAYERED = {"method": "layered", "layers": 1, "starts": 8, "refit": False}


def seconds(work: Callable[[int], object]) -> float:
    return statistics.median(timeit.timeit(partial(work, seed), number=1) for seed in range(5))


def command_seconds(arguments: list[object]) -> float:
    return seconds(lambda seed: command(*arguments, *[f"--seed={seed}"] * (arguments[0] == "fit")))


def command(*arguments: object) -> None:
    subprocess.run([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def peak_mebibytes(*arguments: object) -> float:
    # A child's peak starts at that of the process which forks it, so a small one does.
    script = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:], stdout=-3).pid, 0)[2][2])"
    return int(subprocess.check_output([sys.executable, "-c", script, PROGRAM, *map(str, arguments)])) / 1024


def in_rust(table: Path) -> dict[str, float]:
    bench = ["cargo", "bench", "--quiet", "--bench=library", "--", table, FORM, UNTIDY]
    return json.loads(subprocess.check_output(bench, cwd=ROOT))


def measure(rows: int, folder: Path) -> pd.DataFrame:
    table, model, report = folder / "table.csv", folder / "model.json", folder / "report.html"
    symbols, x = sympy.symbols("x0:9"), np.random.default_rng(0).uniform(1, 5, (rows, 9))
    law = sympy.lambdify(symbols, sympy.sympify(LAW))
    y = law(*x.T)
    pd.DataFrame(x, columns=map(str, symbols)).assign(y=y).to_csv(table, index=False)
    command("fit", table, "--save", model)
    estimator = GradlawRegressor().fit(x, y)

    def predict_through_pandas(_: int) -> None:
        frame = pd.read_csv(table)
        frame.assign(predicted=law(*frame.to_numpy().T[:-1])).to_csv(os.devnull, index=False)

    by_command = {
        "read": ["fit", table, "--target=none"],  # a misspelt target is refused once the whole table is read
        "fit": ["fit", table],
        "form": ["fit", table, "--form", FORM],
        "layered": ["fit", table, "--columns=x0,x3", *(f"--{name}={value}".lower() for name, value in LAYERED.items())],
        "predict": ["predict", model, table],
        "report": ["fit", table, "--report", report],
        "export": ["show", model, "--format=c"],
        "simplify": ["simplify", UNTIDY],
    }
    in_python: dict[str, Callable[[int], object]] = {
        "fit": lambda seed: GradlawRegressor(random_state=seed).fit(x, y),
        "form": lambda seed: GradlawRegressor(random_state=seed, form=FORM).fit(x, y),
        "layered": lambda seed: GradlawRegressor(random_state=seed, **LAYERED).fit(x[:, [0, 3]], y),
        "predict": lambda _: estimator.predict(x),
        "report": lambda _: estimator.report(x, y),
        "export": lambda _: estimator.export("c"),
        "simplify": lambda _: simplify(UNTIDY),
    }
    times = {
        "command": {feature: command_seconds(arguments) for feature, arguments in by_command.items()},
        "Rust": in_rust(table),
        "Python": {feature: seconds(work) for feature, work in in_python.items()},
        "pandas": {"read": seconds(lambda _: pd.read_csv(table)), "predict": seconds(predict_through_pandas)},
        "NumPy": {"predict": seconds(lambda _: law(*x.T))},
    }
    print(
        f"\n{rows} rows: a fit takes {peak_mebibytes('fit', table):.0f} MiB, a report {report.stat().st_size >> 10} KiB"
    )
    return pd.DataFrame(times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for rows in map(int, sys.argv[1:] or ["100", "1000000"]):
            print(measure(rows, Path(folder)).to_string(float_format="%.2g", na_rep=""))
