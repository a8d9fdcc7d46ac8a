// Package truth measures machine-precision decompositions against a proved one.
// Angles are enclosures. A residual can be estimated cheaply, or enclosed.
package truth

import (
	"context"
	"sync"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Side picks the left or the right vectors. Eigenvectors are Right.
type Side int

// The two sides.
const (
	Left Side = iota
	Right
)

// Decomposition is a proved SVD or symmetric eigendecomposition.
type Decomposition struct {
	linalg.Spectrum
	Source    linalg.Source
	Symmetric bool
	// Vectors returns the first count vectors of a side.
	Vectors func(ctx context.Context, side Side, count int) linalg.Basis

	frames [2]struct {
		once sync.Once
		*frame
	}
	scaled struct {
		once sync.Once
		doubledMatrix
	}
}

// Prove decomposes a source.
func Prove(ctx context.Context, source linalg.Source, symmetric bool, o linalg.Options) (*Decomposition, error) {
	d := &Decomposition{Source: source, Symmetric: symmetric}
	if symmetric {
		e, err := linalg.SymmetricEigen(ctx, source, o)
		if err != nil {
			return nil, err
		}
		d.Spectrum = e.Spectrum
		d.Vectors = func(_ context.Context, _ Side, count int) linalg.Basis {
			return linalg.Basis{Vectors: e.Vectors.T().Rows(0, count).T(), Errors: e.Errors[:count]}
		}
		return d, nil
	}
	s, err := linalg.SVD(ctx, source, o)
	if err != nil {
		return nil, err
	}
	d.Spectrum = s.Spectrum
	d.Vectors = func(ctx context.Context, side Side, count int) linalg.Basis {
		if side == Left {
			return s.Left(ctx, count)
		}
		return s.Right(ctx, count)
	}
	return d, nil
}

// Sides lists the sides that have vectors.
func (d *Decomposition) Sides() []Side {
	if d.Symmetric {
		return []Side{Right}
	}
	return []Side{Left, Right}
}

// Norm encloses the 2-norm of the matrix: the largest magnitude of a value.
func (d *Decomposition) Norm() precision.Ball {
	first, last := d.Values[0].Abs(), d.Values[len(d.Values)-1].Abs()
	switch difference := first.Sub(last, 64).Sign(); {
	case difference > 0:
		return first
	case difference < 0:
		return last
	}
	return first.Union(last, uint(d.Bits+16))
}

// Clusters chains neighbouring groups whose values differ by at most gap times
// the larger of the two.
func (d *Decomposition) Clusters(gap float64) []linalg.Group {
	var clusters []linalg.Group
	for k, g := range d.Groups {
		if k > 0 {
			above, value := d.Values[g.From-1], d.Values[g.From]
			allowed := above.MaxAbs().Max(value.MaxAbs()).Mul(precision.BoundOf(gap))
			if !allowed.Less(above.Sub(value, 128).MinAbs()) {
				clusters[len(clusters)-1].To = g.To
				continue
			}
		}
		clusters = append(clusters, g)
	}
	return clusters
}

// MaxSin bounds the error of the vectors of every resolved value. A zero value's
// long vectors are known through the others, as the complement of their span.
func (d *Decomposition) MaxSin(ctx context.Context) precision.Bound {
	var worst precision.Bound
	for _, side := range d.Sides() {
		for j, err := range d.frame(ctx, side).proved {
			if d.Resolved[j] && (d.Unresolved == 0 || !d.Values[j].IsZero()) {
				worst = worst.Max(err)
			}
		}
	}
	return worst
}
