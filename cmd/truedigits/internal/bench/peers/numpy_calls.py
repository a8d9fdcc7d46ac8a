"""numpy_calls.py TASK ROWS COLS STEM: NumPy's own call, on two threads.

It writes its input to STEM.npy (or STEM.npz, if that is sparse) and its result to
STEM-result.npz, unless the latter exists.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "2"  # before NumPy is loaded

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

TOP = 10
FEATURE_DIMENSION = 20
ENTRIES_PER_ROW = 10
REPEATS = 3


def make_input(task: str, rows: int, cols: int) -> Any:
    """Return ReLU features, made symmetric for eig; or Gaussian entries for a top 10."""
    random = np.random.default_rng(1)
    if task == "top":
        return random.normal(size=(rows, cols))
    if task == "sparse":
        count = ENTRIES_PER_ROW * rows
        places = random.integers(rows, size=count), random.integers(cols, size=count)
        return scipy.sparse.csr_matrix(
            (random.normal(size=count), places), shape=(rows, cols)
        )
    points = random.normal(size=(rows, FEATURE_DIMENSION))
    features = np.maximum(points @ random.normal(size=(FEATURE_DIMENSION, cols)), 0)
    return features + features.T if task == "eig" else features


def solve(task: str, a: Any) -> dict[str, Any]:
    """Return the result under the names that --result reads."""
    if task == "eig":
        return dict(
            zip(("eigenvalues", "eigenvectors"), np.linalg.eigh(a), strict=True)
        )
    if task == "svd":
        u, s, vh = np.linalg.svd(a)
    else:
        u, s, vh = scipy.sparse.linalg.svds(a, k=TOP, v0=np.ones(min(a.shape)))
    return {"U": u, "S": s, "Vh": vh}


def timed(call: Callable[[], object]) -> tuple[float, float]:
    """Return the wall and the CPU seconds of a call."""
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    """Print the wall seconds, the CPU seconds and the largest value."""
    task, rows, cols, stem = sys.argv[1:]
    a = make_input(task, int(rows), int(cols))
    result_path = Path(stem + "-result.npz")
    if not result_path.exists():
        if task == "sparse":
            scipy.sparse.save_npz(stem + ".npz", a, compressed=False)
        else:
            np.save(stem + ".npy", a)
        np.savez(result_path, **solve(task, a))
    call = (lambda: a @ a) if task == "top" else (lambda: solve(task, a))
    # The first call of a process also starts the threads, so the best of a few counts.
    wall, cpu = min(timed(call) for _ in range(1 if task == "sparse" else REPEATS))
    print(
        wall,
        cpu,
        float(np.load(result_path)["eigenvalues" if task == "eig" else "S"].max()),
    )


if __name__ == "__main__":
    main()
