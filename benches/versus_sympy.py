#!/usr/bin/env python3
"""Simplifies the sparse search's equations with gradlaw and with sympy.simplify, side by side.

Sizes are nodes of the sympy tree. Run it with the Python of .venv, after tests/run.
"""

import statistics
import time
from pathlib import Path

import sympy
from recovery.judge import deadline, size

from gradlaw import simplify

# An equation on which sympy takes longer counts as taking this long, and as left unchanged.
SYMPY_SECONDS = 5


def compare(text: str) -> tuple[float, bool]:
    """How many times faster gradlaw is, and whether its result is no larger."""
    began = time.perf_counter()
    ours = simplify(text)
    our_seconds = time.perf_counter() - began
    theirs = sympy.sympify(text)
    began = time.perf_counter()
    try:
        with deadline(SYMPY_SECONDS):
            theirs = sympy.simplify(theirs)
    except TimeoutError:
        pass
    return (time.perf_counter() - began) / our_seconds, size(sympy.sympify(ours)) <= size(theirs)


if __name__ == "__main__":
    lines = (Path(__file__).parent / "common/equations.txt").read_text().splitlines()
    speedups, no_larger = zip(*map(compare, lines), strict=True)
    print(
        f"{statistics.median(speedups):.0f} times faster at the median; no larger on {sum(no_larger)} of {len(lines)}"
    )
