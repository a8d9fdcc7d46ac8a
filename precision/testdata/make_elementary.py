"""Write elementary.txt: python3 make_elementary.py > elementary.txt (needs mpmath)."""

import random

import mpmath

DIGITS = 720


def arguments(rng: random.Random) -> dict[str, list[float]]:
    """Return the float64 arguments at which to tabulate each function."""
    small = [1e-300, -3e-40, 2.0**-70, -1e-9]
    plain = [rng.uniform(-3, 3) for _ in range(3)]
    return {
        "exp": [
            1.0,
            -730.5,
            -744.0,
            -745.0,
            -1480.0,
            -2979.0,
            -1e5,
            -1e7,
            1e9,
            1e-30,
            *plain,
        ],
        "expm1": [*small, -40.0, 700.0, *plain],
        "log": [2.0, 10.0, 5e-324, 1e308, 1 + 2.0**-52, 1 - 2.0**-53, 0.75, 1.4999],
        "log1p": [*small, -1 + 2.0**-53, 1e200, 0.5],
        "tanh": [*small, 30.0, -400.0, *plain],
        "acos": [
            -1.0,
            0.0,
            1e-200,
            0.6,
            1 - 2.0**-53,
            -1 + 2.0**-53,
            *(x / 3 for x in plain),
        ],
    }


def main() -> None:
    """Print one line per value: function, hexadecimal argument, decimal result."""
    mpmath.mp.dps = 2 * DIGITS
    for name, values in arguments(random.Random(1)).items():
        for x in values:
            print(
                name, x.hex(), mpmath.nstr(getattr(mpmath, name)(mpmath.mpf(x)), DIGITS)
            )


if __name__ == "__main__":
    main()
