package machine

// Factorisations that really work in float32, as SciPy's and PyTorch's do. gonum has none.
// They are the textbook ones: Householder reflections reduce the matrix, and shifted QR
// steps diagonalise what is left. Vectors are kept as rows.

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

const (
	epsilon32 = 0x1p-23
	// negligible32 is an entry that can be dropped from a matrix whose largest is about 1.
	negligible32 = epsilon32 * epsilon32 / 64
	// stepsPerValue is ten times what QR iteration usually takes.
	stepsPerValue = 30
)

func vector32(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Inc: 1, Data: x} }
func abs32(x float32) float32            { return max(x, -x) }

// scaledRows returns the rows of x over a power of two that brings the largest entry near 1.
func scaledRows(x mat.Matrix) (rows [][]float32, exp int) {
	count, length := x.Dims()
	_, exp = math.Frexp(max(mat.Max(x), -mat.Min(x)))
	for i := range count {
		row := make([]float32, length)
		for j := range row {
			row[j] = float32(math.Ldexp(x.At(i, j), -exp))
		}
		rows = append(rows, row)
	}
	return rows, exp
}

// unitRows returns the first count rows of the identity of some size.
func unitRows(count, length int) [][]float32 {
	rows := make([][]float32, count)
	for i := range rows {
		rows[i] = make([]float32, length)
		rows[i][i] = 1
	}
	return rows
}

// reflection is I − τvvᵀ, on the last len(v) entries of a vector.
type reflection struct {
	v   []float32
	tau float32
}

// reflectionOf returns the one that takes x to a multiple of (1, 0, …, 0), and that multiple.
func reflectionOf(x []float32) (h reflection, multiple float32) {
	h.v = make([]float32, len(x))
	if blas32.Nrm2(vector32(x[1:])) < 0x1p-100 { // smaller ones lose digits to underflow
		return h, x[0]
	}
	multiple = -float32(math.Copysign(float64(blas32.Nrm2(vector32(x))), float64(x[0])))
	for k, entry := range x {
		h.v[k] = entry / (x[0] - multiple)
	}
	h.v[0] = 1
	h.tau = (multiple - x[0]) / multiple
	return h, multiple
}

func (h reflection) apply(x []float32) {
	v, tail := vector32(h.v), vector32(x[len(x)-len(h.v):])
	blas32.Axpy(-h.tau*blas32.Dot(v, tail), v, tail)
}

// reflectedBack applies the reflections to each row, the last first, and returns the rows as columns.
func reflectedBack(rows [][]float32, reflections []reflection) *mat.Dense {
	columns := mat.NewDense(len(rows[0]), len(rows), nil)
	for j, row := range rows {
		for k := range reflections {
			reflections[len(reflections)-1-k].apply(row)
		}
		for i, x := range row {
			columns.Set(i, j, float64(x))
		}
	}
	return columns
}

// rotationOf returns the rotation that takes (x, y) to (r, 0).
func rotationOf(x, y float32) (c, s, r float32) {
	length := math.Hypot(float64(x), float64(y))
	if length == 0 {
		return 1, 0, 0
	}
	return float32(float64(x) / length), float32(float64(y) / length), float32(length)
}

// rotate sets rows k and k+1, x and y, to cx + sy and cy − sx, in their first count entries.
func rotate(rows [][]float32, k, count int, c, s float32) {
	blas32.Rot(count, vector32(rows[k][:count]), vector32(rows[k+1][:count]), c, s)
}

// diagonalize calls step on the last block whose off-diagonal entries e are not negligible,
// from lo to hi inclusive, until there is none.
func diagonalize(d, e []float32, step func(lo, hi int)) error {
	splits := func(k int) bool { return abs32(e[k]) <= max(epsilon32/2*(abs32(d[k])+abs32(d[k+1])), negligible32) }
	steps := 0
	for hi := len(d) - 1; hi > 0; {
		lo := hi
		for lo > 0 && !splits(lo-1) {
			lo--
		}
		if lo > 0 {
			e[lo-1] = 0
		}
		if lo == hi {
			hi--
			continue
		}
		if steps++; steps > stepsPerValue*len(d) {
			return errNoConvergence
		}
		step(lo, hi)
	}
	return nil
}

// wilkinsonShift is the eigenvalue of [a b; b c] that is nearer to c.
func wilkinsonShift(a, b, c float64) float64 {
	if b == 0 {
		return c
	}
	half := (a - c) / 2
	return c - b*b/(half+math.Copysign(math.Hypot(half, b), half))
}

// eigen32 is tridiagonalisation and QR iteration, on a symmetric x.
func eigen32(x *mat.Dense) (*Decomposition, error) {
	a, exp := scaledRows(x)
	n := len(a)
	d, e := make([]float32, n), make([]float32, n)
	reflections := make([]reflection, n-1)
	for k := range reflections {
		reflections[k], e[k] = reflectionOf(a[k][k+1:])
		reflections[k].applyBothSides(a[k+1:])
	}
	for k := range d {
		d[k] = a[k][k]
	}
	vectors := unitRows(n, n)
	if err := diagonalize(d, e, func(lo, hi int) { tridiagonalStep(d, e, lo, hi, vectors) }); err != nil {
		return nil, err
	}
	found := &Decomposition{Right: reflectedBack(vectors, reflections)}
	for _, value := range d {
		found.Values = append(found.Values, math.Ldexp(float64(value), exp))
	}
	return found, nil
}

// applyBothSides sets the symmetric block B at the end of the rows to HBH = B − vwᵀ − wvᵀ.
func (h reflection) applyBothSides(rows [][]float32) {
	v, w := vector32(h.v), vector32(make([]float32, len(h.v)))
	block := func(i int) blas32.Vector { return vector32(rows[i][len(rows[i])-len(h.v):]) }
	for i := range rows {
		w.Data[i] = h.tau * blas32.Dot(block(i), v)
	}
	blas32.Axpy(-h.tau/2*blas32.Dot(w, v), v, w)
	for i := range rows {
		blas32.Axpy(-h.v[i], w, block(i))
		blas32.Axpy(-w.Data[i], v, block(i))
	}
}

// tridiagonalStep is one implicit QR step: each rotation pushes the bulge one place down.
func tridiagonalStep(d, e []float32, lo, hi int, vectors [][]float32) {
	x := d[lo] - float32(wilkinsonShift(float64(d[hi-1]), float64(e[hi-1]), float64(d[hi])))
	bulge := e[lo]
	for k := lo; k < hi; k++ {
		c, s, r := rotationOf(x, bulge)
		if k > lo {
			e[k-1] = r
		}
		t := (d[k+1]-d[k])*s + 2*c*e[k]
		d[k] += s * t
		d[k+1] -= s * t
		e[k] = c*t - e[k]
		x = e[k]
		if k+1 < hi {
			bulge = s * e[k+1]
			e[k+1] *= c
		}
		rotate(vectors, k, len(d), c, s)
	}
}

// svd32 is bidiagonalisation and QR iteration, on an x that is not wide.
func svd32(x *mat.Dense) (*Decomposition, error) {
	columns, exp := scaledRows(x.T())
	rows, n := x.Dims()
	d, e := make([]float32, n), make([]float32, n)
	left, right := make([]reflection, n), make([]reflection, n-1)
	for k := range n {
		left[k], d[k] = reflectionOf(columns[k][k:])
		var row []float32
		for _, column := range columns[k+1:] {
			left[k].apply(column)
			row = append(row, column[k])
		}
		if row != nil {
			right[k], e[k] = reflectionOf(row)
			right[k].mixColumns(columns[k+1:], k+1)
		}
	}
	u, v := unitRows(n, rows), unitRows(n, n)
	if err := diagonalize(d, e, func(lo, hi int) { bidiagonalStep(d, e, lo, hi, u, v) }); err != nil {
		return nil, err
	}
	found := &Decomposition{}
	for k, value := range d {
		if value < 0 {
			blas32.Scal(-1, vector32(v[k]))
		}
		found.Values = append(found.Values, math.Ldexp(math.Abs(float64(value)), exp))
	}
	found.Left, found.Right = reflectedBack(u, left), reflectedBack(v, right)
	return found.Sorted(), nil
}

// mixColumns applies h from the right to the matrix of the columns, from a row on.
func (h reflection) mixColumns(columns [][]float32, from int) {
	sum := vector32(make([]float32, len(columns[0])-from))
	for j, column := range columns {
		blas32.Axpy(h.v[j], vector32(column[from:]), sum)
	}
	for j, column := range columns {
		blas32.Axpy(-h.tau*h.v[j], sum, vector32(column[from:]))
	}
}

// bidiagonalStep is one implicit QR step on BᵀB. A block that is nearly singular takes it
// without a shift, in Demmel and Kahan's form, which also gets past a zero on the diagonal.
func bidiagonalStep(d, e []float32, lo, hi int, u, v [][]float32) {
	least, largest := abs32(d[hi]), abs32(d[hi])
	for k := lo; k < hi; k++ {
		least = min(least, abs32(d[k]))
		largest = max(largest, abs32(d[k]), abs32(e[k]))
	}
	if least <= 16*epsilon32*largest {
		unshiftedStep(d, e, lo, hi, u, v)
		return
	}
	a, b, c := float64(d[hi-1]), float64(e[hi-1]), float64(d[hi])
	first := float64(d[lo])
	x, bulge := float32(first-wilkinsonShift(a*a, a*b, b*b+c*c)/first), e[lo]
	for k := lo; k < hi; k++ {
		c, s, r := rotationOf(x, bulge)
		if k > lo {
			e[k-1] = r
		}
		x, e[k] = c*d[k]+s*e[k], c*e[k]-s*d[k]
		bulge, d[k+1] = s*d[k+1], c*d[k+1]
		rotate(v, k, len(d), c, s)

		c, s, d[k] = rotationOf(x, bulge)
		e[k], d[k+1] = c*e[k]+s*d[k+1], c*d[k+1]-s*e[k]
		x = e[k]
		if k+1 < hi {
			bulge, e[k+1] = s*e[k+1], c*e[k+1]
		}
		rotate(u, k, len(d), c, s)
	}
}

func unshiftedStep(d, e []float32, lo, hi int, u, v [][]float32) {
	var rightCos, leftCos float32 = 1, 1
	var rightSin, leftSin, r float32
	for k := lo; k < hi; k++ {
		rightCos, rightSin, r = rotationOf(d[k]*rightCos, e[k])
		if k > lo {
			e[k-1] = leftSin * r
		}
		leftCos, leftSin, d[k] = rotationOf(leftCos*r, d[k+1]*rightSin)
		rotate(v, k, len(d), rightCos, rightSin)
		rotate(u, k, len(d), leftCos, leftSin)
	}
	last := d[hi] * rightCos
	e[hi-1], d[hi] = last*leftSin, last*leftCos
}

// pivoted32 is QR with column pivoting, on an x that is not wide.
func pivoted32(x *mat.Dense) pivoted {
	columns, exp := scaledRows(x.T())
	rows, n := x.Dims()
	qr := pivoted{r: mat.NewDense(n, n, nil), pivots: make([]int, n)}
	for k := range qr.pivots {
		qr.pivots[k] = k
	}
	reflections := make([]reflection, n)
	for k := range n {
		longest, length := k, float32(0)
		for j := k; j < n; j++ {
			if norm := blas32.Nrm2(vector32(columns[j][k:])); norm > length {
				longest, length = j, norm
			}
		}
		columns[k], columns[longest] = columns[longest], columns[k]
		qr.pivots[k], qr.pivots[longest] = qr.pivots[longest], qr.pivots[k]
		reflections[k], columns[k][k] = reflectionOf(columns[k][k:])
		for _, column := range columns[k+1:] {
			reflections[k].apply(column)
		}
		for i, entry := range columns[k][:k+1] {
			qr.r.Set(i, k, Float32.Nearest(math.Ldexp(float64(entry), exp)))
		}
	}
	qr.timesQ = func(top mat.Matrix) *mat.Dense {
		padded := unitRows(n, rows)
		for k := range n * n {
			padded[k/n][k%n] = float32(top.At(k%n, k/n))
		}
		return reflectedBack(padded, reflections)
	}
	return qr
}
