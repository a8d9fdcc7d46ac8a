"""python_package.py PROGRAM INPUT RESULT: an audit of an SVD through the Python package.

It prints the wall and the CPU seconds of a call, and the largest true value. The CPU
seconds are Python's alone, since the program outlives the call.
"""

import os
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[4] / "python"))
os.environ["TRUEDIGITS"] = sys.argv[1]

import numpy as np
import truedigits

MOST_CALLS = 101
MOST_SECONDS = 2


def main() -> None:
    """Print the medians of some calls."""
    a, saved = np.load(sys.argv[2]), np.load(sys.argv[3])
    result = saved["U"], saved["S"], saved["Vh"]
    walls: list[float] = []
    cpus: list[float] = []
    while len(walls) < MOST_CALLS and sum(walls) < MOST_SECONDS:
        wall, cpu = time.perf_counter(), time.process_time()
        report = truedigits.svd(a, result)
        kind = report.verdict.kind
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if kind not in ("right", "limited"):
            sys.exit(f"the verdict is {kind}")
    largest = report.data["reference"]["values"][0]["mid"]
    print(statistics.median(walls), statistics.median(cpus), largest)


if __name__ == "__main__":
    main()
