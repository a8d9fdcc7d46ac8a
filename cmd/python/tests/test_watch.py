"""Watching a program, from a block, the command line and pytest."""

import inspect
import os
import pickle
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg
import truedigits as td
from sklearn.decomposition import PCA
from truedigits._calls import WATCHED

RANDOM = np.random.default_rng(2)
X, B = RANDOM.standard_normal((20, 6)), RANDOM.standard_normal(6)
A, SKEWED = X.T @ X, X[:6]
CALLS = (
    """
np.linalg.svd(X); np.linalg.svdvals(X); np.linalg.eigh(SKEWED, "U"); np.linalg.eigvalsh(A)
np.linalg.eig(A); np.linalg.solve(SKEWED, B); np.linalg.inv(SKEWED); np.linalg.slogdet(SKEWED)
np.linalg.cholesky(A, upper=True); np.linalg.lstsq(X, X @ B + 1); scipy.linalg.svd(X.T)
scipy.linalg.eigh(A, A + np.eye(6)); scipy.linalg.eigh(A, subset_by_index=[1, 2])
scipy.linalg.eigvalsh(A, subset_by_value=(15, 25)); scipy.linalg.cholesky(A)
scipy.linalg.solve(SKEWED, B, assume_a="sym"); scipy.linalg.solve(SKEWED, B, transposed=True)
scipy.linalg.solve_triangular(SKEWED, B, "T", lower=True); scipy.linalg.lstsq(X.T, B)
scipy.sparse.linalg.eigsh(A, 2, sigma=10); scipy.sparse.linalg.svds(X, 2, which="SM")
scipy.sparse.linalg.spsolve(scipy.sparse.csc_array(SKEWED), B); np.linalg.inv(X[:18].reshape(3, 6, 6))
""".replace("\n", "; ")
    .strip("; ")
    .split("; ")
)


@pytest.mark.parametrize("call", CALLS)
def test_a_sound_call_is_right(call):
    with td.watch() as calls:
        eval(call)
    assert [c.verdict.kind for c in calls] == ["right"], calls
    assert call.replace("np.", "numpy.").startswith(calls[0].function)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_null_value_that_lapack_deflates_is_no_gram_matrix(dtype):
    rng = np.random.default_rng(0)
    with td.watch(calls_per_line=12) as calls:
        for _ in range(12):
            x = rng.standard_normal((60, 66)).astype(dtype)
            scipy.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    assert [call.verdict.kind for call in calls] == ["limited"] * 12


def test_a_call_inside_a_library_is_laid_to_the_users_line():
    with td.watch() as calls:
        line = inspect.currentframe().f_lineno + 1
        PCA(svd_solver="full").fit(X)
    assert [(c.function, c.filename, c.lineno) for c in calls] == [
        ("scipy.linalg.svd", __file__, line)
    ]


def test_nothing_changes():
    original, plain = np.linalg.svd, scipy.linalg.inv(A)
    with td.watch() as calls:
        overwritten = scipy.linalg.inv(np.asfortranarray(A), overwrite_a=True)
        with pytest.raises(np.linalg.LinAlgError):
            np.linalg.inv(np.zeros((2, 2)))
        assert pickle.loads(pickle.dumps(np.linalg.svd)) == original
        assert inspect.signature(np.linalg.svd) == inspect.signature(original)
    assert np.array_equal(overwritten, plain) and np.linalg.svd is original
    assert [c.verdict.kind for c in calls] == ["right"]


def test_budgets_and_what_is_skipped():
    with td.watch(calls_per_line=2, max_entries=100) as calls:
        for _ in range(5):
            np.linalg.inv(A)
        np.linalg.svd(X)
        np.linalg.eig(SKEWED)
    assert len(calls) == 2 and sorted(calls.skipped.values()) == [1, 1, 3]
    with td.watch(seconds=1e-6) as calls:
        np.linalg.inv(A), np.linalg.inv(A)
    assert calls == [] and calls.skipped.total() == 2
    assert calls.skipped["over the time budget"] == 1


def test_one_slow_audit_leaves_time_for_the_others(monkeypatch):
    limits = []

    def endless(timeout):
        limits.append(timeout)
        raise subprocess.TimeoutExpired("truedigits", timeout)

    monkeypatch.setitem(WATCHED["numpy.linalg"], "det", lambda *_: endless)
    with td.watch(seconds=100) as calls:
        for _ in range(3):
            np.linalg.det(A)
        np.linalg.inv(A)
    assert limits == [50]
    assert [call.function for call in calls] == ["numpy.linalg.inv"]
    assert sorted(calls.skipped.values()) == [1, 2]


PROGRAM = """
    import numpy as np
    def test_fit():
        from scipy.linalg import lstsq
        x = np.column_stack([np.ones(9), 1e17 * np.arange(9.0)])
        lstsq(x, 5 + np.arange(9.0))
        np.linalg.inv(np.eye(2))
    if __name__ == "__main__":
        test_fit()
"""


def python(folder, files, *arguments):
    for name, text in files.items():
        (folder / name).write_text(textwrap.dedent(text))
    path = {"PYTHONPATH": str(Path(td.__file__).parents[1])}
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | path,
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_script_and_its_saved_call(tmp_path, truedigits, monkeypatch):
    done = python(
        tmp_path, {"fit.py": PROGRAM}, "truedigits", "--save", "bad", "fit.py"
    )
    assert done.returncode == 0
    assert (
        "audited: 2; lines that lost digits: 1\nfit.py:6: scipy.linalg.lstsq: avoidable"
        in done.stderr
    )
    monkeypatch.chdir(*(tmp_path / "bad").iterdir())
    again = truedigits(*shlex.split(Path("command.sh").read_text())[1:])
    assert "cut off" in again.stdout


def test_torch_is_watched_when_it_is_imported_later(tmp_path):
    pytest.importorskip("torch")
    program = "import torch; x = torch.rand(5, 5); torch.linalg.svd(x); torch.linalg.solve(x, x[0])"
    assert (
        "calls audited: 2;"
        in python(tmp_path, {"t.py": program}, "truedigits", "t.py").stderr
    )


def test_the_pytest_plugin(tmp_path):
    tests = """
        import os, numpy as np, truedigits as td
        def test_svd(assert_no_worse):
            x = np.vander(np.arange(6.0))
            assert_no_worse(td.svd(x, np.linalg.svdvals(x.astype(os.environ["KIND"]))), strict=False)
    """
    files = {"test_fit.py": PROGRAM, "test_svd.py": tests}

    def run(kind, *flags):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("KIND", kind)
            return python(
                tmp_path, files, "pytest", "-p", "truedigits.pytest_plugin", *flags
            )

    first = run("f8", "--truedigits", "--truedigits-update")
    assert first.returncode == 0 and "test_fit.py:6: scipy.linalg.lstsq" in first.stdout
    assert "test_svd.py::test_svd  right" in first.stdout
    worse = run("f4", "test_svd.py")
    assert worse.returncode == 1 and "The gate baseline says fail" in worse.stdout
