"""Posing the problem that a fitted model solved."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truedigits import _audits
from truedigits._arrays import is_sparse, to_labels, to_numpy
from truedigits._errors import InputError, UnsupportedError
from truedigits._report import Report


@dataclass
class Fit:
    """A fitted model, what it was fitted to, and the caller's keywords."""

    model: Any
    x: Any
    y: Any
    weights: Any
    test: Any
    keywords: dict[str, Any]

    @property
    def name(self) -> str:
        return type(self.model).__name__

    def refuse(self, what: str) -> UnsupportedError:
        return UnsupportedError(
            f"{self.name} with {what} poses a problem that no audit has"
        )

    def targets(self) -> Any:
        if self.y is None:
            raise InputError(f"{self.name} was fitted to targets; pass them as y")
        return self.y

    def without(self, *arguments: str) -> None:
        given = {"sample_weight": self.weights, "test": self.test}
        for name in arguments:
            if given[name] is not None:
                raise self.refuse(name)

    def only(self, name: str, values: Any) -> float:
        """Return a parameter that may be given for each target or point, if it is one number."""
        if np.size(np.unique(values)) != 1:
            raise self.refuse(f"several values of {name}")
        return float(np.ravel(values)[0])


def audit(
    estimator: Any,
    X: Any = None,
    y: Any = None,
    *,
    sample_weight: Any = None,
    test: Any = None,
    **keywords: Any,
) -> Report:
    """Audit a fitted scikit-learn estimator or Pipeline, or statsmodels' OLS or WLS results.

    X, y and sample_weight are those that it was fitted to; statsmodels keeps its own. For
    KernelRidge and GaussianProcessRegressor, test has points to check the predictions at.
    """
    fit = Fit(estimator, X, y, sample_weight, test, keywords)
    library = type(estimator).__module__.partition(".")[0]
    if library == "statsmodels":
        return _statsmodels(fit)
    prefix = ""
    while library == "sklearn" and fit.name == "Pipeline":
        prefix += _enter_pipeline(fit) + "__"
        library = type(fit.model).__module__.partition(".")[0]
    if library != "sklearn" or fit.name not in ESTIMATORS:
        known = ", ".join(ESTIMATORS)
        raise UnsupportedError(
            f"{fit.name} cannot be audited; these can: {known}, OLS and WLS results"
        )
    if not hasattr(fit.model, "n_features_in_"):
        raise InputError(f"{fit.name} is not fitted; call fit first")
    if fit.x is None:
        raise InputError(f"{fit.name} does not keep its data; pass them as X")
    report = ESTIMATORS[fit.name](fit)
    own = fit.model.get_params(deep=False)
    settings = {
        prefix + k: v
        for k, v in report.verdict.settings.items()
        if k in own and own[k] != v
    }
    gaps = [
        gap for gap in report.verdict.gaps if gap != "missing"
    ]  # all that it has is checked
    report.verdicts[0] = replace(report.verdict, settings=settings, gaps=gaps)
    return report


def _enter_pipeline(fit: Fit) -> str:
    """Move on to the last step and the data that it saw, and return that step's name."""
    if fit.x is None:
        raise InputError("a Pipeline does not keep its data; pass them as X")
    *before, (name, fit.model) = fit.model.steps
    for _, step in before:
        if step is None or step == "passthrough":
            continue
        fit.x = _as_in_fitting(step, fit.x, fit.y)
        fit.test = None if fit.test is None else step.transform(fit.test)
    return str(name)


def _as_in_fitting(step: Any, x: Any, y: Any) -> Any:
    """Return what a step passed on in fitting, which is not always what it transforms to."""
    from sklearn.base import TransformerMixin, clone

    def same(a: Any, b: Any) -> bool:
        if is_sparse(a):
            return bool(a.shape == b.shape and (a != b).nnz == 0)
        return np.array_equal(a, b)

    transformed = step.transform(x)
    own = getattr(type(step), "fit_transform", None)
    if own is None or own is TransformerMixin.fit_transform:
        return transformed
    twin = clone(step)
    refitted = twin.fit_transform(x, y)
    if same(refitted, transformed):
        return transformed
    if same(twin.transform(x), transformed) and same(
        clone(step).fit_transform(x, y), refitted
    ):
        return refitted
    name = type(step).__name__
    raise UnsupportedError(
        f"what the step {name} passed on in fitting cannot be repeated; give it a random_state"
    )


def _components(fit: Fit, function: Callable[..., Report]) -> Report:
    fit.without("sample_weight", "test")
    result = {"S": fit.model.singular_values_, "Vh": fit.model.components_}
    return function(fit.x, result, **{"top": len(result["S"])} | fit.keywords)


KERNELS = {"linear": (), "cosine": (), "precomputed": ()} | {
    "rbf": ("gamma",),
    "laplacian": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "poly": ("gamma", "coef0", "degree"),
}


def _kernel(fit: Fit, gamma: Any) -> dict[str, Any]:
    """Return the keywords of a kernel that is chosen by name."""
    model = fit.model
    name = "poly" if model.kernel == "polynomial" else model.kernel
    if not isinstance(name, str) or name not in KERNELS:
        raise fit.refuse(f"the kernel {name!r}")
    if name == "poly" and (model.degree != int(model.degree) or model.degree < 1):
        raise fit.refuse(f"the degree {model.degree}")
    values = {"gamma": gamma, "coef0": float(model.coef0), "degree": int(model.degree)}
    return {"kernel": name} | {
        parameter: values[parameter] for parameter in KERNELS[name]
    }


def _kernel_pca(fit: Fit) -> Report:
    fit.without("sample_weight", "test")
    model = fit.model
    keywords = _kernel(fit, model.gamma)
    keywords["top"] = len(model.eigenvalues_)
    return _audits.kpca(
        fit.x, (model.eigenvalues_, model.eigenvectors_), **keywords | fit.keywords
    )


def _linear(fit: Fit) -> Report:
    fit.without("test")
    model = fit.model
    if model.positive:
        raise fit.refuse("positive=True")
    keywords: dict[str, Any] = {"weights": fit.weights}
    if np.ndim(fit.weights) == 0 and fit.weights is not None:
        keywords["weights"] = np.full(len(fit.targets()), fit.weights)
    result = {"coef": model.coef_.T}
    if model.fit_intercept:
        keywords |= {"intercept": True, "intercept_norm": "outside"}
        result["intercept"] = model.intercept_
    if fit.name == "Ridge":
        keywords["ridge"] = fit.only("alpha", model.alpha)
    return _audits.lstsq(fit.x, fit.targets(), result, **keywords | fit.keywords)


def _kernel_ridge(fit: Fit) -> Report:
    fit.without("sample_weight")
    model = fit.model
    result = {"alpha": model.dual_coef_}
    if fit.test is not None:
        result["mean"] = model.predict(fit.test)
    keywords = _kernel(fit, model.gamma) | {
        "noise": fit.only("alpha", model.alpha),
        "test": fit.test,
    }
    return _audits.gp(fit.x, fit.targets(), result, **keywords | fit.keywords)


def _terms(kernel: Any, operator: str) -> list[Any]:
    """Flatten a Sum or a Product of kernels."""
    if type(kernel).__name__ != operator:
        return [kernel]
    return _terms(kernel.k1, operator) + _terms(kernel.k2, operator)


def _process_kernel(fit: Fit) -> tuple[dict[str, Any], float]:
    """Return the keywords of constants times one kernel, and the level of any white noise."""

    def named(kernels: list[Any], name: str) -> tuple[list[Any], list[Any]]:
        chosen = [k for k in kernels if type(k).__name__ == name]
        return chosen, [k for k in kernels if type(k).__name__ != name]

    refusal = fit.refuse(f"the kernel {fit.model.kernel_}")
    whites, terms = named(_terms(fit.model.kernel_, "Sum"), "WhiteKernel")
    if len(terms) != 1:
        raise refusal
    constants, factors = named(_terms(terms[0], "Product"), "ConstantKernel")
    if len(factors) != 1:
        raise refusal
    keywords: dict[str, Any] = {
        "amplitude": float(np.prod([c.constant_value for c in constants]))
    }
    kernel, name = factors[0], type(factors[0]).__name__
    if name == "RBF" or name == "Matern" and np.isinf(kernel.nu):
        keywords |= {
            "kernel": "rbf",
            "sigma": fit.only("length_scale", kernel.length_scale),
        }
    elif name == "Matern" and kernel.nu in (0.5, 1.5, 2.5):
        keywords |= {
            "kernel": "matern",
            "nu": kernel.nu,
            "sigma": fit.only("length_scale", kernel.length_scale),
        }
    elif name == "DotProduct":
        keywords |= {
            "kernel": "poly",
            "degree": 1,
            "gamma": 1,
            "coef0": kernel.sigma_0**2,
        }
    else:
        raise refusal
    return keywords, sum(white.noise_level for white in whites)


def _gaussian_process(fit: Fit) -> Report:
    fit.without("sample_weight")
    model = fit.model
    keywords, white = _process_kernel(fit)
    keywords |= {
        "noise": fit.only("alpha", model.alpha) + white,
        "normalize_target": model.normalize_y,
    }
    result = {
        "alpha": model.alpha_,
        "log_likelihood": model.log_marginal_likelihood_value_,
    }
    if fit.test is not None:
        result["mean"] = model.predict(fit.test)
    if (
        fit.test is not None and not white
    ):  # or it has one part of the noise, and not the other
        result["std"] = model.predict(fit.test, return_std=True)[1].reshape(
            len(result["mean"]), -1
        )[:, 0]
    return _audits.gp(
        fit.x, fit.targets(), result, test=fit.test, **keywords | fit.keywords
    )


def _svc(fit: Fit) -> Report:
    fit.without("test")
    model = fit.model
    numbers = np.searchsorted(model.classes_, to_labels(fit.targets()))
    keywords = _kernel(fit, float(model._gamma)) | {
        "C": float(model.C),
        "weights": fit.weights,
    }
    if model.class_weight is not None:
        keywords["class_weight"] = dict(enumerate(model.class_weight_))
    names = ("dual_coef_", "support_", "intercept_", "n_support_")
    result = {name: getattr(model, name) for name in names}
    return _audits.svm(fit.x, numbers, result, **keywords | fit.keywords)


ESTIMATORS: dict[str, Callable[[Fit], Report]] = {
    "PCA": lambda fit: _components(fit, _audits.pca),
    "TruncatedSVD": lambda fit: _components(fit, _audits.svd),
    "KernelPCA": _kernel_pca,
    "LinearRegression": _linear,
    "Ridge": _linear,
    "KernelRidge": _kernel_ridge,
    "GaussianProcessRegressor": _gaussian_process,
    "SVC": _svc,
}


def _statsmodels(fit: Fit) -> Report:
    fit.without("sample_weight", "test")
    results = fit.model
    model = getattr(results, "model", None)
    if model is None:
        raise InputError(f"{fit.name} is not fitted; pass what fit returns")
    if type(model).__name__ not in ("OLS", "WLS") or not hasattr(results, "cov_type"):
        raise UnsupportedError(
            f"{fit.name} of {type(model).__name__} cannot be audited; those of OLS and WLS can"
        )
    result = {"coef": results.params}
    if results.df_resid > 0:
        result["rsquared"] = results.rsquared
    if (
        results.df_resid > 0
        and results.cov_type == "nonrobust"
        and results.df_model + model.k_constant == len(results.params)
    ):
        result["stderr"] = results.bse
    keywords = {
        "weights": np.broadcast_to(model.weights, len(model.endog))
        if type(model).__name__ == "WLS"
        else None,
        "rsquared": "centered" if model.k_constant else "uncentered",
        "column_name": model.exog_names,
    }
    report = _audits.lstsq(
        to_numpy(model.exog, "X"), model.endog, result, **keywords | fit.keywords
    )
    report.verdicts[0] = replace(
        report.verdict, settings={}
    )  # which are scikit-learn's
    return report
