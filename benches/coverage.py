#!/usr/bin/env python3
"""How often the 95% intervals of a searched equation hold the true constants, on 30 rows with 2% noise.

    coverage.py [--tables 100] [--seed N]

Only answers of the right form count, which are those that the law's own form can imitate. Needs the gradlaw package.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import sympy

from gradlaw import GradlawRegressor

ROWS, NOISE = 30, 0.02
FRACTIONS = [1 / 2, 3 / 2, 2, 5 / 2, 3, -1 / 2, -2]
x = sympy.Symbol("x")
Draw = Callable[[np.random.Generator], tuple[float, float]]

# Each has constants a and b, which the search prints in this order.
LAWS: dict[str, tuple[str, Draw]] = {
    "a power near a fraction": (
        "a*x**b",
        lambda rng: (rng.uniform(1.2, 9), rng.choice(FRACTIONS) + rng.normal(0, 0.02)),
    ),
    "a power that is a fraction": ("a*x**b", lambda rng: (rng.uniform(1.2, 9), rng.choice(FRACTIONS))),
    "a factor near one": ("a*x**b", lambda rng: (rng.normal(1, 0.04), rng.uniform(0.55, 0.9))),
    "a decay": ("a*exp(x*b)", lambda rng: (rng.uniform(1.2, 9), -rng.uniform(0.2, 0.8))),
    "a saturation": ("a*x/(x + b)", lambda rng: (rng.uniform(1.2, 9), rng.uniform(1.2, 4))),
}


def intervals(model: GradlawRegressor, form: str) -> Iterator[tuple[str, float, float]]:
    """For `a` and `b`, where the equation is the form with a listed constant in each place: the value and its error."""
    listed = model.constants_.set_index("name")
    named = sympy.sympify(model.front_.query("chosen")["named_equation"].iloc[0] or "0")
    a, b = (sympy.Wild(name, exclude=[x]) for name in "ab")
    match = named.match(sympy.sympify(form, {"a": a, "b": b})) or {}
    if len(match) == 2 == len(listed) and all(len(part.free_symbols) == 1 for part in match.values()):
        for wild, part in match.items():
            (symbol,) = part.free_symbols
            value, error = listed.loc[symbol.name, ["value", "standard_error"]]
            yield wild.name, float(part.subs(symbol, value)), error * abs(float(part.diff(symbol).subs(symbol, value)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    for name, (form, draw) in LAWS.items():
        law, covered = sympy.lambdify([x, *sympy.symbols("a b")], form), []
        for _ in range(args.tables):
            truth, inputs = dict(zip("ab", draw(rng), strict=True)), pd.DataFrame({"x": rng.uniform(0.5, 6, ROWS)})
            target = law(inputs["x"], **truth) * (1 + NOISE * rng.normal(size=ROWS))
            model = GradlawRegressor(device="cpu", threads=1).fit(inputs, target)
            covered += [abs(value - truth[key]) < 1.96 * error for key, value, error in intervals(model, form)]
        print(f"{name}: {len(covered) // 2} of the right form, {np.mean(covered):.1%} covered", flush=True)


if __name__ == "__main__":
    main()
