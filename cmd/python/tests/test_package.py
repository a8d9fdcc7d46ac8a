"""The functions of the package, on what real libraries return."""

import contextlib
import os
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
import truedigits as td

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.standard_normal((12, 4)), RANDOM.standard_normal(12)
A = X.T @ X
STEEP = np.linalg.qr(X)[0] * [1, 1e-3, 1e-6, 1e-9] @ np.linalg.qr(A)[0]


def by_gram(x):
    values, vectors = np.linalg.eigh(x.T @ x)
    return {"S": np.sqrt(np.abs(values[::-1])), "Vh": vectors[:, ::-1].T}


@pytest.mark.parametrize(
    "audit",
    [
        lambda: td.svd(X, result=np.linalg.svd(X)),
        lambda: td.svd(X, scipy.linalg.svd(X, full_matrices=False)),
        lambda: td.svd(X + 1j * X[::-1], np.linalg.svd(X + 1j * X[::-1])),
        lambda: td.eig(A, np.linalg.eigh(A)),
        lambda: td.eig(A, scipy.linalg.eigh(A, A + np.eye(4)), mass=A + np.eye(4)),
        lambda: td.pca(X, np.linalg.svd(X - X.mean(axis=0), full_matrices=False)),
        lambda: td.kpca(
            X[:4], np.linalg.eigh(X[:4] @ X[:4].T), kernel="linear", no_center=True
        ),
        lambda: td.lstsq(X, Y, np.linalg.lstsq(X, Y)),
        lambda: td.lstsq(X.tolist(), Y.tolist(), scipy.linalg.lstsq(X, Y)[0]),
        lambda: td.lstsq(scipy.sparse.csc_array(X), Y, np.linalg.lstsq(X, Y)),
        lambda: td.flow(X, Y, np.linalg.lstsq(X, Y)[0], times=[np.inf]),
        lambda: td.flow(X[:4], Y[:4], Y[:4], kernel="rbf", test=X[:4], times=[np.inf]),
        lambda: td.svm([[0], [2]], ["no", "yes"], ([0.5, 0.5], -1), kernel="linear"),
        lambda: td.product(X, A, X @ A),
        lambda: td.product(X, result=np.cov(X.T), form="cov"),
        lambda: td.solve(A, Y[:4], np.linalg.solve(A, Y[:4])),
        lambda: td.solve(A, result=np.linalg.inv(A)),
        lambda: td.solve(A, result=np.linalg.cholesky(A), cholesky=True),
        lambda: td.gp(
            X, Y, np.linalg.solve(X @ X.T + np.eye(12), Y), kernel="linear", noise=1
        ),
        lambda: td.svd(X.reshape(3, 4, 4), np.linalg.svd(X.reshape(3, 4, 4))),
    ],
)
def test_a_sound_result_passes(audit):
    report = audit()
    td.testing.assert_stable(report)
    td.testing.assert_digits(report, 11)


@pytest.mark.parametrize("kind", ["float64", "float32", "bfloat16"])
def test_tensors(kind):
    torch = pytest.importorskip("torch")
    x = torch.tensor(X, dtype=getattr(torch, kind), requires_grad=True)
    verdict = td.product(x, result=x.T @ x).verdict
    assert (verdict.precision, verdict.sound, verdict.gaps) == (kind, True, [])
    if kind != "bfloat16":
        td.testing.assert_stable(td.svd(x, torch.linalg.svd(x)))
        td.testing.assert_stable(td.svd(x, torch.svd(x)))  # which gives V, not Vh


def test_jax_arrays():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.array(X)
    td.testing.assert_stable(td.svd(x, jnp.linalg.svd(x)))
    half = x.astype(jnp.bfloat16)
    assert td.product(half, result=half.T @ half).verdict.precision == "bfloat16"


def test_an_array_on_a_gpu_is_fetched():
    class Array:  # CuPy's interface, which refuses to be converted in silence
        __module__ = "cupy"

        def __array__(self, *_, **__):
            raise TypeError("use get")

        def get(self):
            return X

    assert td.svd(Array(), np.linalg.svd(X)).verdict.kind == "right"


def test_a_sparse_matrix_with_some_of_its_values():
    x = scipy.sparse.random_array((60, 30), density=0.2, rng=0)
    report = td.svd(x, scipy.sparse.linalg.svds(x, k=3, rng=0), top=3)
    td.testing.assert_digits(report, 10)


def test_a_frame_keeps_its_names():
    frame = pd.DataFrame(X, columns=["a", "b, c", "d", "e"])
    assert td.lstsq(frame, pd.Series(Y)).data["names"] == list(frame.columns)
    frame["f"], frame["y"] = ["p", "q"] * 6, Y
    report = td.lstsq(frame, "y", factor="f", intercept=True)
    design = np.column_stack([np.ones(12), X, [0, 1] * 6])
    assert report.data["names"][-1] == "fq"
    assert np.allclose(report.arrays["coef"], np.linalg.lstsq(design, Y)[0])


def test_the_report(tmp_path):
    report = td.svd(STEEP, by_gram(STEEP))
    assert (report.verdict.kind, report.verdict.cause) == ("avoidable", "gram")
    assert report.data["reference"]["quick"]
    assert "quick" not in td.svd(X, np.linalg.svd(X), digits=40).data["reference"]
    assert "Your SVD" in str(report) and "Your SVD" in report._repr_html_()
    assert list(report.to_frame()["route"]) == ["result"] * 4
    assert report.figures[0]._repr_svg_().count("<svg") == 1
    assert np.allclose(report.arrays["S"], [1, 1e-3, 1e-6, 1e-9], rtol=1e-6, atol=0)
    report.save(tmp_path / "report.md")
    assert "Your SVD" in (tmp_path / "report.md").read_text()
    assert not report.again(min_digits=5).passed


def test_several_results_on_one_proof():
    report = td.svd(STEEP, results=[np.linalg.svd(STEEP), by_gram(STEEP)])
    assert [verdict.kind for verdict in report.verdicts] == ["right", "avoidable"]


def test_another_problem_is_given_in_keywords():
    report = td.lstsq(X, Y, np.linalg.solve(A + 0.7 * np.eye(4), X.T @ Y))
    assert report.verdict.keywords == {"ridge": 0.7}
    assert "Add ridge=0.7." in report.verdict.summary
    assert report.again(**report.verdict.keywords).verdict.kind == "right"


@pytest.mark.parametrize(
    ("audit", "message"),
    [
        (lambda: td.svd(X, min_digit=3), "unknown keyword min_digit.*min_digits"),
        (lambda: td.svd(X, digits=0), "digits=0"),
        (lambda: td.svd(np.full((2, 2), np.nan)), "^X: .*NaN"),
        (lambda: td.svd(X, (1, 2)), "tuple of 2"),
        (lambda: td.svd([["a"]]), "must hold numbers"),
        (lambda: td.kpca(X, kernel="linear", gamma=1), "gamma= does not apply"),
        (lambda: td.svd(X).verdict, "pass result="),
    ],
)
def test_errors_are_one_line_about_keywords(audit, message):
    with pytest.raises(td.InputError, match=message) as raised:
        audit()
    assert "--" not in str(raised.value) and "\n" not in str(raised.value)


def test_what_is_not_proved_raises():
    with pytest.raises(td.NotProvedError):
        td.gp(X, Y, kernel="linear", noise=0)


def test_assertions_fail_with_the_verdict(tmp_path):
    sound, unsound = td.svd(STEEP, np.linalg.svd(STEEP)), td.svd(STEEP, by_gram(STEEP))
    td.testing.assert_stable(sound, 1000)
    td.testing.assert_no_worse(sound, tmp_path / "old.json", update=True)
    for check in [
        lambda: td.testing.assert_stable(unsound, strict=False),
        lambda: td.testing.assert_stable(sound, 0.001),
        lambda: td.testing.assert_digits(sound, 14),
        lambda: td.testing.assert_no_worse(unsound, tmp_path / "old.json"),
    ]:
        with pytest.raises(AssertionError, match="^Your SVD"):
            check()


def test_assertions_are_strict():
    for result in [np.linalg.svdvals(X), np.linalg.svd(X.astype("f4"))]:
        td.testing.assert_stable(td.svd(X, result), strict=False)
        with pytest.raises(AssertionError, match="strict=False"):
            td.testing.assert_stable(td.svd(X, result))


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for processes in /proc")
@pytest.mark.parametrize("killed", [False, True])
def test_ctrl_c_leaves_nothing_behind(tmp_path, killed):
    def programs():
        found = []
        for folder in Path("/proc").glob("[0-9]*/cwd"):
            with contextlib.suppress(OSError):  # another user's, or gone
                found += [folder] * (str(tmp_path) in os.readlink(folder))
        return found

    code = "import numpy, truedigits; truedigits.svd(numpy.random.rand(400, 400), digits=5000)"
    paths = {"TMPDIR": str(tmp_path), "PYTHONPATH": str(Path(td.__file__).parents[1])}
    python = subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | paths,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    while not programs():
        assert python.poll() is None
        time.sleep(0.02)
    time.sleep(0.2)
    if killed:  # Python cannot tidy up, but the program must end all the same.
        python.kill()
        python.communicate()
        for _ in range(3000):
            if not programs():
                return
            time.sleep(0.02)
        pytest.fail("the program outlived Python")
    python.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in python.communicate()[1]
    assert programs() == [] and list(tmp_path.iterdir()) == []


def test_threads_forks_and_pauses():
    def kind(_=None):
        return td.svd(X, np.linalg.svd(X)).verdict.kind

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(kind, range(9))) == {"right"}
    with warnings.catch_warnings(action="ignore"):  # of forking with threads
        child = os.fork()
    if child == 0:
        os._exit(kind() != "right")
    assert os.waitpid(child, 0)[1] == 0
    time.sleep(1.2)  # for the program to end
    assert kind() == "right"


def test_a_quick_audit_measures_its_remedy_as_the_full_one_does():
    quick, full = (td.svd(STEEP, by_gram(STEEP), **k) for k in ({}, {"digits": 30}))
    assert quick.verdict.kind == "avoidable"
    remedies = [
        route["verdict"]["remedy"]
        for route in quick.data["routes"] + full.data["routes"]
        if "verdict" in route
    ]
    assert remedies[0]["digits"] == pytest.approx(remedies[1]["digits"], abs=0.1)
