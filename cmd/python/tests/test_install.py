"""The wheel and an install from git, each in an environment of its own outside the checkout."""

import re
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_readme(source, tmp_path, monkeypatch):
    def run(*command):
        return subprocess.run(
            command, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TRUEDIGITS", raising=False)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        package = run(
            sys.executable, ROOT / "cmd/python/build_wheel.py", tmp_path
        ).strip()
    elif not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    venv.create("env")
    python = tmp_path / "env/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--no-deps",
        package,
    )
    # NumPy alone is lent to it, since that is all that the package may need.
    site = Path(
        run(python, "-c", "import site; print(site.getsitepackages()[0])").strip()
    )
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (site / folder.name).symlink_to(folder)

    example = re.search(
        r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    )
    assert "Your SVD is right" in run(python, "-c", example[1])
    assert run(tmp_path / "env/bin/truedigits", "--version").startswith("truedigits ")
    assert (site / "truedigits/py.typed").exists()
    assert b"Go" in next(site.glob("truedigits-*/THIRD_PARTY_NOTICES.txt")).read_bytes()
