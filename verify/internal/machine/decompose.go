package machine

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Decomposition is a route's answer, largest value first.
type Decomposition struct {
	Values []float64
	// Left and Right have vectors as columns, or are nil. Eigenvectors are in Right.
	Left, Right *mat.Dense
	// Formed is the matrix that the route built and handed to its solver, or nil
	// if that was the input.
	Formed *mat.Dense
	// Squares holds the eigenvalues found for Formed, if Values are their roots.
	Squares []float64
}

var errNoConvergence = errors.New("the iteration did not converge")

// finish rounds an answer to the format, and checks that it is finite.
func (f Format) finish(d *Decomposition) (*Decomposition, error) {
	for j, v := range d.Values {
		d.Values[j] = f.Nearest(v)
	}
	d.Left, d.Right = f.Round(d.Left), f.Round(d.Right)
	if d.Left != nil && !Finite(d.Left) || !Finite(d.Right) {
		return nil, errors.New("a vector is not finite")
	}
	return d, f.CheckFinite(mat.NewDense(1, len(d.Values), d.Values), "a value")
}

// SVD is bidiagonalisation and QR iteration; in float64, gonum's Dgesvd.
func (f Format) SVD(x *mat.Dense) (*Decomposition, error) {
	if err := f.CheckFinite(x, "the matrix"); err != nil {
		return nil, err
	}
	if f == Float32 {
		d, err := onTall(x, svd32)
		if err != nil {
			return nil, err
		}
		return f.finish(d)
	}
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDThin) {
		return nil, errNoConvergence
	}
	d := &Decomposition{Values: svd.Values(nil), Left: new(mat.Dense), Right: new(mat.Dense)}
	svd.UTo(d.Left)
	svd.VTo(d.Right)
	return f.finish(d)
}

// Eigen is tridiagonalisation and QR iteration; in float64, gonum's Dsyev.
func (f Format) Eigen(a *mat.Dense) (*Decomposition, error) {
	if err := f.CheckFinite(a, "the matrix"); err != nil {
		return nil, err
	}
	if f == Float32 {
		d, err := eigen32(a)
		if err != nil {
			return nil, err
		}
		return f.finish(d.Sorted())
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(a.RawMatrix().Rows, mat.DenseCopyOf(a).RawMatrix().Data), true) {
		return nil, errNoConvergence
	}
	d := &Decomposition{Values: eigen.Values(nil), Right: new(mat.Dense)}
	eigen.VectorsTo(d.Right)
	return f.finish(d.Sorted())
}

// Widened runs a factorisation in float64 and rounds its answer to f, as NumPy does.
func (f Format) Widened(factor func(Format, *mat.Dense) (*Decomposition, error), x *mat.Dense) (*Decomposition, error) {
	d, err := factor(Float64, x)
	if err != nil {
		return nil, err
	}
	return f.finish(d)
}

// Sorted returns d's values, largest first, with their vectors in that order.
// Vectors beyond the values stay where they are.
func (d *Decomposition) Sorted() *Decomposition {
	values, order := make([]float64, len(d.Values)), make([]int, len(d.Values))
	floats.ArgsortStable(floats.ScaleTo(values, -1, d.Values), order)
	for j, from := range order {
		values[j] = d.Values[from]
	}
	permute := func(x *mat.Dense) *mat.Dense {
		if x == nil || slices.IsSorted(order) {
			return x
		}
		return entrywise(x, func(i, j int, v float64) float64 {
			if j < len(order) {
				return x.At(i, order[j])
			}
			return v
		})
	}
	return &Decomposition{Values: values, Left: permute(d.Left), Right: permute(d.Right)}
}

// onTall applies an algorithm for tall matrices to x or to its transpose.
func onTall(x *mat.Dense, algorithm func(*mat.Dense) (*Decomposition, error)) (*Decomposition, error) {
	if rows, cols := x.Dims(); rows >= cols {
		return algorithm(x)
	}
	d, err := algorithm(mat.DenseCopyOf(x.T()))
	if err == nil {
		d.Left, d.Right = d.Right, d.Left
	}
	return d, err
}

// Gram finds the SVD from the eigendecomposition of XᵀX, or of XXᵀ if that is smaller.
func (f Format) Gram(x *mat.Dense) (*Decomposition, error) {
	return onTall(x, func(x *mat.Dense) (*Decomposition, error) { return f.fromGram(x, f.Syrk(x)) })
}

// OnePassGram finds the SVD of the centred x from XᵀX − n·μμᵀ, which needs no
// centred copy. With a scaling, that matrix's own diagonal gives the scales.
func (f Format) OnePassGram(x *mat.Dense, scaling *Scaling) (*Decomposition, error) {
	rows, cols := x.Dims()
	if cols > rows { // XXᵀ is centred as a kernel matrix is
		if scaling != nil {
			return nil, errors.New("standardising data with more columns than rows takes two passes")
		}
		g := f.CenterKernel(f.Syrk(mat.DenseCopyOf(x.T())))
		return onTall(f.Center(x), func(x *mat.Dense) (*Decomposition, error) { return f.fromGram(x, g) })
	}
	means, n := f.Means(x), float64(rows)
	g := entrywise(f.Syrk(x), func(i, j int, v float64) float64 {
		return f.Nearest(v - f.Nearest(n*f.Nearest(means[i]*means[j])))
	})
	centered := f.Center(x)
	if scaling != nil {
		deviations := make([]float64, cols)
		for j := range deviations {
			deviations[j] = f.deviation(x, j, f.Nearest(g.At(j, j)/n), *scaling)
		}
		g.Apply(func(i, j int, v float64) float64 { return f.Nearest(v / f.Nearest(deviations[i]*deviations[j])) }, g)
		centered = f.DivideColumns(centered, deviations)
	}
	return f.fromGram(centered, g)
}

// fromGram takes σ = √max(λ, 0) and u = Xv/σ, or Xv/‖Xv‖ where σ is 0.
func (f Format) fromGram(x, g *mat.Dense) (*Decomposition, error) {
	if err := f.CheckFinite(g, "the Gram matrix"); err != nil {
		return nil, err
	}
	d, err := f.Eigen(g)
	if err != nil {
		return nil, err
	}
	d.Formed, d.Squares = g, slices.Clone(d.Values)
	d.Left = f.Mul(x, d.Right)
	divisors := make([]float64, len(d.Values))
	for j, square := range d.Squares {
		d.Values[j] = f.Nearest(math.Sqrt(max(square, 0)))
		if divisors[j] = d.Values[j]; square <= 0 {
			divisors[j] = max(floats.Norm(mat.Col(nil, j, d.Left), 2), math.SmallestNonzeroFloat64)
		}
	}
	d.Left.Apply(func(_, j int, v float64) float64 { return v / divisors[j] }, d.Left)
	return f.finish(d)
}
