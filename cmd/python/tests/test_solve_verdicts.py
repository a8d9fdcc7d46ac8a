"""Verdicts on what NumPy and SciPy really return for linear systems, pencils and complex matrices."""

import json

import numpy as np
import pytest
import scipy.linalg as sl
import scipy.sparse as sp
import scipy.sparse.linalg as spl

DTYPES = [np.float64, np.float32, np.complex128, np.complex64]
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def judge(truedigits):
    """Returns a function that gives the verdicts on several results, from one proof."""

    def run(command, files, results, *flags):
        args = [command, "--format", "json", "--routes", "none", *flags]
        for k, array in enumerate(files):
            np.save(f"in{k}.npy", array)
            args += ["--mass"] if command == "eig" and k else []
            args.append(f"in{k}.npy")
        for k, arrays in enumerate(results):
            np.savez(f"result{k}.npz", **arrays)
            args += ["--result", f"result{k}.npz"]
        done = truedigits(*args)
        assert done.returncode == 0, done.stderr
        verdicts = [route["verdict"] for route in json.loads(done.stdout)["routes"]]
        assert len(verdicts) == len(results)
        return verdicts

    return run


def expect(verdicts, *kinds, cause=None):
    for k, verdict in enumerate(verdicts):
        assert verdict["kind"] in kinds, (k, verdict["summary"])
        assert cause is None or verdict["cause"] == cause, (k, verdict["summary"])


def expect_sound(verdicts):
    expect(verdicts, "right", "limited")


def normal(rng, shape, dtype=np.float64):
    x = rng.standard_normal(shape)
    return (
        x + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else x
    ).astype(dtype)


def graded(rng, n, decades, dtype=np.float64, definite=False):
    """A matrix whose singular values fall evenly over so many decades."""
    wide = np.result_type(dtype, np.float64)
    u, v = (np.linalg.qr(normal(rng, (n, n), wide))[0] for _ in range(2))
    a = (u * np.logspace(0, -decades, n)) @ (u if definite else v).conj().T
    return ((a + a.conj().T) / 2 if definite else a).astype(dtype)


def matrix(kind, rng, dtype):
    n = int(rng.integers(2, 25))
    a, digits = normal(rng, (n, n), dtype), np.finfo(dtype).precision
    scales = 10.0 ** rng.uniform(-digits / 2, digits / 2, (2, n))
    return {
        "normal": a,
        "steep": graded(rng, n, digits - 1, dtype),
        "scaled": scales[0][:, None] * a * scales[1],
        "triangular": np.triu(a) + 3 * np.eye(n),
        "banded": np.tril(np.triu(a, -1), 1) + 4 * np.eye(n),
        "integer": np.round(3 * a) + 20 * np.eye(n),
        "hermitian": a + a.conj().T,
        "orthogonal": np.linalg.qr(a)[0],
    }[kind].astype(dtype)


KINDS = [
    "normal",
    "steep",
    "scaled",
    "triangular",
    "banded",
    "integer",
    "hermitian",
    "orthogonal",
]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", KINDS)
def test_sound_solutions(judge, kind, dtype):
    rng = np.random.default_rng([1, KINDS.index(kind), DTYPES.index(dtype)])
    a = matrix(kind, rng, dtype)
    b = normal(rng, (len(a), int(rng.integers(1, 4))), dtype)
    b = a @ np.ones_like(b) if rng.random() < 0.5 else b
    q, r = sl.qr(a)
    solutions = [
        np.linalg.solve(a, b),
        sl.solve(a, b),
        sl.lu_solve(sl.lu_factor(a), b),
        sl.solve_triangular(r, q.conj().T @ b),
        spl.splu(sp.csc_matrix(a)).solve(b),
    ]
    sign, logdet = np.linalg.slogdet(a)
    expect_sound(
        judge(
            "solve",
            [a, b],
            [{"x": x, "sign": sign, "logdet": logdet} for x in solutions],
        )
    )
    inverses = [np.linalg.inv(a), sl.inv(a), np.linalg.inv(a.T).T]
    expect_sound(judge("solve", [a], [{"inverse": x} for x in inverses]))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_sound_cholesky(judge, share, dtype):
    rng = np.random.default_rng([2, int(10 * share), DTYPES.index(dtype)])
    a = graded(rng, 12, share * np.finfo(dtype).precision, dtype, definite=True)
    b = normal(rng, 12, dtype)
    factors = [
        np.linalg.cholesky(a),
        sl.cholesky(a, lower=True),
        sl.cho_factor(a, lower=True)[0],
    ]
    results = [
        {
            "L": f,
            "x": sl.cho_solve((f, True), b),
            "logdet": 2 * np.log(f.diagonal().real).sum(),
        }
        for f in factors
    ]
    expect_sound(judge("solve", [a, b], results, "--cholesky"))
    half = sl.solve_triangular(factors[0], np.eye(12, dtype=dtype), lower=True)
    inverses = [
        sl.inv(a),
        sl.cho_solve(sl.cho_factor(a), np.eye(12, dtype=dtype)),
        half.conj().T @ half,
    ]
    expect_sound(judge("solve", [a], [{"inverse": x} for x in inverses]))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("decades", [0.5, 2])
def test_spoiled_results(judge, decades, dtype):
    rng = np.random.default_rng([3, int(2 * decades), DTYPES.index(dtype)])
    a, b = graded(rng, 15, decades, dtype, definite=True), normal(rng, 15, dtype)
    x, inverse, factor = np.linalg.solve(a, b), np.linalg.inv(a), np.linalg.cholesky(a)
    sign, logdet = np.linalg.slogdet(a)
    small = 1e-2 if np.finfo(dtype).bits == 32 else 1e-8

    def spoil(good):
        one = good.copy()
        one.flat[np.abs(good).argmax()] *= 1 + 3 * small
        return [
            one,
            (good * (1 + small * normal(rng, good.shape))).astype(dtype),
            -good,
            good[::-1],
        ]

    results = [{"x": bad} for bad in spoil(x)]
    results += [{"x": x, "sign": -sign}, {"x": x, "logdet": logdet / 2}]
    results += [{"x": x, "L": bad} for bad in spoil(factor)] + [
        {"x": x, "L": sl.sqrtm(a).astype(dtype)}
    ]
    expect(judge("solve", [a, b], results, "--cholesky"), "wrong")
    expect(judge("solve", [a], [{"inverse": bad} for bad in spoil(inverse)]), "wrong")


@pytest.mark.parametrize("dtype", DTYPES)
def test_neighbours(judge, dtype):
    rng = np.random.default_rng([4, DTYPES.index(dtype)])
    a, b = (
        normal(rng, (9, 9), dtype) + 5 * np.eye(9, dtype=dtype),
        normal(rng, 9, dtype),
    )
    k = graded(rng, 9, 2, dtype, definite=True)
    jittered = k + dtype(1e-3) * np.eye(9, dtype=dtype)
    cases = [
        ([a, b], {"x": sl.solve(a.T, b)}, ["--transpose"]),
        ([a], {"inverse": np.linalg.inv(a).T}, ["--transpose"]),
        ([a, b], {"x": sl.solve_triangular(a, b)}, ["--triangular", "upper"]),
        (
            [a, b],
            {"x": sl.solve(a, b, assume_a="her", lower=True)},
            ["--uplo", "lower"],
        ),
        ([k, b], {"x": sl.solve(jittered, b)}, ["--jitter", "0.001"]),
        ([k], {"inverse": sl.inv(jittered)}, ["--jitter", "0.001"]),
        ([k], {"L": sl.cholesky(k)}, ["--upper"]),
        ([k], {"L": sl.cho_factor(k)[0]}, ["--upper"]),
        ([k], {"L": sl.cholesky(jittered)}, ["--upper", "--jitter", "0.001"]),
        ([k], {"logdet": np.linalg.slogdet(jittered)[1]}, ["--jitter", "0.001"]),
    ]
    if np.dtype(dtype).kind == "c":
        cases.append(
            ([a, b], {"x": sl.solve(a.conj().T, b)}, ["--transpose", "--conjugate"])
        )
    for files, result, flags in cases:
        more = ["--cholesky"] if "L" in result else []
        (verdict,) = judge("solve", files, [result], *more)
        assert (verdict["kind"], verdict["flags"]) == ("other-problem", flags), verdict[
            "summary"
        ]
        expect_sound(judge("solve", files, [result], *more, *flags))


def eliminate_without_pivoting(a, b):
    rows = np.column_stack([a, b])
    for k in range(len(a)):
        rows[k + 1 :] -= np.outer(rows[k + 1 :, k] / rows[k, k], rows[k])
    return sl.solve_triangular(rows[:, :-1], rows[:, -1])


@pytest.mark.parametrize("seed", range(3))
def test_known_losses(judge, seed):
    rng = np.random.default_rng([5, seed])
    steep, mild = graded(rng, 20, 11), graded(rng, 20, 7.5)
    x = normal(rng, 20)
    tiny_pivot = normal(rng, (20, 20))
    tiny_pivot[0, 0] = 1e-14
    growth = np.eye(60) - np.tril(np.ones((60, 60)), -1)
    growth[:, -1] = 1
    y = normal(rng, 60)
    easy = graded(rng, 20, 1)
    cases = [
        (
            "solver",
            steep,
            steep @ x,
            [np.linalg.inv(steep) @ (steep @ x), sl.inv(steep) @ (steep @ x)],
        ),
        ("solver", tiny_pivot, x, [eliminate_without_pivoting(tiny_pivot, x)]),
        ("solver", growth, growth @ y, [np.linalg.solve(growth, growth @ y)]),
        ("gram", mild, x, [np.linalg.solve(mild.T @ mild, mild.T @ x)]),
        (
            "cutoff",
            steep,
            x,
            [
                np.linalg.pinv(steep, rcond=1e-8) @ x,
                np.linalg.lstsq(steep, x, rcond=1e-6)[0],
            ],
        ),
        (
            "precision",
            easy,
            x,
            [sl.solve(easy.astype("f4"), x.astype("f4")).astype("f8")],
        ),
    ]
    for cause, a, b, solutions in cases:
        expect(
            judge("solve", [a, b], [{"x": s} for s in solutions]),
            "avoidable",
            "right",
            cause=cause,
        )
    hilbert = sl.hilbert(14 + seed)
    expect(
        judge("solve", [hilbert], [{"inverse": np.linalg.pinv(hilbert)}]),
        "avoidable",
        cause="cutoff",
    )


@pytest.mark.parametrize("decades", [0.5, 2, 4])
def test_iterations_stopped_early(judge, decades):
    rng = np.random.default_rng([6, int(2 * decades)])
    a, b = graded(rng, 60, decades, definite=True), normal(rng, 60)
    solutions = [
        spl.cg(a, b)[0],
        spl.cg(a, b, rtol=1e-2)[0],
        spl.gmres(a, b)[0],
        spl.minres(a, b)[0],
        spl.bicgstab(a, b)[0],
    ]
    expect(
        judge("solve", [a, b], [{"x": x} for x in solutions]),
        "avoidable",
        "right",
        cause="tolerance",
    )


def phases(rng, count, dtype):
    return np.exp(2j * np.pi * rng.random(count)).astype(dtype)


def eigenpairs(values, vectors):
    return {"eigenvalues": values, "eigenvectors": vectors}


@pytest.mark.parametrize("dtype", [np.complex128, np.complex64])
@pytest.mark.parametrize(
    ("rows", "cols", "share"), [(9, 9, 0.1), (12, 5, 0.1), (4, 11, 0.1), (10, 10, 1.2)]
)
def test_complex_svd(judge, rows, cols, share, dtype):
    rng = np.random.default_rng([7, rows, DTYPES.index(dtype)])
    a = graded(rng, max(rows, cols), share * np.finfo(dtype).precision, dtype)[
        :rows, :cols
    ]
    u, s, vh = sl.svd(a, full_matrices=False)
    turn = phases(rng, len(s), dtype)
    sound = [
        np.linalg.svd(a),
        sl.svd(a, lapack_driver="gesvd"),
        (u * turn, s, turn.conj()[:, None] * vh),
        (u[:, :2], s[:2], vh[:2]),
    ]
    results = [dict(zip(("U", "S", "Vh"), parts)) for parts in sound]
    expect_sound(
        judge("svd", [a], [*results, {"S": s}, {"U": u, "S": s, "V": vh.conj().T}])
    )
    spoiled = [(u.conj(), s, vh.conj()), (u, s, vh.conj()), (u * turn, s, vh)]
    expect(
        judge("svd", [a], [dict(zip(("U", "S", "Vh"), parts)) for parts in spoiled]),
        "wrong",
    )


@pytest.mark.parametrize("dtype", [np.complex128, np.complex64])
@pytest.mark.parametrize("kind", ["hermitian", "steep", "repeated"])
def test_hermitian(judge, kind, dtype):
    rng = np.random.default_rng([8, len(kind), DTYPES.index(dtype)])
    a = (
        matrix("hermitian", rng, dtype)
        if kind == "hermitian"
        else graded(rng, 8, 17, dtype, definite=True)
    )
    if kind == "repeated":
        a = np.kron(np.eye(3), [[2, 1j], [-1j, 2]]).astype(dtype)
    w, v = np.linalg.eigh(a)
    sound = [sl.eigh(a, driver=driver) for driver in ("ev", "evd", "evr")] + [
        (w, v),
        (w, v * phases(rng, len(w), dtype)),
    ]
    expect_sound(judge("eig", [a], [eigenpairs(*pairs) for pairs in sound]))
    twice = v.copy()
    twice[:, -1] = 1j * v[:, -2]
    expect(judge("eig", [a], [eigenpairs(w, v.conj()), eigenpairs(w, twice)]), "wrong")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", ["mild", "steep", "scaled", "low-rank"])
def test_pencils(judge, kind, dtype):
    rng = np.random.default_rng([9, len(kind), DTYPES.index(dtype)])
    digits = np.finfo(dtype).precision
    a, b = (
        normal(rng, (10, 10), dtype),
        graded(rng, 10, 0.8 * digits if kind == "steep" else 1, dtype, definite=True),
    )
    a = a[:, :2] @ a[:, :2].conj().T if kind == "low-rank" else a
    scales = (
        2.0 ** rng.integers(-digits, digits, 10) if kind == "scaled" else np.ones(10)
    )
    a, b = ((scales[:, None] * (m + m.conj().T) * scales).astype(dtype) for m in (a, b))
    w, v = sl.eigh(a, b)
    sound = [
        (w, v),
        sl.eigh(a, b, driver="gv"),
        sl.eigh(a, b, subset_by_index=[8, 9]),
        (w, v / np.linalg.norm(v, axis=0)),
    ]
    expect_sound(
        judge(
            "eig",
            [a, b],
            [eigenpairs(*pairs) for pairs in sound],
            "--max-backward-error",
            "200",
        )
    )
    if kind != "steep":
        expect(
            judge(
                "eig",
                [a, b],
                [
                    eigenpairs(w, v[:, ::-1]),
                    eigenpairs(w, 2 * v),
                ],
            ),
            "wrong",
        )


@pytest.mark.parametrize("dtype", [np.complex128, np.complex64])
@pytest.mark.parametrize("kind", ["tall", "wide", "steep", "dependent"])
def test_complex_least_squares(judge, kind, dtype):
    rng = np.random.default_rng([10, len(kind), DTYPES.index(dtype)])
    digits = np.finfo(dtype).precision
    a = normal(rng, (4, 9) if kind == "wide" else (14, 6), dtype)
    if kind == "steep":
        a = a @ graded(rng, 6, 0.45 * digits, dtype)
    if kind == "dependent":
        a[:, -1] = 2j * a[:, 0]
    b = normal(rng, len(a), dtype)
    table = [np.column_stack([a, b])]
    sound = [
        sl.lstsq(a, b, cond=10.0 ** (1 - digits), lapack_driver=driver)[0]
        for driver in ("gelsd", "gelss", "gelsy")
    ]
    expect_sound(
        judge(
            "lstsq", table, [{"coef": x} for x in sound], "--max-backward-error", "100"
        )
    )
    expect(
        judge("lstsq", table, [{"coef": sound[0].conj()}, {"coef": sound[0][::-1]}]),
        "wrong",
    )
    gram = a.conj().T @ a
    (ridge,) = judge(
        "lstsq",
        table,
        [{"coef": sl.solve(gram + 3 * np.eye(len(gram), dtype=dtype), a.conj().T @ b)}],
    )
    assert ridge["flags"] == ["--ridge", "3"], ridge["summary"]
    if kind == "steep":
        expect(
            judge("lstsq", table, [{"coef": sl.lstsq(a, b, cond=0.01)[0]}]),
            "avoidable",
            cause="cutoff",
        )


def test_losses_and_neighbours_of_decompositions(judge):
    rng = np.random.default_rng(11)
    z = graded(rng, 10, 9, np.complex128)
    squares, v = np.linalg.eigh(z.conj().T @ z)
    result = {"S": np.sqrt(np.maximum(squares, 0)), "Vh": v.conj().T}
    expect(judge("svd", [z], [result]), "avoidable", cause="gram")
    a, b = graded(rng, 12, 2, definite=True), graded(rng, 12, 1, definite=True)
    (verdict,) = judge(
        "eig", [a, b], [eigenpairs(*sl.eigh(a, b, subset_by_index=[0, 2]))]
    )
    assert verdict["flags"] == ["--which", "smallest"], verdict["summary"]
    expect_sound(
        judge(
            "eig",
            [a, b],
            [
                eigenpairs(*sl.eig(a, b)),
                eigenpairs(*spl.eigsh(a, 3, b, v0=np.ones(12))),
            ],
        )
    )
    (verdict,) = judge("eig", [a, b], [eigenpairs(*sl.eigh(a))])
    assert verdict["flags"] == ["--mass="], verdict["summary"]
    h = z + z.conj().T + np.diag(np.arange(10))
    expect_sound(judge("eig", [h], [eigenpairs(*np.linalg.eig(h))]))
    w, v = np.linalg.eigh(a)
    expect_sound(judge("eig", [a], [eigenpairs(w, v * phases(rng, 12, np.complex128))]))
