"""The scikit-learn estimator."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import sympy
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gradlaw._native import Model, default_options, group_of_form
from gradlaw.labels import inputs_of, label_columns, numbers_of, texts
from gradlaw.masks import column_of, masked_rows, unmask
from gradlaw.searches import Floats, Search, allowed_threads, run_all

T = TypeVar("T")
_DEFAULTS: dict[str, Any] = json.loads(default_options())
# The two options that scikit-learn and SRBench know by other names.
_RENAMED = {"seconds": "max_time", "seed": "random_state"}
# Starting threads takes as long as predicting this many rows.
_ROWS_FOR_ONE_THREAD = 65_536


class GradlawRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the equation behind a table.

    The parameters are the options of `gradlaw fit`, which `gradlaw fit --help` describes.
    `max_time` is its `--seconds` and `random_state` its `--seed`; `start` and `unit` are dicts.

    Parameters
    ----------
    group : str or None
        The column of a DataFrame that holds the groups. One of text is tried as that unasked.
    n_searches : int
        Independent searches for each target, whose fronts are merged.
    n_jobs : int or None
        How many searches and targets joblib runs at once.
    warm_start : bool
        Whether `fit` goes on from the equations that the estimator has, as `--resume` does.

    Attributes
    ----------
    equation_ : str
        The chosen equation, in sympy's syntax. With several targets, this and the others are lists.
    front_ : pandas.DataFrame
        The listed equations, each with its `row`, its `probability` and, for a known law, its `name`.
    name_ : str or None
        The named law that the chosen equation is.
    groups_ : pandas.DataFrame
        With groups, each one's `label` and the constants that differ. `constants_` has the shared ones.
    constants_ : pandas.DataFrame
        The chosen equation's constants, with their standard errors and units. Where `exact` is set, the equation has
        that number, and `value` is its free estimate.
    """

    models_: list[Model]
    _is_flat: bool
    # Whether some columns are labels, so that inputs are found by name.
    _has_labels: bool = False

    def __init__(
        self,
        *,
        max_time: float = _DEFAULTS["seconds"],
        patience: float | None = None,
        random_state: int | np.random.RandomState | None = _DEFAULTS["seed"],
        threads: int = _DEFAULTS["threads"],
        device: str = _DEFAULTS["device"],
        method: str = _DEFAULTS["method"],
        max_digits: int = _DEFAULTS["max_digits"],
        guess: str | Iterable[str] | None = None,
        form: str | None = None,
        start: Mapping[str, float] | None = None,
        catalogue: str | PathLike[str] | None = None,
        functions: str | Iterable[str] | None = None,
        max_size: int | None = None,
        unit: Mapping[str, str] | None = None,
        layers: int = _DEFAULTS["layers"],
        activations: str | Iterable[str] = tuple(_DEFAULTS["activations"]),
        penalty: str = _DEFAULTS["penalty"],
        starts: int = _DEFAULTS["starts"],
        window: int = _DEFAULTS["window"],
        decay: float = _DEFAULTS["decay"],
        min_loss: float = _DEFAULTS["min_loss"],
        min_learning_rate: float = _DEFAULTS["min_learning_rate"],
        refit: bool = _DEFAULTS["refit"],
        group: str | None = None,
        n_searches: int = 1,
        n_jobs: int | None = None,
        warm_start: bool = False,
    ) -> None:
        self.max_time = max_time
        self.patience = patience
        self.random_state = random_state
        self.threads = threads
        self.device = device
        self.method = method
        self.max_digits = max_digits
        self.guess = guess
        self.form = form
        self.start = start
        self.catalogue = catalogue
        self.functions = functions
        self.max_size = max_size
        self.unit = unit
        self.layers = layers
        self.activations = activations
        self.penalty = penalty
        self.starts = starts
        self.window = window
        self.decay = decay
        self.min_loss = min_loss
        self.min_learning_rate = min_learning_rate
        self.refit = refit
        self.group = group
        self.n_searches = n_searches
        self.n_jobs = n_jobs
        self.warm_start = warm_start

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> GradlawRegressor:
        """Finds an equation for each target. Ctrl-C is raised again once the best so far is stored."""
        if not isinstance(self.n_searches, Integral) or self.n_searches < 1:
            raise ValueError(f"n_searches is {self.n_searches!r}, but must be a whole number of at least 1")
        # Validation replaces the names of the columns, which an earlier equation must not outlive.
        earlier = self.__dict__.pop("models_", None)
        searches = self._searches(X, y, sample_weight, reset=True)
        if self.warm_start and earlier and self.form is None:
            searches = [
                search.with_options(guess=search.options["guess"] + model.guesses(search.names))
                for search, model in zip(searches, earlier, strict=True)
            ]
        try:
            self.models_, signal = run_all(searches, self.n_searches, self.n_jobs)
        except ValueError as error:
            option, _, problem = str(error).partition(" ")
            raise ValueError(f"{_RENAMED.get(option, option)} {problem}") from None
        self._is_flat = np.asarray(unmask(y)[0]).ndim == 1
        if signal:
            raise signal
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Evaluates the chosen equation; NaN or infinite where it has no value.

        For a masked array, the result is masked where a cell that the equation uses is.
        """
        if self._has_labels:
            columns = [model.predict(x := inputs_of(model, X), self._threads_for(x)) for model in self._fitted()]
            return columns[0] if self._is_flat else np.column_stack(columns)
        X, mask = unmask(X)
        # Validation takes longer than a small prediction, so arrays that need none skip it.
        is_plain = type(X) is np.ndarray and X.dtype == np.float64 and not hasattr(self, "feature_names_in_")
        if not (is_plain and hasattr(self, "models_") and np.shape(X)[1:] == (self.n_features_in_,)):
            self._fitted()
            X = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)
        x = np.asarray(X)
        columns = [model.predict(x, self._threads_for(x)) for model in self.models_]
        predicted = columns[0] if self._is_flat else np.column_stack(columns)
        if mask is None:
            return predicted
        unknown = np.column_stack([mask[:, model.uses()].any(axis=1) for model in self.models_]).reshape(
            predicted.shape
        )
        return np.ma.masked_array(np.where(unknown, np.nan, predicted), unknown, fill_value=np.nan)

    def predict_interval(self, X: ArrayLike, level: float = 0.95, target: int = 0) -> pd.DataFrame:
        """The prediction, with an interval for the curve and one for a new measurement. A masked cell gives NaN."""
        model, (cells, mask) = self._fitted()[target], unmask(X)
        checks = {"reset": False, "dtype": np.float64, "ensure_all_finite": False}
        x = inputs_of(model, X) if self._has_labels else validate_data(self, cells, **checks)
        rows = model.intervals(x if mask is None else np.where(mask, np.nan, x), level, self._threads_for(x))
        columns = ["predicted", "curve_low", "curve_high", "new_low", "new_high"]
        return pd.DataFrame(rows, columns=columns, index=X.index if isinstance(X, pd.DataFrame) else None)

    def solve_for(
        self,
        column: str,
        y: ArrayLike,
        others: Mapping[str, ArrayLike] | None = None,
        level: float = 0.95,
        target: int = 0,
    ) -> pd.DataFrame:
        """Reads an input back from measured values of the target, given the `others` by name, such as a DataFrame.

        The estimate is NaN unless the curve takes the value in just one place.
        """
        model, measured = self._fitted()[target], np.ma.asarray(y, dtype=np.float64).filled(np.nan).ravel()
        names = model.names()
        x = np.zeros((len(measured), len(names)))
        if column not in names:
            raise ValueError(f"there is no column {column!r}; the columns are {names}")
        for index in model.uses_for_intervals():
            if names[index] != column:
                if others is None or names[index] not in others:
                    raise ValueError(f"the model also uses {names[index]!r}; give its values in others")
                x[:, index] = numbers_of(model, names[index], others[names[index]])
        rows = model.solve_for(column, x, measured, level, self._threads_for(x))
        return pd.DataFrame(rows, columns=["estimate", "low", "high"])

    def measure_next(self, target: int = 0) -> pd.DataFrame:
        """Five rows that would best tell the likely equations apart; none where one is nearly certain."""
        model = self._fitted()[target]
        return pd.DataFrame(json.loads(model.json())["measure_next"], columns=model.names())

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², averaged over the targets. Each leaves out the rows where it, its prediction or the weight is masked."""
        (predicted, unknown), (y, y_mask), (weights, weight_mask) = map(unmask, (self.predict(X), y, sample_weight))
        if unknown is None and y_mask is None and weight_mask is None:
            return float(r2_score(y, predicted, sample_weight=weights))
        check_consistent_length(predicted, y, weights)
        rows, scores = len(predicted), []
        targets, predictions = np.reshape(y, (rows, -1)).T, predicted.reshape(rows, -1).T
        if len(targets) != len(predictions):
            raise ValueError(f"y has {len(targets)} targets, but the estimator was fitted to {len(predictions)}")
        for index, (target, prediction) in enumerate(zip(targets, predictions, strict=True)):
            kept = ~masked_rows(rows, column_of(unknown, index), column_of(y_mask, index), weight_mask)
            if not kept.any():
                raise ValueError("no rows are left to score: each has a masked cell")
            own_weights = None if weights is None else np.asarray(weights)[kept]
            scores.append(r2_score(target[kept], prediction[kept], sample_weight=own_weights))
        return float(np.mean(scores))

    @property
    def equation_(self) -> str | list[str]:
        return self.export("sympy")

    @property
    def front_(self) -> pd.DataFrame | list[pd.DataFrame]:
        def table(record: dict[str, Any]) -> pd.DataFrame:
            front = pd.DataFrame([{"name": None} | equation for equation in record["front"]])
            nested = ["constants", "spread", "covariance", "groups", "differences"]
            front = front.drop(columns=[*nested, "textbook_form", "field", "synonyms"], errors="ignore")
            front["name"] = front.pop("name")
            return front.assign(row=front.index + 1, chosen=front.index == record["chosen"])

        return self._each(table(json.loads(model.json())) for model in self._fitted())

    @property
    def name_(self) -> str | list[str | None] | None:
        return self._each(json.loads(model.json()).get("name") for model in self._fitted())

    @property
    def constants_(self) -> pd.DataFrame | list[pd.DataFrame]:
        columns = ["name", "value", "standard_error", "unit", "exact"]
        constants = (json.loads(model.json())["constants"] for model in self._fitted())
        return self._each(pd.DataFrame(own, columns=columns) for own in constants)

    @property
    def groups_(self) -> pd.DataFrame | list[pd.DataFrame]:
        def table(record: dict[str, Any]) -> pd.DataFrame:
            differing = {own["name"] for own in record.get("differences", [])}
            rows = ({"label": group["label"]} | own for group in record.get("groups", []) for own in group["constants"])
            columns = ["label", "name", "value", "standard_error"]
            return pd.DataFrame([row for row in rows if row["name"] in differing], columns=columns)

        return self._each(table(json.loads(model.json())) for model in self._fitted())

    def sympy(self) -> sympy.Expr | list[sympy.Expr]:
        """The chosen equation, in symbols named exactly as the columns."""
        return self._each(sympy.sympify(model.export("sympy")) for model in self._fitted())

    def latex(self) -> str | list[str]:
        return self.export("latex")

    def export(self, language: str) -> str | list[str]:
        """The chosen equation as `sympy`, `latex`, `python`, `rust` or `c`."""
        return self._each(model.export(language) for model in self._fitted())

    def summary(self) -> str:
        """What the command prints."""
        return "\n".join(map(str, self._fitted()))

    def choose(self, size: int | None = None, target: int = 0, *, row: int | None = None) -> GradlawRegressor:
        """From now on, uses the equation in this `row` of the list, or the closest one of at most this `size`."""
        models = list(self._fitted())  # a shallow copy of the estimator shares the old list
        if size is not None and row is None:
            models[target] = models[target].with_size(max(size, 0))
        elif row is not None and size is None:
            models[target] = models[target].with_row(max(row, 0))
        else:
            raise ValueError("give either a size or a row")
        self.models_ = models
        return self

    def report(self, X: ArrayLike, y: ArrayLike, path: str | PathLike[str] | None = None, target: int = 0) -> str:
        """A self-contained HTML page with plots against this data, also written to `path` if given."""
        page = self._fitted()[target].report(self._searches(X, y, None, reset=False)[target].data())
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def save(self, path: str | PathLike[str], target: int = 0) -> None:
        """Writes one target's model, as `gradlaw fit --save` does."""
        self._fitted()[target].save(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> GradlawRegressor:
        """A fitted estimator, with default parameters, from a file that `save` or the command wrote."""
        estimator = cls()
        estimator.models_, estimator._is_flat = [Model.load(path)], True
        names, estimator._has_labels = estimator.models_[0].names(), estimator.models_[0].group() is not None
        estimator.n_features_in_ = len(names)
        if names != _positional_names(len(names)):
            estimator.feature_names_in_ = np.array(names, dtype=object)
        return estimator

    def _repr_html_inner(self) -> str:
        models = getattr(self, "models_", [])
        return "".join(model.html() for model in models) or super()._repr_html_inner()

    def _repr_mimebundle_(self, **kwargs: object) -> dict[str, str]:
        """Jupyter prefers this, and scikit-learn's own would show its diagram."""
        bundle: dict[str, str] = super()._repr_mimebundle_(**kwargs)
        return bundle | {"text/html": self._repr_html_inner()} if "text/html" in bundle else bundle

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "models_")

    def _fitted(self) -> list[Model]:
        check_is_fitted(self)
        return self.models_

    def _threads_for(self, x: Floats) -> int:
        return allowed_threads(self.threads) if len(x) > _ROWS_FOR_ONE_THREAD else 1

    def _each(self, values: Iterable[T]) -> T | list[T]:
        return next(iter(values)) if self._is_flat else list(values)

    def _searches(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, *, reset: bool) -> list[Search]:
        """One for each target, without the rows that have a masked cell. The library checks that all else is finite."""
        (X, x_mask), (y, y_mask), (sample_weight, weight_mask) = map(unmask, (X, y, sample_weight))
        checks = {"dtype": np.float64, "ensure_all_finite": False, "multi_output": True, "y_numeric": True}
        group = self.group or (group_of_form(self.form) if isinstance(self.form, str) else None)
        labels = {name: texts(cast(pd.DataFrame, X)[name]) for name in label_columns(X, group)}
        numbers = cast(pd.DataFrame, X).assign(**dict.fromkeys(labels, 0.0)) if labels else X
        x, values = validate_data(self, numbers, y, reset=reset, **checks)
        if reset:
            self._has_labels = bool(labels)
        values = np.asarray(values, dtype=np.float64).reshape(len(x), -1)
        weights = None if sample_weight is None else check_array(sample_weight, ensure_2d=False, dtype=np.float64)
        if weights is not None and weights.shape != (len(x),):
            raise ValueError("sample_weight must have one number for each row")
        names = list(getattr(self, "feature_names_in_", _positional_names(x.shape[1])))
        if labels:
            x, names = x[:, [name not in labels for name in names]], [name for name in names if name not in labels]
        unlabelled = None if group is None else np.array(labels[group]) == ""
        targets = _target_names(y, values.shape[1])
        options = self._options()
        searches = [
            Search(
                names,
                x,
                target,
                column,
                weights,
                options | {"unit": _pairs(self.unit, set(targets) - {target})},
                labels,
                group,
            )
            for target, column in zip(targets, values.T, strict=True)
        ]
        return [
            search.without(masked_rows(len(x), x_mask, column_of(y_mask, index), weight_mask, unlabelled))
            for index, search in enumerate(searches)
        ]

    def _options(self) -> dict[str, Any]:
        options = {name: getattr(self, _RENAMED.get(name, name)) for name in _DEFAULTS}
        if not isinstance(self.random_state, Integral):
            options["seed"] = check_random_state(self.random_state).randint(2**31)
        guesses = [self.guess] if isinstance(self.guess, str) else self.guess
        return options | {
            "guess": [] if guesses is None else [str(guess) for guess in guesses],
            "start": _pairs(self.start),
            "catalogue": None if self.catalogue is None else str(self.catalogue),
            "functions": None if self.functions is None else _words(self.functions),
            "activations": _words(self.activations),
        }


def _positional_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def _target_names(y: ArrayLike, count: int) -> list[str]:
    labels = list(y.columns) if isinstance(y, pd.DataFrame) else [getattr(y, "name", None)] * count
    fallbacks = ["y"] if count == 1 else [f"y{index}" for index in range(count)]
    return [label if isinstance(label, str) else fallback for label, fallback in zip(labels, fallbacks, strict=True)]


def _pairs(mapping: Mapping[str, object] | None, without: Iterable[str] = ()) -> list[str]:
    return [f"{name}={value}" for name, value in dict(mapping or {}).items() if name not in without]


def _words(words: str | Iterable[str]) -> list[str]:
    return words.split(",") if isinstance(words, str) else list(words)
