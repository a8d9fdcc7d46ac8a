"""Running the truedigits program."""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from truedigits._errors import Error, InputError, NotProvedError, reword

GATE_FAILED, BAD_INPUT, NOT_PROVED = 1, 2, 3

# The exit status, standard output and standard error.
Reply = tuple[int, str, str]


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


def _start(words: list[str], folder: Path | None) -> "subprocess.Popen[str]":
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [program(), *words],
        cwd=folder,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
    )


def _run_alone(words: list[str], folder: Path, timeout: float | None) -> Reply:
    with _start(words, folder) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except BaseException:
            process.kill()
            process.wait()
            raise
    return process.returncode, output, errors


class _Server:
    """A program that stays for a second after each audit, since starting one takes longer
    than a small audit does."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None
        self.owner = os.getpid()

    def ask(self, words: list[str], folder: Path) -> Reply | None:
        """Return None if it is busy, belongs to the parent of a fork, or has just ended."""
        if self.owner != os.getpid() or not self.lock.acquire(blocking=False):
            return None
        line = ""
        try:
            if self.process is None or self.process.poll() is not None:
                self.stop()
                self.process = _start(["--serve"], None)
            assert self.process.stdin and self.process.stdout
            with suppress(OSError):
                request = {"folder": str(folder), "words": words}
                print(json.dumps(request), file=self.process.stdin, flush=True)
                line = self.process.stdout.readline()
        finally:
            if not line.endswith("\n"):
                self.stop()
            self.lock.release()
        if not line.endswith("\n"):
            return None
        reply = json.loads(line)
        return reply["status"], reply["stdout"], reply["stderr"]

    def stop(self) -> None:
        process, self.process = self.process, None
        if process is not None and self.owner == os.getpid():
            with suppress(OSError), process:
                process.kill()


_server = _Server()
atexit.register(_server.stop)


def run(words: list[str], folder: Path, timeout: float | None = None) -> str:
    """Return what the program prints. It is killed if the wait ends in any other way."""
    reply = _server.ask(words, folder) if timeout is None else None
    status, output, errors = reply or _run_alone(words, folder, timeout)
    if status in (0, GATE_FAILED, NOT_PROVED) and output:
        return output
    last = errors.strip().rpartition("\n")[2].removeprefix("truedigits: ")
    kinds = {BAD_INPUT: InputError, NOT_PROVED: NotProvedError}
    message = reword(last) or f"the program ended with status {status}"
    raise kinds.get(status, Error)(message)


def main() -> None:
    """The command that a wheel installs."""
    if os.name == "posix":
        os.execv(program(), ["truedigits", *sys.argv[1:]])
    sys.exit(subprocess.call([program(), *sys.argv[1:]]))
