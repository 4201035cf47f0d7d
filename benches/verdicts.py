#!/usr/bin/env python3
"""How often right and wrong forms are called `noise_floor` on small noisy tables.

    verdicts.py LAWS.jsonl [--rows 20 30 40] [--seed N]

Each law gives tables with even and with relative noise of 3%. Its right form is the law with its decimals set free.
The wrong ones are what people try first, and the law with a part missing. One is plainly wrong if its best fit misses
the law by over three times the noise, and slightly wrong from one time on. Needs the gradlaw package.
"""

import argparse
import json
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import sympy

from gradlaw import GradlawRegressor

sys.path.insert(0, str(Path(__file__).parent / "recovery"))
import judge
import suite

NOISE = 0.03
Form = tuple[str, dict[str, float]]


def opened(law: sympy.Expr) -> Form:
    """With a factor in front, and a constant for each decimal."""
    names = {number: sympy.Symbol(f"k_{index}") for index, number in enumerate(sorted(law.atoms(sympy.Float)))}
    return f"k_*({law.xreplace(names)})", {"k_": 1.0} | {str(name): float(value) for value, name in names.items()}


def wrong_forms(law: sympy.Expr, inputs: pd.DataFrame) -> Iterator[Form]:
    line = " + ".join(f"k_{index}*{name}" for index, name in enumerate(inputs))
    bends = " + ".join(f"q_{index}*{name}**2" for index, name in enumerate(inputs))
    powers = "*".join(f"{name}**k_{index}" for index, name in enumerate(inputs))
    forms = ["k_", f"k_ + {line}", f"k_ + {line} + {bends}", f"k_*exp({line})"]
    yield from ((form, {}) for form in forms + ([f"k_*{powers}"] if (inputs > 0).all(axis=None) else []))
    if len(inputs.columns) > 1:
        yield opened(law.subs(sympy.Symbol(inputs.columns[-1]), float(inputs.iloc[:, -1].median())))
    for part in [part for part in sympy.preorder_traversal(law) if part.is_Add][:1]:
        yield opened(law.xreplace({part: sympy.Add(*part.args[1:])}))


def fitted(form: Form, inputs: pd.DataFrame, target: np.ndarray, weights: np.ndarray | None = None) -> GradlawRegressor:
    model = GradlawRegressor(form=form[0], start=form[1], device="cpu", threads=1)
    return model.fit(inputs, target, sample_weight=weights)


def verdicts(record: dict, rows: int, seed: int) -> Iterator[tuple[str, str]]:
    rng = np.random.default_rng([seed, rows, zlib.crc32(record["name"].encode())])
    names = [variable["name"] for variable in record["variables"]]
    law = judge.parse(record["formula"], names)
    inputs = pd.DataFrame({variable["name"]: suite.draw(variable, rows, rng) for variable in record["variables"]})
    truth = judge.evaluate(law, names, inputs.to_numpy())
    sigma = NOISE * (np.abs(truth) if rng.random() < 0.5 else np.full(rows, truth.std()))
    target = truth + sigma * rng.normal(size=rows)

    def quality(form: Form) -> str:
        front = fitted(form, inputs, target).front_
        return str(front["quality"].iloc[0])

    yield "right", quality(opened(law))
    for form in wrong_forms(law, inputs):
        try:
            closest = fitted(form, inputs, truth, sigma**-2).predict(inputs)
            misfit = np.sqrt(np.mean(((closest - truth) / sigma) ** 2))
            if misfit > 1:
                yield "plainly wrong" if misfit > 3 else "slightly wrong", quality(form)
        except ValueError:  # the form has no value on these rows
            continue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("laws", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[20, 30, 40])
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    counts: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for record in map(json.loads, args.laws.read_text().splitlines()):
        for rows in args.rows:
            for kind, quality in verdicts(record, rows, args.seed):
                counts[rows, kind][quality] += 1
    print(pd.DataFrame(counts).T.fillna(0).astype(int).sort_index())


if __name__ == "__main__":
    main()
