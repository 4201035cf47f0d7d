"""Takes the columns of labels out of a DataFrame, and turns them into the numbers that a model with groups reads."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gradlaw._native import Model

Labels = dict[str, list[str]]


def label_columns(X: object, group: str | None) -> list[str]:
    """The column of the groups, and those of text or categories that are no numbers."""
    if not isinstance(X, pd.DataFrame) or not all(isinstance(name, str) for name in X.columns):
        if group is not None:
            raise ValueError(f"group is {group!r}, so X must be a DataFrame with that column")
        return []
    if group is not None and group not in X.columns:
        raise ValueError(f"group is {group!r}, but the columns are {list(X.columns)}")
    return [name for name, column in X.items() if name == group or _holds_text(column)]


def _holds_text(column: pd.Series) -> bool:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return bool(pd.api.types.is_string_dtype(values)) and pd.to_numeric(values.dropna(), errors="coerce").isna().any()


def texts(column: Any) -> list[str]:
    """A missing label is empty."""
    return ["" if pd.isna(label) else str(label) for label in np.atleast_1d(np.asarray(column, dtype=object))]


def inputs_of(model: Model, X: object) -> NDArray[np.float64]:
    """The model's inputs, found by name. An unknown label is NaN."""
    names = model.names()
    if not isinstance(X, pd.DataFrame) or not set(names) <= set(X.columns):
        raise ValueError(f"X must be a DataFrame with the columns {names}")
    return np.column_stack([numbers_of(model, name, X[name]) for name in names])


def numbers_of(model: Model, name: str, column: Any) -> NDArray[np.float64]:
    if name == model.group():
        return np.array(model.numbers_of(texts(column)))
    return np.ma.asarray(column, dtype=np.float64).filled(np.nan)
