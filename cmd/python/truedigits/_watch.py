"""Auditing the linear algebra that a program runs, without changing it."""

import os
import subprocess
import sys
import sysconfig
import textwrap
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from truedigits._arrays import is_sparse, library_of
from truedigits._calls import WATCHED
from truedigits._errors import Error, InputError, NotProvedError, UnsupportedError
from truedigits._patch import Patch
from truedigits._report import Report, Verdict

WORST_FIRST = ("wrong", "avoidable", "other-problem", "undecided", "limited", "right")
_TOO_SLOW = "an audit that would take over half of the time left"


@dataclass(frozen=True)
class Call:
    """A call that was audited, and the line of the user's code that led to it."""

    function: str
    filename: str
    lineno: int
    verdict: Verdict
    report: Report | None = field(repr=False)
    """Kept, with the call's arrays, unless the result is right and lost nothing."""

    def save(self, folder: str | os.PathLike[str]) -> str:
        """Write the call as files, and return the command that audits them there."""
        if self.report is None:
            raise InputError("the arrays of a call that lost nothing are not kept")
        return self.report.save_case(folder)


class Calls(list[Call]):
    """The audited calls, in order. It prints as the lines that lost digits, worst first."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: Counter[str] = Counter()
        """How many calls were not audited, for each reason."""

    def losses(self) -> list[Call]:
        """Return, worst first, the worst call of each line and function that lost digits."""
        worst: dict[tuple[str, int, str], Call] = {}
        for call in sorted(
            self,
            key=lambda c: (WORST_FIRST.index(c.verdict.kind), c.verdict.digits or 0),
        ):
            if call.report is not None:
                worst.setdefault((call.filename, call.lineno, call.function), call)
        return list(worst.values())

    def __str__(self) -> str:
        losses = self.losses()
        lines = [
            f"truedigits: calls audited: {len(self)}; lines that lost digits: {len(losses)}"
        ]
        for call in losses:
            lines.append(
                f"{call.filename}:{call.lineno}: {call.function}: {call.verdict.kind}"
            )
            lines += textwrap.wrap(
                call.verdict.summary,
                88,
                initial_indent="    ",
                subsequent_indent="    ",
            )
        lines += [
            f"skipped {count}: {reason}" for reason, count in self.skipped.most_common()
        ]
        return "\n".join(lines)


_LIBRARIES = tuple(
    sysconfig.get_path(kind) + os.sep for kind in ("stdlib", "purelib", "platlib")
)
_PACKAGE = os.path.dirname(__file__) + os.sep


def _users_line() -> tuple[str, int]:
    """Find the innermost line that is not a library's. A library's own test counts as a user's."""
    frame: FrameType | None = sys._getframe()
    caller = None
    while frame is not None:
        name = frame.f_code.co_filename
        installed = (
            name.startswith(_LIBRARIES)
            or "site-packages" in name
            or name.startswith("<frozen")
        )
        if not name.startswith(_PACKAGE):
            caller = caller or (name, frame.f_lineno)
            if not installed or os.path.basename(name).startswith("test_"):
                return name, frame.f_lineno
        frame = frame.f_back
    return caller or ("?", 0)


def _entries(thing: Any) -> int:
    return int(thing.nnz if is_sparse(thing) else np.prod(getattr(thing, "shape", 0)))


def _copy(thing: Any) -> Any:
    """Copy the arrays among arguments or results, which the call or the program may overwrite."""
    if isinstance(thing, tuple):
        return tuple(map(_copy, thing))
    if library_of(thing) == "torch" and hasattr(thing, "detach"):
        return thing.detach().clone()
    if (
        isinstance(thing, np.ndarray)
        or is_sparse(thing)
        or library_of(thing) == "pandas"
    ):
        return thing.copy()
    return np.array(thing) if isinstance(thing, list) else thing


@dataclass
class _Watcher:
    seconds: float
    calls_per_line: int
    max_entries: int
    save: Path | None
    calls: Calls = field(default_factory=Calls)
    seen: Counter[tuple[str, int, str]] = field(default_factory=Counter)
    slow: set[tuple[str, int, str]] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)
    # inside.call is set while a watched call or its audit runs on this thread.
    inside: threading.local = field(default_factory=threading.local)

    def observe(
        self,
        name: str,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Any:
        if getattr(self.inside, "call", False):
            return function(*args, **kwargs)
        self.inside.call = True
        try:
            line = _users_line()
            with self.skipping():
                kept = None
                self.admit(name, line, [*args, *kwargs.values()])
                kept = _copy(args), {key: _copy(value) for key, value in kwargs.items()}
            result = function(*args, **kwargs)
            if kept is not None:
                with self.skipping():
                    self.audit(name, line, _copy(result), *kept)
            return result
        finally:
            self.inside.call = False

    @contextmanager
    def skipping(self) -> Iterator[None]:
        """Count a failure of the audit as a skipped call, since it must never reach the program."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            reasons: dict[type[Exception], str] = {
                UnsupportedError: str(error),
                InputError: "input that the audit refuses, such as an empty, singular or infinite matrix",
                NotProvedError: "an answer that could not be proved",
                Error: f"a failure of truedigits: {error}",
            }
            with self.lock:
                self.calls.skipped[
                    reasons.get(
                        type(error),
                        f"arguments that were not understood ({type(error).__name__})",
                    )
                ] += 1

    def admit(self, name: str, line: tuple[str, int], arguments: list[Any]) -> None:
        with self.lock:
            self.seen[*line, name] += 1
            if self.seen[*line, name] > self.calls_per_line:
                raise UnsupportedError(
                    f"over the budget of {self.calls_per_line} calls from one line"
                )
        if self.seconds <= 0:
            raise UnsupportedError("over the time budget")
        if (*line, name) in self.slow:
            raise UnsupportedError("from a line whose audit was too slow before")
        if any(_entries(argument) > self.max_entries for argument in arguments):
            raise UnsupportedError(f"a matrix of over {self.max_entries} entries")

    def audit(
        self,
        name: str,
        line: tuple[str, int],
        result: Any,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> None:
        library, _, function = name.rpartition(".")
        start = time.monotonic()
        try:
            # Half, so that one hard matrix cannot keep all later calls from their audits.
            report = WATCHED[library][function](result, *args, **kwargs)(
                timeout=self.seconds / 2
            )
        except subprocess.TimeoutExpired:
            self.slow.add((*line, name))
            raise UnsupportedError(_TOO_SLOW) from None
        finally:
            self.seconds -= time.monotonic() - start
        verdict = report.verdict
        lost = verdict.kind != "right" or verdict.cause is not None
        call = Call(name, *line, verdict, report if lost else None)
        with self.lock:
            self.calls.append(call)
            number = len(self.calls)
        if self.save is not None and not verdict.sound:
            call.save(self.save / f"{number}-{Path(line[0]).stem}-{line[1]}-{function}")


@contextmanager
def watch(
    *,
    seconds: float = 60,
    calls_per_line: int = 5,
    max_entries: int = 4_000_000,
    save: str | os.PathLike[str] | None = None,
) -> Iterator[Calls]:
    """Audit the calls of numpy.linalg, scipy.linalg, scipy.sparse.linalg and torch.linalg in the block.

    The audits take at most so many seconds in all, each at most half of what is left, and
    cover the first calls of each line.
    save is a folder for the files of each call that is neither right nor limited.
    """
    watcher = _Watcher(
        seconds,
        calls_per_line,
        max_entries,
        None if save is None else Path(save).resolve(),
    )
    patch = Patch(watcher.observe)
    try:
        yield watcher.calls
    finally:
        patch.undo()
