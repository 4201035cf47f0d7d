"""Give it a table, and it finds the equation behind it."""

from typing import TYPE_CHECKING

from gradlaw._native import simplify

if TYPE_CHECKING:
    from gradlaw.regressor import GradlawRegressor

__all__ = ["GradlawRegressor", "simplify"]


def __getattr__(name: str) -> object:
    """Imports the estimator on first use, so that the command does not wait for scikit-learn."""
    if name != "GradlawRegressor":
        raise AttributeError(f"module 'gradlaw' has no attribute {name!r}")
    from gradlaw.regressor import GradlawRegressor

    return GradlawRegressor
