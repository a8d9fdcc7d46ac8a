package machine

// Least squares by Householder QR with no pivoting. In float32 every operation is a float32 one.

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// QR is the factorisation of a matrix with no more columns than rows.
type QR struct {
	// R is the square factor.
	R Triangle
	// apply returns Q·b or Qᵀ·b, with the whole square Q.
	apply func(transpose blas.Transpose, b *mat.Dense) *mat.Dense
}

// QR is gonum's Dgeqrf, or the same reflections in float32.
func (f Format) QR(a mat.Matrix) *QR {
	if f == Float32 {
		return qr32(narrowed(a.T()))
	}
	packed := mat.DenseCopyOf(a)
	_, cols := packed.Dims()
	tau := make([]float64, cols)
	WithWork(func(work []float64, size int) { lapack64.Geqrf(packed.RawMatrix(), tau, work, size) })
	apply := func(transpose blas.Transpose, b *mat.Dense) *mat.Dense {
		z := mat.DenseCopyOf(b)
		WithWork(func(work []float64, size int) {
			lapack64.Ormqr(blas.Left, transpose, packed.RawMatrix(), tau, z.RawMatrix(), work, size)
		})
		return z
	}
	return &QR{Triangle{mat.DenseCopyOf(packed.Slice(0, cols, 0, cols)), blas.Upper, blas.NonUnit}, apply}
}

// qr32 factors the matrix whose columns are the rows of t, and overwrites t.
func qr32(t blas32.General) *QR {
	cols, rows := t.Rows, t.Cols
	vectors := blas32.Implementation()
	tau := make([]float32, cols)
	// reflect applies reflection k, I − τ·vvᵀ with v = (1, the rest of column k), to a column.
	reflect := func(k int, column []float32) {
		v, rest := t.Data[k*rows+k+1:(k+1)*rows], column[k+1:rows]
		scale := tau[k] * (column[k] + vectors.Sdot(len(v), v, 1, rest, 1))
		column[k] -= scale
		vectors.Saxpy(len(v), -scale, v, 1, rest, 1)
	}
	for k := range cols {
		column := t.Data[k*rows+k : (k+1)*rows]
		below := vectors.Snrm2(len(column)-1, column[1:], 1)
		if below == 0 {
			continue
		}
		top := column[0]
		column[0] = float32(-math.Copysign(math.Hypot(float64(top), float64(below)), float64(top)))
		tau[k] = (column[0] - top) / column[0]
		for i := 1; i < len(column); i++ {
			column[i] /= top - column[0]
		}
		for j := k + 1; j < cols; j++ {
			reflect(k, t.Data[j*rows:])
		}
	}
	apply := func(transpose blas.Transpose, b *mat.Dense) *mat.Dense {
		z := narrowed(b.T())
		for step := range cols {
			k := step
			if transpose == blas.NoTrans {
				k = cols - 1 - step
			}
			for j := range z.Rows {
				reflect(k, z.Data[j*rows:])
			}
		}
		return mat.DenseCopyOf(widened(z).T())
	}
	r := mat.NewDense(cols, cols, nil)
	r.Apply(func(i, j int, _ float64) float64 { return float64(t.Data[j*rows+i]) }, r)
	return &QR{Triangle{r, blas.Upper, blas.NonUnit}, apply}
}

var errSingularFactor = errors.New("the triangular factor is singular")

// LeastSquares returns the x that minimises ‖ax − b‖ or, if a is wide, the shortest
// solution of ax = b. It also returns the factorisation of a or, if that is wide, of aᵀ.
// Unlike gonum's Dgels, it is right for entries above 10²⁹².
func (f Format) LeastSquares(a, b *mat.Dense) (*mat.Dense, *QR, error) {
	rows, cols := a.Dims()
	_, targets := b.Dims()
	tall := mat.Matrix(a)
	if rows < cols {
		tall = a.T()
	}
	qr := f.QR(tall)
	if err := f.CheckFinite(qr.R.Matrix, "the triangular factor"); err != nil {
		return nil, nil, err
	}
	for j := range min(rows, cols) {
		if qr.R.Matrix.At(j, j) == 0 {
			return nil, nil, errSingularFactor
		}
	}
	if rows >= cols {
		return f.SolveTriangular(qr.R, blas.NoTrans, qr.apply(blas.Trans, b).Slice(0, cols, 0, targets)), qr, nil
	}
	padded := mat.NewDense(cols, targets, nil)
	padded.Copy(f.SolveTriangular(qr.R, blas.Trans, b))
	return qr.apply(blas.NoTrans, padded), qr, nil
}
