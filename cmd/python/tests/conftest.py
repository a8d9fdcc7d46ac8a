"""What the tests against real libraries share. A test skips if its library is missing."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

Run = Callable[..., subprocess.CompletedProcess[str]]

BINARY = Path(os.environ.get("TRUEDIGITS", Path(__file__).parents[3] / "truedigits"))


@pytest.fixture
def truedigits(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Run:
    """Move to an empty folder, and return a function that runs the command there."""
    binary = BINARY.resolve(strict=True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [binary, *arguments], capture_output=True, text=True, check=False
        )

    return run


@pytest.fixture
def run_in() -> Callable[[str, str], None]:
    """Return a function that runs code in "R" or "Octave"."""

    def run(language: str, code: str) -> None:
        name, flag = {"R": ("Rscript", "-e"), "Octave": ("octave-cli", "--eval")}[
            language
        ]
        program = shutil.which(name)
        if program is None:
            pytest.skip(f"{name} is not installed")
        subprocess.run([program, flag, code], check=True)

    return run
