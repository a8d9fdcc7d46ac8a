"""Builds the wheel: the Python files, and the Go program for one platform.

It is the backend that pip calls, and a script: build_wheel.py FOLDER [OS/ARCH [VERSION]].
It needs only Go, so a wheel can be made for any platform and with no package index.
"""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
GO = os.environ.get("GO", "go")

# The program is static, so one Linux wheel serves glibc and musl.
TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def output(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE)
    # Some licences are not UTF-8; their bytes are kept.
    return done.stdout.decode(errors="surrogateescape").strip()


def describe() -> str:
    if not (ROOT / ".git").exists():
        return "devel"
    return output("git", "describe", "--tags", "--always", "--dirty")


def python_version(described: str) -> str:
    """Spell v1.2.3 as 1.2.3, and whatever else git says as a local version."""
    found = re.fullmatch(r"(?:v(\d+(?:\.\d+)*))?-?(.*)", described)
    assert found
    local = re.sub(r"[^a-z0-9]+", ".", found[2].lower()).strip(".")
    return (found[1] or "0") + (f"+{local}" if local else "")


def compile_program(platform: str, version: str) -> bytes:
    system, architecture = platform.split("/")
    target = {"CGO_ENABLED": "0", "GOOS": system, "GOARCH": architecture}
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        flags = ["-trimpath", "-ldflags", f"-s -w -X main.version={version}"]
        command = [GO, "build", *flags, "-o", str(program), "./cmd/truedigits"]
        subprocess.run(command, cwd=ROOT, env=os.environ | target, check=True)
        return program.read_bytes()


def metadata(version: str) -> str:
    lines = [
        "Metadata-Version: 2.2",
        f"Name: {PROJECT['name']}",
        f"Version: {version}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {name}" for name in PROJECT["dependencies"]),
    ]
    return "\n".join(lines) + "\n"


def entry_points() -> str:
    groups = {"console_scripts": PROJECT["scripts"], **PROJECT["entry-points"]}
    return "".join(
        f"[{group}]\n" + "".join(f"{name} = {to}\n" for name, to in entries.items())
        for group, entries in groups.items()
    )


def write_wheel(folder: Path, platform: str, described: str) -> str:
    if platform not in TAGS:
        raise SystemExit(f"there is no wheel for {platform}; choose from {list(TAGS)}")
    version = python_version(described)
    info = f"truedigits-{version}.dist-info"
    program = "truedigits/bin/truedigits" + ".exe" * platform.startswith("windows")
    package = ROOT / "cmd/python/truedigits"
    files = {
        f"truedigits/{p.name}": p.read_bytes() for p in sorted(package.glob("*.py"))
    }
    files["truedigits/py.typed"] = b""
    files[program] = compile_program(platform, described)
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in TAGS[platform].split("."))
    texts = {
        "METADATA": metadata(version),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: truedigits\nRoot-Is-Purelib: false\n{tags}",
        "entry_points.txt": entry_points(),
    }
    # A wheel that is built without bash is installed where it is built, not passed on.
    if os.name == "posix" and shutil.which("bash"):
        texts["THIRD_PARTY_NOTICES.txt"] = output("bash", ".ci/notices", platform)
    for name, text in texts.items():
        files[f"{info}/{name}"] = text.encode(errors="surrogateescape")
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = f"truedigits-{version}-py3-none-{TAGS[platform]}.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name == program else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel


def this_platform() -> str:
    if not shutil.which(GO):
        raise SystemExit("building truedigits needs Go: install it, or install a wheel")
    return "/".join(output(GO, "env", "GOHOSTOS", "GOHOSTARCH").split())


def build_wheel(wheel_directory: str, *_: Any, **__: Any) -> str:
    return write_wheel(Path(wheel_directory), this_platform(), describe())


def build_sdist(sdist_directory: str, *_: Any, **__: Any) -> str:
    version = python_version(describe())
    stem, information = f"truedigits-{version}", metadata(version).encode()
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for name in output("git", "ls-files").splitlines():
            archive.add(ROOT / name, f"{stem}/{name}")
        entry = tarfile.TarInfo(f"{stem}/PKG-INFO")
        entry.size = len(information)
        archive.addfile(entry, io.BytesIO(information))
    return f"{stem}.tar.gz"


if __name__ == "__main__":
    wanted = sys.argv[2] if len(sys.argv) > 2 else this_platform()
    print(write_wheel(Path(sys.argv[1]), wanted, "".join(sys.argv[3:]) or describe()))
