"""Write the fixtures that NumPy and SciPy make. Run it in this folder, on x86-64."""

import numpy as np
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
