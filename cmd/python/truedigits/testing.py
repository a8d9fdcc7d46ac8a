"""Assertions for tests. Each fails with the verdict as its message.

They are strict: a result with an array that is unused, missing, or coarser than the input
fails too, unless strict=False.
"""

import os
from collections.abc import Callable
from pathlib import Path

from truedigits._report import Report, Verdict

__all__ = ["assert_digits", "assert_no_worse", "assert_stable"]

# The pytest plugin is told of each verdict that is asserted on, and whether that held.
_listeners: list[Callable[[Verdict, bool], None]] = []


def _check(
    report: Report, strict: bool, fault: Callable[[Verdict], str | None]
) -> None:
    __tracebackhide__ = True
    for verdict in report.verdicts or [report.verdict]:  # which says that there is none
        problem = fault(verdict)
        if problem is None and strict and verdict.gaps:
            problem = "That is not the whole answer in the input's precision; strict=False allows it."
        for listener in _listeners:
            listener(verdict, problem is None)
        if problem is not None:
            raise AssertionError(f"{verdict} {problem}".strip())


def _failed_gate(report: Report, name: str) -> str | None:
    gates = [
        g for g in report.data["gates"] if g["name"] == name and g["verdict"] != "pass"
    ]
    return (
        f"The gate {name} says {gates[0]['verdict']}: {gates[0]['detail']}."
        if gates
        else None
    )


def assert_stable(
    report: Report, max_backward_error: float | None = None, *, strict: bool = True
) -> None:
    """Demand a result that is right, or that lacks digits only through the problem's fault.

    With max_backward_error, demand instead a backward error of at most so many ε, proved.
    """
    __tracebackhide__ = True
    if max_backward_error is None:
        _check(report, strict, lambda verdict: None if verdict.sound else "")
    else:
        gated = report.again(max_backward_error=max_backward_error)
        _check(report, strict, lambda _: _failed_gate(gated, "max-backward-error"))


def assert_digits(report: Report, digits: float, *, strict: bool = True) -> None:
    """Demand that every part of the result be proved to have so many correct digits."""
    __tracebackhide__ = True

    def fault(verdict: Verdict) -> str | None:
        if verdict.digits is not None and verdict.digits >= digits:
            return None
        return f"The test asks for {digits:g} digits."

    _check(report, strict, fault)


def assert_no_worse(
    report: Report,
    baseline: str | os.PathLike[str],
    *,
    update: bool = False,
    strict: bool = True,
) -> None:
    """Demand accuracy that is not clearly worse than in a stored JSON report. update stores this one."""
    __tracebackhide__ = True
    if update:
        Path(baseline).parent.mkdir(parents=True, exist_ok=True)
        report.save(baseline)
    if not Path(baseline).exists():
        raise AssertionError(
            f"There is no baseline {baseline}; store one with update=True, or pytest --truedigits-update."
        )
    gated = report.again(baseline=baseline)
    _check(report, strict, lambda _: _failed_gate(gated, "baseline"))
