package machine

// Forming the matrices that a route factors, with each operation rounded to its format.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

// Syrk returns xᵀx, accumulated in the format.
func (f Format) Syrk(x *mat.Dense) *mat.Dense {
	_, cols := x.Dims()
	if f != Float32 {
		var g mat.SymDense
		g.SymOuterK(1, x.T())
		return mat.DenseCopyOf(&g)
	}
	g := blas32.Symmetric{Uplo: blas.Upper, N: cols, Stride: cols, Data: make([]float32, cols*cols)}
	blas32.Syrk(blas.Trans, 1, narrowed(x), 0, g)
	return entrywise(mat.NewDense(cols, cols, nil), func(i, j int, _ float64) float64 {
		return float64(g.Data[min(i, j)*cols+max(i, j)])
	})
}

// Means adds up each column from the top, as NumPy does along axis 0.
func (f Format) Means(x *mat.Dense) []float64 {
	rows, cols := x.Dims()
	sums := make([]float64, cols)
	for i := range rows {
		for j, v := range x.RawRowView(i) {
			sums[j] = f.Nearest(sums[j] + v)
		}
	}
	for j := range sums {
		sums[j] = f.Nearest(sums[j] / float64(rows))
	}
	return sums
}

// Center subtracts from each column its mean.
func (f Format) Center(x *mat.Dense) *mat.Dense {
	means := f.Means(x)
	return entrywise(x, func(_, j int, v float64) float64 { return f.Nearest(v - means[j]) })
}

// Scaling says how columns are standardised.
type Scaling struct {
	// Ddof makes a variance the sum of squares over rows − Ddof.
	Ddof int
	// Unscaled lists columns that are left as they are.
	Unscaled []int
}

// Deviations returns what standardising divides each column of a centred x by.
func (f Format) Deviations(x *mat.Dense, s Scaling) []float64 {
	deviations := f.Means(entrywise(x, func(_, _ int, v float64) float64 { return f.Nearest(v * v) }))
	for j, meanSquare := range deviations {
		deviations[j] = f.deviation(x, j, meanSquare, s)
	}
	return deviations
}

// DivideColumns divides each column of x by its own divisor.
func (f Format) DivideColumns(x *mat.Dense, divisors []float64) *mat.Dense {
	return entrywise(x, func(_, j int, v float64) float64 { return f.Nearest(v / divisors[j]) })
}

// deviation is the divisor for column j of x, given its variance over all rows; NaN if
// that overflowed. As in scikit-learn's StandardScaler, a constant column is not scaled:
// that would blow up the rounding error of its mean into a component.
func (f Format) deviation(x *mat.Dense, j int, variance float64, s Scaling) float64 {
	switch rows := float64(x.RawMatrix().Rows); {
	case variance <= 0 || slices.Contains(s.Unscaled, j) || mat.Min(x.ColView(j)) == mat.Max(x.ColView(j)):
		return 1
	case !IsFinite(variance):
		return math.NaN()
	default:
		return f.Nearest(math.Sqrt(variance * (rows / (rows - float64(s.Ddof)))))
	}
}

// CenterKernel takes the row and column means off a symmetric k and adds the
// overall mean, in the order of scikit-learn's KernelCenterer.
func (f Format) CenterKernel(k *mat.Dense) *mat.Dense {
	means := f.Means(k)
	overall := f.Means(mat.NewDense(len(means), 1, means))[0]
	return entrywise(k, func(i, j int, v float64) float64 {
		return f.Nearest(f.Nearest(f.Nearest(v-means[min(i, j)])-means[max(i, j)]) + overall)
	})
}
