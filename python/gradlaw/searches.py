"""Runs the searches of one fit, here or wherever joblib is configured to run them."""

import contextlib
import json
import math
import os
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray

from gradlaw._native import Data, Model
from gradlaw.labels import Labels
from gradlaw.masks import FILLER, Mask

Floats = NDArray[np.float64]
# After an interruption, the targets that are left get this long each.
LAST_SECONDS = 0.01
NVIDIA_DEVICES = ["/dev/nvidiactl", "/dev/dxg"]  # on Linux, and under Windows


@dataclass(frozen=True)
class Search:
    """All that one search needs, in a form that can travel to another machine."""

    names: list[str]
    x: Floats
    target: str
    y: Floats
    weights: Floats | None
    options: dict[str, Any]
    labels: Labels
    group: str | None

    def data(self) -> Data:
        return Data(self.names, self.x, self.target, self.y, self.weights, self.labels, self.group)

    def without(self, masked: Mask) -> "Search":
        """With these rows left out."""
        if not masked.any():
            return self
        if masked.all():
            raise ValueError(f"no rows are left for {self.target}: each has a masked cell")
        # The other rows are checked where they stand, so that a message has the user's number for a bad one.
        x, y = np.where(masked[:, None], FILLER, self.x), np.where(masked, FILLER, self.y)
        replace(self, x=x, y=y, weights=None if self.weights is None else np.where(masked, FILLER, self.weights)).data()
        weights = None if self.weights is None else self.weights[~masked]
        labels = {name: list(compress(own, ~masked)) for name, own in self.labels.items()}
        return replace(self, x=self.x[~masked], y=self.y[~masked], weights=weights, labels=labels)

    def with_options(self, **changes: object) -> "Search":
        return replace(self, options=self.options | changes)

    def run(self) -> tuple[Model, BaseException | None]:
        """The model, and the exception of a signal that cut the search short."""
        # Autograd or CUDA before torch's import would break the user's own torch code. It takes seconds, so
        # other fits go without. The checkout's slim libtorch has no importable torch, and needs none.
        if self.options["method"] == "layered" or any(map(os.path.exists, NVIDIA_DEVICES)):
            with contextlib.suppress(ImportError, OSError, ValueError):
                import torch  # noqa: F401
        options = self.options | {"threads": allowed_threads(self.options["threads"])}
        for name, value in options.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise ValueError(f"{name} is {value}, but must be finite")
        return self.data().fit(json.dumps(options, default=_plain))


def allowed_threads(threads: int) -> int:
    """joblib and Dask say through a variable how many cores a worker may use. Zero is all of them."""
    allowance = os.environ.get("OMP_NUM_THREADS", "")
    return threads or (int(allowance) if allowance.isdigit() else 0)


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise ValueError(f"{value!r} is not a valid value for an option")


def run_all(targets: list[Search], repeats: int, n_jobs: int | None) -> tuple[list[Model], BaseException | None]:
    """One model for each target, merged from `repeats` searches with consecutive seeds."""
    searches = [first.with_options(seed=first.options["seed"] + k) for first in targets for k in range(repeats)]
    if len(searches) > 1 and effective_n_jobs(n_jobs) > 1:
        results = Parallel(n_jobs)(delayed(Search.run)(search) for search in searches)
    else:
        results = _run_in_turn(searches)
    found = [[model for model, _ in results[first : first + repeats]] for first in range(0, len(results), repeats)]
    models = [own[0] if repeats == 1 else target.data().merge(own) for target, own in zip(targets, found, strict=True)]
    return models, next((signal for _, signal in results if signal), None)


def _run_in_turn(searches: list[Search]) -> list[tuple[Model, BaseException | None]]:
    results: list[tuple[Model, BaseException | None]] = []
    for search in searches:
        is_interrupted = any(signal for _, signal in results)
        results.append((search.with_options(seconds=LAST_SECONDS) if is_interrupted else search).run())
    return results
