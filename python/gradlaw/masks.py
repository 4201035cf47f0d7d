"""Takes NumPy's masked arrays apart, since scikit-learn's validation would read what lies under the mask."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
# Stands in for a masked cell. It is valid as an input, a target and a weight.
FILLER = 1


def unmask(values: Any) -> tuple[Any, Mask | None]:
    """The values with a filler in the masked cells, and the mask. What is no masked array passes as it is."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        values = np.ma.stack(values)
    if not np.ma.isMaskedArray(values):
        return values, None
    return values.filled(FILLER), np.ma.getmaskarray(values)


def masked_rows(rows: int, *masks: Mask | None) -> Mask:
    """The rows in which any of the masks has a cell."""
    masked = np.zeros(rows, dtype=bool)
    for mask in masks:
        if mask is not None:
            masked |= mask.reshape(rows, -1).any(axis=1)
    return masked


def column_of(mask: Mask | None, index: int) -> Mask | None:
    """One target's part of the mask of `y`."""
    return None if mask is None else mask.reshape(len(mask), -1)[:, index]
