"""The verdicts of svd, eig, pca and kpca on results of NumPy, SciPy and scikit-learn.

Each input is proved once and judges many results. A case is (name, arrays, expected),
where expected lists the allowed kinds, as "kind" or "kind/cause".
"""

import json
import os

import numpy as np
import pytest

linalg = pytest.importorskip("scipy.linalg")
sparse = pytest.importorskip("scipy.sparse.linalg")
decomposition = pytest.importorskip("sklearn.decomposition")
preprocessing = pytest.importorskip("sklearn.preprocessing")
extmath = pytest.importorskip("sklearn.utils.extmath")

pytestmark = pytest.mark.filterwarnings("ignore")

SOUND = {"right", "limited"}
SPOILED = {"wrong"}
OTHER = {"other-problem"}
SEEDS = range(int(os.environ.get("TRUEDIGITS_SOAK", "1")))
DTYPES = [np.float64, np.float32]


def lossy(*causes):
    return SOUND | {f"avoidable/{cause}" for cause in causes}


def verdicts(truedigits, command, results):
    arguments = []
    for k, arrays in enumerate(results):
        np.savez(f"r{k}.npz", **arrays)
        arguments += ["--result", f"r{k}.npz"]
    done = truedigits(*command, *arguments, "--routes", "none", "--format", "json")
    assert done.returncode == 0, done.stderr
    return [route["verdict"] for route in json.loads(done.stdout)["routes"]]


@pytest.fixture
def judge(truedigits):
    """Judge the cases, and check that each neighbour's flags make its result sound."""

    def run(audit, x, cases, *flags):
        np.save("x.npy", x)
        command, faults = [audit, "x.npy", *flags], []
        found = verdicts(truedigits, command, [arrays for _, arrays, _ in cases])
        for (name, arrays, expected), v in zip(cases, found, strict=True):
            if not {v["kind"], f"{v['kind']}/{v['cause']}"} & expected:
                faults.append(f"{name}: {v['kind']}/{v['cause']}: {v['summary']}")
            elif v["kind"] == "other-problem":
                [there] = verdicts(truedigits, command + v["flags"], [arrays])
                if there["kind"] not in SOUND:
                    faults.append(f"{name} with {v['flags']}: {there['summary']}")
        assert not faults, "\n".join(faults)

    return run


def orthonormal(rng, rows, cols):
    return np.linalg.qr(rng.standard_normal((rows, cols)))[0]


SPECTRA = {
    "mild": lambda n: np.geomspace(1, 0.05, n),
    "falling": lambda n: np.geomspace(1, 1e-7, n),
    "steep": lambda n: np.geomspace(1, 1e-18, n),
    "repeated": lambda n: np.repeat([3.0, 2, 1], n)[::3],
    "low-rank": lambda n: np.r_[np.linspace(2, 1, 5), np.zeros(n - 5)],
}


def svd_of(u, s, vh):
    return {"U": u, "S": s, "Vh": vh}


def changed(arrays, name, change):
    copy = arrays[name].copy()
    change(copy.T if name == "Vh" else copy)
    return arrays | {name: copy}


def spoiled(rng, arrays, values, vectors, expected):
    """Spoil the two outermost components, by far more than rounding does."""
    size = 1e-8 if arrays[values].dtype == np.float64 else 5e-3
    first = int(np.argmax(np.abs(arrays[values])))
    other = len(arrays[values]) // 2 + 1

    def nudge(s):
        s[first] *= 1 + size

    def swap(q):
        q[:, [first, other]] = q[:, [other, first]]

    def repeat(q):
        q[:, other] = q[:, first]

    def noise(q):
        q += size * rng.standard_normal(q.shape)

    def unit_noise(q):
        noise(q)
        q /= np.linalg.norm(q, axis=0)

    def rotate(q):
        noise(q)
        z, r = np.linalg.qr(q)
        q[:] = z * np.sign(np.diag(r))

    def scale(q):
        q *= 1 + size

    cases = [("value off", changed(arrays, values, nudge), expected)]
    for change in [swap, repeat, noise, unit_noise, rotate, scale]:
        cases.append((change.__name__, changed(arrays, vectors, change), expected))
    return cases


def by_gram(x):
    if x.shape[0] < x.shape[1]:
        v, s, uh = by_gram(x.T)
        return uh.T, s, v.T
    squares, v = linalg.eigh(x.T @ x)
    s = np.sqrt(np.maximum(np.abs(squares[::-1]), np.finfo(x.dtype).tiny))
    return x @ v[:, ::-1] / s, s, v[:, ::-1].T


def power_iteration(a, count, steps, rng):
    values, vectors = [], []
    for _ in range(count):
        v = rng.standard_normal(len(a)).astype(a.dtype)
        for _ in range(steps):
            v = a @ v
            v /= np.linalg.norm(v)
        values.append(v @ a @ v)
        vectors.append(v)
        a = a - values[-1] * np.outer(v, v)
    return np.array(values), np.array(vectors).T


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(30, 16), (14, 25), (18, 18)], ids=str)
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_svd(judge, spectrum, shape, dtype, seed):
    rng, n = np.random.default_rng([seed, *shape]), min(shape)
    s = SPECTRA[spectrum](n) * 10.0 ** rng.integers(-3, 4)
    x = orthonormal(rng, shape[0], n) * s @ orthonormal(rng, shape[1], n).T
    x = x.astype(dtype)
    u, s, vh = linalg.svd(x, full_matrices=False)
    top, gram = svd_of(u[:, :4], s[:4], vh[:4]), by_gram(x)
    sketch = extmath.randomized_svd(x, 3, n_oversamples=2, n_iter=1, random_state=seed)
    cases = [
        ("numpy", svd_of(*np.linalg.svd(x)), SOUND),
        ("gesdd", svd_of(u, s, vh), SOUND),
        ("gesvd", svd_of(*linalg.svd(x, lapack_driver="gesvd")), SOUND),
        ("values", {"S": linalg.svdvals(x)}, SOUND),
        ("only Vh", {"S": s, "Vh": vh}, SOUND),
        ("only U", {"S": s, "U": u}, SOUND),
        ("top", top, SOUND),
        ("gram", svd_of(*gram), lossy("gram")),
        ("gram values", {"S": gram[1]}, lossy("gram")),
        ("gram Vh", {"S": gram[1], "Vh": gram[2]}, lossy("gram")),
        ("sketch", svd_of(*sketch), lossy("tolerance")),
        ("sketch Vh", {"S": sketch[1], "Vh": sketch[2]}, lossy("tolerance", "gram")),
        ("squares", {"S": s**2, "Vh": vh}, OTHER),
        (
            "flipped",
            changed(top, "U", lambda q: np.negative(q[:, 0], q[:, 0])),
            SPOILED,
        ),
        *spoiled(rng, svd_of(u, s, vh), "S", "Vh", SPOILED),
    ]
    if spectrum != "repeated":  # Lanczos may miss the copies of a value
        svds = svd_of(*sparse.svds(x, 3, rng=seed))
        cases += [("svds", svds, SOUND), *spoiled(rng, top, "S", "U", SPOILED)]
    if spectrum == "mild":
        centred = linalg.svd(x - x.mean(axis=0), full_matrices=False)
        cases += [
            ("smallest", svd_of(u[:, -3:], s[-3:], vh[-3:]), OTHER),
            ("middle", svd_of(u[:, [1, 2, 6]], s[[1, 2, 6]], vh[[1, 2, 6]]), OTHER),
            ("centred", svd_of(*centred), OTHER),
            ("propack", svd_of(*sparse.svds(x, 2, solver="propack", rng=seed)), SOUND),
            (
                "lobpcg",
                svd_of(*sparse.svds(x, 2, solver="lobpcg", rng=seed)),
                lossy("tolerance"),
            ),
        ]
    if dtype == np.float64 and spectrum == "falling":
        narrow = x.astype(np.float32)
        widened = [part.astype(dtype) for part in linalg.svd(narrow)]
        cases += [
            ("widened", svd_of(*widened), {"avoidable/precision"}),
            (
                "rounded",
                svd_of(*linalg.svd(narrow.astype(dtype))),
                {"avoidable/precision"},
            ),
            ("float32", svd_of(*linalg.svd(narrow)), SOUND),
            ("gram is named", svd_of(*gram), {"avoidable/gram", "right/gram"}),
        ]
    judge("svd", x, cases)


def eig_of(values, vectors):
    return {"eigenvalues": values, "eigenvectors": vectors}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("signs", ["positive", "mixed"])
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_eig(judge, spectrum, signs, dtype, seed):
    rng, n = np.random.default_rng([seed, 1]), 24
    w = SPECTRA[spectrum](n) * (1 if signs == "positive" else (-1) ** np.arange(n))
    q = orthonormal(rng, n, n)
    a = (q * w @ q.T).astype(dtype)
    a = (a + a.T) / 2
    w, v = np.linalg.eigh(a)
    start, early = rng.standard_normal((n, 3)).astype(dtype), lossy("tolerance")
    cases = [
        ("numpy", eig_of(w, v), SOUND),
        ("values", {"eigenvalues": np.linalg.eigvalsh(a)}, SOUND),
        *[
            (d, eig_of(*linalg.eigh(a, driver=d)), SOUND)
            for d in ["ev", "evd", "evr", "evx"]
        ],
        ("top", eig_of(*linalg.eigh(a, subset_by_index=[n - 3, n - 1])), SOUND),
        ("bottom", eig_of(*linalg.eigh(a, subset_by_index=[0, 2])), OTHER),
        ("over n", eig_of(w / n, v), OTHER),
        *spoiled(rng, eig_of(w, v), "eigenvalues", "eigenvectors", SPOILED),
    ]
    general = linalg.eig(a)
    if not general[0].imag.any():
        cases.append(("eig", eig_of(*general), lossy("solver")))
    if spectrum in ("mild", "falling"):
        by_size = SOUND if signs == "positive" else OTHER
        cases += [
            (
                "eigsh LA",
                eig_of(*sparse.eigsh(a, 3, which="LA", v0=start[:, 0])),
                SOUND,
            ),
            ("eigsh LM", eig_of(*sparse.eigsh(a, 4, v0=start[:, 0])), by_size),
            (
                "eigsh sigma",
                eig_of(*sparse.eigsh(a, 4, which="LA", sigma=0.1, v0=start[:, 0])),
                OTHER | SOUND,
            ),
            (
                "eigsh tol",
                eig_of(
                    *sparse.eigsh(a, 2, which="LA", tol=1e-3, ncv=6, v0=start[:, 0])
                ),
                early,
            ),
            ("lobpcg", eig_of(*sparse.lobpcg(a, start, maxiter=6)), early),
            ("by value", eig_of(*linalg.eigh(a, subset_by_value=[0.02, 0.4])), OTHER),
        ]
    if spectrum in ("mild", "falling") and signs == "positive":
        steps = 60 if spectrum == "mild" else 12
        cases.append(("power", eig_of(*power_iteration(a, 3, steps, rng)), early))
    judge("eig", a, cases)


def test_the_other_triangle(judge):
    a = np.random.default_rng(0).standard_normal((8, 8))
    cases = [("upper", eig_of(*np.linalg.eigh(a, UPLO="U")), OTHER)]
    judge("eig", a, cases, "--uplo", "lower")


def attributes(model, x=None):
    names = [
        "singular_values_",
        "components_",
        "explained_variance_",
        "explained_variance_ratio_",
        "mean_",
    ]
    scores = {} if x is None else {"scores": model.fit_transform(x)}
    return {
        name: getattr(model, name) for name in names if hasattr(model, name)
    } | scores


def pca(x, *count, **settings):
    return attributes(decomposition.PCA(*count, random_state=0, **settings), x)


def prcomp(x, scale):
    z = (x - x.mean(axis=0)) / (x.std(axis=0, ddof=1) if scale else 1)
    _, s, vh = linalg.svd(z, full_matrices=False)
    return {"sdev": s / (len(x) - 1) ** 0.5, "rotation": vh.T, "x": z @ vh.T}


TABLES = {
    "plain": lambda rng: rng.standard_normal((60, 8)) * np.linspace(3, 1, 8) + 1,
    "graded": lambda rng: rng.gamma(2, size=(80, 8)) * np.geomspace(1e3, 1e-3, 8),
    "offset": lambda rng: rng.standard_normal((50, 8)) * np.linspace(3, 1, 8) + 2000,
    "far": lambda rng: rng.standard_normal((50, 8)) * np.linspace(3, 1, 8) + 1e6,
    "wide": lambda rng: rng.standard_normal((12, 20)) * np.linspace(3, 1, 20) + 1,
    "one-hot": lambda rng: np.c_[
        np.eye(4)[rng.integers(4, size=40)], rng.random((40, 4))
    ],
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("table", TABLES)
def test_pca(judge, table, dtype, seed):
    rng = np.random.default_rng([seed, 2])
    x = TABLES[table](rng).astype(dtype)
    full, scaled = pca(x, svd_solver="full"), preprocessing.scale(x)
    plain = {"S": full["singular_values_"], "Vh": full["components_"]}
    variances, axes = linalg.eigh(np.cov(x.T, dtype=dtype))
    count, squared = min(x.shape), lossy("gram", "one-pass")
    # In float32 the entries of "far" keep only a few bits of what varies.
    blurred = table == "far" and dtype == np.float32
    other = OTHER | SOUND if blurred else OTHER
    cases = [
        ("full", full, SOUND),
        ("three", pca(x, 3, svd_solver="full"), SOUND),
        ("arpack", pca(x, 3, svd_solver="arpack"), SOUND),
        ("covariance", pca(x, svd_solver="covariance_eigh"), squared),
        ("covariance, three", pca(x, 3, svd_solver="covariance_eigh"), squared),
        ("randomized", pca(x, 3, svd_solver="randomized"), lossy("tolerance")),
        (
            "sketch",
            pca(x, 3, svd_solver="randomized", n_oversamples=1, iterated_power=1),
            lossy("tolerance", "gram"),
        ),
        (
            "incremental",
            attributes(decomposition.IncrementalPCA(batch_size=25).fit(x)),
            lossy("precision"),
        ),
        (
            "np.cov",
            {"eigenvalues": variances[-count:], "eigenvectors": axes[:, -count:]},
            lossy("gram"),
        ),
        ("prcomp", prcomp(x, scale=False), SOUND),
        (
            "prcomp, scaled",
            prcomp(x, scale=True),
            other | ({"wrong"} if blurred else set()),
        ),
        ("whitened", pca(x, 3, svd_solver="full", whiten=True), other),
        ("scaled", pca(scaled, svd_solver="full"), other),
        ("variances as S", {"S": full["explained_variance_"]}, other),
        (
            "truncated",
            attributes(
                decomposition.TruncatedSVD(3, algorithm="arpack", random_state=0).fit(x)
            ),
            OTHER,
        ),
    ]
    if (
        table in ("plain", "wide", "one-hot")
        or dtype == np.float64
        and table == "graded"
    ):
        cases += spoiled(rng, plain, "S", "Vh", SPOILED)
        for name in ["scores", "explained_variance_", "mean_"]:
            cases.append(
                (f"{name} off", full | {name: full[name] * dtype(1.02)}, SPOILED)
            )
    judge("pca", x, cases)
    judge(
        "pca",
        x,
        [("variances", {"explained_variance_": full["explained_variance_"]}, SOUND)],
    )


def test_standardising_conventions(judge):
    x = TABLES["plain"](np.random.default_rng(3))
    cases = [("not scaled", pca(x), OTHER), ("R", prcomp(x, scale=True), OTHER)]
    judge("pca", x, cases, "--standardize")
    x[:, 2] = 0.1 + 1e-17 * np.random.default_rng(3).standard_normal(len(x))
    scaled = pca(preprocessing.StandardScaler().fit_transform(x), svd_solver="full")
    judge("pca", x, [("nearly constant", scaled, OTHER)], "--standardize")
    constant = np.full((6, 3), 0.1)
    values = decomposition.PCA(svd_solver="full").fit(constant).singular_values_
    judge("pca", constant, [("constant", {"S": values}, SOUND)])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["MinMaxScaler", "MaxAbsScaler", "RobustScaler"])
@pytest.mark.parametrize("table", ["plain", "graded", "wide"])
def test_a_scaler_that_no_flag_poses_is_named(truedigits, table, name, dtype):
    x = TABLES[table](np.random.default_rng(4)).astype(dtype)
    np.save("x.npy", x)
    z = getattr(preprocessing, name)().fit_transform(x)
    two = pca(z, 2, svd_solver="covariance_eigh")
    results = [pca(z, svd_solver="full"), two, {"S": two["singular_values_"]}]
    for verdict in verdicts(truedigits, ["pca", "x.npy"], results):
        assert verdict["kind"] == "undecided", verdict["summary"]
        assert name in verdict["summary"]


def test_data_that_were_scaled_down_are_not_an_early_stop(judge):
    x = TABLES["graded"](np.random.default_rng(4))
    model = decomposition.PCA().fit(np.log(x))
    result = {"S": model.singular_values_, "Vh": model.components_}
    judge("pca", x, [("logarithms", result, SPOILED)])


def kpca(x, count=None, **settings):
    model = decomposition.KernelPCA(count, random_state=0, **settings)
    scores = model.fit_transform(x)
    return eig_of(model.eigenvalues_, model.eigenvectors_) | {"scores": scores}


KERNELS = {
    "rbf": {"kernel": "rbf", "gamma": 0.5},
    "flat": {"kernel": "rbf", "gamma": 0.002},
    "poly": {"kernel": "poly", "gamma": 0.25, "degree": 2},
    "linear": {"kernel": "linear"},
    "sigmoid": {"kernel": "sigmoid", "gamma": 0.1},
    "cosine": {"kernel": "cosine"},
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", KERNELS)
def test_kpca(judge, name, dtype, seed):
    rng, posed = np.random.default_rng([seed, 4]), KERNELS[name]
    x = (rng.standard_normal((24, 3)) * [1.5, 1, 0.7]).astype(dtype)
    dense = kpca(x, 3, eigen_solver="dense", **posed)
    pairs = eig_of(dense["eigenvalues"], dense["eigenvectors"])
    other_kernel = {"kernel": "rbf"} if name == "linear" else {"kernel": "linear"}
    cases = [
        ("dense", dense, SOUND),
        ("arpack", kpca(x, 2, eigen_solver="arpack", **posed), SOUND),
        (
            "randomized",
            kpca(x, 2, eigen_solver="randomized", **posed),
            lossy("tolerance"),
        ),
        ("over n", pairs | {"eigenvalues": pairs["eigenvalues"] / len(x)}, OTHER),
        ("other kernel", kpca(x, 3, **other_kernel), OTHER),
    ]
    if name != "flat" or dtype == np.float64:
        cases += spoiled(rng, pairs, "eigenvalues", "eigenvectors", SPOILED)
    if name != "sigmoid":  # scikit-learn refuses its negative values
        cases += [
            ("dropping", kpca(x, **posed), SOUND),
            ("clipping", kpca(x, len(x), **posed), lossy("cutoff")),
        ]
    if "gamma" in posed:
        for gamma in [
            None,
            0.07,
            1 / (3 * float(x.var(dtype=float))),
            1 / (2 * 1.3**2),
        ]:
            cases.append((f"γ={gamma}", kpca(x, 3, **posed | {"gamma": gamma}), OTHER))
        values = kpca(x, 4, **posed | {"gamma": 0.04})["eigenvalues"]
        cases.append(("γ from values", {"eigenvalues": values}, OTHER))
    if name == "poly":
        cases.append(("degree", kpca(x, 3, **posed | {"degree": 3, "coef0": 0}), OTHER))
    flags = [word for key, value in posed.items() for word in (f"--{key}", str(value))]
    judge("kpca", x, cases, *flags)


@pytest.mark.parametrize("offset", [1e3, 1e6, 1e8])
def test_kpca_far_from_zero(judge, offset):
    x = np.random.default_rng(5).standard_normal((20, 2)) + offset
    rbf = [
        ("rbf", kpca(x, 3, kernel="rbf"), {"right/distances", "avoidable/distances"})
    ]
    judge("kpca", x, rbf, "--kernel", "rbf")
    linear = [("linear", kpca(x, 2), {"right/one-pass", "avoidable/one-pass"})]
    judge("kpca", x, linear, "--kernel", "linear")


def test_a_remedy_s_settings_mend_the_estimator(truedigits):
    x = TABLES["far"](np.random.default_rng(6)) + 1e9
    np.save("x.npy", x)
    model = decomposition.PCA(svd_solver="covariance_eigh")
    [before] = verdicts(truedigits, ["pca", "x.npy"], [attributes(model.fit(x))])
    model.set_params(**before["settings"])
    [after] = verdicts(truedigits, ["pca", "x.npy"], [attributes(model.fit(x))])
    assert (before["cause"], after["kind"]) == ("one-pass", "right")


ROUTES_LIKE_LIBRARIES = {
    "numpy widens": ("svd", "widened", lambda x: {"S": np.linalg.svd(x)[1]}),
    "scipy does not": (
        "svd",
        "svd",
        lambda x: {"S": linalg.svd(x, lapack_driver="gesvd")[1]},
    ),
    "one pass": (
        "pca",
        "gram-onepass",
        lambda x: {"S": pca(x, svd_solver="covariance_eigh")["singular_values_"]},
    ),
    "scaler": (
        "pca --standardize",
        "svd",
        lambda x: {
            "S": pca(preprocessing.scale(x), svd_solver="full")["singular_values_"]
        },
    ),
    "distances": (
        "kpca --kernel rbf",
        "gram",
        lambda x: {"eigenvalues": kpca(x, 8, kernel="rbf")["eigenvalues"]},
    ),
    "kernel centring": (
        "kpca --kernel linear",
        "gram",
        lambda x: {"eigenvalues": kpca(x, 3)["eigenvalues"]},
    ),
}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("claim", ROUTES_LIKE_LIBRARIES)
def test_a_route_has_the_digits_of_its_library(truedigits, claim, dtype):
    command, route, compute = ROUTES_LIKE_LIBRARIES[claim]
    offset = 100 if dtype == np.float32 else 1e5
    x = (np.random.default_rng(7).standard_normal((40, 8)) + offset).astype(dtype)
    np.save("x.npy", x)
    np.savez("r.npz", **compute(x))
    flags = ["--precision", dtype.__name__, "--routes", route, "--format", "json"]
    done = truedigits(*command.split(), "x.npy", "--result", "r.npz", *flags)
    theirs, ours = (
        [v["digits"] for v in r["values"]] for r in json.loads(done.stdout)["routes"]
    )
    assert abs(np.median(theirs) - np.median(ours[: len(theirs)])) < 1
