"""Runs the pages that make their own input, block by block, and compares what they show."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from truedigits._process import program

DOCS = Path(__file__).parents[3] / "docs"


def pattern_of(shown):
    """Match the shown text, whatever its numbers and line breaks, with … for any text."""
    pattern = re.escape(" ".join(shown.split())).replace("…", ".*")
    return (
        pattern
        if shown.strip().isdigit()
        else re.sub(r"(?<=\\ )\d+(?=\\ )", r"\\d+", pattern)
    )


@pytest.mark.parametrize("page", ["tutorial", "python", "product", "gp", "validate"])
def test_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{program().parent}{os.pathsep}{os.environ['PATH']}")

    def shell(commands):
        done = subprocess.run(
            ["bash", "-c", commands],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout
        return " ".join(done.stdout.split())

    names, printed = {}, ""
    blocks = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (DOCS / f"{page}.md").read_text())
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, names)  # noqa: S102
        elif language == "sh":
            shell("set -e\n" + code)
        elif language == "console":
            for command, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", code):
                printed = shell(command)
                assert re.fullmatch(pattern_of(shown), printed), (command, printed)
        elif (
            language == "text"
        ):  # a table of the last command, whose headings must be there
            headings = " ".join(" ".join(code.splitlines()[:2]).split())
            assert headings in printed
