package product

// The matrix as users compute it.

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// The routes.
const (
	directRoute   = "direct"
	onePassRoute  = "one-pass"
	expandedRoute = "expanded"
	tf32Route     = "tf32"
)

var (
	onePassLoss = audit.Loss{
		Cause: audit.OnePass, Why: "it looks like the means were taken off after the products were summed",
	}
	expandedLoss = audit.Loss{
		Cause: audit.Distances, Why: "it looks like ‖x − y‖² was formed as ‖x‖² − 2x·y + ‖y‖²",
	}
)

// expands reports whether the form has squared distances, which can be expanded.
func (p *Product) expands() bool {
	return p.Form == Distances || p.Form == Kernel && p.Kernel.Euclidean()
}

func (p *Product) routes() []arrays.Route {
	route := func(name, algorithm string, loss audit.Loss, run func(context.Context, machine.Format) (arrays.Answer, error)) arrays.Route {
		return arrays.Route{Name: name, Algorithm: audit.Described(algorithm), Loss: loss, Run: run}
	}
	switch {
	case p.centers():
		return []arrays.Route{
			route(directRoute, "centring, then gonum's matrix product", audit.Loss{}, p.twoPass),
			route(onePassRoute, "gonum's matrix product, less n times the product of the means", onePassLoss, p.onePass),
		}
	case p.expands():
		return []arrays.Route{
			route(directRoute, "distances from differences", audit.Loss{}, p.pairwise(false)),
			route(expandedRoute, "distances as ‖x‖² − 2x·y + ‖y‖²", expandedLoss, p.pairwise(true)),
		}
	case p.Form == Kernel:
		return []arrays.Route{route(directRoute, "the kernel's formula", audit.Loss{}, p.pairwise(false))}
	}
	tensorCores := route(tf32Route, "operands rounded to TF32 and summed in float32, as tensor cores do", audit.Loss{},
		func(context.Context, machine.Format) (arrays.Answer, error) {
			return p.multiply(machine.Float32, machine.TF32.Round)
		})
	tensorCores.OnRequest = true
	direct := route(directRoute, "gonum's matrix product", audit.Loss{},
		func(_ context.Context, f machine.Format) (arrays.Answer, error) { return p.multiply(f, f.Round) })
	return []arrays.Route{direct, tensorCores}
}

// multiply forms a plain product in a format, after round has been applied to the operands.
func (p *Product) multiply(f machine.Format, round func(*mat.Dense) *mat.Dense) (arrays.Answer, error) {
	rows, cols := p.dims()
	times := func(x, y *mat.Dense) *mat.Dense {
		if x == nil || y == nil {
			return mat.NewDense(rows, cols, nil)
		}
		return f.Mul(round(x), round(y).T())
	}
	real := times(p.left.Dense, p.right.Dense)
	if !p.complex() {
		return answerOf(p.divide(f, real), nil)
	}
	real.Sub(real, times(p.left.Imag, p.right.Imag))
	imag := times(p.left.Dense, p.right.Imag)
	imag.Add(imag, times(p.left.Imag, p.right.Dense))
	return answerOf(p.divide(f, real), p.divide(f, imag))
}

// divide applies the divisor to sums, in place.
func (p *Product) divide(f machine.Format, sums *mat.Dense) *mat.Dense {
	divisor := float64(p.divisor())
	sums.Apply(func(_, _ int, x float64) float64 { return f.Nearest(f.Nearest(x) / divisor) }, sums)
	return sums
}

// samples returns the vectors of a side as columns, in a format.
func samples(f machine.Format, vectors *mat.Dense) *mat.Dense {
	return f.Round(mat.DenseCopyOf(vectors.T()))
}

func (p *Product) twoPass(_ context.Context, f machine.Format) (arrays.Answer, error) {
	return p.fromSums(f, func(x, y *mat.Dense) *mat.Dense { return f.Mul(f.Center(x).T(), f.Center(y)) })
}

func (p *Product) onePass(_ context.Context, f machine.Format) (arrays.Answer, error) {
	n := float64(p.terms)
	return p.fromSums(f, func(x, y *mat.Dense) *mat.Dense {
		sums, xMeans, yMeans := f.Mul(x.T(), y), f.Means(x), f.Means(y)
		sums.Apply(func(i, j int, sum float64) float64 {
			return f.Nearest(sum - f.Nearest(n*f.Nearest(xMeans[i]*yMeans[j])))
		}, sums)
		return sums
	})
}

// fromSums makes a covariance or a correlation from a way to form centred sums of products.
func (p *Product) fromSums(f machine.Format, centered func(x, y *mat.Dense) *mat.Dense) (arrays.Answer, error) {
	x, y := samples(f, p.left.Dense), samples(f, p.right.Dense)
	sums := centered(x, y)
	if p.Form == Covariance {
		return answerOf(p.divide(f, sums), nil)
	}
	xSums, ySums := sums, sums
	if !p.single() {
		xSums, ySums = centered(x, x), centered(y, y)
	}
	var cosines mat.Dense
	cosines.Apply(func(i, j int, sum float64) float64 {
		xNorm, yNorm := f.Nearest(math.Sqrt(xSums.At(i, i))), f.Nearest(math.Sqrt(ySums.At(j, j)))
		return f.Nearest(f.Nearest(sum/xNorm) / yNorm)
	}, sums)
	return answerOf(&cosines, nil)
}

func (p *Product) pairwise(expanded bool) func(context.Context, machine.Format) (arrays.Answer, error) {
	return func(ctx context.Context, f machine.Format) (arrays.Answer, error) {
		if !machine.Finite(f.Round(p.left.Dense)) || !machine.Finite(f.Round(p.right.Dense)) {
			return nil, fmt.Errorf("the data overflow %s", f)
		}
		arithmetic := kernel.Arithmetic{Float32: f == machine.Float32, Expanded: expanded}
		if p.Form == Kernel {
			return answerOf(p.Kernel.Floats(ctx, p.left.Dense, p.right.Dense, arithmetic), nil)
		}
		distances := kernel.SquaredDistances(ctx, p.left.Dense, p.right.Dense, arithmetic)
		if !p.Squared {
			distances.Apply(func(_, _ int, x float64) float64 { return f.Nearest(math.Sqrt(x)) }, distances)
		}
		return answerOf(distances, nil)
	}
}
