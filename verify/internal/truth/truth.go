// Package truth measures vectors against a proved decomposition, and residuals against
// its matrix. Angles are proved ranges. A residual can be estimated cheaply, or enclosed.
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

// Other returns the opposite side.
func (s Side) Other() Side { return Left + Right - s }

// Decomposition is a proved SVD or symmetric eigendecomposition.
type Decomposition struct {
	linalg.Spectrum
	*Operator
	// Vectors returns the first count vectors of a side. Each is a true vector only if
	// its value is Equal; otherwise it is one of some basis of its group's subspace.
	Vectors func(ctx context.Context, side Side, count int) linalg.Basis

	frames [2]lazy[*frame]
}

// lazy keeps what was worked out on first use, unless that was cut short.
type lazy[T any] struct {
	sync.Mutex
	value T
	known bool
}

func (l *lazy[T]) get(ctx context.Context, compute func() T) T {
	l.Lock()
	defer l.Unlock()
	if !l.known {
		l.value = compute()
		l.known = ctx.Err() == nil
	}
	return l.value
}

// Prove decomposes a source.
func Prove(ctx context.Context, source linalg.Source, symmetric bool, o linalg.Options) (*Decomposition, error) {
	d := &Decomposition{}
	if symmetric {
		e, err := linalg.SymmetricEigen(ctx, source, o)
		if err != nil {
			return nil, err
		}
		d.Spectrum = e.Spectrum
		d.Vectors = eigenvectors(e)
	} else {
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
	}
	d.Operator = NewOperator(source, symmetric, largestMagnitude(d.Spectrum), d.Bits)
	return d, nil
}

func eigenvectors(e *linalg.Eigen) func(context.Context, Side, int) linalg.Basis {
	return func(_ context.Context, _ Side, count int) linalg.Basis {
		return linalg.Basis{Vectors: e.Vectors.T().Rows(0, count).T(), Errors: e.Errors[:count]}
	}
}

// Proved returns the values.
func (d *Decomposition) Proved() *linalg.Spectrum { return &d.Spectrum }

func largestMagnitude(s linalg.Spectrum) precision.Ball {
	first, last := s.Values[0].Abs(), s.Values[len(s.Values)-1].Abs()
	switch difference := first.Sub(last, 64).Sign(); {
	case difference > 0:
		return first
	case difference < 0:
		return last
	}
	return first.Union(last, uint(s.Bits+16))
}

// MaxSin bounds the error of the vectors of every resolved value, as members of their
// group's subspace. A zero value's long vectors are known through the others, as the
// complement of their span.
func (d *Decomposition) MaxSin(ctx context.Context) precision.Bound {
	var worst precision.Bound
	for _, side := range Sides(d.Symmetric) {
		for j, err := range d.frame(ctx, side).proved {
			if d.Resolved[j] && (d.Unresolved == 0 || !d.Values[j].IsZero()) {
				worst = worst.Max(err)
			}
		}
	}
	return worst
}

// Sides lists the sides that have vectors.
func Sides(symmetric bool) []Side {
	if symmetric {
		return []Side{Right}
	}
	return []Side{Left, Right}
}
