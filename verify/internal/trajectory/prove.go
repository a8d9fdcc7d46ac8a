package trajectory

// Raising the precision until the modes give all that an audit wants of them.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

const (
	// MaxSide keeps the Gram matrix and its proof to a few gigabytes.
	MaxSide = 10_000

	bitsPerDigit = math.Ln10 / math.Ln2
	// spareDigits are added to every try, for the rounding of the evaluation.
	spareDigits = 5

	// With no cap from the caller, the digits may rise to capFactor times those asked for
	// and those of the condition number. Beyond that there is a budget for values that are
	// tiny by accident: digitBudget over the side of the Gram matrix, within these limits.
	capFactor               = 4
	digitBudget             = 100_000
	leastBudget, mostBudget = 100, 1500
	// capMargin is what the eigensolver needs below a cap on its bits, in digits.
	capMargin = 10
)

// CheckSide refuses a matrix whose Gram matrix is too large.
func CheckSide(rows, cols int) error {
	if min(rows, cols) > MaxSide {
		return fmt.Errorf("a %d×%d problem is too large to prove: one side must be at most %d", rows, cols, MaxSide)
	}
	return nil
}

// Goal says how far to prove.
type Goal struct {
	Digits, MaxBits int
	// SVD, if not nil, returns Φ's in float64. It makes a better first guess than the
	// Gram matrix's own eigenvectors.
	SVD      func() (*machine.Decomposition, error)
	Progress func(done float64)
}

// Shortfall is how many more digits some modes would take; +Inf if there is no telling.
// The proof fails without the Needed ones. For the Wanted ones it only goes on to its cap.
type Shortfall struct{ Needed, Wanted float64 }

// Prove decomposes the system with more and more digits, until evaluate finds no
// shortfall. The digits rise on every turn, so it ends at the cap if not before.
func (s *System) Prove(ctx context.Context, g Goal, evaluate func(*Modes) (Shortfall, error)) (*Modes, error) {
	guess, decades := s.firstGuess(ctx, g)
	// Solving through the Gram matrix can lose twice the condition number's digits.
	digits := g.Digits + int(2*decades) + spareDigits
	for {
		modes, err := s.DecomposeOpen(ctx, linalg.Options{
			Digits: digits, MaxBits: g.MaxBits, Guess: func() mat.Matrix { return guess }, Progress: g.Progress,
		})
		if err != nil {
			return nil, err
		}
		short, err := evaluate(modes)
		missing, most := max(short.Needed, short.Wanted), modes.digitsCap(g)
		if err != nil || missing == 0 || digits >= most && short.Needed == 0 {
			return modes, cmp.Or(err, ctx.Err())
		}
		if digits >= most {
			return nil, fmt.Errorf("%w: the enclosures are still too wide at %d bits, the cap",
				linalg.ErrNotProved, modes.Bits)
		}
		if math.IsInf(missing, 0) {
			missing = max(float64(digits), 2*modes.Log10Condition())
		}
		if modes.Open > 0 { // they count by the root of their bound
			missing *= 2
		}
		digits = min(digits+int(missing)+max(spareDigits, digits/8), most)
	}
}

func (m *Modes) digitsCap(g Goal) int {
	if g.MaxBits > 0 {
		return int(float64(g.MaxBits)/bitsPerDigit-2*m.Log10Condition()) - capMargin
	}
	side, _ := m.gram.Dims()
	return capFactor*(g.Digits+int(m.Log10Condition())) + min(max(digitBudget/side, leastBudget), mostBudget)
}

// firstGuess returns approximate eigenvectors of the Gram matrix, or nil, and estimates
// log₁₀ of Φ's condition number.
func (s *System) firstGuess(ctx context.Context, g Goal) (vectors mat.Matrix, decades float64) {
	// Computed values below these shares of the largest are rounding errors.
	const singularNoise, eigenNoise = 0x1p-50, 0x1p-56
	spread := func(values []float64, noise float64) float64 {
		kept := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= noise*values[0] })
		if len(kept) == 0 {
			return 0
		}
		return math.Log10(kept[0] / kept[len(kept)-1])
	}
	if s.gram.IsZero() {
		return nil, 0
	}
	// The SVD of a long matrix takes more time than it saves.
	const long = 4
	squarish := max(s.Rows, s.Cols) <= long*min(s.Rows, s.Cols)
	if g.SVD != nil && squarish && s.wide == (s.Rows < s.Cols) {
		if d, err := parallel.Start(ctx, g.SVD)(); err == nil && s.wide {
			return d.Left, spread(d.Values, singularNoise)
		} else if err == nil {
			return d.Right, spread(d.Values, singularNoise)
		}
	}
	gram, _ := leadingSlice(s.gram)
	d, err := parallel.Start(ctx, func() (*machine.Decomposition, error) { return machine.Float64.Eigen(gram) })()
	if err != nil {
		return nil, 0
	}
	return d.Right, spread(d.Values, eigenNoise) / 2
}

// Accuracy is the relative accuracy of so many digits.
type Accuracy struct{ precision.Bound }

// AccuracyOf is at most 10^−digits.
func AccuracyOf(digits int) Accuracy {
	return Accuracy{precision.FromInt64(10).PowInt(-int64(digits), roughBits).MinAbs()}
}

// Missing says by how many digits x's radius is above a quarter of the accuracy times
// the larger of x's size and floor. The rest is for printing x.
func (a Accuracy) Missing(x precision.Ball, floor precision.Bound) float64 {
	allowed := x.MinAbs().Max(floor).MulDown(a.Bound).Scale(-2)
	if !allowed.Less(x.Rad()) {
		return 0
	}
	return 1 + x.Rad().Div(allowed).Log10()
}

// ErrorFloor is the size below which a mean squared error needs no relative accuracy:
// the accuracy times the targets' mean square, and less for large targets.
func (a Accuracy) ErrorFloor(meanSquare precision.Ball) precision.Bound {
	const largeTargetBits = 64
	scale := meanSquare.MinAbs()
	return scale.Min(precision.Pow2(0)).Max(scale.Scale(-largeTargetBits)).MulDown(a.Bound)
}

// Shown is a mean squared error as it is printed: 0 ± a bound if it has decayed below
// what the floor asks to be known.
func (a Accuracy) Shown(x precision.Ball, floor precision.Bound) precision.Ball {
	if least := floor.MulDown(a.Bound).Scale(-2); !x.IsZero() && x.MaxAbs().Less(least) {
		return precision.Ball{}.Widen(least)
	}
	return x
}
