"""A function for each audit.

Each takes the command's flags as keywords, such as min_digits=10 or kernel="rbf". The
result is what the library returned, or a dict of arrays under the command's names; results
is a list of several, judged side by side. With one, the proof is quick unless digits is given.
timeout, in seconds, raises subprocess.TimeoutExpired.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from truedigits._arrays import Array, to_labels, to_numpy
from truedigits._errors import InputError
from truedigits._report import Report
from truedigits._request import Request

# The fields of the tuples that NumPy, PyTorch and JAX return.
FIELDS = ("U", "S", "Vh", "V", "eigenvalues", "eigenvectors", "sign", "logabsdet")


def _arrays_of(
    result: Any, alone: str, in_tuple: Sequence[str | None]
) -> dict[str, Array]:
    """Name the arrays of a result: one alone, or those of a tuple by their places."""
    named: Mapping[str | None, Any]
    if isinstance(result, Mapping):
        named = result
    elif not isinstance(result, tuple):
        named = {alone: result}
    elif fields := [name for name in FIELDS if hasattr(result, name)]:
        named = {name: getattr(result, name) for name in fields}
    elif len(result) == len(in_tuple):
        named = dict(zip(in_tuple, result))
    else:
        names = ", ".join(name or "_" for name in in_tuple)
        raise InputError(
            f"result is a tuple of {len(result)}; pass ({names}), {alone} alone, or a dict"
        )
    arrays = {
        n: to_numpy(a, f"the result's {n}")
        for n, a in named.items()
        if n and a is not None
    }
    return {
        name: array for name, array in arrays.items() if array.size > 0 or name == alone
    }


def _run(request: Request, result: Any, alone: str, *in_tuple: str | None) -> Report:
    keywords = request.keywords
    timeout, results = keywords.pop("timeout", None), list(keywords.pop("results", ()))
    for given in results if result is None else [result, *results]:
        request.results.append(_arrays_of(given, alone, in_tuple or [alone]))
    request.others = {name: m for name, m in request.others.items() if m is not None}
    if request.results and "digits" not in keywords and "certificate" not in keywords:
        keywords.setdefault("quick", True)
    return Report(request, timeout)


def _test_set(test: Any) -> tuple[Any, Any] | None:
    if test is None or isinstance(test, tuple):
        return test
    return test, None


def svd(X: Any, result: Any = None, **keywords: Any) -> Report:
    """Audit the SVD of X. result is (U, S, Vh), or S."""
    return _run(Request("svd", X, keywords), result, "S", "U", "S", "Vh")


def eig(A: Any, result: Any = None, *, mass: Any = None, **keywords: Any) -> Report:
    """Audit the eigenproblem of the symmetric A. result is (values, vectors), or the values."""
    request = Request("eig", A, keywords, others={"mass": mass})
    return _run(request, result, "eigenvalues", "eigenvalues", "eigenvectors")


def pca(X: Any, result: Any = None, **keywords: Any) -> Report:
    """Audit the principal components of the rows of X. result is as for svd, of the centred X."""
    return _run(Request("pca", X, keywords), result, "S", "U", "S", "Vh")


def kpca(X: Any, result: Any = None, *, kernel: str, **keywords: Any) -> Report:
    """Audit the kernel PCA of the rows of X. result is as for eig."""
    request = Request("kpca", X, keywords | {"kernel": kernel})
    return _run(request, result, "eigenvalues", "eigenvalues", "eigenvectors")


def lstsq(
    X: Any, y: Any = None, result: Any = None, *, weights: Any = None, **keywords: Any
) -> Report:
    """Audit the regression of y on X. result is the coefficients, or what lstsq returned.

    For a DataFrame, y and weights may name its columns.
    """
    request = Request("lstsq", X, keywords, y, weights)
    return _run(request, result, "coef", "coef", None, None, None)


def flow(
    X: Any, y: Any = None, result: Any = None, *, test: Any = None, **keywords: Any
) -> Report:
    """Audit gradient flow. result is a row of coefficients for each time, or (times, those).

    test is (X, y). With a kernel, this is kernel_flow.
    """
    if "kernel" in keywords:
        return kernel_flow(X, y, result, test=test, **keywords)
    if test is not None and not isinstance(test, tuple):
        raise InputError("the test error needs targets; pass test=(X, y)")
    return _run(
        Request("flow", X, keywords, y, test=test), result, "coef", "times", "coef"
    )


def kernel_flow(
    X: Any,
    y: Any = None,
    result: Any = None,
    *,
    test: Any,
    kernel: str,
    **keywords: Any,
) -> Report:
    """Audit the flow at infinite width. result is a row of predictions for each time, or (times, those)."""
    request = Request(
        "kernel-flow", X, keywords | {"kernel": kernel}, y, test=_test_set(test)
    )
    return _run(request, result, "predictions", "times", "predictions")


def gp(
    X: Any,
    y: Any = None,
    result: Any = None,
    *,
    kernel: str,
    noise: Any,
    test: Any = None,
    **keywords: Any,
) -> Report:
    """Audit a Gaussian process or kernel ridge. result is alpha, or a dict with mean, variance, std."""
    keywords |= {"kernel": kernel, "noise": noise}
    return _run(Request("gp", X, keywords, y, test=_test_set(test)), result, "alpha")


def svm(
    X: Any,
    y: Any = None,
    result: Any = None,
    *,
    weights: Any = None,
    test: Any = None,
    **keywords: Any,
) -> Report:
    """Audit an SVM. result is (alpha, bias), or a dict of SVC's arrays. test is (X, y)."""
    if test is not None and not isinstance(test, tuple):
        raise InputError("a test set needs labels; pass test=(X, y)")
    if (
        y is not None
        and not isinstance(y, str)
        and to_labels(y).dtype.kind not in "iuf"
    ):
        y, test = _number_classes(to_labels(y), test, keywords)
    return _run(
        Request("svm", X, keywords, y, weights, test), result, "alpha", "alpha", "bias"
    )


def _number_classes(
    labels: Array, test: Any, keywords: dict[str, Any]
) -> tuple[Array, Any]:
    """Replace classes that are words by their places in sorted order, in the keywords too."""
    classes, numbers = np.unique(labels, return_inverse=True)

    def place(label: Any) -> int:
        if label not in classes:
            raise InputError(
                f"there is no class {label!r}; choose from {classes.tolist()}"
            )
        return int(np.searchsorted(classes, label))

    if isinstance(keywords.get("class_weight"), Mapping):
        keywords["class_weight"] = {
            place(c): w for c, w in keywords["class_weight"].items()
        }
    if "classes" in keywords:
        keywords["classes"] = [place(label) for label in keywords["classes"]]
    if "positive" in keywords:
        keywords["positive"] = place(keywords["positive"])
    if test is not None:
        test = test[0], [place(label) for label in to_labels(test[1])]
    return numbers, test


def product(A: Any, B: Any = None, result: Any = None, **keywords: Any) -> Report:
    """Audit A @ B, or A.T @ A; or, with form, covariances, distances or a kernel matrix."""
    return _run(Request("product", A, keywords, others={"B": B}), result, "C")


def solve(A: Any, B: Any = None, result: Any = None, **keywords: Any) -> Report:
    """Audit the solution of A @ x = B. Without B, result is the inverse, what slogdet
    returned or, with cholesky=True, the factor."""
    alone = "x" if B is not None else "L" if keywords.get("cholesky") else "inverse"
    return _run(
        Request("solve", A, keywords, others={"B": B}), result, alone, "sign", "logdet"
    )
