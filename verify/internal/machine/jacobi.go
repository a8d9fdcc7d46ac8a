package machine

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

const maxSweeps = 60

// JacobiSVD is QR with column pivoting, XP = QR, and then one-sided Jacobi on the
// rows of R, after Drmač and Veselić. Scaling the columns of X costs it no
// relative accuracy.
func (f Format) JacobiSVD(ctx context.Context, x *mat.Dense) (*Decomposition, error) {
	if err := f.CheckFinite(x, "the matrix"); err != nil {
		return nil, err
	}
	return onTall(x, func(x *mat.Dense) (*Decomposition, error) {
		_, n := x.Dims()
		qr := f.factorPivoted(x)
		if err := f.CheckFinite(qr.r, "a column's norm"); err != nil {
			return nil, err
		}
		r, turns := qr.r, Identity(n)
		norms, err := f.orthogonalizeRows(ctx, r, turns) // R = turnsᵀ·diag(norms)·r
		if err != nil {
			return nil, err
		}
		d := &Decomposition{Values: norms, Left: qr.timesQ(turns.T()), Right: mat.NewDense(n, n, nil)}
		for k, column := range qr.pivots {
			d.Right.SetRow(column, mat.Col(nil, k, r))
		}
		return f.finish(d.Sorted())
	})
}

// pivoted is XP = QR, for an X that is not wide.
type pivoted struct {
	r *mat.Dense
	// pivots has the column of X that is each column of XP.
	pivots []int
	// timesQ returns the thin Q times a square matrix.
	timesQ func(mat.Matrix) *mat.Dense
}

func (f Format) factorPivoted(x *mat.Dense) pivoted {
	if f == Float32 {
		return pivoted32(x)
	}
	rows, n := x.Dims()
	packed, tau := mat.DenseCopyOf(x).RawMatrix(), make([]float64, n)
	qr := pivoted{r: mat.NewDense(n, n, nil), pivots: slices.Repeat([]int{-1}, n)} // each is free to move
	WithWork(func(work []float64, size int) { lapack64.Geqp3(packed, qr.pivots, tau, work, size) })
	for i := range n {
		copy(qr.r.RawRowView(i)[i:], packed.Data[i*packed.Stride+i:])
	}
	qr.timesQ = func(top mat.Matrix) *mat.Dense {
		z := mat.NewDense(rows, n, nil)
		z.Copy(top)
		WithWork(func(work []float64, size int) {
			lapack64.Ormqr(blas.Left, blas.NoTrans, packed, tau, z.RawMatrix(), work, size)
		})
		return z
	}
	return qr
}

// WithWork asks a LAPACK routine for its workspace, and then runs it.
func WithWork(routine func(work []float64, size int)) {
	query := []float64{0}
	routine(query, -1)
	routine(make([]float64, int(query[0])), int(query[0]))
}

// orthogonalizeRows rotates pairs of rows of r, and of turns alike, until r's are
// orthogonal. It leaves them at unit length and returns their norms. Keeping
// length and direction apart means that no square underflows.
func (f Format) orthogonalizeRows(ctx context.Context, r, turns *mat.Dense) ([]float64, error) {
	n, _ := r.Dims()
	norms := make([]float64, n)
	for i := range norms {
		norms[i] = normalize(r.RawRowView(i))
	}
	epsilon := f.Epsilon()
	err := sweep(ctx, n, func(p, q int) bool {
		if norms[p] < norms[q] {
			p, q = q, p
		}
		x, y := r.RawRowView(p), r.RawRowView(q)
		cosine := floats.Dot(x, y)
		if norms[q] == 0 || math.Abs(cosine) <= epsilon*math.Sqrt(float64(n)+4) {
			return false
		}
		// The tangent is ratio·t, which may underflow though t does not.
		ratio := norms[q] / norms[p]
		zeta := (ratio - 1) * (ratio + 1) / (2 * cosine)
		t := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Hypot(ratio, zeta))
		c := 1 / math.Hypot(1, ratio*t)
		for k := range x {
			x[k], y[k] = c*(x[k]-t*ratio*ratio*y[k]), c*(y[k]+t*x[k])
		}
		norms[p], norms[q] = f.Nearest(norms[p]*normalize(x)), f.Nearest(norms[q]*normalize(y))
		f.roundRows(x, y)
		f.rotateRows(turns, p, q, c, c*t*ratio)
		return true
	})
	completeRows(r, norms)
	return norms, err
}

// normalize scales x to unit length, unless it is zero, and returns its norm.
func normalize(x []float64) float64 {
	norm := math.Sqrt(floats.Dot(x, x))
	if 0x1p-400 < norm && norm < 0x1p400 {
		floats.Scale(1/norm, x)
		return norm
	}
	if norm = floats.Norm(x, 2); norm > 0 {
		for k := range x {
			x[k] /= norm
		}
	}
	return norm
}

// completeRows replaces each row of norm 0 by a unit vector orthogonal to the rest.
func completeRows(r *mat.Dense, norms []float64) {
	n := len(norms)
	var known, missing []int
	for i, norm := range norms {
		if norm > 0 {
			known = append(known, i)
		} else {
			missing = append(missing, i)
		}
	}
	if missing == nil {
		return
	}
	columns := mat.NewDense(n, n, nil)
	for j, i := range known {
		columns.SetCol(j, r.RawRowView(i))
	}
	q := Float64.factorPivoted(columns).timesQ(Identity(n))
	for j, i := range missing {
		r.SetRow(i, mat.Col(nil, len(known)+j, q))
	}
}

// JacobiEigen is the cyclic two-sided Jacobi method with the relative stopping
// rule of Demmel and Veselić. It keeps the small values of a positive definite
// matrix that is ill-conditioned only through its scaling.
func (f Format) JacobiEigen(ctx context.Context, x *mat.Dense) (*Decomposition, error) {
	if err := f.CheckFinite(x, "the matrix"); err != nil {
		return nil, err
	}
	n, _ := x.Dims()
	a, turns := mat.DenseCopyOf(x), Identity(n)
	epsilon := f.Epsilon()
	err := sweep(ctx, n, func(p, q int) bool {
		pp, qq, pq := a.At(p, p), a.At(q, q), a.At(p, q)
		if !(math.Abs(pq) > epsilon*math.Sqrt(math.Abs(pp))*math.Sqrt(math.Abs(qq))) {
			return false
		}
		half := qq/2 - pp/2
		t := pq / (half + math.Copysign(math.Hypot(half, pq), half))
		c := 1 / math.Hypot(1, t)
		f.rotateRows(a, p, q, c, c*t)
		f.rotateRows(turns, p, q, c, c*t)
		rowP, rowQ := a.RawRowView(p), a.RawRowView(q)
		rowP[p], rowP[q] = f.Nearest(pp-t*pq), 0
		rowQ[p], rowQ[q] = 0, f.Nearest(qq+t*pq)
		a.SetCol(p, rowP)
		a.SetCol(q, rowQ)
		return true
	})
	if err != nil {
		return nil, err
	}
	d := &Decomposition{Values: make([]float64, n), Right: mat.DenseCopyOf(turns.T())}
	for j := range n {
		d.Values[j] = a.At(j, j)
	}
	return f.finish(d.Sorted())
}

// rotateRows sets rows (x, y) to (cx − sy, sx + cy).
func (f Format) rotateRows(a *mat.Dense, p, q int, c, s float64) {
	blas64.Implementation().Drot(a.RawMatrix().Cols, a.RawRowView(p), 1, a.RawRowView(q), 1, c, -s)
	f.roundRows(a.RawRowView(p), a.RawRowView(q))
}

// roundRows is how Jacobi's method works in float32: each rotation's result is rounded.
func (f Format) roundRows(x, y []float64) {
	if f == Float64 {
		return
	}
	for k := range x {
		x[k], y[k] = f.Nearest(x[k]), f.Nearest(y[k])
	}
}

// sweep offers every pair to rotate, again and again until none is rotated.
func sweep(ctx context.Context, n int, rotate func(p, q int) bool) error {
	for range maxSweeps {
		rotated := false
		for p := range n {
			if err := ctx.Err(); err != nil {
				return err
			}
			for q := p + 1; q < n; q++ {
				rotated = rotate(p, q) || rotated
			}
		}
		if !rotated {
			return nil
		}
	}
	return errNoConvergence
}
