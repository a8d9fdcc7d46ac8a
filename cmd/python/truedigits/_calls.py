"""The audit of each library function that is watched.

An entry takes what the function returned and then the function's own arguments, and
returns an audit with all but its keywords. It raises UnsupportedError to be skipped.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from truedigits import _audits
from truedigits._arrays import is_sparse, to_numpy
from truedigits._errors import UnsupportedError
from truedigits._report import Report

Audit = Callable[..., Report]


def _triangle(lower: Any) -> str:
    return "lower" if lower else "upper"


def _some(audit: Audit) -> Audit:
    """Let the verdict find which values a call gave, where its arguments do not say."""

    def run(**keywords: Any) -> Report:
        report = audit(**keywords)
        if report.verdict.kind == "other-problem" and list(report.verdict.keywords) == [
            "which"
        ]:
            return audit(**keywords | report.verdict.keywords)
        return report

    return run


def _svd(
    result: Any,
    a: Any = None,
    *_: Any,
    hermitian: bool = False,
    A: Any = None,
    **__: Any,
) -> Audit:
    if hermitian:
        raise UnsupportedError("an SVD of one triangle")
    return partial(_audits.svd, A if a is None else a, result)


def _eigh(
    result: Any, a: Any = None, UPLO: str = "L", *, A: Any = None, **_: Any
) -> Audit:
    return partial(
        _audits.eig, A if a is None else a, result, uplo=_triangle(UPLO.upper() == "L")
    )


def _eig(
    result: Any,
    a: Any,
    b: Any = None,
    left: bool = False,
    right: bool = True,
    **more: Any,
) -> Audit:
    matrix = to_numpy(a, "a")
    plain = b is None and not left and not more.get("homogeneous_eigvals")
    if not plain or not np.array_equal(matrix, np.swapaxes(matrix, -1, -2).conj()):
        raise UnsupportedError("an eigenproblem that is not symmetric")
    if matrix.dtype.kind == "c":
        raise UnsupportedError("a general eigensolver on a complex matrix")
    # A general solver promises no orthogonal vectors, so only the values are its to get right.
    return partial(_audits.eig, a, result[0] if isinstance(result, tuple) else result)


def _scipy_eigh(
    result: Any,
    a: Any,
    b: Any = None,
    *,
    lower: bool = True,
    type: int = 1,
    **more: Any,
) -> Audit:
    if type != 1:
        raise UnsupportedError("a pencil of type 2 or 3")
    audit = partial(_audits.eig, a, result, mass=b, uplo=_triangle(lower))
    if (
        more.get("subset_by_index") is not None
    ):  # which counts from the smallest, and from 0
        first, last = more["subset_by_index"]
        return partial(audit, which=f"{len(a) - last}-{len(a) - first}")
    return audit if more.get("subset_by_value") is None else _some(audit)


def _matrix(a: Any) -> Any:
    if not is_sparse(a) and not isinstance(a, np.ndarray):
        raise UnsupportedError("an operator, not a matrix")
    return a


def _eigsh(result: Any, A: Any, k: int = 6, M: Any = None, *_: Any, **__: Any) -> Audit:
    return _some(
        partial(_audits.eig, _matrix(A), result, mass=None if M is None else _matrix(M))
    )


def _svds(result: Any, A: Any, *_: Any, **__: Any) -> Audit:
    return _some(partial(_audits.svd, _matrix(A), result))


def _solve(
    result: Any,
    A: Any = None,
    B: Any = None,
    *_: Any,
    a: Any = None,
    b: Any = None,
    left: bool = True,
    **__: Any,
) -> Audit:
    if not left:
        raise UnsupportedError("a system with the matrix on the right")
    return partial(_audits.solve, a if A is None else A, b if B is None else B, result)


def _structure(assume_a: str | None, lower: bool) -> dict[str, Any]:
    """Return the keywords for the part of a matrix that SciPy reads."""
    kind = assume_a or "general"
    if kind.startswith("gen"):
        return {}
    if kind.startswith(("sym", "her", "pos")):
        return {"uplo": _triangle(lower)}
    if kind.endswith("triangular"):
        return {"triangular": kind.split()[0]}
    raise UnsupportedError(f"a matrix that is taken as {kind}")


def _scipy_solve(
    result: Any,
    a: Any,
    b: Any,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Audit:
    if np.iscomplexobj(a) and (assume_a or "").startswith("sym"):
        raise UnsupportedError("a complex symmetric matrix")
    return partial(
        _audits.solve, a, b, result, transpose=transposed, **_structure(assume_a, lower)
    )


def _scipy_inverse(
    result: Any,
    a: Any,
    *_: Any,
    assume_a: str | None = None,
    lower: bool = False,
    **__: Any,
) -> Audit:
    if np.iscomplexobj(a) and (assume_a or "").startswith("sym"):
        raise UnsupportedError("a complex symmetric matrix")
    return partial(_audits.solve, a, None, result, **_structure(assume_a, lower))


def _triangular(
    result: Any,
    a: Any,
    b: Any,
    trans: Any = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    *_: Any,
    **__: Any,
) -> Audit:
    if unit_diagonal:
        raise UnsupportedError("a unit diagonal that is not stored")
    keywords = {
        "transpose": trans not in (0, "N"),
        "conjugate": trans in (2, "C") and np.iscomplexobj(a),
    }
    return partial(_audits.solve, a, b, result, triangular=_triangle(lower), **keywords)


def _of_matrix(result: Any, a: Any = None, *, A: Any = None) -> Audit:
    return partial(_audits.solve, A if a is None else a, None, result)


def _cholesky(result: Any, a: Any, *, upper: bool = False) -> Audit:
    return partial(
        _audits.solve,
        a,
        None,
        result,
        cholesky=True,
        upper=upper,
        uplo=_triangle(not upper),
    )


def _scipy_cholesky(
    result: Any, a: Any, lower: bool = False, *_: Any, **__: Any
) -> Audit:
    return _cholesky(result, a, upper=not lower)


def _lstsq(result: Any, a: Any, b: Any, *_: Any, **__: Any) -> Audit:
    return partial(_audits.lstsq, a, b, result[0])


def _no_audit(*_: Any, **__: Any) -> Audit:
    raise UnsupportedError("a function that has no audit")


_DENSE: dict[str, Callable[..., Audit]] = {
    "svd": _svd,
    "svdvals": _svd,
    "eigh": _eigh,
    "eigvalsh": _eigh,
    "eig": _eig,
    "eigvals": _eig,
    "solve": _solve,
    "inv": _of_matrix,
    "slogdet": _of_matrix,
    "cholesky": _cholesky,
    "lstsq": _lstsq,
    "qr": _no_audit,
    "pinv": _no_audit,
    "det": _no_audit,
}

WATCHED: dict[str, dict[str, Callable[..., Audit]]] = {
    "numpy.linalg": _DENSE,
    "torch.linalg": _DENSE,
    "scipy.linalg": _DENSE
    | {
        "eigh": _scipy_eigh,
        "eigvalsh": _scipy_eigh,
        "solve": _scipy_solve,
        "inv": _scipy_inverse,
        "solve_triangular": _triangular,
        "cholesky": _scipy_cholesky,
        "pinvh": _no_audit,
        "cho_solve": _no_audit,
        "lu_solve": _no_audit,
        "expm": _no_audit,
    },
    "scipy.sparse.linalg": {
        "svds": _svds,
        "eigsh": _eigsh,
        "spsolve": _solve,
        "eigs": _no_audit,
        "lobpcg": _no_audit,
        "lsqr": _no_audit,
        "cg": _no_audit,
        "gmres": _no_audit,
    },
}
