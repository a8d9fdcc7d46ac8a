"""td.audit on fitted models, and each remedy applied in the real library."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import truedigits as td
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA, IncrementalPCA, KernelPCA, TruncatedSVD
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

RANDOM = np.random.default_rng(1)
X = RANDOM.standard_normal((40, 5))
Y = X @ [1, 2, 3, 4, 5] + RANDOM.standard_normal(40)
TWO = np.column_stack([Y, Y**2])
WEIGHTS = RANDOM.uniform(0.5, 2, 40)
CLASSES = np.array(["low", "middle", "high"])[np.digitize(Y, [-3, 3])]
ONE_HOT = np.column_stack([X, np.eye(4)[np.arange(40) % 4]])


def process(kernel, **settings):
    return GaussianProcessRegressor(kernel, optimizer=None, **settings)


@pytest.mark.parametrize(
    ("model", "x", "y", "more"),
    [
        (PCA(), X, None, {}),
        (PCA(3, whiten=True), pd.DataFrame(X), None, {}),
        (PCA(2), sparse.csr_array(X), None, {}),
        (PCA(), X.astype("f4"), None, {}),
        (TruncatedSVD(2, algorithm="arpack"), sparse.csr_array(X), None, {}),
        (KernelPCA(4, kernel="rbf"), X, None, {}),
        (KernelPCA(kernel="poly", degree=2, gamma=0.3), X, None, {}),
        (KernelPCA(3, kernel="precomputed"), X @ X.T, None, {}),
        (LinearRegression(), ONE_HOT, Y, {}),
        (LinearRegression(fit_intercept=False), X, TWO, {}),
        (LinearRegression(), X, TWO, {"sample_weight": WEIGHTS}),
        (Ridge(0.3), pd.DataFrame(X), pd.Series(Y), {"sample_weight": WEIGHTS}),
        (Ridge(tol=1e-12), sparse.csr_array(X), Y, {}),
        (KernelRidge(alpha=0.1, kernel="laplacian"), X, TWO, {"test": X[:3] + 1}),
        (process(None), X, Y, {"test": X[:3] + 1}),
        (process(2 * kernels.Matern(3), normalize_y=True), X, Y, {"test": X[:3] + 1}),
        (process(kernels.DotProduct(2) + kernels.WhiteKernel()), X, Y, {"test": X[:3]}),
        (SVC(), X, Y > 0, {}),
        (SVC(kernel="linear", C=3, class_weight="balanced"), X, CLASSES, {}),
        (SVC(kernel="poly"), sparse.csr_array(X), CLASSES, {"sample_weight": WEIGHTS}),
        (make_pipeline(StandardScaler(), PCA(3)), X * 100 + 7, None, {}),
        (make_pipeline(PCA(3), PolynomialFeatures(), Ridge()), X, Y, {}),
    ],
)
def test_a_sound_fit_passes(model, x, y, more):
    weights = {name: more[name] for name in more if name == "sample_weight"}
    td.testing.assert_stable(td.audit(model.fit(x, y, **weights), x, y, **more))


def test_statsmodels():
    design = sm.add_constant(pd.DataFrame(X, columns=list("abcde")))
    for fit in [
        sm.OLS(Y, design).fit(),
        sm.OLS(Y, X).fit(method="qr"),
        sm.OLS(Y, design).fit(cov_type="HC3"),
        sm.WLS(Y, design, WEIGHTS).fit(),
    ]:
        td.testing.assert_digits(td.audit(fit), 11)
    assert td.audit(sm.OLS(Y, design).fit()).data["names"] == ["const", *"abcde"]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Lasso(), "Lasso cannot be audited"),
        (IncrementalPCA(), "IncrementalPCA cannot be audited"),
        (LinearRegression(positive=True), "positive=True"),
        (KernelRidge(kernel=lambda a, b: a @ b), "the kernel"),
        (process(kernels.RBF([1, 2, 3, 4, 5])), "several values of length_scale"),
        (process(kernels.RationalQuadratic()), "RationalQuadratic"),
    ],
)
def test_what_cannot_be_posed_is_refused_by_name(model, message):
    with pytest.raises(td.UnsupportedError, match=message):
        td.audit(model.fit(X, Y), X, Y)


def test_a_model_that_is_not_fitted_is_refused():
    with pytest.raises(td.InputError, match="not fitted"):
        td.audit(PCA(), X)


WIDE = RANDOM.standard_normal((120, 60))
STEEP = np.linalg.qr(X)[0] * np.logspace(0, -8, 5) @ np.linalg.qr(X[:5])[0]
TIMES = np.column_stack([1.7e9 + 1e8 * X[:, 0], X[:, 1]])


@pytest.mark.parametrize(
    ("model", "x", "y"),
    [
        (PCA(svd_solver="covariance_eigh"), X + 1e8, None),
        (make_pipeline("passthrough", PCA(svd_solver="covariance_eigh")), STEEP, None),
        (PCA(5, svd_solver="randomized", iterated_power=0, random_state=0), WIDE, None),
        (TruncatedSVD(5, n_iter=0, random_state=0), WIDE, None),
        (
            KernelPCA(
                5,
                kernel="rbf",
                eigen_solver="randomized",
                iterated_power=0,
                random_state=0,
            ),
            WIDE,
            None,
        ),
        (LinearRegression(), TIMES, Y),
        (Ridge(1e-20, solver="cholesky"), STEEP, Y),
        (Ridge(1e-3, solver="lsqr", tol=0.1), X * np.logspace(0, 2, 5), Y),
        (SVC(C=100, tol=0.5), X, Y > 0),
    ],
)
def test_a_remedy_improves_the_real_fit(model, x, y):
    before = td.audit(model.fit(x, y), x, y).verdict
    assert before.kind in ("avoidable", "limited") and before.settings, before
    mended = clone(model).set_params(**before.settings).fit(x, y)
    after = td.audit(mended, x, y).verdict
    assert after.kind == "right", (before.settings, after)
