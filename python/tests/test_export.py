import builtins
import keyword

import numpy as np
import pandas as pd
import pytest
import sympy
from sympy.parsing.latex import parse_latex

from gradlaw import GradlawRegressor, simplify

FORM = "2*pi*sin(A)**2/(3*B**3) - tan(B)/sqrt(A) + exp(-A)*log(A + 1) + asin(A)*abs(B)**1.5 + 1.5e-7*A**(2/3)"


def fitted_form(names):
    X = pd.DataFrame({names[0]: [0.25, 0.5], names[1]: [-2, 3]})
    form = FORM.replace("B", f"Symbol({names[1]!r})").replace("A", f"Symbol({names[0]!r})")
    return GradlawRegressor(form=form).fit(X, [0.0, 1.0]), X


@pytest.mark.parametrize("names", [("a", "b"), ("lambda", "np"), ("it's [m/s]", "__import__('os')\\")])
def test_python_and_sympy_compute_the_prediction(names):
    fitted, X = fitted_form(names)
    columns, exported = [X[name].to_numpy() for name in names], {}
    exec(fitted.export("python"), exported)
    np.testing.assert_allclose(exported["predict"](*columns), fitted.predict(X))
    function = sympy.lambdify([sympy.Symbol(name) for name in names], fitted.sympy(), dummify=True)
    np.testing.assert_allclose(function(*np.array(columns, dtype=float)), fitted.predict(X))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("form", ["sign(log(x0)) + x1", "sqrt(x0)**sqrt(x1)", "exp(-log(x0)**0.5) + 1**sqrt(x1)"])
def test_python_has_no_value_where_the_prediction_has_none(form):
    fitted, exported = GradlawRegressor(form=form).fit([[2.0, 3.0]], [1.0]), {}
    exec(fitted.export("python"), exported)
    X = np.ma.masked_equal([[a, b] for a in [-1.0, 0, 1, 2, 9] for b in [-1.0, 0, 1, 2, 9]], 9)
    predicted = fitted.predict(X).filled(np.nan)
    assert np.isnan(predicted[:5]).all()
    np.testing.assert_allclose(exported["predict"](*X.T), predicted)
    np.testing.assert_allclose([exported["predict"](*row) for row in X.filled(np.nan).tolist()], predicted)


def test_latex_computes_the_prediction():
    fitted, X = fitted_form(("a", "b"))
    # sympy's parser knows neither sized bars nor a thin space for multiplication.
    text = fitted.latex().replace(r"\left|", "|").replace(r"\right|", "|").replace(r"\,", r"\cdot")
    equation = parse_latex(text, backend="antlr")
    values = [float(equation.rhs.subs({"a": a, "b": b, "pi": sympy.pi})) for a, b in X.to_numpy()]
    np.testing.assert_allclose(values, fitted.predict(X))


def test_sympy_reads_every_name_of_its_own_as_a_symbol():
    names = {*sympy.__all__, *dir(builtins), *keyword.kwlist, "mass", "Δt", "ﬁ", "a\nb"}
    for name in names:
        assert sympy.sympify(simplify(f"2*Symbol('{name}')")) == 2 * sympy.Symbol(name), name
