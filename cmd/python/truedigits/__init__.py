"""How many digits of your linear algebra are true, with proof.

    report = td.svd(X, result=np.linalg.svd(X))    # a function for each audit
    report = td.audit(estimator, X, y)             # a fitted model
    with td.watch() as calls: ...                  # all that a program computes

The package only passes arrays to the truedigits program, which has all the mathematics.
"""

from truedigits import testing
from truedigits._audits import (
    eig,
    flow,
    gp,
    kernel_flow,
    kpca,
    lstsq,
    pca,
    product,
    solve,
    svd,
    svm,
)
from truedigits._errors import Error, InputError, NotProvedError, UnsupportedError
from truedigits._estimators import audit
from truedigits._report import Figure, Report, Verdict
from truedigits._watch import Call, Calls, watch

__all__ = [
    "Call",
    "Calls",
    "Error",
    "Figure",
    "InputError",
    "NotProvedError",
    "Report",
    "UnsupportedError",
    "Verdict",
    "audit",
    "eig",
    "flow",
    "gp",
    "kernel_flow",
    "kpca",
    "lstsq",
    "pca",
    "product",
    "solve",
    "svd",
    "svm",
    "testing",
    "watch",
]
