#!/usr/bin/env python3
"""Fits NIST's certified nonlinear regressions through --form, beside SciPy's least_squares.

    certified.py PROBLEMS.jsonl [--gradlaw PROGRAM]

Each line has a `file`, a `model`, `start1`, and the certified `parameters`, `standard_deviations`
and `residual_sum_of_squares`. Needs numpy, scipy and sympy.
"""

import argparse
import json
import math
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import sympy
from scipy.optimize import least_squares

Record = dict[str, Any]


def digits(found: dict[str, float | None], certified: dict[str, float]) -> float:
    """The fewest correct significant digits."""
    errors = [abs((found[name] or 0) / value - 1) for name, value in certified.items()]
    return -math.log10(max(*errors, 1e-15))


def fit(program: str, table: Path, problem: Record, start: dict[str, float]) -> Record:
    starts = [f"--start={name}={value}" for name, value in start.items()]
    command = [program, "fit", str(table), f"--form={problem['model']}", *starts, "--format=json", "--threads=1"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def with_scipy(table: Path, problem: Record) -> tuple[float, float]:
    """Digits and seconds, from the same start, with the tolerances that six digits need."""
    names, data = list(problem["parameters"]), np.loadtxt(table, delimiter=",", skiprows=1)
    model = sympy.lambdify(sympy.symbols(names + problem["variables"]), sympy.sympify(problem["model"]))
    tight = {"xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15, "max_nfev": 10_000}
    start, began = [problem["start1"][name] for name in names], time.perf_counter()
    with np.errstate(all="ignore"):
        found = least_squares(lambda b: model(*b, *data.T[:-1]) - data[:, -1], start, **tight).x
    return digits(dict(zip(names, found, strict=True)), problem["parameters"]), time.perf_counter() - began


def measure(program: str, folder: Path, problem: Record) -> Record:
    table = folder / problem["file"]
    started, blind = fit(program, table, problem, problem["start1"]), fit(program, table, problem, {})
    values, errors = ({c["name"]: c[key] for c in started["constants"]} for key in ("value", "standard_error"))
    # Without a start, equal terms may come in any order, so the sum of squares decides.
    squares = blind["rmse"] ** 2 * blind["rows_used"]
    scipy_digits, scipy_seconds = with_scipy(table, problem)
    return {
        "value_digits": digits(values, problem["parameters"]),
        "error_digits": digits(errors, problem["standard_deviations"]),
        "seconds": started["seconds"],
        "blind_solved": squares < problem["residual_sum_of_squares"] * (1 + 1e-6) + 1e-20,
        "blind_seconds": blind["seconds"],
        "scipy_digits": scipy_digits,
        "scipy_seconds": scipy_seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--gradlaw", default="target/release/gradlaw")
    args = parser.parse_args()
    rows = []
    for problem in map(json.loads, args.problems.read_text().splitlines()):
        rows.append(measure(args.gradlaw, args.problems.parent, problem))
        print(f"{problem['name']:10}", *(f"{key}={value:.3g}" for key, value in rows[-1].items()))
    for key, least in (("value_digits", 6), ("error_digits", 3), ("blind_solved", 1), ("scipy_digits", 6)):
        print(f"{key} at least {least}: {sum(row[key] >= least for row in rows)} of {len(rows)}")
    for key in ("seconds", "blind_seconds", "scipy_seconds"):
        print(f"median {key}: {np.median([row[key] for row in rows]):.4f}")


if __name__ == "__main__":
    main()
