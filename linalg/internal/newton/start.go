package newton

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/krylov"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
)

// Problem is a matrix, and somebody's answer for it.
type Problem struct {
	// A is symmetric or, if Singular, not wide.
	A        twofold.Operator
	Singular bool
	// Values are the answer's, and Vectors has its short and its long vectors as rows of
	// ordinary size. A side that is missing has no rows. They are not changed.
	Values  []float64
	Vectors [2]dense.Matrix
	// Epsilon is that of the answer's precision.
	Epsilon float64
}

// epsilon64 is that of float64.
const epsilon64 = 2 * dense.Roundoff

// Order is the number of values that the matrix has.
func (p Problem) Order() int {
	_, cols := p.A.Dims()
	return cols
}

// Form returns the symmetric matrix whose eigenvectors are the short vectors.
func (p Problem) Form(ctx context.Context) residual.Formed {
	var m residual.Formed
	if p.Singular {
		m.Matrix, m.Error = p.A.Gram(ctx)
	} else {
		m.Matrix, m.Error = p.A.Floats()
	}
	return m
}

// times returns x·a in plain float64.
func times(ctx context.Context, x dense.Matrix, a twofold.Operator) dense.Matrix {
	return a.Times(ctx, twofold.Matrix{High: x}, 1).High
}

// unit returns a copy of one side of the answer, with rows of length 1.
func (p Problem) unit(side int) dense.Matrix {
	x := p.Vectors[side].Clone()
	normalize(x, 0)
	return x
}

// Complete returns a candidate for every value, or nil. They are the answer's own if
// those are close enough for Newton's method, and otherwise a new decomposition's.
func (p Problem) Complete(ctx context.Context) *Candidates {
	if p.Vectors[residual.Short].Rows == p.Order() {
		if c := p.Given(ctx); c != nil {
			return c
		}
	}
	values, vectors := krylov.Eigen(ctx, p.Form(ctx).Matrix)
	if values == nil {
		return nil
	}
	return p.fromShort(ctx, values, vectors, epsilon64)
}

// Given returns the answer's own pairs, or nil if they are far from being any.
func (p Problem) Given(ctx context.Context) *Candidates {
	short, long := p.unit(residual.Short), p.unit(residual.Long)
	if short.Rows == 0 && long.Rows > 0 {
		short = times(ctx, long, p.A)
		normalize(short, 0)
	}
	switch {
	case short.Rows == 0 || slices.Min(short.RowNorms()) < 0.5 || !seemsOrthonormal(ctx, short):
		return nil
	case !p.Singular && !seemsToMap(ctx, p.A, short, short, p.Values):
		return nil
	case p.Singular && long.Rows > 0 && slices.Min(long.RowNorms()) > 0.5 && seemsOrthonormal(ctx, long) &&
		seemsToMap(ctx, p.A.T(), short, long, p.Values) && seemsToMap(ctx, p.A, long, short, p.Values):
		c := &Candidates{Pairs: residual.NewPairs(p.A, p.Values, short, long)}
		c.measureAll(ctx, p.Epsilon)
		return c
	}
	return p.fromShort(ctx, p.Values, short, p.Epsilon)
}

// fromShort makes candidates of short vectors that are good to about epsilon, or
// returns nil. The values of an SVD, and its long vectors, are taken from A·v.
func (p Problem) fromShort(ctx context.Context, values []float64, short dense.Matrix, epsilon float64) *Candidates {
	vectors := []dense.Matrix{short}
	if p.Singular {
		long := times(ctx, short, p.A.T())
		values = normalize(long, 0)
		// The images of small values are mostly errors. They are left to the tail.
		const mostShare = 0x1p-5
		largest := slices.Max(values)
		for share := 0x1p-30; !seemsOrthonormal(ctx, long); share *= 8 {
			if share > mostShare || ctx.Err() != nil {
				return nil
			}
			for j, value := range values {
				if value < share*largest {
					values[j] = 0
					clear(long.Row(j))
				}
			}
		}
		vectors = append(vectors, long)
	} else {
		twofold.Shorten(short) // the first step makes up for that
	}
	c := &Candidates{Pairs: residual.NewPairs(p.A, values, vectors...)}
	c.measureAll(ctx, epsilon)
	return c
}

// mostDefect is how far from a decomposition the first candidates may be.
const mostDefect = 0x1p-14

// probe returns a random row of length about 1.
func probe(n int) dense.Matrix {
	random := rand.New(rand.NewPCG(1, 1))
	x := dense.New(1, n)
	for j := range n {
		x.Row(0)[j] = random.NormFloat64() / math.Sqrt(float64(n))
	}
	return x
}

// seemsOrthonormal tries the rows of x that are not zero on a random combination.
func seemsOrthonormal(ctx context.Context, x dense.Matrix) bool {
	factors := probe(x.Rows)
	back := dense.Mul(ctx, dense.Mul(ctx, factors, x), x.T())
	for j, dot := range back.Row(0) {
		if dot != 0 {
			back.Row(0)[j] -= factors.At(0, j)
		}
	}
	return back.Frobenius() < mostDefect*factors.Frobenius()
}

// seemsToMap tries on a random combination whether from·a is values·to.
func seemsToMap(ctx context.Context, a twofold.Operator, from, to dense.Matrix, values []float64) bool {
	factors := probe(from.Rows)
	defect := times(ctx, dense.Mul(ctx, factors, from), a)
	size := factors.Frobenius() * twofold.Largest(values)
	floats.Mul(factors.Row(0), values)
	dense.SubMul(ctx, defect, factors, to)
	return defect.Frobenius() < mostDefect*size
}
