// Package route holds the decompositions that are audited, as a user would write
// them in machine precision. The factorisations are stock gonum's.
package route

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

// Format is the arithmetic of a route. Float32 numbers are carried in float64.
type Format struct{ Float32 bool }

// round is the result of an operation in the format, given its float64 result.
// The conversion also keeps a compiler from fusing two operations.
func (f Format) round(x float64) float64 {
	if f.Float32 {
		return float64(float32(x))
	}
	return float64(x)
}

// Round returns x in the format: x itself, or a rounded copy.
func (f Format) Round(x *mat.Dense) *mat.Dense {
	if !f.Float32 || x == nil {
		return x
	}
	return entrywise(x, func(_, _ int, v float64) float64 { return f.round(v) })
}

func entrywise(x *mat.Dense, entry func(i, j int, v float64) float64) *mat.Dense {
	var z mat.Dense
	z.Apply(entry, x)
	return &z
}

// Finite reports whether x has no NaN and no infinity.
func Finite(x *mat.Dense) bool {
	for i := range x.RawMatrix().Rows {
		for _, v := range x.RawRowView(i) {
			if v-v != 0 {
				return false
			}
		}
	}
	return true
}

// checkFinite keeps NaN and Inf from gonum, which can hang on them.
func (f Format) checkFinite(x *mat.Dense, what string) error {
	if Finite(x) {
		return nil
	}
	return fmt.Errorf("%s overflows %s", what, map[bool]string{false: "float64", true: "float32"}[f.Float32])
}

// gram returns xᵀx, accumulated in the format.
func (f Format) gram(x *mat.Dense) *mat.Dense {
	rows, cols := x.Dims()
	if !f.Float32 {
		var g mat.SymDense
		g.SymOuterK(1, x.T())
		return mat.DenseCopyOf(&g)
	}
	single := blas32.General{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
	for k := range single.Data {
		single.Data[k] = float32(x.At(k/cols, k%cols))
	}
	g := blas32.Symmetric{Uplo: blas.Upper, N: cols, Stride: cols, Data: make([]float32, cols*cols)}
	blas32.Syrk(blas.Trans, 1, single, 0, g)
	return entrywise(mat.NewDense(cols, cols, nil), func(i, j int, _ float64) float64 {
		return float64(g.Data[min(i, j)*cols+max(i, j)])
	})
}

// means adds up each column from the top, as NumPy does along axis 0.
func (f Format) means(x *mat.Dense) []float64 {
	rows, cols := x.Dims()
	sums := make([]float64, cols)
	for i := range rows {
		for j, v := range x.RawRowView(i) {
			sums[j] = f.round(sums[j] + v)
		}
	}
	for j := range sums {
		sums[j] = f.round(sums[j] / float64(rows))
	}
	return sums
}

// Center subtracts from each column its mean.
func (f Format) Center(x *mat.Dense) *mat.Dense {
	means := f.means(x)
	return entrywise(x, func(_, j int, v float64) float64 { return f.round(v - means[j]) })
}

// Standardize divides each column of a centred x by its root mean square,
// unless the column is constant.
func (f Format) Standardize(x *mat.Dense) *mat.Dense {
	deviations := f.means(entrywise(x, func(_, _ int, v float64) float64 { return f.round(v * v) }))
	for j, variance := range deviations {
		deviations[j] = f.deviation(x, j, variance)
	}
	return entrywise(x, func(_, j int, v float64) float64 { return f.round(v / deviations[j]) })
}

// deviation is the divisor for column j of x, given its variance; NaN if that
// overflowed. As in scikit-learn's StandardScaler, a constant column is not scaled:
// that would blow up the rounding error of its mean into a component.
func (f Format) deviation(x *mat.Dense, j int, variance float64) float64 {
	if variance <= 0 || mat.Min(x.ColView(j)) == mat.Max(x.ColView(j)) {
		return 1
	}
	return f.round(math.Sqrt(variance)) + (variance - variance)
}

// CenterKernel takes the row and column means off a symmetric k and adds the
// overall mean, in the order of scikit-learn's KernelCenterer.
func (f Format) CenterKernel(k *mat.Dense) *mat.Dense {
	means := f.means(k)
	overall := f.means(mat.NewDense(len(means), 1, means))[0]
	return entrywise(k, func(i, j int, v float64) float64 {
		return f.round(f.round(f.round(v-means[min(i, j)])-means[max(i, j)]) + overall)
	})
}
