import numpy as np
import pandas as pd
import pytest

from gradlaw import GradlawRegressor


@pytest.fixture(scope="session")
def motion():
    """Masses and speeds, with their kinetic energy."""
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (120, 2)), columns=["m", "v"])
    return X, (X["m"] * X["v"] ** 2 / 2).rename("energy")


@pytest.fixture
def fitted(motion):
    return GradlawRegressor().fit(*motion)


@pytest.fixture(scope="session")
def lawless():
    """A table on which a search goes on for long."""
    X = np.random.default_rng(0).uniform(-9, 9, (2000, 2))
    return X, np.floor(X.max(axis=1))
