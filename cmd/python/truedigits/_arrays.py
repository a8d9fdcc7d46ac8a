"""Arrays of any library as NumPy's, without importing those libraries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from truedigits._errors import InputError

Array = NDArray[Any]

# NumPy has no bfloat16. The program reads it from pairs of bytes, as JAX saves it.
BFLOAT16 = np.dtype("V2")


def library_of(thing: object) -> str:
    """Name the package that a thing's class, or a class that it derives from, is in."""
    names = [kind.__module__.partition(".")[0] for kind in type(thing).__mro__]
    known = ("torch", "cupy", "cupyx", "pandas", "polars", "scipy")
    return next((name for name in names if name in known), names[0])


def is_frame(thing: Any) -> bool:
    return library_of(thing) in ("pandas", "polars") and hasattr(thing, "columns")


def is_sparse(thing: Any) -> bool:
    return hasattr(thing, "tocsr")


def on_host(thing: Any) -> Any:
    """Bring a GPU's array, dense or sparse, into memory."""
    return thing.get() if library_of(thing) in ("cupy", "cupyx") else thing


def to_numpy(thing: Any, name: str) -> Array:
    """Return the same numbers in the same type, as a dense array."""
    thing = on_host(thing)
    if library_of(thing) == "torch":
        return _from_torch(thing)
    if is_sparse(thing):
        return np.asarray(thing.toarray())
    if np.ma.is_masked(thing):
        raise InputError(f"{name} has masked entries; fill or drop them")
    try:
        array = np.asarray(thing)
        if array.dtype.name == "bfloat16":
            return array.view(BFLOAT16)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "biufc" and array.dtype != BFLOAT16:
        raise InputError(f"{name} must hold numbers, not {array.dtype}")
    return array


def _from_torch(tensor: Any) -> Array:
    import torch

    tensor = tensor.detach().cpu().to_dense().resolve_conj().resolve_neg()
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.view(torch.int16).numpy()).view(BFLOAT16)
    return np.asarray(tensor.numpy())


def to_labels(thing: Any) -> Array:
    """Return classes, which may be words."""
    thing = on_host(thing)
    return (
        _from_torch(thing) if library_of(thing) == "torch" else np.asarray(thing)
    ).ravel()
