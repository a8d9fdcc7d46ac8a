package linalg

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left *atomic.Int64
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingNeverProvesAMatrixIndefinite(t *testing.T) {
	// Hilbert's matrix is positive definite, and takes several levels. Its multiple has whole entries.
	const n, multiple = 18, 144403552893600
	hilbert := mat.NewDense(n, n, nil)
	hilbert.Apply(func(i, j int, _ float64) float64 { return multiple / float64(i+j+1) }, hilbert)
	a := Complex{Re: FromFloats(hilbert, Exact)}
	for asked := int64(0); ; asked++ {
		ctx := countdown{t.Context(), new(atomic.Int64)}
		ctx.left.Store(asked)
		_, err := ProveDefinite(ctx, a, Options{})
		if err == nil {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled after %d questions: %v", asked, err)
		}
	}
}
