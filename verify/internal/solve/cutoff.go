package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// truncation is a result x for the real form of ax = b, beside the true one. An entry has
// so many rows as block.
type truncation struct {
	a, b, x, truth *mat.Dense
	block          int
	isInverse      bool
}

// loss finds the singular values that a result seems to have dropped. Along their right
// vectors it has next to nothing of the truth, and along the others it has the solution.
func (s truncation) loss(ctx context.Context, a *arrays.Attempt) (loss audit.Loss, found bool) {
	// Where rounding decides a component, a stable result can lack it by luck, but seldom
	// so nearly. An inverse cannot: it then has a large one.
	const little = 0.2
	nothing := little
	if a.Stable() && !s.isInverse {
		nothing = 1e-3
	}
	noise := a.StableLimit * a.Format.Epsilon()
	if distance(s.x, s.truth) < noise*mat.Norm(s.truth, 2) {
		return loss, false
	}
	d, err := parallel.Start(ctx, func() (*machine.Decomposition, error) { return machine.Float64.SVD(s.a) })()
	if err != nil {
		return loss, false
	}
	mul := machine.Float64.Mul
	own, truth, rhs := mul(d.Right.T(), s.x), mul(d.Right.T(), s.truth), mul(d.Left.T(), s.b)
	side := len(d.Values)
	norm := func(m *mat.Dense, from, to int) float64 { return mat.Norm(m.Slice(from, to, 0, m.RawMatrix().Cols), 2) }
	best, least := 0, little
	var misfit float64 // of the components that are kept
	for kept := 1; kept < side; kept++ {
		solved := slices.Clone(rhs.RawRowView(kept - 1))
		floats.Scale(1/d.Values[kept-1], solved)
		misfit = math.Hypot(misfit, floats.Distance(solved, own.RawRowView(kept-1), 2))
		// The vectors are only known to ε·σ₁ over the gap at the cut.
		blur := noise * d.Values[0] / (d.Values[kept-1] - d.Values[kept])
		size, dropped := norm(own, 0, kept), norm(truth, kept, side)
		if kept%s.block != 0 || !(math.Hypot(misfit, norm(own, kept, side)) <= min(blur*size, size/2, nothing*dropped)) {
			continue
		}
		if left := norm(own, kept, side) / min(dropped, size); left < least {
			best, least = (side-kept)/s.block, left
		}
	}
	const why = "it looks like the smallest %d of the %d singular values were cut off, as pinv and lstsq do"
	return audit.Loss{Cause: audit.Cutoff, Why: fmt.Sprintf(why, best, side/s.block)}, best > 0
}
