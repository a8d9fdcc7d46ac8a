package main

// solveRows time the whole audit, routes and determinant included, against Arb's solution alone.
func solveRows(size sizing) []row {
	n := size(500)
	a, b := input{"relu", n, n}, input{"gaussian", n, 1}
	solve := audit("solve", a)
	solve.label += ", one right-hand side"
	solve.args = append(solve.args, b)
	const bits = 128 // the fewest whole words that hold 30 digits
	return []row{
		{"solve-arb", solve, inBits("arb_mat_solve", arb, bits, "solve", a, b), target{faster: 10, bytes: 1e9}},
		{"solve-inverse", audit("solve", a), inBits("arb_mat_inv", arb, bits, "inverse", a), target{faster: 4, bytes: 1e9}},
	}
}
