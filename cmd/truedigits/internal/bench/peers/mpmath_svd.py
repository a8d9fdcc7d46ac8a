"""mpmath_svd.py FILE.npy BITS: mpmath's svd_r, with U and V, on gmpy2's integers."""

import array
import ast
import sys
import time
from pathlib import Path

import mpmath

HEADER_BYTES = 128


def read_npy(path: Path) -> list[list[float]]:
    """Read the rows of a .npy file as truedigits writes it."""
    content = path.read_bytes()
    rows, cols = ast.literal_eval(content[10:HEADER_BYTES].decode())["shape"]
    entries = array.array("d", content[HEADER_BYTES:])
    return [entries[i * cols : (i + 1) * cols].tolist() for i in range(rows)]


def main() -> None:
    """Print the wall seconds, the CPU seconds and the smallest singular value."""
    path, bits = sys.argv[1:]
    mpmath.mp.prec = int(bits)
    matrix = mpmath.matrix(read_npy(Path(path)))
    wall, cpu = time.perf_counter(), time.process_time()
    _, values, _ = mpmath.svd_r(matrix, overwrite_a=True)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(wall, cpu, mpmath.nstr(min(values), mpmath.mp.dps + 3))


if __name__ == "__main__":
    main()
