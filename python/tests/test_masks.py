import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from gradlaw import GradlawRegressor

X = np.random.default_rng(0).uniform(1, 5, (40, 2))
Y = 3 * X[:, 0] + 1


def hide(values, cells, junk=-9999.0):
    """`values` with junk under a mask in these cells."""
    hidden = np.ma.masked_array(values, copy=True, dtype=float)
    hidden[cells] = junk
    hidden[cells] = np.ma.masked
    return hidden


def line():
    return GradlawRegressor(form="a*x0 + b", max_digits=6)


@pytest.mark.parametrize("junk", [-9999.0, np.nan, np.inf])
@pytest.mark.parametrize("container", [lambda rows: rows, list])
def test_fit_and_score_leave_masked_rows_out(junk, container):
    y = Y + 100 * (np.arange(40) == 7)  # only its weight is masked
    given = [container(part) for part in (hide(X, (3, 0), junk), hide(y, 5, junk), hide(np.ones(40), 7, junk))]
    fitted = line().fit(*given)
    assert fitted.equation_ == "3.0*x0 + 1.0" and "37 rows" in fitted.summary()
    assert fitted.score(*given) == pytest.approx(1)


def test_a_prediction_is_masked_where_the_equation_uses_a_masked_cell():
    predicted = line().fit(X, Y).predict(hide(X, ([0, 1], [0, 1]), np.nan))
    assert np.flatnonzero(predicted.mask).tolist() == [0] and np.isnan(predicted.data[0])
    np.testing.assert_allclose(predicted[1:], Y[1:])


def test_each_target_keeps_the_rows_that_only_another_has_masked():
    y = hide(np.column_stack([Y, 2 * Y]), (slice(30), 1))
    fitted = line().fit(X, y)
    assert "40 rows" in fitted.summary() and "10 rows" in fitted.summary()
    assert fitted.score(hide(X, (35, 0)), y) == pytest.approx(1)


def test_masks_survive_cross_validation():
    np.testing.assert_allclose(cross_val_score(line(), hide(X, (3, 0)), hide(Y, 25), cv=2), 1)


def test_what_is_not_masked_is_still_checked():
    with pytest.raises(ValueError, match="each has a masked cell"):
        line().fit(hide(X, (slice(None), 1)), Y)
    with pytest.raises(ValueError, match="each has a masked cell"):
        line().fit(X, Y).score(X, hide(Y, slice(None)))
    with pytest.raises(ValueError, match="row 10"):
        line().fit(np.where(np.arange(40)[:, None] == 9, np.nan, X), hide(Y, 0))
    with pytest.raises(ValueError, match="one number for each row"):
        line().fit(X, Y, hide(np.ones(20), 0))
