package main

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// cliffRows set inputs that are hard for a fixed-point engine against Gaussian ones
// of the same size.
func cliffRows(size sizing) []row {
	cliff := func(name, command string, hard, easy input, limit target, flags ...string) row {
		usual := audit(command, easy, flags...)
		return row{"cliff-" + name, audit(command, hard, flags...), &usual, limit}
	}
	shaped := func(kind string, rows, cols int) input { return input{kind, size(rows), size(cols)} }
	var rows []row
	for _, command := range []string{"lstsq", "flow", "pca", "svd"} {
		hard, easy := shaped("no-data-mark", 2000, 51), shaped("gaussian", 2000, 51)
		rows = append(rows, cliff("mark-"+command, command, hard, easy, target{cpuTimes: 4}))
	}
	oneRow := input{"gaussian", 1, size(50_000) + 1}
	line := input{"gaussian", size(200), 1}
	cloud := shaped("gaussian", 200, 30)
	square := shaped("gaussian", 256, 256)
	return append(rows,
		cliff("row", "lstsq", oneRow, shaped("gaussian", 1000, 51), target{cpuTimes: 5}),
		cliff("line", "kpca", line, cloud, target{cpuTimes: 6, belowCap: true}, "--kernel", "rbf"),
		cliff("vandermonde", "svd", shaped("vandermonde", 256, 256), square, target{cpuTimes: 8}),
		cliff("columns", "svd", shaped("scaled-columns", 256, 256), square, target{cpuTimes: 20}),
	)
}

// markOneCell puts a usual mark for missing data into one cell.
func markOneCell(a *mat.Dense) mat.Matrix {
	a.Set(1, 1, -1.7e308)
	return a
}

// vandermonde has the powers of points that are evenly spaced from 0 to 1.
func vandermonde(a *mat.Dense) mat.Matrix {
	rows, _ := a.Dims()
	a.Apply(func(i, j int, _ float64) float64 { return math.Pow(float64(i)/float64(rows-1), float64(j)) }, a)
	return a
}

// scaleColumns scales the columns geometrically from 10⁻¹⁵⁰ to 10¹⁵⁰.
func scaleColumns(a *mat.Dense) mat.Matrix {
	_, cols := a.Dims()
	a.Apply(func(_, j int, x float64) float64 { return x * math.Pow(10, 300*float64(j)/float64(cols-1)-150) }, a)
	return a
}
