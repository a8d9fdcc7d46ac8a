package machine

// Products and triangular factorisations. In float32 every operation is a float32 one.

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// narrowed returns a copy of x in float32.
func narrowed(x mat.Matrix) blas32.General {
	rows, cols := x.Dims()
	z := blas32.General{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
	for k := range z.Data {
		z.Data[k] = float32(x.At(k/cols, k%cols))
	}
	return z
}

// widened undoes narrowed.
func widened(x blas32.General) *mat.Dense {
	data := make([]float64, len(x.Data))
	for k, v := range x.Data {
		data[k] = float64(v)
	}
	return mat.NewDense(x.Rows, x.Cols, data)
}

// Mul returns a·b, accumulated in the format.
func (f Format) Mul(a, b mat.Matrix) *mat.Dense {
	if f != Float32 {
		var z mat.Dense
		z.Mul(a, b)
		return &z
	}
	x, y := narrowed(a), narrowed(b)
	z := blas32.General{Rows: x.Rows, Cols: y.Cols, Stride: y.Cols, Data: make([]float32, x.Rows*y.Cols)}
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, x, y, 0, z)
	return widened(z)
}

// Triangle is one triangle of a square matrix.
type Triangle struct {
	Matrix *mat.Dense
	Uplo   blas.Uplo
	Diag   blas.Diag
}

// SolveTriangular returns T⁻¹·b, or T⁻ᵀ·b.
func (f Format) SolveTriangular(t Triangle, transpose blas.Transpose, b mat.Matrix) *mat.Dense {
	n, _ := t.Matrix.Dims()
	if f != Float32 {
		x, raw := mat.DenseCopyOf(b), t.Matrix.RawMatrix()
		triangle := blas64.Triangular{Uplo: t.Uplo, Diag: t.Diag, N: n, Stride: raw.Stride, Data: raw.Data}
		blas64.Trsm(blas.Left, transpose, 1, triangle, x.RawMatrix())
		return x
	}
	x := narrowed(b)
	triangle := blas32.Triangular{Uplo: t.Uplo, Diag: t.Diag, N: n, Stride: n, Data: narrowed(t.Matrix).Data}
	blas32.Trsm(blas.Left, transpose, 1, triangle, x)
	return widened(x)
}

// ErrNotDefinite is the failure of a Cholesky factorisation.
var ErrNotDefinite = errors.New("the matrix is not positive definite as computed")

// Cholesky returns the lower factor L of a = LLᵀ. It reads the lower triangle.
func (f Format) Cholesky(a *mat.Dense) (*mat.Dense, error) {
	if err := f.CheckFinite(f.Round(a), "the matrix"); err != nil {
		return nil, err
	}
	n, _ := a.Dims()
	l := mat.DenseCopyOf(a)
	var ok bool
	if f == Float32 {
		l, ok = cholesky32(narrowed(a))
	} else {
		_, ok = lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: l.RawMatrix().Data})
	}
	if !ok {
		return nil, ErrNotDefinite
	}
	for i := range n {
		clear(l.RawRowView(i)[i+1:])
	}
	return l, nil
}

// cholesky32 overwrites the lower triangle of a, row by row.
func cholesky32(a blas32.General) (l *mat.Dense, ok bool) {
	n, sums := a.Rows, blas32.Implementation()
	for i := range n {
		row := a.Data[i*n:]
		for j := range i {
			above := a.Data[j*n:]
			row[j] = (row[j] - sums.Sdot(j, row, 1, above, 1)) / above[j]
		}
		pivot := row[i] - sums.Sdot(i, row, 1, row, 1)
		if !(pivot > 0) {
			return nil, false
		}
		row[i] = float32(math.Sqrt(float64(pivot)))
	}
	return widened(a), true
}

// SolveCholesky returns (LLᵀ)⁻¹·b.
func (f Format) SolveCholesky(l *mat.Dense, b mat.Matrix) *mat.Dense {
	t := Triangle{l, blas.Lower, blas.NonUnit}
	return f.SolveTriangular(t, blas.Trans, f.SolveTriangular(t, blas.NoTrans, b))
}

// LU is a factorisation PA = LU with partial pivoting.
type LU struct {
	// Packed has U, and below it L without its unit diagonal.
	Packed *mat.Dense
	// Pivots has the row that was swapped with each row in turn.
	Pivots []int
	format Format
}

var errZeroPivot = errors.New("a pivot is exactly zero")

// LU factors a square matrix by Gaussian elimination.
func (f Format) LU(a *mat.Dense) (*LU, error) {
	if err := f.CheckFinite(f.Round(a), "the matrix"); err != nil {
		return nil, err
	}
	n, _ := a.Dims()
	lu := &LU{Packed: mat.DenseCopyOf(a), Pivots: make([]int, n), format: f}
	var ok bool
	if f == Float32 {
		lu.Packed, ok = eliminate32(narrowed(a), lu.Pivots)
	} else {
		ok = lapack64.Getrf(lu.Packed.RawMatrix(), lu.Pivots)
	}
	if !ok {
		return nil, errZeroPivot
	}
	return lu, f.CheckFinite(lu.Packed, "a factor")
}

func eliminate32(a blas32.General, pivots []int) (packed *mat.Dense, ok bool) {
	n, rows := a.Rows, blas32.Implementation()
	for k := range n {
		pivots[k] = k + rows.Isamax(n-k, a.Data[k*n+k:], n)
		rows.Sswap(n, a.Data[k*n:], 1, a.Data[pivots[k]*n:], 1)
		top := a.Data[k*n : (k+1)*n]
		if top[k] == 0 {
			return nil, false
		}
		for i := k + 1; i < n; i++ {
			row := a.Data[i*n : (i+1)*n]
			row[k] /= top[k]
			rows.Saxpy(n-k-1, -row[k], top[k+1:], 1, row[k+1:], 1)
		}
	}
	return widened(a), true
}

// Solve returns A⁻¹·b.
func (lu *LU) Solve(b mat.Matrix) *mat.Dense {
	x := mat.DenseCopyOf(b)
	_, cols := x.Dims()
	for k, pivot := range lu.Pivots {
		blas64.Implementation().Dswap(cols, x.RawRowView(k), 1, x.RawRowView(pivot), 1)
	}
	x = lu.format.SolveTriangular(Triangle{lu.Packed, blas.Lower, blas.Unit}, blas.NoTrans, x)
	return lu.format.SolveTriangular(Triangle{lu.Packed, blas.Upper, blas.NonUnit}, blas.NoTrans, x)
}

// Inverse is Solve of the identity, without the work on the zeros above the diagonal of L⁻¹.
func (lu *LU) Inverse() *mat.Dense {
	const panel = 128
	n := len(lu.Pivots)
	x := Identity(n)
	for from := 0; from < n; from += panel {
		columns := x.Slice(from, n, from, min(from+panel, n)).(*mat.Dense)
		corner := Triangle{lu.Packed.Slice(from, n, from, n).(*mat.Dense), blas.Lower, blas.Unit}
		columns.Copy(lu.format.SolveTriangular(corner, blas.NoTrans, columns))
	}
	x = lu.format.SolveTriangular(Triangle{lu.Packed, blas.Upper, blas.NonUnit}, blas.NoTrans, x)
	for _, row := range Rows(x) {
		for k, pivot := range slices.Backward(lu.Pivots) {
			row[k], row[pivot] = row[pivot], row[k]
		}
	}
	return x
}
