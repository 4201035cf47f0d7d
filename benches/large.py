#!/usr/bin/env python3
"""Measures the time and memory of long and wide tables, of a long search, and of many fits.

    large.py {long,wide,search,fits}...

Run it with the Python of .venv, after tests/run. `long` writes 2 GB to the folder for temporary files.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from interfaces import PROGRAM, peak_mebibytes

from gradlaw import GradlawRegressor

RANDOM = np.random.default_rng(0)


def resident_mebibytes(process: int | str) -> int:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) // 256


def write(path: Path, rows: int, columns: int, noise: float, repeats: int = 1) -> None:
    """Four of the columns matter. Writing rows takes longer than fitting them, so a long table repeats them."""
    x = RANDOM.uniform(1, 5, (rows, columns))
    a, b, c, d = x[:, RANDOM.choice(columns, 4, replace=False)].T
    y = 2.7 * a * np.exp(-b / 3) / (c + 1.5 * d) * (1 + noise * RANDOM.normal(size=rows))
    body = "".join(",".join(map(repr, row)) + "\n" for row in np.column_stack([x, y]).tolist())
    with path.open("w") as file:
        file.writelines([",".join(f"x{j}" for j in range(columns)) + ",y\n", *[body] * repeats])


def report(label: str, table: Path) -> None:
    model, start = table.with_suffix(".json"), time.perf_counter()
    peak = peak_mebibytes("fit", table, "--save", model)
    print(f"{label}: {time.perf_counter() - start:.2f} s, {peak:.0f} MiB, {json.loads(model.read_text())['equation']}")


def long(table: Path) -> None:
    for noise in (0, 0.01):
        for repeats in (1, 10, 100):
            write(table, 100_000, 9, noise, repeats)
            report(f"{100_000 * repeats} rows, noise {noise}", table)


def wide(table: Path) -> None:
    for noise in (0, 0.01):
        write(table, 2000, 500, noise)
        report(f"500 columns, noise {noise}", table)


def search(table: Path) -> None:
    """No net is exact on this table, so the search goes on until it stalls or ten minutes are over."""
    x, start = RANDOM.uniform(-9, 9, (2000, 4)), time.perf_counter()
    y = np.floor(x.max(axis=1)) + np.sin(x[:, 0] * x[:, 1]) * np.sign(x[:, 2])
    np.savetxt(table, np.column_stack([x, y]), delimiter=",")
    command = [PROGRAM, "fit", table, "--seconds=600", "--threads=1", "--format=sympy"]
    with subprocess.Popen(command) as fit:
        while fit.poll() is None:
            print(f"{time.perf_counter() - start:.0f} s: {resident_mebibytes(fit.pid)} MiB", flush=True)
            time.sleep(30)


def fits(_: Path) -> None:
    for count in range(1, 1001):
        x = RANDOM.uniform(1, 5, (200, 3))
        GradlawRegressor(threads=1, random_state=count).fit(x, x[:, 0] * x[:, 1] ** 2 + RANDOM.uniform(1, 9))
        if count in (1, 10, 100, 500, 1000):
            print(f"{count} fits: {resident_mebibytes('self')} MiB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:]:
            {"long": long, "wide": wide, "search": search, "fits": fits}[name](Path(folder) / "table.csv")
