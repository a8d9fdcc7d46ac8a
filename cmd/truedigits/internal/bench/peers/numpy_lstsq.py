"""numpy_lstsq.py ROWS COLS STEM: NumPy's lstsq on Gaussian data, on two threads.

It writes the table to STEM.npy, the coefficients to STEM-coef.npz, and for a tall table
those with their statistics to STEM-statistics.npz, unless the files exist.
"""

import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "2"  # before NumPy is loaded

import numpy as np

REPEATS = 3


def main() -> None:
    """Print the wall seconds, the CPU seconds and the first coefficient."""
    rows, cols, stem = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    table = np.random.default_rng(1).normal(size=(rows, cols + 1))
    x, y = table[:, :-1].copy(), table[:, -1].copy()
    times = []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        coef = np.linalg.lstsq(x, y)[0]
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    if not Path(stem + "-coef.npz").exists():
        np.save(stem + ".npy", table)
        fitted = x @ coef
        variance = np.sum((y - fitted) ** 2) / max(rows - cols, 1)
        cov = variance * np.linalg.inv(x.T @ x)
        stderr = np.sqrt(np.abs(np.diag(cov)))
        if rows > cols:
            np.savez(
                stem + "-statistics.npz",
                coef=coef,
                stderr=stderr,
                tvalues=coef / stderr,
                cov=cov,
                fitted=fitted,
            )
        np.savez(stem + "-coef.npz", coef=coef)
    print(*min(times), float(coef[0]))


if __name__ == "__main__":
    main()
