#!/usr/bin/env python3
"""Fits tables whose law is known, and checks whether the front and the choice hold it or one as good.

    historical.py PROBLEMS.jsonl [--gradlaw PROGRAM] [--seed N] [OPTIONS OF FIT]

Each line has a `name`, a `file`, the `law_model` with constants b1, b2, ..., and its `law_r2`. Needs numpy and sympy.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import sympy

Record = dict[str, Any]
# Rounded constants may leave a little more than the law's best fit does.
SLACK = 1.1
LAST_DIGIT = 1e-6
# The law in another form, such as exp(0.69*n) for 2**n, has at most this many more nodes, and the law
# follows its values to within this share of what the law leaves of the table.
REWRITING, LIKENESS = 2, 0.01


def fit(program: str, table: np.ndarray, names: list[str], *options: str) -> Record:
    text = "\n".join(",".join(map(str, row)) for row in [names, *table.tolist()])
    command = [program, "fit", "-", "--seconds=10", "--threads=1", "--format=json", *options]
    return json.loads(subprocess.check_output(command, input=text, text=True))


def measure(program: str, folder: Path, problem: Record, seed: int, options: list[str]) -> tuple[str, str]:
    """Where the law, or an equation as short and as close, stands; and the chosen equation."""
    header, *lines = (folder / problem["file"]).read_text().splitlines()
    names, table = header.split(","), np.loadtxt(lines, delimiter=",")
    model = fit(program, table, names, f"--seed={seed}", *options)
    form = f"--form={problem['law_model']}"
    law = fit(program, table, names, form)
    if law["r2"] < problem["law_r2"] - LAST_DIGIT:
        raise SystemExit(f"{problem['name']}: the law was not fitted as well as it can be")
    longest, left = law["size"], 1 - min(law["r2"], problem["law_r2"])

    def is_good(entry: Record) -> bool:
        if entry["size"] <= longest and 1 - entry["r2"] <= SLACK * left:
            return True
        if abs(entry["size"] - longest) > REWRITING:
            return False
        own = table.copy()
        own[:, -1] = sympy.lambdify(sympy.symbols(names), entry["equation"])(*table.T)
        return 1 - fit(program, own, names, form)["r2"] <= LIKENESS * left

    verdict = "chosen" if is_good(model) else "on the front" if any(map(is_good, model["front"][1:])) else "missed"
    return verdict, model["equation"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--gradlaw", default="target/release/gradlaw")
    parser.add_argument("--seed", type=int, default=0)
    args, options = parser.parse_known_args()
    verdicts = []
    for problem in map(json.loads, args.problems.read_text().splitlines()):
        verdict, equation = measure(args.gradlaw, args.problems.parent, problem, args.seed, options)
        verdicts.append(verdict)
        print(f"{problem['name']:14} {verdict:12} {equation}")
    print(f"chosen: {verdicts.count('chosen')}; on the front: {len(verdicts) - verdicts.count('missed')}")


if __name__ == "__main__":
    main()
