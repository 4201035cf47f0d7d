#!/usr/bin/env python3
"""Prints the catalogue's names for some laws, one a line, so that the prior can be learned without them.

named.py LAWS.jsonl... | xargs -d '\\n' cargo run --release --example learn_prior
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parent / "recovery"))
import suite


def main() -> None:
    names, known = set(), 0
    problems = [problem for path in sys.argv[1:] for problem in suite.read_lines(Path(path))]
    for problem in problems:
        columns, x, y, _ = suite.load(problem, Path(), 60, np.random.default_rng(0))
        table = pd.DataFrame(x, columns=columns).assign(target=y).to_csv(index=False)
        command = ["target/release/gradlaw", "fit", "-", "--seconds=3", "--format=json", "--guess", problem["formula"]]
        model = json.loads(subprocess.check_output(command, input=table, text=True))
        if "name" in model:
            names |= {model["name"].removesuffix(" with a baseline"), *model["synonyms"]}
            known += 1
    print(*sorted(names), sep="\n")
    print(f"{known} of {len(problems)} laws are in the catalogue, under {len(names)} names", file=sys.stderr)


if __name__ == "__main__":
    main()
