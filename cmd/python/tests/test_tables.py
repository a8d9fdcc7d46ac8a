"""Tables as pandas and R really print and save them."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

pd = pytest.importorskip("pandas")

X = np.array(
    [
        [1.5, -2.25, 10.125],
        [4.75, 5.5, -6.5],
        [7.25, 8.5, 9.75],
        [0.5, 11.5, 12.25],
        [3.5, 1.25, 2.5],
    ]
)
PAIRS = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0)]
COLUMNS = [None, ["a", "b", "c"], ["sepal length", "身長 cm", "c"], [2019, 2020, 2021]]
INDEXES = [
    None,
    pd.Index(range(5), name="sample"),
    pd.Index([7, 2, 9, 4, 1], name="key"),
    ["New York", "% growth", "# of firms", "Rome 2", "x"],
    pd.date_range("2020-01-01", periods=5, freq="h"),
    [0.1, 0.2, 0.3, 0.4, 0.5],
    pd.MultiIndex.from_tuples(PAIRS),
    pd.MultiIndex.from_tuples(PAIRS, names=["g", "k"]),
]


def outcome(truedigits, *flags):
    """Return "right", "refused" or "warned", or fail if the file is misread in silence."""
    done = truedigits("svd", "input", "--format", "json", *flags)
    if done.returncode == 2:
        assert done.stderr.count("\n") == 1
        return "refused"
    report = json.loads(done.stdout)
    values = [float(value["mid"]) for value in report["reference"]["values"]]
    truth = np.linalg.svd(X, compute_uv=False)
    if len(values) == len(truth) and np.allclose(values, truth, rtol=1e-13):
        return "right"
    assert any("--" in warning for warning in report.get("warnings", [])), report
    return "warned"


@pytest.mark.parametrize("form", ["to_string", "to_csv", "to_markdown"])
def test_no_text_of_pandas_is_misread_in_silence(truedigits, form):
    pytest.importorskip("tabulate")
    for columns, index in itertools.product(COLUMNS, INDEXES):
        text = getattr(pd.DataFrame(X, index, columns), form)()
        Path("input").write_text(text, encoding="utf-8")
        got = outcome(truedigits)
        if index is None and columns == ["a", "b", "c"]:
            assert got == "right"


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("compression", [None, "snappy", "gzip", "zstd", "lz4"])
def test_parquet(truedigits, index, compression):
    pytest.importorskip("pyarrow")
    pd.DataFrame(X, index, COLUMNS[2]).to_parquet("input", compression=compression)
    assert outcome(truedigits) == "right"


@pytest.mark.parametrize("index", INDEXES)
def test_workbooks(truedigits, index):
    pytest.importorskip("openpyxl")
    with open("input", "wb") as file:
        pd.DataFrame(X, index, COLUMNS[2]).to_excel(file, startrow=2, startcol=1)
    got = outcome(truedigits)
    assert got == "right" or any(getattr(index, "names", [])) or index is INDEXES[6]
    assert outcome(truedigits, "--keep", ",".join(COLUMNS[2])) == "right"


def test_factors_are_coded_as_r_codes_them(truedigits, run_in):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "x": random.normal(size=40),
            "group": random.choice(["low", "High", "mid 2", "Mid 10", "NA"], 40),
            "dose": random.choice([10, 2.5, 100000, np.nan], 40),
            "ill": random.choice(["TRUE", "FALSE"], 40),
            "y": random.normal(size=40),
        }
    )
    table.to_csv("input", index=False, float_format="%.6g")
    run_in(
        "R",
        "invisible(Sys.setlocale('LC_COLLATE', 'en_US.UTF-8')); "
        "if (capabilities('ICU')) icuSetCollate(locale = 'root'); "
        "d <- read.csv('input'); d$dose <- factor(d$dose); "
        "write.csv(model.matrix(lm(y ~ ., d))[, -1], 'design.csv', row.names = FALSE)",
    )
    design = pd.read_csv("design.csv", float_precision="round_trip")
    np.save("identity.npy", np.eye(design.shape[1]))
    flags = "--drop y --factor group,dose,ill --drop-missing --save-reference read.npz"
    done = truedigits(
        "product", "input", "identity.npy", "--format", "json", *flags.split()
    )
    assert json.loads(done.stdout)["input"]["columns"] == list(design)
    np.testing.assert_array_equal(np.load("read.npz")["C"], design)


def test_a_batch_as_numpy_returns_it(truedigits):
    a = np.random.default_rng(0).normal(size=(6, 4, 3))
    u, s, vh = np.linalg.svd(a)
    s[4, 1] *= 1.01
    np.save("a.npy", np.asfortranarray(a))
    np.savez("mine.npz", U=u, S=s, Vh=vh)
    done = truedigits("svd", "a.npy", "--result", "mine.npz", "--format", "json")
    matrices = json.loads(done.stdout)["matrices"]
    assert matrices[0]["index"] == 5
    digits = [matrix["routes"][0]["digits"] for matrix in matrices]
    assert digits[0] < 3 and min(digits[1:]) > 12
