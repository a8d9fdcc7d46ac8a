"""Verdicts on real products, covariances, distances, kernels and kernel regressions."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import pairwise

SOUND = ("right", "limited")


@pytest.fixture
def judge(truedigits):
    """Return a function that gives the verdict on some arrays, and follows its flags."""

    def verdict(line, **result):
        np.savez("mine.npz", **result)
        words = [*line.split(), "--result", "mine.npz", "--format", "json"]
        done = truedigits(*words)
        assert done.returncode == 0, done.stderr
        found = json.loads(done.stdout)["routes"][0]["verdict"]
        if found["kind"] == "other-problem":
            again = json.loads(truedigits(*words, *found["flags"]).stdout)
            assert again["routes"][0]["verdict"]["kind"] in SOUND, found["summary"]
        return found

    return verdict


def data(seed):
    random = np.random.default_rng(seed)
    rows, cols = random.integers(8, 60), random.integers(2, 9)
    scales = 10.0 ** random.uniform(-2, 2, cols) if seed % 4 == 0 else 1
    x = random.standard_normal((rows, cols)) * scales + [0, 0, 5, 1000][seed // 4 % 4]
    x = x.astype([np.float64, np.float32][seed % 2])
    np.save("x.npy", x)
    return x


def spoiled(array):
    """Return the array with its largest entry off by far more than rounding."""
    array = array.copy()
    array.flat[np.abs(array).argmax()] *= 1 + (3e-2 if array.dtype == "f4" else 1e-5)
    return array


@pytest.mark.parametrize("seed", range(24))
def test_products(judge, seed):
    x = data(seed)
    for form, result in [
        ("", x.T @ x),
        ("", np.einsum("ij,ik", x, x)),
        ("--transpose a", x @ x.T),
        ("--form cov", np.cov(x, rowvar=False, dtype=x.dtype)),
        ("--form corr", np.corrcoef(x, rowvar=False, dtype=x.dtype)),
        ("--form cov", pd.DataFrame(x).cov().to_numpy()),
        ("--form corr", pd.DataFrame(x).corr().to_numpy()),
        ("--form distances", cdist(x, x)),
        ("--kernel cosine", pairwise.cosine_similarity(x)),
        ("--kernel laplacian", pairwise.laplacian_kernel(x)),
        ("--kernel poly", pairwise.polynomial_kernel(x)),
        ("--kernel sigmoid", pairwise.sigmoid_kernel(x)),
        ("--kernel matern --sigma 2 --nu 2.5", Matern(2, nu=2.5)(x)),
    ]:
        found = judge(f"product x.npy {form}", C=result)
        assert found["kind"] in SOUND, (form, found["summary"])
        found = judge(f"product x.npy {form}", C=spoiled(result))
        assert found["kind"] == "wrong", (form, found["summary"])


@pytest.mark.parametrize("seed", range(24))
def test_expanded_distances_are_recognised(judge, seed):
    x = data(seed)
    for form, result in [
        ("--form distances", pairwise.euclidean_distances(x)),
        ("--form distances --squared", pairwise.euclidean_distances(x, squared=True)),
        ("--kernel rbf", pairwise.rbf_kernel(x)),
    ]:
        found = judge(f"product x.npy {form}", C=result)
        explained = found["kind"] in SOUND or found["cause"] == "distances"
        assert explained, (form, found["summary"])


@pytest.mark.parametrize("seed", range(1, 8))
def test_neighbouring_products(judge, seed):
    x = data(seed)
    for form, result in [
        ("--form cov", np.cov(x, rowvar=False, bias=True)),
        ("--form cov", np.corrcoef(x, rowvar=False)),
        ("", x.T @ x / len(x)),
        ("--form distances", cdist(x, x, "sqeuclidean")),
        ("--kernel rbf", np.exp(-0.07 * cdist(x, x, "sqeuclidean"))),
        ("--kernel rbf --gamma 0.1", RBF(3.0)(x)),
        ("--kernel rbf --gamma 0.1", pairwise.laplacian_kernel(x, gamma=0.1)),
    ]:
        found = judge(f"product x.npy {form}", C=result)
        assert found["kind"] == "other-problem", (form, found["summary"])


def regression(seed):
    random = np.random.default_rng(seed)
    rows, cols = random.integers(10, 50), random.integers(1, 4)
    x, test = random.uniform(0, 4, (rows, cols)), random.uniform(-1, 5, (6, cols))
    y = 3 + np.sin(x.sum(axis=1)) + 0.01 * random.standard_normal(rows)
    np.save("train.npy", np.column_stack([x, y]))
    np.save("test.npy", test)
    return x, y, test


def process(kernel, x, y, test, **settings):
    model = GaussianProcessRegressor(kernel, optimizer=None, **settings).fit(x, y)
    with warnings.catch_warnings(action="ignore"):  # of negative variances
        mean, std = model.predict(test, return_std=True)
    return {
        "alpha_": model.alpha_,
        "log_marginal_likelihood_value_": model.log_marginal_likelihood_value_,
        "mean": mean,
        "std": std,
    }


@pytest.mark.parametrize("seed", range(20))
def test_kernel_regressions(judge, seed):
    x, y, test = regression(seed)
    noise = 10.0 ** -(seed % 11)
    line = f"gp train.npy --test test.npy --noise {noise} --kernel"
    ridge = KernelRidge(alpha=noise, kernel="rbf", gamma=0.3).fit(x, y)
    scaled = ConstantKernel(2.5) * Matern(1.5)
    for flags, result in [
        ("rbf --sigma 1.5", process(RBF(1.5), x, y, test, alpha=noise)),
        (
            "matern --sigma 1.5 --amplitude 2.5 --normalize-target",
            process(scaled, x, y, test, alpha=noise, normalize_y=True),
        ),
        (
            "rbf --sigma 1 --with-noise",
            process(RBF() + WhiteKernel(noise), x, y, test, alpha=0),
        ),
        (
            "rbf --gamma 0.3",
            {"dual_coef_": ridge.dual_coef_, "mean": ridge.predict(test)},
        ),
    ]:
        found = judge(f"{line} {flags}", **result)
        assert found["kind"] in SOUND, (flags, found["summary"])
        if noise >= 1e-4:
            found = judge(
                f"{line} {flags}", **result | {"mean": spoiled(result["mean"])}
            )
            assert found["kind"] == "wrong", (flags, found["summary"])


@pytest.mark.parametrize("seed", range(6))
def test_neighbouring_regressions(judge, seed):
    x, y, test = regression(seed)
    line = "gp train.npy --test test.npy --noise 0.01 --kernel rbf --sigma 1"
    for result in [
        process(RBF(), x, y, test, alpha=0.010001),
        process(RBF(), x, y, test, alpha=0.01, normalize_y=True),
        process(RBF() + WhiteKernel(0.01), x, y, test, alpha=0),
        process(4 * RBF(0.7), x, y, test, alpha=0.2),
        {"mean": process(RBF(), x, y, test, alpha=0.3)["mean"]},
        {"mean": process(RBF(2.0), x, y, test, alpha=0.01)["mean"]},
    ]:
        found = judge(line, **result)
        assert found["kind"] == "other-problem", (list(result), found["summary"])


@pytest.mark.parametrize("seed", range(10))
def test_an_explicit_inverse_is_recognised(judge, seed):
    x, y, test = regression(seed)
    cross = RBF(3.0)(test, x)
    inverse = np.linalg.inv(RBF(3.0)(x) + 1e-9 * np.eye(len(x)))
    found = judge(
        "gp train.npy --test test.npy --noise 1e-9 --kernel rbf --sigma 3",
        mean=cross @ inverse @ y,
        variance=1 - np.diag(cross @ inverse @ cross.T),
    )
    assert found["kind"] in SOUND or found["cause"] == "solver", found["summary"]


@pytest.mark.parametrize("seed", range(10))
def test_kernel_flows(judge, seed):
    x, y, test = regression(seed)
    times = np.array([0, 1e-3, 1, 1e3, 1e6])

    def flow(gamma, speed):
        values, vectors = np.linalg.eigh(pairwise.rbf_kernel(x, gamma=gamma))
        factors = -np.expm1(-np.outer(speed * times, values) / len(x)) / values
        outputs = pairwise.rbf_kernel(test, x, gamma=gamma) @ vectors
        return factors * (vectors.T @ y) @ outputs.T

    line = "flow train.npy --test test.npy --kernel rbf --gamma 0.5"
    for result, kinds in [
        (flow(0.5, 1), SOUND),
        (spoiled(flow(0.5, 1)), ["wrong"]),
        (flow(0.5, len(x)), ["other-problem"]),
        (flow(0.2, 1), ["other-problem"]),
    ]:
        found = judge(line, predictions=result, times=times)
        assert found["kind"] in kinds, found["summary"]
