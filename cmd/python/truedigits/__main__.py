"""python -m truedigits script.py: run a program, and list its lines that lost digits."""

import argparse
import os
import runpy
import sys

from truedigits import watch


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m truedigits", description=__doc__)
    parser.add_argument(
        "--seconds",
        type=float,
        default=60,
        help="the time that all audits may take (default 60)",
    )
    parser.add_argument(
        "--calls-per-line",
        type=int,
        default=5,
        help="how many calls of one line to audit (default 5)",
    )
    parser.add_argument(
        "--save",
        metavar="DIR",
        help="write each failing call there, as files for the command",
    )
    parser.add_argument(
        "-m", dest="module", action="store_true", help="the program is a module"
    )
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if not options.module and not os.path.exists(options.program):
        parser.error(
            f"there is no file {options.program}; give a Python script, or -m MODULE"
        )
    sys.argv = [options.program, *options.arguments]
    with watch(
        seconds=options.seconds,
        calls_per_line=options.calls_per_line,
        save=options.save,
    ) as calls:
        try:
            if options.module:
                runpy.run_module(options.program, run_name="__main__", alter_sys=True)
            else:
                sys.path[0] = os.path.dirname(os.path.abspath(options.program))
                runpy.run_path(options.program, run_name="__main__")
        finally:
            sys.stdout.flush()
            print(calls, file=sys.stderr)


if __name__ == "__main__":
    main()
