#!/usr/bin/env python3
"""Checks what gradlaw says of its own certainty, on tables of 40 rows with 3% relative noise.

    certainty.py LAWS.jsonl... [--seed 1] [--catalogue none] [--next]

Counts how often the choice is the law, by its probability; how often the law is listed; and how often 95% intervals
cover the law and a new measurement, inside the ranges and up to half a range beyond. With --next, it adds five rows to
each table that has rivals, where gradlaw advises or at random, and counts the tables that are then settled.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
import zlib
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parent / "recovery"))
import judge
import suite

ROWS, NOISE, PROBES, SETTLED = 40, 0.03, 200, 0.9
Record = dict[str, Any]


class Experiment:
    """A law, and the tables that are measured from it. They are those of `suite.py make` for the same seed."""

    def __init__(self, problem: Record, args: argparse.Namespace, folder: str) -> None:
        self.problem, self.args, self.model = problem, args, Path(folder, "model.json")
        self.rng = np.random.default_rng([args.seed, zlib.crc32(problem["name"].encode())])
        self.names, x, _, self.law = suite.load(problem, Path(), ROWS * 4 // 3, self.rng)
        self.x, self.unseen = x[:ROWS], x[ROWS:]
        self.rng.normal(size=ROWS)  # the suite's even noise
        self.y = self.measure(self.x)

    def measure(self, x: np.ndarray) -> np.ndarray:
        return judge.evaluate(self.law, self.names, x) * (1 + NOISE * self.rng.normal(size=len(x)))

    def run(self, table: pd.DataFrame, digits: int, *arguments: str | Path) -> str:
        text = table.to_csv(index=False, float_format=f"%.{digits}g")
        return subprocess.run([self.args.program, *arguments], input=text, text=True, capture_output=True).stdout

    def fit(self, x: np.ndarray, y: np.ndarray) -> Record:
        table = pd.DataFrame(x, columns=self.names).assign(target=y)
        options = ["--seconds", "10", "--threads", "1", "--seed", str(self.args.seed), "--format", "json"]
        catalogue = ["--catalogue", self.args.catalogue] if self.args.catalogue else []
        return json.loads(self.run(table, 4, "fit", "-", "--save", self.model, *options, *catalogue))

    def is_law(self, equation: Record) -> bool:
        found, truth = judge.parse(equation["equation"], self.names), judge.evaluate(self.law, self.names, self.unseen)
        is_close = judge.r2(judge.evaluate(found, self.names, self.unseen), truth) > 0.99
        return is_close and judge.same_law(found, self.law, self.names, self.unseen)

    def draw(self, rows: int, reach: float) -> np.ndarray:
        """Rows up to `reach` of a range beyond it, but not across zero, on which the law has a value."""
        columns = []
        for variable in self.problem["variables"]:
            low, high, place = variable["low"], variable["high"], self.rng.uniform(-reach, 1 + reach, 4 * rows)
            values = low * (high / low) ** place if variable.get("scale") == "log" else low + place * (high - low)
            columns.append(np.where((low >= 0) & (values <= 0), np.nan, values))
        x = np.column_stack(columns)
        return x[np.isfinite(judge.evaluate(self.law, self.names, x))][:rows]

    def coverage(self, x: np.ndarray) -> tuple[float, float]:
        """Of the law, and of a new measurement. A row without an interval is not covered."""
        answer = self.run(pd.DataFrame(x, columns=self.names), 17, "predict", self.model, "-", "--interval", "0.95")
        bands, law, new = pd.read_csv(io.StringIO(answer)), judge.evaluate(self.law, self.names, x), self.measure(x)
        return tuple(
            float(np.mean((bands[f"{band}_low"] <= y) & (y <= bands[f"{band}_high"])))
            for band, y in (("curve", law), ("new", new))
        )

    def with_rows(self, x: np.ndarray) -> Record:
        y = self.measure(x)
        model = self.fit(np.vstack([self.x, x[np.isfinite(y)]]), np.concatenate([self.y, y[np.isfinite(y)]]))
        return {"right": self.is_law(model), "sure": model["probability"] >= SETTLED}


def trial(args: argparse.Namespace, problem: Record) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        own, start = Experiment(problem, args, folder), time.perf_counter()
        model = own.fit(own.x, own.y)
        result = {"seconds": time.perf_counter() - start, "probability": model["probability"]}
        result["right"] = own.is_law(model)
        result["listed"] = result["right"] or any(own.is_law(equation) for equation in model["front"])
        wide = own.draw(4 * PROBES, 0.5)
        beyond = wide[((wide < own.x.min(axis=0)) | (wide > own.x.max(axis=0))).any(axis=1)][:PROBES]
        for place, x in (("inside", own.draw(PROBES, 0)), ("beyond", beyond)):
            result[f"curve {place}"], result[f"new {place}"] = own.coverage(x)
        if args.next and model["measure_next"]:
            places = {"advised": np.array(model["measure_next"]), "random": own.draw(5, 0), "wide": own.draw(5, 0.25)}
            result |= {name: own.with_rows(x) for name, x in places.items()}
        return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("laws", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--catalogue")
    parser.add_argument("--next", action="store_true")
    parser.add_argument("--program", default="target/release/gradlaw")
    args = parser.parse_args()
    with Pool(2) as pool:
        problems = [problem for path in args.laws for problem in suite.read_lines(path)]
        results = pd.DataFrame(pool.map(partial(trial, args), problems, 1))
    print(f"of {len(results)}: {results.right.sum()} chosen, {results.listed.sum()} listed", end="; ")
    print(f"median {results.seconds.median():.2f} s")
    for band, own in results.groupby(pd.cut(results.probability, [0, 0.5, 0.8, 1]), observed=True):
        print(f"probability in {band}, mean {own.probability.mean():.2f}: {own.right.sum()} of {len(own)} are the law")
    print("covered:", results.filter(regex="inside|beyond").mean().round(3).to_dict())
    for name in results.columns.intersection(["advised", "random", "wide"]):
        after = pd.DataFrame(results[name].dropna().tolist())
        settled = after[after.sure]
        print(f"{name} rows, {len(after)} tables: {after.right.sum()} right; {len(settled)} settled", end=", ")
        print(f"{settled.right.sum()} of them rightly")


if __name__ == "__main__":
    main()
