"""An audit as files and a command line."""

import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from truedigits._arrays import Array, is_frame, is_sparse, on_host, to_numpy
from truedigits._errors import InputError

# Keywords that choose columns. With one of them, a frame is passed as a table.
COLUMN_KEYWORDS = ("drop", "keep", "factor", "drop_missing", "numeric_only", "target")
# Keywords whose value is a path, which the program must find from its own folder.
PATH_KEYWORDS = ("baseline", "certificate", "figures", "output", "save_reference")
# Keywords whose flag is repeated for each item of a list. Other lists go between commas.
REPEATED_KEYWORDS = (*PATH_KEYWORDS, "drop", "keep", "factor", "omit", "column_name")


@dataclass
class Request:
    audit: str
    x: Any
    keywords: dict[str, Any]
    y: Any = None
    weights: Any = None
    # test has the points of a test set, and their targets or None.
    test: tuple[Any, Any] | None = None
    # others are further matrices: "B" is the second argument, and any other is a flag's.
    others: dict[str, Any] = field(default_factory=dict)
    results: list[dict[str, Any]] = field(default_factory=list)

    def write(self, folder: Path) -> list[str]:
        """Write the files, and return the arguments that audit them from that folder."""
        path, reading = self._write_table(folder, "X", self.x, self.y, self.weights)
        words = [self.audit, path]
        for name, matrix in self.others.items():
            np.save(folder / f"{name}.npy", to_numpy(matrix, name))
            words += [f"{name}.npy"] if name == "B" else [f"--{name}", f"{name}.npy"]
        if self.test is not None:
            words += ["--test", self._write_test(folder, *self.test)]
        for number, arrays in enumerate(self.results, 1):
            name = "result.npz" if number == 1 else f"result{number}.npz"
            np.savez(folder / name, **arrays)
            words += ["--result", name]
        return words + flags_of(reading | self.keywords)

    @contextmanager
    def written(self) -> Iterator[tuple[Path, list[str]]]:
        """Write the files to a folder that is removed however the block ends."""
        with tempfile.TemporaryDirectory(prefix="truedigits-") as folder:
            yield Path(folder), self.write(Path(folder))

    def save(self, folder: str | os.PathLike[str]) -> str:
        """Write the files for good, with the command in command.sh, and return that."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        command = shlex.join(["truedigits", *self.write(Path(folder))])
        Path(folder, "command.sh").write_text(command + "\n", "utf-8")
        return command

    def _write_test(self, folder: Path, x: Any, y: Any) -> str:
        if is_sparse(self.x) != is_sparse(x):
            x = type(self.x)(x) if is_sparse(self.x) else x.toarray()
        rows = x.shape[0] if hasattr(x, "shape") else len(x)
        if y is None and self.y is not None and not isinstance(self.y, str):
            y = np.zeros((rows, *np.shape(self.y)[1:]))  # only the points are used
        weights = None if self.weights is None else np.ones(rows)
        return self._write_table(
            folder, "test", x, self.y if y is None else y, weights
        )[0]

    def _write_table(
        self, folder: Path, name: str, x: Any, y: Any, weights: Any
    ) -> tuple[str, dict[str, Any]]:
        """Return the file's name, and the keywords that read it."""
        x = on_host(x)
        beside = {"target": y, "weights": weights}
        beside = {role: given for role, given in beside.items() if given is not None}
        if is_frame(x) and self._needs_table():
            return f"{name}.csv", _write_frame(folder / f"{name}.csv", x, beside)
        if any(isinstance(given, str) for given in beside.values()):
            raise InputError(
                "only a DataFrame has columns with names; pass y and weights as arrays"
            )
        beside = {role: to_numpy(given, role) for role, given in beside.items()}
        if is_sparse(x):
            return f"{name}.npz", _write_sparse(folder / f"{name}.npz", x, beside)
        reading: dict[str, Any] = {}
        if is_frame(x):
            reading["column_name"] = [str(column) for column in x.columns]
        if not beside:
            np.save(folder / f"{name}.npy", to_numpy(x, name))
            return f"{name}.npy", reading
        np.savez(folder / f"{name}.npz", X=to_numpy(x, name), **beside)
        return f"{name}.npz", reading | {"var": "X"} | {role: role for role in beside}

    def _needs_table(self) -> bool:
        by_name = isinstance(self.y, str) or isinstance(self.weights, str)
        if by_name or any(self.keywords.get(word) for word in COLUMN_KEYWORDS):
            return True
        return np.asarray(self.x[:1]).dtype.kind not in "biufc"


def _write_frame(path: Path, frame: Any, beside: dict[str, Any]) -> dict[str, Any]:
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame.copy()
    reading: dict[str, Any] = {
        "header": "yes",
        "index_column": "no",
        "delimiter": "comma",
    }
    for role, given in beside.items():
        if isinstance(given, str):
            reading[role] = given
            continue
        columns = np.asarray(given).reshape(len(frame), -1).T
        reading[role] = [f"({role} {k})" for k in range(1, len(columns) + 1)]
        for name, column in zip(reading[role], columns):
            frame[name] = column
    # The shortest text of a float32 is not that of the same number in float64.
    widened = {n: "float64" for n, kind in frame.dtypes.items() if kind.kind in "fb"}
    frame.astype(widened).to_csv(path, index=False, na_rep="NA")
    return reading


def _write_sparse(path: Path, x: Any, beside: dict[str, Array]) -> dict[str, Any]:
    """Write SciPy's format, with the targets and weights as further columns."""
    from scipy import sparse

    reading: dict[str, Any] = {}
    for role, given in beside.items():
        if len(given) != x.shape[0]:
            raise InputError(f"{role} has {len(given)} rows, but X has {x.shape[0]}")
        first = x.shape[1] + 1
        x = sparse.hstack([x, sparse.csr_matrix(given.reshape(len(given), -1))])
        reading[role] = list(range(first, x.shape[1] + 1))
    sparse.save_npz(path, x.tocsr(), compressed=False)
    return reading


def flags_of(keywords: Mapping[str, Any]) -> list[str]:
    words = []
    for keyword, value in keywords.items():
        flag = "--" + keyword.replace("_", "-")
        if value is None:
            continue
        if isinstance(value, bool | np.bool_):
            words.append(flag if value else f"{flag}=false")
            continue
        if isinstance(value, Mapping):
            value = [f"{key}={_spell(item)}" for key, item in value.items()]
        single = isinstance(value, str | os.PathLike) or np.ndim(value) == 0
        items = [_spell(item) for item in ([value] if single else value)]
        if keyword in PATH_KEYWORDS:
            items = [os.path.abspath(item) for item in items]
        if keyword not in REPEATED_KEYWORDS:
            items = [",".join(items) or "none"]
        words += [f"{flag}={item}" for item in items]
    return words


def _spell(value: Any) -> str:
    """Spell a float so that it reads back as the same float64."""
    return repr(float(value)) if isinstance(value, float | np.floating) else str(value)
