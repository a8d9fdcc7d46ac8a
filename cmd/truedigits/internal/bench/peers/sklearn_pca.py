"""sklearn_pca.py ROWS COLS COPIES STEM: scikit-learn's full PCA, on two threads.

It writes its Gaussian input to STEM.npy, COPIES times over, and the result for that to
STEM-result.npz, unless the latter exists. Only one copy is ever held: repeating the rows
keeps the axes, and multiplies the singular values by the root of COPIES.
"""

import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "2"  # before NumPy is loaded

import numpy as np
from sklearn.decomposition import PCA


def main() -> None:
    """Print the wall seconds, the CPU seconds and the smallest value."""
    rows, cols, copies = map(int, sys.argv[1:4])
    stem = sys.argv[4]
    x = np.random.default_rng(1).normal(size=(rows, cols))
    PCA(svd_solver="full").fit(x[: 10 * cols])  # the first call starts the threads
    wall, cpu = time.perf_counter(), time.process_time()
    model = PCA(svd_solver="full").fit(x)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    values = model.singular_values_ * np.sqrt(copies)
    result_path = Path(stem + "-result.npz")
    if not result_path.exists():
        with Path(stem + ".npy").open("wb") as file:
            header = {
                "descr": x.dtype.str,
                "fortran_order": False,
                "shape": (copies * rows, cols),
            }
            np.lib.format.write_array_header_1_0(file, header)
            for _ in range(copies):
                x.tofile(file)
        np.savez(result_path, S=values, Vh=model.components_, mean=model.mean_)
    print(wall, cpu, float(values[-1]))


if __name__ == "__main__":
    main()
