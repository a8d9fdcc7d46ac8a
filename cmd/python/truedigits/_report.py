"""What an audit found."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from truedigits import _process
from truedigits._arrays import Array
from truedigits._errors import InputError, NotProvedError, keywords_of, reword
from truedigits._request import Request


@dataclass(frozen=True)
class Verdict:
    """The answer to "is mine right?"."""

    kind: str
    """right, limited, avoidable, other-problem, wrong or undecided."""
    cause: str | None
    digits: float | None
    """The least that any part of the result is proved to have."""
    precision: str
    summary: str
    flags: list[str] = field(default_factory=list, repr=False)
    """The arguments of the command that pose the problem which the result answers."""
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    """A remedy, for estimator.set_params."""
    notes: list[str] = field(default_factory=list, repr=False)
    gaps: list[str] = field(default_factory=list, repr=False)
    """Any of missing, unused and coarser; the notes say what."""

    @property
    def keywords(self) -> dict[str, object]:
        """The flags, as keywords of the audit's function."""
        return keywords_of(self.flags)

    @property
    def sound(self) -> bool:
        """Whether the result is right, or as good as the problem allows."""
        return self.kind in ("right", "limited")

    def __str__(self) -> str:
        return " ".join([self.summary, *self.notes])


def _verdict_of(found: dict[str, Any]) -> Verdict:
    flags = found["flags"]
    keywords = ", ".join(
        f"{name}={value!r}" for name, value in keywords_of(flags).items()
    )
    summary = found["summary"].replace(" ".join(flags), keywords)
    return Verdict(
        kind=found["kind"],
        cause=found["cause"],
        digits=found["digits"],
        precision=found["precision"],
        summary=reword(summary),
        flags=flags,
        settings=found.get("settings", {}),
        notes=[reword(note) for note in found.get("notes", [])],
        gaps=found.get("gaps", []),
    )


@dataclass(frozen=True)
class Figure:
    """A figure, which shows itself in a notebook."""

    name: str
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """The findings of an audit. It prints as text, and shows as HTML in a notebook."""

    def __init__(self, request: Request, timeout: float | None = None) -> None:
        with request.written() as (folder, words):
            self._json = _process.run([*words, "--format", "json"], folder, timeout)
        self._request = request
        self.data: dict[str, Any] = json.loads(self._json)
        """The JSON report."""
        proof = self.data.get("reference", {"certified": True})
        if not proof["certified"]:
            raise NotProvedError(reword(proof["reason"]))
        self.verdicts = [
            _verdict_of(r["verdict"]) for r in self.data["routes"] if "verdict" in r
        ]
        """The verdict on each result."""

    @property
    def verdict(self) -> Verdict:
        """The verdict on the result, or on the first of several."""
        if not self.verdicts:
            raise InputError("there is no verdict without a result; pass result=")
        return self.verdicts[0]

    @property
    def warnings(self) -> list[str]:
        return [reword(warning) for warning in self.data.get("warnings", [])]

    @property
    def passed(self) -> bool:
        """Whether every gate that was asked for, such as min_digits, is proved to pass."""
        return all(gate["verdict"] == "pass" for gate in self.data.get("gates", []))

    def again(self, **keywords: Any) -> "Report":
        """Audit the same arrays with more keywords, such as those of verdict.keywords."""
        report = Report(
            replace(self._request, keywords=self._request.keywords | keywords)
        )
        if report.data["input"].get("sha256") != self.data["input"].get("sha256"):
            raise InputError(
                "the input has changed since it was audited; audit it again"
            )
        return report

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """The true answer, rounded to float64. It is proved in full when first asked for."""
        with tempfile.TemporaryDirectory(prefix="truedigits-") as folder:
            self.again(save_reference=Path(folder, "true.npz"), routes=[])
            with np.load(Path(folder, "true.npz")) as saved:
                return dict(saved)

    @contextmanager
    def _rendered(self, *flags: str) -> Iterator[tuple[Path, str]]:
        with tempfile.TemporaryDirectory(prefix="truedigits-") as name:
            folder = Path(name)
            (folder / "report.json").write_text(self._json, "utf-8")
            yield folder, _process.run(["report", "report.json", *flags], folder)

    def render(self, format: str = "text", *, all: bool = False) -> str:
        """Return the report as text, html, md, latex, csv, junit or json."""
        with self._rendered("--format", format, f"--all={all}") as (_, text):
            return text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report, in the format of the file's extension."""
        with self._rendered("--output", os.path.abspath(path)):
            pass

    def save_case(self, folder: str | os.PathLike[str]) -> str:
        """Write the arrays as files, and return the command that audits them there."""
        return self._request.save(folder)

    def to_frame(self) -> Any:
        """Return a pandas DataFrame, with a row for each route and entry."""
        import pandas

        return pandas.read_csv(io.StringIO(self.render("csv")))

    @cached_property
    def figures(self) -> list[Figure]:
        with self._rendered("--figures", "figures") as (folder, _):
            paths = sorted(folder.glob("figures/*.svg"))
            return [Figure(path.stem, path.read_text("utf-8")) for path in paths]

    def __repr__(self) -> str:
        # The last lines of a report without a result tell how to save one for the command.
        return self.render().partition("\nTo audit your own")[0].rstrip()

    def _repr_html_(self) -> str:
        import html

        # A frame keeps the report's style sheet from the notebook's.
        page = html.escape(self.render("html"))
        return f'<iframe srcdoc="{page}" sandbox style="width:100%;height:40em;border:0"></iframe>'
