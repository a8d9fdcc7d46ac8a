"""Verdicts of lstsq and flow on the results of real libraries, sound and spoiled."""

import itertools
import json
import os
import shutil
import subprocess
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.integrate
import scipy.linalg
import scipy.sparse.linalg
import statsmodels.api as sm
import statsmodels.formula.api as smf
from conftest import BINARY
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

SOUND = {"right", "limited"}
SEEDS = int(os.environ.get("TRUEDIGITS_SOAK", "1")) * 4


def run(*args, cwd):
    command = [
        BINARY.resolve(strict=True),
        *map(str, args),
        "--routes",
        "none",
        "--format",
        "json",
    ]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def verdicts(folder, command, table, results, flags=()):
    """Judges several results on one proof."""
    np.save(folder / "data.npy", table)
    args = [command, "data.npy", *flags]
    for k, arrays in enumerate(results):
        np.savez(
            folder / f"r{k}.npz",
            **(arrays if isinstance(arrays, dict) else {"coef": arrays}),
        )
        args += ["--result", f"r{k}.npz"]
    return [route["verdict"] for route in run(*args, cwd=folder)["routes"]]


def judge(folder, command, table, result, flags=()):
    return verdicts(folder, command, table, [result], flags)[0]


def with_spectrum(rng, rows, cols, condition):
    rank = min(rows, cols)
    left, right = (
        np.linalg.qr(rng.normal(size=(rows, rank)))[0],
        np.linalg.qr(rng.normal(size=(cols, rank)))[0],
    )
    return left * np.geomspace(1, 1 / condition, rank) @ right.T


def design(rng, kind):
    rows, cols = int(rng.integers(20, 60)), int(rng.integers(3, 9))
    x = rng.normal(size=(rows, cols))
    beta = rng.uniform(0.5, 2, cols) * rng.choice([-1, 1], cols)
    if kind == "ill":
        x = with_spectrum(rng, rows, cols, 10 ** rng.uniform(3, 5.5))
    elif kind == "very ill":
        x = with_spectrum(rng, rows, cols, 10 ** rng.uniform(8, 12))
    elif kind == "scaled":
        scales = 10 ** rng.uniform(-6, 6, cols)
        x, beta = x * scales, beta / scales
    elif kind == "offset":
        x += 10 ** rng.uniform(1, 3, cols)
    elif kind == "wide":
        x, beta = x.T.copy(), rng.normal(size=rows)
    elif kind == "singular":
        x = np.round(4 * x)
        x[:, -1] = x[:, 0] - x[:, 1]
    elif kind == "collinear":
        x[:, -1] = 0.1 * x[:, 0] + 0.3 * x[:, 1]
    noise = rng.choice([0, 1e-6, 0.3])
    return x, x @ beta + noise * rng.normal(size=len(x))


def by_qr(x, y):
    q, r = scipy.linalg.qr(x, mode="economic")
    return scipy.linalg.solve_triangular(r, q.T @ y)


def stable_fits(x, y, kind):
    """Results that are backward stable and cut off nothing but rounding errors."""
    dependent = kind in ("singular", "collinear")
    cut = {"cond": 1e-13} if dependent else {}
    fits = {
        "numpy": np.linalg.lstsq(x, y)[0],
        **{
            d: scipy.linalg.lstsq(x, y, lapack_driver=d, **cut)[0]
            for d in ("gelsd", "gelss", "gelsy")
        },
        "sklearn": LinearRegression(fit_intercept=False, tol=1e-13 if dependent else 0)
        .fit(x, y)
        .coef_,
    }
    if len(x) > x.shape[1] and not dependent:
        fits["qr"] = by_qr(x, y)
    return fits


def lossy_fits(x, y, kind):
    """Results that may lose digits, but in a known way."""
    fits = {
        "pinv": np.linalg.pinv(x) @ y,
        "sklearn": LinearRegression(fit_intercept=False).fit(x, y).coef_,
    }
    if kind in ("singular", "collinear"):
        return fits
    if kind == "wide":
        return fits | {"kernel": x.T @ np.linalg.solve(x @ x.T, y)}
    fit = sm.OLS(y, x).fit()
    fits["statsmodels"] = {
        "params": fit.params,
        "bse": fit.bse,
        "tvalues": fit.tvalues,
        "fittedvalues": fit.fittedvalues,
    }
    fits["lsqr"] = scipy.sparse.linalg.lsqr(x, y)[0]
    fits["float32"] = by_qr(x.astype("f4"), y.astype("f4")).astype("f8")
    if kind != "very ill":
        fits["normal"] = np.linalg.solve(x.T @ x, x.T @ y)
        fits["inverse"] = np.linalg.inv(x.T @ x) @ (x.T @ y)
        fits["cg"] = scipy.sparse.linalg.cg(x.T @ x, x.T @ y)[0]
    return fits


def spoiled_fits(rng, coef):
    def changed(factor):
        return coef * np.where(
            np.arange(len(coef)) == rng.integers(len(coef)), factor, 1
        )

    return {
        "one off": changed(1 + 1e-5),
        "one far off": changed(1.1),
        "sign": changed(-1),
        "swapped": coef[[1, 0, *range(2, len(coef))]],
        "rescaled": coef * (1 + 1e-4),
        "noisy": coef * (1 + 1e-2 * rng.normal(size=len(coef))),
        "nan": changed(np.nan),
    }


def faults_of_fits(folder, kind, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    x, y = design(rng, kind)
    cases = [(name, fit, SOUND) for name, fit in stable_fits(x, y, kind).items()]
    cases += [
        (name, fit, SOUND | {"avoidable"})
        for name, fit in lossy_fits(x, y, kind).items()
    ]
    spoiled = (
        {"wrong"}
        if kind in ("plain", "scaled", "offset", "wide", "singular")
        else {"wrong", "avoidable"}
    )
    if kind not in ("very ill", "collinear"):
        best = by_qr(x, y) if kind == "scaled" else np.linalg.lstsq(x, y)[0]
        cases += [(name, fit, spoiled) for name, fit in spoiled_fits(rng, best).items()]
    found = list(
        zip(cases, verdicts(folder, "lstsq", np.c_[x, y], [c[1] for c in cases]))
    )
    if kind in ("plain", "ill", "offset", "scaled"):
        x, y = x.astype("f4"), y.astype("f4")
        single = [
            ("qr32", by_qr(x, y), SOUND),
            (
                "gelsy32",
                scipy.linalg.lstsq(x, y, cond=1e-30, lapack_driver="gelsy")[0],
                SOUND,
            ),
        ]
        found += zip(
            single, verdicts(folder, "lstsq", np.c_[x, y], [c[1] for c in single])
        )
    return found


def faults_of_models(folder, kind, seed):
    """scikit-learn's estimators, with an intercept."""
    rng = np.random.default_rng([seed, KINDS.index(kind), 1])
    x, y = design(rng, kind)
    y = y + 3
    alpha = float(rng.choice([0.01, 0.7, 25]))
    cases = []
    for solver in ("svd", "cholesky", "lsqr", "sparse_cg", "sag"):
        m = Ridge(alpha=alpha, solver=solver, random_state=0).fit(x, y)
        allowed = SOUND | {"avoidable"} if solver != "svd" else SOUND
        if solver != "sag" or kind == "plain":
            cases.append(
                (solver, {"coef_": m.coef_, "intercept_": m.intercept_}, allowed)
            )
    flags = ["--intercept", "--ridge", alpha]
    return list(
        zip(cases, verdicts(folder, "lstsq", np.c_[x, y], [c[1] for c in cases], flags))
    )


def path_by_svd(x, y, times, done=lambda z: -np.expm1(-z), ridge=0):
    u, s, vt = np.linalg.svd(x, full_matrices=False)
    shifted = s * s + ridge
    return done(np.outer(times, shifted) / x.size) * (s / shifted * (u.T @ y)) @ vt


def faults_of_paths(folder, kind, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind), 2])
    x, y = design(rng, kind)
    times = x.size / np.linalg.norm(x, 2) ** 2 * np.geomspace(1e-3, 1e10, 8)
    good = path_by_svd(x, y, times)
    values, vectors = np.linalg.eigh(x.T @ x)
    kept = values > 1e-14 * values[-1]
    values, vectors = values[kept], vectors[:, kept]
    gram = (
        -np.expm1(-np.outer(times, values) / x.size)
        / values
        * (vectors.T @ x.T @ y)
        @ vectors.T
    )
    off = good.copy()
    off[2, np.argmax(np.abs(good[2]))] *= 1 + 1e-6
    cases = [
        ("svd", good, SOUND),
        (
            "naive",
            path_by_svd(x, y, times, lambda z: 1 - np.exp(-z)),
            SOUND | {"avoidable"},
        ),
        ("gram", gram, SOUND | {"avoidable"}),
        ("one off", off, {"wrong"}),
        ("rescaled", good * 1.001, {"wrong"}),
    ]
    return list(
        zip(
            cases,
            verdicts(
                folder,
                "flow",
                np.c_[x, y],
                [{"times": times, "coef": c[1]} for c in cases],
            ),
        )
    )


KINDS = [
    "plain",
    "ill",
    "very ill",
    "scaled",
    "offset",
    "wide",
    "singular",
    "collinear",
]


def test_no_sound_result_is_an_alarm_and_no_spoiled_one_is_right(tmp_path):
    def one(case):
        number, (faults, kind, seed) = case
        folder = tmp_path / str(number)
        folder.mkdir()
        return [
            (faults.__name__, kind, seed, name, allowed, v)
            for (name, _, allowed), v in faults(folder, kind, seed)
        ]

    cases = itertools.product(
        [faults_of_fits, faults_of_models, faults_of_paths], KINDS, range(SEEDS)
    )
    with warnings.catch_warnings(), ThreadPoolExecutor(2) as pool:
        warnings.simplefilter("ignore")
        judged = [j for some in pool.map(one, enumerate(cases)) for j in some]
    bad = [
        f"{j[:4]}: {j[5]['kind']}: {j[5]['summary']}"
        for j in judged
        if j[5]["kind"] not in j[4]
    ]
    assert len(judged) >= 700
    assert not bad, "\n".join([f"{len(bad)} of {len(judged)}", *bad])


def estimated(m):
    return {"coef_": m.coef_, "intercept_": m.intercept_}


def neighbours():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(40, 4)) * [1, 3, 0.2, 7] + [0, 5, 1, -2]
    y = x @ [1, -2, 3, 0.5] + 4 + rng.normal(size=40)
    w, ones = rng.uniform(0.5, 2, 40), np.ones(40)
    table, a = np.c_[x, y], np.c_[ones, x]
    hot = np.c_[x, np.eye(3)[np.arange(40) % 3]]
    z = StandardScaler().fit_transform(x)
    fit = sm.OLS(y, a).fit()
    with_intercept, weighted = (
        ["--intercept"],
        ["--intercept", "--weights", 6, "--target", 5],
    )
    yield (
        "one-hot",
        np.c_[hot, y],
        estimated(LinearRegression().fit(hot, y)),
        with_intercept,
    )
    yield "ridge", table, estimated(Ridge(0.37).fit(x, y)), with_intercept
    yield (
        "ridge of a search",
        table,
        estimated(Ridge(10**-1.5).fit(x, y)),
        with_intercept,
    )
    yield (
        "ridge in float32",
        table.astype("f4"),
        estimated(Ridge(10).fit(x.astype("f4"), y.astype("f4"))),
        with_intercept,
    )
    yield (
        "ridge by rows",
        table,
        estimated(Ridge(0.1 * 40).fit(x, y)),
        [*with_intercept, "--ridge", 0.1],
    )
    yield "no ridge", table, fit.params, [*with_intercept, "--ridge", 2]
    yield (
        "penalised intercept",
        table,
        np.linalg.solve(a.T @ a + 3 * np.eye(5), a.T @ y),
        with_intercept,
    )
    yield "ridge and intercept", table, estimated(Ridge(2).fit(x, y)), []
    yield "standardised", table, estimated(LinearRegression().fit(z, y)), with_intercept
    yield "standardised ridge", table, estimated(Ridge(5).fit(z, y)), with_intercept
    yield (
        "scaled as R does",
        table,
        estimated(LinearRegression().fit(z * (39 / 40) ** 0.5, y)),
        with_intercept,
    )
    yield "intercept", table, fit.params, []
    yield "slopes alone", table, fit.params[1:], []
    yield (
        "no intercept",
        table,
        estimated(LinearRegression(fit_intercept=False).fit(x, y)),
        with_intercept,
    )
    yield "intercept last", table, np.linalg.lstsq(np.c_[x, ones], y)[0], with_intercept
    yield "intercept last and unsaid", table, np.linalg.lstsq(np.c_[x, ones], y)[0], []
    yield (
        "basic",
        np.c_[hot, y],
        np.r_[np.linalg.lstsq(np.c_[ones, hot[:, :-1]], y)[0], 0],
        with_intercept,
    )
    yield (
        "polyfit",
        np.c_[x[:, 0], y],
        np.polyfit(x[:, 0], y, 3),
        [*with_intercept, "--poly", 3],
    )
    yield (
        "polyfit's weights",
        np.c_[x[:, 0], y, w],
        np.polyfit(x[:, 0], y, 2, w=w),
        [*with_intercept, "--poly", 2, "--weights", 3],
    )
    yield "roots", np.c_[table, w], sm.WLS(y, a, weights=w**0.5).fit().params, weighted
    yield "unweighted", np.c_[table, w], fit.params, weighted
    yield (
        "variance over n",
        table,
        {"coef": fit.params, "stderr": fit.bse * (35 / 40) ** 0.5},
        with_intercept,
    )
    yield (
        "constant column",
        np.c_[a, y],
        {"coef": fit.params, "rsquared": fit.rsquared},
        [],
    )
    two = np.c_[y, rng.normal(size=40)]
    yield (
        "a row for each target",
        np.c_[x[:, :2], two],
        estimated(LinearRegression().fit(x[:, :2], two)),
        [*with_intercept, "--target", "3,4"],
    )


def moved_paths():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(30, 7)), rng.normal(size=30)
    times = np.array([1.0, 3, 10, 30, 100])

    def descent(rate, counts):
        a, path = np.zeros(7), []
        for step in range(1, int(counts[-1]) + 1):
            a = a - rate * x.T @ (x @ a - y)
            path += [a] * int(step in counts)
        return np.array(path)

    for name, coef, flags in [
        ("over n", path_by_svd(x, y, times * 7), []),
        ("over 1", path_by_svd(x, y, times / 100 * 210), []),
        ("twice", path_by_svd(x, y, times * 2), []),
        ("ridge", path_by_svd(x, y, times, ridge=0.3), []),
        ("ridge over n", path_by_svd(x, y, times * 7, ridge=3), []),
        ("descent", descent(0.1 / 30, times), []),
        ("another rate", descent(0.01, times), ["--descent"]),
        ("flow", path_by_svd(x, y, times), ["--descent"]),
        ("Euler", descent(0.1 / 210, np.round(times * 10)), []),
    ]:
        yield name, np.c_[x, y], {"times": times, "coef": coef}, flags


NEIGHBOURS = [("lstsq", *n) for n in neighbours()] + [
    ("flow", *n) for n in moved_paths()
]


@pytest.mark.parametrize("case", NEIGHBOURS, ids=[f"{n[0]} {n[1]}" for n in NEIGHBOURS])
def test_the_flags_of_a_neighbour_make_its_result_right(tmp_path, case):
    command, _, table, result, flags = case
    verdict = judge(tmp_path, command, table, result, flags)
    assert verdict["kind"] == "other-problem", verdict["summary"]
    assert (
        judge(tmp_path, command, table, result, [*flags, *verdict["flags"]])["kind"]
        == "right"
    )


def test_an_integrator_has_a_tolerance(tmp_path):
    rng = np.random.default_rng(3)
    x, y = rng.normal(size=(30, 8)) * np.geomspace(1, 0.1, 8), rng.normal(size=30)
    times = np.geomspace(1, 1000, 6)
    path = scipy.integrate.solve_ivp(
        lambda _, a: x.T @ (y - x @ a) / x.size, (0, 1000), np.zeros(8), t_eval=times
    )
    assert (
        judge(tmp_path, "flow", np.c_[x, y], {"t": path.t, "coef": path.y})["cause"]
        == "tolerance"
    )


def test_a_cut_off_is_not_taken_for_another_problem(tmp_path):
    x, y = np.c_[np.ones(9), 1e17 * np.arange(9)], 5.0 + np.arange(9)
    verdict = judge(tmp_path, "lstsq", np.c_[x, y], scipy.linalg.lstsq(x, y)[0])
    assert (verdict["kind"], verdict["cause"]) == ("avoidable", "cutoff")


def timestamps(rng, scale):
    x = np.c_[scale * rng.uniform(1, 2, 50), rng.normal(size=50)]
    return x, x @ [2 / scale, 3] + 1 + 0.1 * rng.normal(size=50)


def test_the_setting_that_mends_scikit_learns_cut_off_does(tmp_path):
    x, y = timestamps(np.random.default_rng(4), 1e9)
    model = LinearRegression().fit(x, y)
    verdict = judge(tmp_path, "lstsq", np.c_[x, y], estimated(model), ["--intercept"])
    assert verdict["cause"] == "cutoff"
    assert "LinearRegression" in verdict["summary"]
    assert '"x1"' in verdict["summary"]
    model.set_params(**verdict["settings"]).fit(x, y)
    assert (
        judge(tmp_path, "lstsq", np.c_[x, y], estimated(model), ["--intercept"])["kind"]
        == "right"
    )


@pytest.mark.parametrize("solver", ["cholesky", "lsqr", "sparse_cg"])
def test_the_setting_that_mends_a_ridge_does(tmp_path, solver):
    rng = np.random.default_rng(5)
    x = with_spectrum(rng, 50, 8, 1e8)
    y, flags = x @ np.ones(8), ["--intercept", "--ridge", 1e-15]
    model = Ridge(1e-15, solver=solver)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        verdict = judge(
            tmp_path, "lstsq", np.c_[x, y], estimated(model.fit(x, y)), flags
        )
    assert verdict["cause"] == ("gram" if solver == "cholesky" else "tolerance")
    model.set_params(**verdict["settings"]).fit(x, y)
    assert (
        judge(tmp_path, "lstsq", np.c_[x, y], estimated(model), flags)["digits"]
        > verdict["digits"] + 1
    )


@pytest.mark.parametrize(
    ("library", "ratio", "dtype", "solve"),
    [
        ("numpy.linalg.lstsq", 5e-15, "f8", lambda x, y: np.linalg.lstsq(x, y)[0]),
        ("numpy.linalg.lstsq", 5e-15, "f4", lambda x, y: np.linalg.lstsq(x, y)[0]),
        ("scipy.linalg.lstsq", 5e-8, "f4", lambda x, y: scipy.linalg.lstsq(x, y)[0]),
        ("statsmodels", 5e-16, "f8", lambda x, y: sm.OLS(y, x).fit().params),
        (
            "LinearRegression",
            5e-7,
            "f8",
            lambda x, y: LinearRegression(fit_intercept=False).fit(x, y).coef_,
        ),
    ],
)
def test_each_default_cut_off_is_the_librarys(tmp_path, library, ratio, dtype, solve):
    """Each cuts at half its limit, and keeps at four times."""
    basis = np.linalg.qr(np.random.default_rng(6).normal(size=(45, 3)))[0]
    for factor in (1, 8):
        x, y = (
            (basis * [1, 2.5 * ratio * factor, ratio * factor]).astype(dtype),
            basis.sum(axis=1).astype(dtype),
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            verdict = judge(tmp_path, "lstsq", np.c_[x, y], solve(x, y))
        assert (verdict["cause"] == "cutoff" and library in verdict["summary"]) == (
            factor == 1
        ), verdict["summary"]


@pytest.fixture
def survey(tmp_path):
    """A table with a factor, weights and missing values."""
    rng = np.random.default_rng(7)
    data = pd.DataFrame(
        {
            "x": rng.normal(size=60),
            "group": rng.choice(list("ABC"), 60),
            "w": rng.uniform(1, 2, 60).round(2),
        }
    )
    data["y"] = 2 * data.x + (data.group == "B") + 1 + rng.normal(size=60)
    data.loc[[3, 17], "x"] = np.nan
    data.round(6).to_csv(tmp_path / "data.csv", index=False)
    return pd.read_csv(tmp_path / "data.csv", float_precision="round_trip")


SURVEY = "lstsq data.csv --target y --intercept --factor group --weights w --drop-missing --result mine.csv"


def assert_table_is_right(folder):
    route = run(*SURVEY.split(), "--min-digits", 11, cwd=folder)["routes"][0]
    assert route["verdict"]["kind"] == "right", route["verdict"]["summary"]
    assert set(route["statistics"]) == {"stderr", "tvalues"}


def test_statsmodels_on_a_real_table(tmp_path, survey):
    fit = smf.wls("y ~ x + group", survey, weights=survey.w).fit()
    fit.summary2().tables[1].to_csv(tmp_path / "mine.csv")
    assert_table_is_right(tmp_path)


def rscript(folder, code):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    subprocess.run(
        ["Rscript", "-e", f'data <- read.csv("data.csv"); {code}'],
        cwd=folder,
        check=True,
    )


@pytest.mark.usefixtures("survey")
def test_lm_on_a_real_table(tmp_path):
    rscript(
        tmp_path,
        'fit <- lm(y ~ x + group, data, weights = w); write.csv(coef(summary(fit)), "mine.csv")',
    )
    assert_table_is_right(tmp_path)


@pytest.mark.usefixtures("survey")
def test_prcomp_on_a_real_table(tmp_path):
    rscript(
        tmp_path, 'fit <- prcomp(na.omit(data[-2])); write.csv(fit$sdev, "sdev.csv")'
    )
    report = run(
        *[
            "pca",
            "data.csv",
            "--numeric-only",
            "--drop-missing",
            "--result",
            "sdev=sdev.csv",
        ],
        cwd=tmp_path,
    )
    assert report["routes"][0]["verdict"]["kind"] == "right"


@pytest.mark.parametrize("table", ["coef(fit)", "coef(summary(fit))"])
def test_lm_with_an_aliased_column(tmp_path, table):
    rng = np.random.default_rng(8)
    a, b = rng.integers(0, 9, (2, 30))
    pd.DataFrame({"a": a, "b": b, "sum": a + b, "y": rng.integers(0, 99, 30)}).to_csv(
        tmp_path / "data.csv", index=False
    )
    rscript(tmp_path, f'fit <- lm(y ~ ., data); write.csv({table}, "mine.csv")')
    report = run(
        "lstsq",
        "data.csv",
        "--intercept",
        "--result",
        "mine.csv",
        "--min-digits",
        10,
        cwd=tmp_path,
    )
    assert report["conventions"] == ["omit sum"]
    assert report["routes"][0]["verdict"]["kind"] == "right"
