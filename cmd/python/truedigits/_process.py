"""Running the truedigits program."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from truedigits._errors import Error, InputError, NotProvedError, reword

GATE_FAILED, BAD_INPUT, NOT_PROVED = 1, 2, 3


@cache
def program() -> Path:
    """Find the program: where TRUEDIGITS says, in the wheel, or in a checkout."""
    package = Path(__file__).resolve().parent
    name = "truedigits.exe" if os.name == "nt" else "truedigits"
    if "TRUEDIGITS" in os.environ:
        return Path(os.environ["TRUEDIGITS"]).resolve()
    for path in (package / "bin" / name, package.parent.parent.parent / name):
        if path.is_file():
            return path
    raise Error("the truedigits program is missing; install a wheel, or run make build")


def run(words: list[str], folder: Path, timeout: float | None = None) -> str:
    """Return what the program prints. It is killed if the wait ends in any other way."""
    with subprocess.Popen(
        [program(), *words],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except BaseException:
            process.kill()
            process.wait()
            raise
    if process.returncode in (0, GATE_FAILED, NOT_PROVED) and output:
        return output
    last = errors.strip().rpartition("\n")[2].removeprefix("truedigits: ")
    kinds = {BAD_INPUT: InputError, NOT_PROVED: NotProvedError}
    message = reword(last) or f"the program ended with status {process.returncode}"
    raise kinds.get(process.returncode, Error)(message)


def main() -> None:
    """The command that a wheel installs."""
    if os.name == "posix":
        os.execv(program(), ["truedigits", *sys.argv[1:]])
    sys.exit(subprocess.call([program(), *sys.argv[1:]]))
