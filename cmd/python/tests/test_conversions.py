"""Every line of code that a refusal prints is run, and must keep every bit."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

# Entries that need all 17 digits, at very different sizes, and one twice in the first row.
X = np.array([[0.1 + 0.2, 0.1 + 0.2], [1e-20 / 3, -2e15 / 7], [np.pi, 1 / 7]])
NAMES = ["a", "b"]
# Spreadsheets' writers keep only 16 digits.
SHORT = np.array([[1.5, 1.5], [0.1, -2.25], [3.0, 1e-20]])
REMEDIES = Path(__file__).parents[2] / "truedigits/internal/matfile/convert.go"

cases = {}


def case(*remedies):
    """Register a function that writes the file "input", and returns (x, the matrix)."""

    def register(write):
        cases[write.__name__] = (write, remedies)
        return write

    return register


def save(x):
    with open("input", "wb") as file:
        np.save(file, x)
    return x


def frame():
    return pytest.importorskip("pandas").DataFrame(X, columns=NAMES)


@case("fromRecordArray")
def records():
    return save(np.rec.fromarrays(X.T, names=NAMES)), X


@case("fromOtherType")
def objects():
    return save(X.astype(object)), X


@case("fromOtherType")
def strings():
    return save(X.astype(str)), X


@case("fromOtherType")
def float8():
    x = SHORT.astype(pytest.importorskip("ml_dtypes").float8_e4m3fn)
    return save(x), x.astype(float)


@case("fromSparseObject")
def sparse_as_object():
    return save(pytest.importorskip("scipy.sparse").csr_matrix(X)), X


@case("fromSparseLayout")
def sparse_by_diagonals():
    sparse = pytest.importorskip("scipy.sparse")
    with open("input", "wb") as file:
        sparse.save_npz(file, sparse.dia_array(X))
    return sparse.dia_array(X), X


@case("fromManyAxes")
def four_axes():
    return save(X.reshape(3, 1, 2, 1)), X


@case("fromLongDoubles")
def foreign_long_doubles():
    x = X.astype(np.longdouble)
    if x.itemsize == 8:
        pytest.skip("long double is float64 here")
    save(x * np.longdouble(2) ** 5000)
    return x, X


@case("fromPickle")
def pickled():
    Path("input").write_bytes(pickle.dumps(X))
    return X, X


@case("fromPrintout")
def shortened():
    Path("input").write_text(np.array2string(X, threshold=1, edgeitems=1))
    return X, X


@case("fromPyTorch")
def pytorch():
    torch = pytest.importorskip("torch")
    x = torch.tensor(X.T.copy(), dtype=torch.bfloat16, requires_grad=True).T
    torch.save(x, "input")
    return x, x.detach().double().numpy()


@case("fromOtherTensor")
def float8_tensor():
    torch = pytest.importorskip("torch")
    x = torch.tensor(SHORT).to(torch.float8_e5m2)
    pytest.importorskip("safetensors.torch").save_file({"x": x}, "input")
    return x, x.double().numpy()


@case("fromHDF5")
def hdf5():
    with pytest.importorskip("h5py").File("input", "w") as file:
        file["NAME"] = X
    return None, X


@case("fromFeather")
def feather():
    pytest.importorskip("pyarrow")
    frame().to_feather("input")
    return None, X


@case("fromExcel")
def old_excel():
    pytest.importorskip("xlrd")
    book = pytest.importorskip("xlwt").Workbook()
    sheet = book.add_sheet("data")
    for (i, j), entry in np.ndenumerate(X):
        sheet.write(i, j, entry)
    book.save("input")
    return None, X


@case("fromExcel")
def open_document():
    pytest.importorskip("odf")
    table = pytest.importorskip("pandas").DataFrame(SHORT, columns=NAMES)
    with open("input", "wb") as file:
        table.to_excel(file, engine="odf", index=False)
    return None, SHORT


@case("fromJSONRecords")
def json_records():
    Path("input").write_text(json.dumps(frame().to_dict("records"), indent=1))
    return None, X


@case("fromJSONRecords")
def json_columns():
    Path("input").write_text(json.dumps(frame().to_dict()))
    return None, X


@case("fromJSONLines")
def json_lines():
    rows = frame().to_dict("records")
    Path("input").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return None, X


@case("fromJSONSplit")
def json_split():
    pandas = pytest.importorskip("pandas")
    pandas.DataFrame(SHORT, columns=NAMES).to_json("input", orient="split")
    return None, SHORT


@case("fromJSONTable")
def json_table():
    pandas = pytest.importorskip("pandas")
    pandas.DataFrame(SHORT, columns=NAMES).to_json("input", orient="table")
    return None, SHORT


def printed_code(truedigits):
    done = truedigits("svd", "input")
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    code = re.split("with: |run: ", done.stderr)[-1]
    return code.strip().replace("FILE", "input")


def assert_converted(truedigits, matrix):
    """The product with the identity, proved and rounded, is the matrix as it was read."""
    [converted] = Path().glob("data.*")
    np.save("identity.npy", np.eye(matrix.shape[1]))
    done = truedigits(
        "product", converted.name, "identity.npy", "--save-reference", "read.npz"
    )
    assert (done.returncode, done.stderr) == (0, "")
    np.testing.assert_array_equal(np.load("read.npz")["C"], matrix)


@pytest.mark.parametrize("name", cases)
def test_python_lines(truedigits, name):
    x, matrix = cases[name][0]()
    code = printed_code(truedigits)
    if code.startswith("python -c "):
        subprocess.run(sys.executable + code[len("python") :], shell=True, check=True)
    else:
        scope: dict[str, Any] = {"x": x}
        for module in ("numpy", "scipy.sparse", "safetensors.torch"):
            if module in code:
                pytest.importorskip(module)
                exec(f"import {module}", scope)  # noqa: S102
        exec(code, scope)  # noqa: S102
    assert_converted(truedigits, matrix)


@pytest.mark.parametrize(
    "write",
    ["saveRDS(x, 'input')", "x <- data.frame(x); save(x, file = 'input')"],
)
def test_r_line(truedigits, run_in, write):
    entries = ", ".join(entry.hex() for entry in X.flat)
    define = f"x <- matrix(c({entries}), 3, byrow = TRUE); {write}; "
    run_in("R", define)
    run_in("R", define + printed_code(truedigits))
    assert_converted(truedigits, X)


# Octave stands in for MATLAB. The second statement of each pair is what the remedy tells in words.
OCTAVE_CASES = {
    "fromOctave": ("save('-binary', 'input', 'A')", ""),
    "fromMATCells": ("A = num2cell(A); save('-v7', 'input', 'A')", "A = cell2mat(A);"),
    "fromMATManyAxes": ("A = reshape(A, 3, 1, 1, 2); save('-v7', 'input', 'A')", ""),
    "fromMATDisplay": (
        "f = fopen('input', 'w'); fputs(f, \"1.0e+15 *\\n0 0\\n\"); fclose(f)",
        "",
    ),
    "fromMAT73": ("save('-v7', 'input', 'A')", ""),
}


@pytest.mark.parametrize("remedy", OCTAVE_CASES)
def test_matlab_lines(truedigits, run_in, remedy):
    write, prepare = OCTAVE_CASES[remedy]
    define = f"A = reshape({X.T.ravel().tolist()}, 3, 2); {write}; "
    run_in("Octave", define)
    if remedy == "fromMAT73":  # which Octave cannot write: it gets only the header
        Path("input").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    run_in("Octave", define + prepare + printed_code(truedigits))
    assert_converted(truedigits, X)


def test_no_remedy_is_left_out():
    tested = {remedy for _, remedies in cases.values() for remedy in remedies}
    declared = set(re.findall(r"^\t(from\w+) += ", REMEDIES.read_text(), re.MULTILINE))
    assert declared == tested | set(OCTAVE_CASES) | {"fromR"}


def own_result(audit, x, y):
    """The variables that the last line of a report speaks of."""
    sklearn = pytest.importorskip("sklearn")
    if audit == "svd":
        return dict(zip(["U", "S", "Vh"], np.linalg.svd(x), strict=True))
    if audit == "eig":
        return dict(zip("wV", np.linalg.eigh(x), strict=True))
    if audit == "product":
        return {"C": x.T @ x}
    if audit == "lstsq":
        return {"a": np.linalg.lstsq(x, y)[0]}
    if audit.startswith("flow"):
        u, s, vh = np.linalg.svd(x, full_matrices=False)
        path = -np.expm1(-(s**2) * 100 / x.size) / s * (u.T @ y) @ vh
        return {"times": [100.0], "a": [path]}
    model = {
        "pca": lambda: sklearn.decomposition.PCA(3),
        "kpca": lambda: sklearn.decomposition.KernelPCA(3, kernel="rbf"),
        "lstsq --intercept": lambda: sklearn.linear_model.LinearRegression(),
        "svm": lambda: sklearn.svm.SVC(kernel="linear", tol=1e-9),
    }[audit.split(" --kernel")[0]]
    return {"m": model().fit(x, y)}


@pytest.mark.parametrize(
    ("audit", "sparse"),
    [
        ("svd", False),
        ("eig", False),
        ("pca", False),
        ("kpca --kernel rbf", False),
        ("product", False),
        ("lstsq", False),
        ("lstsq --intercept", False),
        ("flow --times 100", False),
        ("svm --kernel linear", False),
        ("svm --kernel linear", True),
    ],
)
def test_lines_that_save_a_result(truedigits, audit, sparse):
    x = np.random.default_rng(1).normal(size=(12, 4))
    y = np.resize([1.0, -1.0], 12)
    if audit == "eig":
        x = x.T @ x
    has_target = audit.startswith(("lstsq", "flow", "svm"))
    np.save("x.npy", np.column_stack([x, y]) if has_target else x)
    report = truedigits(*audit.split(), "x.npy").stdout
    [code] = re.findall(r"^ +(np\.savez\(.*)$", report, re.MULTILINE)
    if sparse:
        x = pytest.importorskip("scipy.sparse").csr_matrix(x)
        assert "m.dual_coef_.toarray()" in report
        code = code.replace("m.dual_coef_", "m.dual_coef_.toarray()")
    exec(code, {"np": np} | own_result(audit, x, y))  # noqa: S102
    [saved] = Path().glob("*.npz")
    done = truedigits(*audit.split(), "x.npy", "--result", saved.name, "--min-digits=4")
    assert done.returncode == 0, done.stderr
