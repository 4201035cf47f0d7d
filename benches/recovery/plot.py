#!/usr/bin/env python3
"""Plots the laws that each tool has recovered against time, on the problems that all of them ran.

    plot.py OUT.svg DIR...

It reads the files TOOL-SECONDS.scores.jsonl. A law counts from the end of the quickest run that recovered it.
Needs matplotlib.
"""

import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
from suite import read_lines

LONGEST = 15


def main(out: str, *folders: str) -> None:
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for path in sorted(path for folder in folders for path in Path(folder).glob("*.scores.jsonl")):
        own = times[path.name.rsplit("-", 1)[0]]
        for score in read_lines(path):
            seconds = score["seconds"] if score["recovered"] else float("inf")
            own[score["name"]] = min(seconds, own.get(score["name"], seconds))
    shared = set.intersection(*map(set, times.values()))

    plt.rcParams |= {"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
    figure, axes = plt.subplots(figsize=(6.4, 3.2), layout="constrained")
    for tool, own in times.items():
        found = sorted(own[name] for name in shared if own[name] <= LONGEST)
        axes.step([0.1, *found, LONGEST], [*range(len(found) + 1), len(found)], where="post", label=tool)
    axes.set(xscale="log", xlabel="Seconds on one thread", ylabel=f"Laws recovered, of {len(shared)}")
    axes.set(xlim=(0.1, LONGEST), ylim=(0, len(shared) + 1))
    axes.set_xticks([0.1, 0.3, 1, 3, 10], labels=["0.1", "0.3", "1", "3", "10"])
    axes.legend(frameon=False)
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
