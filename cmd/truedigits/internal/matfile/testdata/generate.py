"""Write the fixtures that Python libraries make. Run it in this folder, on x86-64."""

import datetime
import decimal

import ml_dtypes
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import safetensors.numpy
import scipy.io
import scipy.sparse

a = np.array([[1.5, -2, 3], [4, 5.25, 6]])
sparse = scipy.sparse.csc_matrix([[0, 2.5, 0], [1, 0, 0]])

np.savez_compressed(
    "arrays.npz",
    X=a,
    half=np.asfortranarray(a.astype(">f2")),
    long=np.array([1, 2], dtype=np.longdouble) + np.longdouble(2) ** -60,
    y=np.array([7, -8], dtype="i1"),
    words=np.array(["né", "yes"]),
    scalar=np.float32(0.5),
    times=np.array([1, np.inf]),
    cube=np.zeros((2, 2, 2)),
    z=a * 1j,
)
for layout in ("csr", "csc", "coo"):
    scipy.sparse.save_npz(f"{layout}.npz", sparse.asformat(layout))
scipy.io.savemat("v4.mat", {"A": a, "S": sparse, "note": "text"}, format="4")
scipy.io.savemat(
    "v5.mat",
    {
        "A": a.astype("f4"),
        "y": [7, 8],
        "L": sparse > 0,
        "z": a * 1j,
        "cube": np.zeros((2, 2, 2)),
        "note": "text",
    },
)
scipy.io.savemat(
    "problem.mat",
    {"Problem": {"name": "p", "aux": {"c": a}, "A": sparse, "b": [[7], [8]]}},
    do_compression=True,
)
forms = {"z": a * 1j, "Z": sparse * (1 + 2j)}
scipy.io.savemat("forms4.mat", forms, format="4")
scipy.io.savemat("forms.mat", forms | {"pages": np.arange(12.0).reshape(2, 3, 2)})

tensors = {"X": a, "brain": a.astype(ml_dtypes.bfloat16), "y": np.array([7, -8], "i2")}
safetensors.numpy.save_file(tensors, "arrays.safetensors", metadata={"format": "np"})

frame = pd.DataFrame(a, columns=["a", "b", "c"], index=pd.Index([7, 3], name="id"))
frame.to_parquet("frame.parquet", compression="zstd")
days = [datetime.date(2024, 1, day) for day in (5, 6, 7)]
columns = {
    "f32": pa.array([0.5, None, -2], pa.float32()),
    "f16": np.array([1.5, 2, 3], "f2"),
    "u32": pa.array([2**32 - 1, 1, 2], pa.uint32()),
    "i64": [-(2**53) - 1, 1, 2],
    "flag": [True, False, True],
    "price": [decimal.Decimal(text) for text in ("-0.10", "2.25", "3.00")],
    "group": pa.array(["b", "NA", "a"]).dictionary_encode(),
    "day": days,
    "list": [[1], [2], [3]],
}
pyarrow.parquet.write_table(
    pa.table(columns), "types.parquet", row_group_size=2, store_schema=False
)

book = openpyxl.Workbook()
book.create_sheet("empty")
sheet = book.worksheets[0]
for row in (["Results"], [], [None, "a", "b", "c"], ["% up", *a[0]], ["#2", *a[1]]):
    sheet.append(row)
sheet["B4"].number_format = "0%"
book.save("one.xlsx")
sheet = book.create_sheet("Trial")
for row in (["day", "x", "y"], [days[0], 1, 2], [days[1], 3], [days[2], 5, 6]):
    sheet.append(row)
book.save("two.xlsx")
