#!/usr/bin/env python3
"""Measures the search with some of its tuned numbers changed, beside the search as it is.

    ablate.py DIR pool.FATIGUE=0.0 moves.ECHO=0.0 'plan.PLAIN_SEEDS=(1, 1)'

DIR holds tables from `recovery/suite.py make`. The names are those of src/search/tuning.rs, which is put back as it
was once the changed program is built.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TUNING = ROOT / "src/search/tuning.rs"
FIT = "fit {csv} --target target --seconds {seconds} --seed {seed} --threads 1 --catalogue none --format sympy"


def changed(source: str, change: str) -> str:
    name, value = change.split("=", 1)
    module, constant = name.split(".")
    pattern = rf"(pub mod {module} \{{[^}}]*?const {constant}: [^=]*= )[^\n]*;"
    source, count = re.subn(pattern, lambda found: f"{found[1]}{value};", source, count=1)
    return source if count else sys.exit(f"{TUNING.name} has no {name}")


def build(source: str, program: Path) -> None:
    usual = TUNING.read_text()
    try:
        TUNING.write_text(source)
        subprocess.run([ROOT / "x", "build", "--release", "--quiet"], check=True)
    finally:
        TUNING.write_text(usual)
    shutil.copy(ROOT / "target/release/gradlaw", program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dir")
    parser.add_argument("changes", nargs="+", metavar="MODULE.NAME=VALUE")
    parser.add_argument("--jobs", default="2")
    args = parser.parse_args()
    usual = ablated = TUNING.read_text()
    for change in args.changes:
        ablated = changed(ablated, change)
    with tempfile.TemporaryDirectory() as folder:
        for tool, source in {"ablated": ablated, "usual": usual}.items():
            program = Path(folder) / tool
            build(source, program)
            run = ["run", args.dir, "--tool", tool, "--jobs", args.jobs, "--command", f"{program} {FIT}"]
            subprocess.run([sys.executable, ROOT / "benches/recovery/suite.py", *run], check=True)


if __name__ == "__main__":
    main()
