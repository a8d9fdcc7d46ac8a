"""The pytest plugin: a table of verdicts, stored baselines, and --truedigits to watch the tests."""

import hashlib
import itertools
import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import pytest

from truedigits import Calls, Report, Verdict, testing, watch


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("truedigits").addoption
    add(
        "--truedigits",
        action="store_true",
        help="audit the linear algebra that the tests run",
    )
    add(
        "--truedigits-seconds",
        type=float,
        default=60,
        help="the time that those audits may take (default 60)",
    )
    add(
        "--truedigits-calls-per-line",
        type=int,
        default=5,
        help="how many calls of one line to audit (default 5)",
    )
    add(
        "--truedigits-save",
        metavar="DIR",
        help="write each failing call there, as files for the command",
    )
    add("--truedigits-update", action="store_true", help="store the baselines anew")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Summary(config))


class Summary:
    """Gathers the verdicts of a run."""

    def __init__(self, config: pytest.Config) -> None:
        self.rows: list[tuple[str, ...]] = []
        self.calls: Calls | None = None
        self.test = ""
        cleanups = ExitStack()
        config.add_cleanup(cleanups.close)
        testing._listeners.append(self.note)
        cleanups.callback(testing._listeners.remove, self.note)
        option = config.getoption
        if option("truedigits"):
            self.calls = cleanups.enter_context(
                watch(
                    seconds=option("truedigits_seconds"),
                    calls_per_line=option("truedigits_calls_per_line"),
                    save=option("truedigits_save"),
                )
            )

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.test = nodeid

    def note(self, verdict: Verdict, held: bool) -> None:
        digits = (
            "" if verdict.digits is None else f"{int(10 * verdict.digits) / 10:.1f}"
        )
        outcome = "held" if held else "FAILED"
        self.rows.append(
            (
                self.test,
                verdict.kind,
                verdict.cause or "",
                digits,
                verdict.precision,
                outcome,
            )
        )

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.rows or self.calls is not None:
            terminalreporter.section("truedigits")
        if self.rows:
            table = [
                ("test", "verdict", "cause", "digits", "precision", "assertion"),
                *self.rows,
            ]
            widths = [max(map(len, column)) for column in zip(*table)]
            for row in table:
                terminalreporter.line("  ".join(map(str.ljust, row, widths)).rstrip())
        if self.calls is not None:
            terminalreporter.line(str(self.calls))


@pytest.fixture
def assert_no_worse(request: pytest.FixtureRequest) -> Callable[..., None]:
    """testing.assert_no_worse, with this test's baselines in the folder baselines beside its file."""
    name = request.node.nodeid.rpartition("/")[2]
    stem = (
        re.sub(r"[^\w-]+", "-", name)[:100]
        + hashlib.sha256(name.encode()).hexdigest()[:8]
    )
    numbers = itertools.count(1)

    def check(report: Report, *, strict: bool = True) -> None:
        __tracebackhide__ = True
        path = request.path.parent / "baselines" / f"{stem}-{next(numbers)}.json"
        testing.assert_no_worse(
            report,
            path,
            update=request.config.getoption("truedigits_update"),
            strict=strict,
        )

    return check
