#!/usr/bin/env python3
"""Compares gradlaw with ridge regression on tables that have no law, each split at random several times.

    lawless.py PROBLEMS.jsonl --seeds 15 16 17 [--most-rows 200]

Prints each table's mean test R², with a negative one counted as zero, and the splits that are far under ridge.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SUITE = [sys.executable, str(Path(__file__).parent / "recovery" / "suite.py")]
COLLAPSE = 0.1


def ridge(folder: Path, name: str) -> float:
    train, test = (np.loadtxt(folder / f"{name}.{end}", delimiter=",", skiprows=1) for end in ("csv", "test"))
    model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))).fit(train[:, :-1], train[:, -1])
    return max(float(model.score(test[:, :-1], test[:, -1])), 0.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--seeds", nargs="+", required=True)
    parser.add_argument("--most-rows", type=int, default=10**9, help="keep the tables of at most this many rows")
    parser.add_argument("--program", default="target/release/gradlaw")
    args = parser.parse_args()
    problems = [json.loads(line) for line in args.problems.read_text().splitlines()]
    rows = {own["name"]: (args.problems.parent / own["file"]).read_text().count("\n") for own in problems}
    only = "|".join(name for name, count in rows.items() if count <= args.most_rows)
    command = f"{args.program} fit {{csv}} --seconds {{seconds}} --seed {{seed}} --threads 1 --format sympy"
    splits = []
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([*SUITE, "make", args.problems, "--only", only, "--seed", seed, "--out", folder], check=True)
            run = [*SUITE, "run", folder, "--tool", "gradlaw", "--jobs", "2", "--command", command]
            subprocess.run(run, check=True, capture_output=True)
            scores = map(json.loads, Path(folder, "gradlaw.scores.jsonl").read_text().splitlines())
            splits += [own | {"r2": max(own["r2"], 0), "ridge": ridge(Path(folder), own["name"])} for own in scores]
    for name in [*sorted({own["name"] for own in splits}), "all"]:
        chosen = [own for own in splits if name in (own["name"], "all")]
        r2, base = (np.mean([own[key] for own in chosen]) for key in ("r2", "ridge"))
        size, seconds = (np.median([own[key] or 0 for own in chosen]) for key in ("size", "seconds"))
        gaps = [round(own["ridge"] - own["r2"], 2) for own in chosen if own["ridge"] - own["r2"] > COLLAPSE]
        print(f"{name:32} {r2:.3f}  ridge {base:.3f}  size {size:4}  {seconds:4.1f} s  far under ridge: {gaps}")


if __name__ == "__main__":
    main()
