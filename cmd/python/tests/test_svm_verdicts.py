"""The verdicts of svm on models that scikit-learn and LIBSVM really trained."""

import json
import shutil
import subprocess

import pytest
from conftest import BINARY

np = pytest.importorskip("numpy")
pd = pytest.importorskip("pandas")
pytest.importorskip("sklearn")

import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file, load_iris
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler
from sklearn.svm import SVC, NuSVC

pytestmark = [
    pytest.mark.usefixtures("truedigits"),
    pytest.mark.filterwarnings("ignore:Solver terminated early"),
]
needs_libsvm = pytest.mark.skipif(
    not shutil.which("svm-train"), reason="svm-train is not installed"
)
COMMAND = BINARY.resolve()


def audit(*args):
    done = subprocess.run(
        [COMMAND, "svm", *map(str, args), "--format", "json"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def verdict(*args):
    return audit(*args, "--routes", "none")["routes"][0]["verdict"]


def clouds(seed, classes=None):
    """Overlapping classes of unequal size, with features of unequal scale. Some are on a grid, and so tie."""
    rng = np.random.default_rng(seed)
    classes = classes or rng.choice([2, 2, 2, 3, 4])
    n, d = rng.integers(24, 60), rng.integers(2, 6)
    y = np.r_[
        np.arange(3 * classes) % classes,
        rng.choice(classes, n, p=rng.dirichlet([4] * classes)),
    ]
    X = rng.normal(size=(len(y), d)) + rng.normal(size=(classes, d))[y] * rng.uniform(
        0.5, 1.5
    )
    X = X * rng.uniform(0.5, 2, d) + rng.normal(size=d)
    return rng, (np.round(X * 2) / 2 if seed % 5 == 0 else X), y


def save(X, y, m, **changes):
    """Saves the data and the model, and returns the arguments that audit them."""
    np.save("data.npy", np.c_[X, y])
    np.savez(
        "m",
        **{
            "dual_coef_": m.dual_coef_,
            "support_": m.support_,
            "intercept_": m.intercept_,
        }
        | changes,
    )
    return ["data.npy", "--result", "m.npz"]


def settings(rng):
    s = {
        "kernel": str(rng.choice(["linear", "rbf", "rbf", "poly"])),
        "C": float(rng.choice([0.1, 1, 1, 3, 10])),
    }
    if s["kernel"] != "linear":
        s["gamma"] = ["scale", "auto", 0.2][rng.integers(3)]
    if rng.random() < 0.25:
        s["class_weight"] = "balanced"
    return s


def flags(s):
    return [
        word
        for name, value in s.items()
        for word in ("--" + name.replace("_", "-"), value)
    ]


@pytest.mark.parametrize("seed", range(110))
def test_a_sound_model_is_right(seed):
    rng, X, y = clouds(seed)
    s = settings(rng)
    m = SVC(
        **s, tol=rng.choice([1e-3, 1e-3, 1e-3, 1e-8]), shrinking=bool(seed % 2)
    ).fit(X, y)
    v = verdict(*save(X, y, m), *flags(s), *["--quick"] * (seed % 3 > 0))
    assert v["kind"] == "right", v["summary"]


def spoil_a_coefficient(rng, m):
    coefficients = m.dual_coef_.copy()
    coefficients[
        np.unravel_index(np.abs(coefficients).argmax(), coefficients.shape)
    ] *= 1 - rng.choice([0.3, 1e-2, 1e-5])
    return {"dual_coef_": coefficients}


def spoil_all(rng, m):
    return {
        "dual_coef_": m.dual_coef_ * (1 + 1e-3 * rng.normal(size=m.dual_coef_.shape))
    }


def lose_a_vector(rng, m):
    return {"dual_coef_": m.dual_coef_[:, 1:], "support_": m.support_[1:]}


def spoil_the_bias(rng, m):
    return {"intercept_": m.intercept_ + rng.choice([-3, 2.5])}


@pytest.mark.parametrize(
    "spoil", [spoil_a_coefficient, spoil_all, lose_a_vector, spoil_the_bias]
)
@pytest.mark.parametrize("seed", range(200, 212))
def test_a_spoiled_model_is_wrong(seed, spoil):
    rng, X, y = clouds(seed)
    s = settings(rng)
    m = SVC(**s).fit(X, y)
    v = verdict(*save(X, y, m, **spoil(rng, m)), *flags(s), "--quick", "--no-remedies")
    assert v["kind"] == "wrong", v["summary"]


def sample_scaled(X):
    return (X - X.mean(0)) / X.std(0, ddof=1)


# Each has what is trained, what it is trained on, the flags of the audit, and those that the verdict must add.
NEIGHBOURS = {
    "gamma-scale": (SVC(), None, "", "--gamma scale"),
    "gamma": (SVC(gamma=0.07), None, "--gamma scale", "--gamma 0.07"),
    "gamma-of-a-grid": (SVC(gamma=2**-5, C=8), None, "", "--C 8 --gamma 0.03125"),
    "smaller-c": (SVC(kernel="linear", C=0.05), None, "--kernel linear", "--C 0.05"),
    "larger-c": (SVC(kernel="linear", C=4), None, "--kernel linear", "--C"),
    "soft-margin": (SVC(gamma=1, C=0.5), None, "--gamma 1 --C 1e6", "--C 0.5"),
    "balanced": (
        SVC(C=0.5, class_weight="balanced"),
        None,
        "",
        "--class-weight balanced --C 0.5 --gamma scale",
    ),
    "class-weights": (
        SVC(gamma="auto", class_weight={1: 0.25}),
        None,
        "",
        "--class-weight",
    ),
    "no-class-weights": (
        SVC(gamma="auto"),
        None,
        "--class-weight 0=3",
        "--class-weight none",
    ),
    "linear": (SVC(kernel="linear"), None, "--gamma 0.5", "--kernel linear"),
    "poly": (
        SVC(kernel="poly"),
        None,
        "",
        "--kernel poly --degree 3 --coef0 0 --gamma scale",
    ),
    "quadratic": (
        SVC(kernel="poly", degree=2, coef0=1, gamma=0.5),
        None,
        "",
        "--kernel poly --degree 2 --coef0 1",
    ),
    "standardised": (SVC(), StandardScaler().fit_transform, "", "--standardize"),
    "as-e1071": (SVC(gamma="auto"), sample_scaled, "", "--scale sample"),
    "minmax": (
        SVC(C=2),
        MinMaxScaler().fit_transform,
        "",
        "--C 2 --scale minmax --gamma scale",
    ),
    "maxabs": (
        SVC(kernel="linear"),
        MaxAbsScaler().fit_transform,
        "--kernel linear",
        "--scale maxabs",
    ),
    "not-standardised": (
        SVC(kernel="linear"),
        None,
        "--kernel linear --standardize",
        "--scale none",
    ),
    "nu": (NuSVC(nu=0.3, gamma="auto", tol=1e-6), None, "", "--"),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_neighbour_is_named_and_its_flags_pose_it(name, classes):
    model, prepare, posed, added = NEIGHBOURS[name]
    _, X, y = clouds(301, classes)
    args = [
        *save(X, y, model.fit(prepare(X) if prepare else X, y)),
        *posed.split(),
        "--quick",
    ]
    v = verdict(*args)
    assert v["kind"] == "other-problem", v["summary"]
    assert " ".join(v["flags"]).startswith(added)
    assert verdict(*args, *v["flags"])["kind"] == "right"


@pytest.mark.parametrize("spread", [1.0003, 1.002, 1.01, 1.03])
def test_a_gamma_scale_near_the_default_is_no_alarm(spread):
    _, X, y = clouds(303, 2)
    X = StandardScaler().fit_transform(X) * spread
    v = verdict(*save(X, y, SVC().fit(X, y)), "--quick")
    assert v["kind"] == "right" or v["flags"] == ["--gamma", "scale"], v["summary"]


def test_what_cannot_be_posed_or_proved_is_undecided():
    X, y = load_iris(return_X_y=True)
    weighted = verdict(
        *save(X, y, SVC().fit(X, y, sample_weight=1 + np.arange(len(y)) % 4)), "--quick"
    )
    assert weighted["kind"] == "undecided"
    assert "--weights" in weighted["summary"]
    indefinite = verdict(
        *save(X, y, SVC(kernel="sigmoid", gamma=0.01).fit(X, y)), "--quick"
    )
    assert indefinite["kind"] == "undecided"
    assert indefinite["flags"][:2] == ["--kernel", "sigmoid"]


def test_the_other_class_as_positive():
    _, X, y = clouds(302, 2)
    args = save(X, y, SVC(gamma="auto").fit(X, 1 - y))
    assert verdict(*args)["flags"] == ["--positive", "0"]
    assert verdict(*args, "--positive", "0")["kind"] == "right"


@pytest.mark.parametrize("early", [{"tol": 0.3}, {"max_iter": 8}])
@pytest.mark.parametrize("seed", range(401, 405))
def test_an_early_stop_is_avoidable_and_the_settings_mend_it(seed, early):
    _, X, y = clouds(seed)
    m = SVC(C=10, gamma=0.5, **early).fit(X, y)
    v = verdict(*save(X, y, m), "--C", 10, "--gamma", 0.5)
    assert (v["kind"], v["cause"]) == ("avoidable", "tolerance"), v["summary"]
    mended = verdict(
        *save(X, y, m.set_params(**v["settings"]).fit(X, y)), "--C", 10, "--gamma", 0.5
    )
    assert mended["kind"] == "right"
    assert mended["digits"] > v["remedy"]["digits"] - 1


@pytest.mark.parametrize("offset", [1e3, 1e4])
def test_the_cache_is_blamed_and_centring_mends_it(offset):
    _, X, y = clouds(501, 2)
    m = SVC(kernel="linear", max_iter=100_000)
    v = verdict(*save(X + offset, y, m.fit(X + offset, y)), "--kernel", "linear")
    assert (v["kind"], v["cause"]) == ("avoidable", "cache32"), v["summary"]
    assert v["remedy"]["flags"].startswith("--center")
    centred = X + offset - (X + offset).mean(0)
    assert (
        verdict(
            *save(X + offset, y, m.fit(centred, y)), "--kernel", "linear", "--center"
        )["kind"]
        == "right"
    )


@pytest.mark.parametrize("seed", [601, 602, 603, 604, 606, 607])
def test_the_route_smo_cache32_is_svc(seed):
    """It takes the library's very steps, and so is far nearer to it than either is to the optimum."""
    rng, X, y = clouds(seed, 2)
    order = np.argsort(y, kind="stable")  # as LIBSVM has them
    X, y = X[order], y[order]
    s = settings(rng)
    m = SVC(**s, shrinking=False).fit(X, y)
    result, route = audit(
        *save(X, y, m), *flags(s), "--routes", "smo-cache32", "--no-remedies"
    )["routes"]
    assert route["iterations"] == m.n_iter_[0]
    np.testing.assert_allclose(
        route["answer"]["alpha"], result["answer"]["alpha"], rtol=0, atol=1e-11
    )
    assert route["answer"]["bias"] == pytest.approx(m.intercept_[0], abs=1e-10)


def test_votes_are_those_of_predict():
    _, X, y = clouds(701, 4)
    m = SVC(gamma="auto", max_iter=4).fit(X, y)
    Z, labels = X[::-1] * 0.7, y
    np.save("test.npy", np.c_[Z, labels])
    report = audit(*save(X, y, m), "--test", "test.npy", "--routes", "none")
    best, answer = SVC(gamma="auto", tol=1e-9).fit(X, y), report["routes"][0]["answer"]
    for part, points in {"training": X, "test": Z}.items():
        assert (
            answer[part]["flipped"]
            == np.flatnonzero(m.predict(points) != best.predict(points)).tolist()
        )
        assert answer[part]["misclassified"] == (m.predict(points) != y).sum()
    assert report["reference"]["misclassified"] == (best.predict(X) != y).sum()


def test_a_sparse_model_with_named_classes():
    _, X, y = clouds(702, 3)
    X[np.abs(X) < 1] = 0
    y = np.array(["oak", "elm", "ash"])[y]
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("data.csv", index=False)
    m = SVC().fit(scipy.sparse.csr_matrix(X), y)
    scipy.io.savemat(
        "m.mat", {k: getattr(m, k) for k in ("dual_coef_", "support_", "intercept_")}
    )
    assert (
        verdict("data.csv", "--gamma", "scale", "--result", "m.mat", "--strict")["kind"]
        == "right"
    )


def test_all_the_attributes_with_a_precomputed_kernel():
    _, X, y = clouds(703, 3)
    K = np.exp(-np.abs(X[:, None] - X).sum(2))
    m = SVC(kernel="precomputed").fit(K, y)
    args = save(K, y, m, classes_=m.classes_, n_support_=m.n_support_)
    assert verdict(*args, "--kernel", "precomputed", "--strict")["kind"] == "right"
    assert (
        verdict(*save(X, y, m), "--kernel", "laplacian", "--gamma", 1)["kind"]
        == "right"
    )


def survey():
    """Writes a table with a factor, weights of which some are 0, and missing values, and reads it back."""
    rng, X, y = clouds(801, 3)
    table = pd.DataFrame(
        {
            "age": X[:, 0],
            "dose": X[:, 1],
            "site": rng.choice(["north", "east", "west"], len(y)),
        }
    )
    table = table.assign(w=rng.choice([0, 0.5, 1, 2.3], len(y)), y=y + 1)
    table.loc[[12, 17], "dose"] = np.nan
    table.to_csv("survey.csv", index=False)
    return pd.get_dummies(
        pd.read_csv("survey.csv").dropna(),
        columns=["site"],
        drop_first=True,
        dtype=float,
    )


def test_svc_on_a_table_as_the_docs_show():
    t = survey()
    m = SVC().fit(t.drop(columns=["w", "y"]), t.y, sample_weight=t.w)
    np.savez("m", dual_coef_=m.dual_coef_, support_=m.support_, intercept_=m.intercept_)
    v = verdict(
        *[
            "survey.csv",
            "--factor",
            "site",
            "--drop-missing",
            "--weights",
            "w",
            "--gamma",
            "scale",
            "--result",
            "m.npz",
        ]
    )
    assert v["kind"] == "right", v["summary"]


@needs_libsvm
def test_svm_train_on_a_table_as_the_docs_show():
    t = survey()
    dump_svmlight_file(t.drop(columns=["w", "y"]), t.y, "train.txt", zero_based=False)
    subprocess.run(
        ["svm-train", "-q", "-c", "2", "-w1", "3", "train.txt", "m.model"], check=True
    )
    args = [
        "survey.csv",
        "--factor",
        "site",
        "--drop-missing",
        "--drop",
        "w",
        "--result",
        "m.model",
    ]
    assert verdict(*args, "--C", 2, "--class-weight", "1=3")["kind"] == "right"
    assert verdict(*args, *verdict(*args)["flags"])["kind"] == "right"


@needs_libsvm
@pytest.mark.parametrize(
    "options", ["-t 0", "-t 1 -r 1", "-t 2 -b 1", "-t 2 -h 0 -g 0.3"]
)
@pytest.mark.parametrize("classes", [2, 4])
def test_svm_train_is_right_and_models_stand_side_by_side(options, classes):
    _, X, y = clouds(900 + len(options), classes)
    dump_svmlight_file(X[::-1], y[::-1], "train.txt", zero_based=False)
    for name, tolerance in {"usual.model": "0.001", "rough.model": "0.5"}.items():
        subprocess.run(
            ["svm-train", "-q", *options.split(), "-e", tolerance, "train.txt", name],
            check=True,
        )
    routes = audit(
        "train.txt",
        "--result",
        "usual.model",
        "--result",
        "rough.model",
        "--routes",
        "none",
    )["routes"]
    assert [r["verdict"]["kind"] for r in routes] == ["right", "avoidable"]


@needs_libsvm
def test_a_nu_model_file_is_right_for_some_costs():
    _, X, y = clouds(902, 3)
    dump_svmlight_file(X, y, "train.txt", zero_based=False)
    subprocess.run(
        [
            "svm-train",
            "-q",
            "-s",
            "1",
            "-n",
            "0.3",
            "-e",
            "1e-6",
            "train.txt",
            "m.model",
        ],
        check=True,
    )
    args = ["train.txt", "--result", "m.model"]
    assert verdict(*args, *verdict(*args)["flags"])["kind"] == "right"


@pytest.mark.parametrize("rows", ["150:1", "c(101:150, 51:100)", "51:150"])
def test_e1071_as_the_docs_show(rows):
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(e1071)"], check=False).returncode
    ):
        pytest.skip("e1071 is not installed")
    code = f"""d <- droplevels(iris[{rows}, ]); write.csv(d, "iris.csv", row.names = FALSE); m <- e1071::svm(Species ~ ., d)
        for (k in c("coefs", "index", "rho")) write(sprintf("%.17g", t(m[[k]])), k, NCOL(m[[k]]))"""
    subprocess.run(["Rscript", "-e", code], check=True)
    args = ["iris.csv", "--result", "coefs", "--result", "index", "--result", "rho"]
    assert verdict(*args)["flags"] == ["--scale", "sample"]
    assert verdict(*args, "--scale", "sample")["kind"] == "right"
