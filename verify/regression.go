package verify

// What Flow and LeastSquares share.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// asRegressionData checks a matrix and its targets.
func asRegressionData(x, y mat.Matrix) (data, targets Data, err error) {
	if data, err = asData(x); err != nil {
		return data, targets, err
	}
	if targets, err = asData(y); err != nil {
		return data, targets, fmt.Errorf("the targets: %w", err)
	}
	want, _ := data.Dims()
	if rows, cols := targets.Dims(); rows != want || cols != 1 {
		err = fmt.Errorf("the targets are %d×%d; they must be one column of %d, a target for each row", rows, cols, want)
	}
	return data, targets, err
}

func checkRegularization(ridge *big.Rat, rcond float64) error {
	switch {
	case ridge != nil && (ridge.Sign() < 0 || !nearestNumber(ridge).Defined()):
		return fmt.Errorf("the ridge must be finite and not negative, not %g", nearestNumber(ridge))
	case !(0 <= rcond && rcond < 1):
		return fmt.Errorf("rcond must be at least 0 and below 1, not %g", rcond)
	}
	return nil
}

func checkGramSide(rows, cols int) error {
	if min(rows, cols) > maxGramSide {
		return fmt.Errorf("a %d×%d problem is too large to prove: one side must be at most %d", rows, cols, maxGramSide)
	}
	return nil
}

// A designer makes the matrix of a regression from data.
type designer func(Data) (trajectory.Design, error)

func heldDesign(d Data) (trajectory.Design, error) {
	m, err := d.problem()
	if err != nil {
		return trajectory.Design{}, err
	}
	return trajectory.Held(m), nil
}

func newSample(data, targets Data, design designer) (s trajectory.Sample, err error) {
	if s.X, err = design(data); err == nil {
		s.Y, err = targets.problem()
	}
	return s, err
}

// machineSystem is a regression in a route's precision, with the decompositions
// that several routes share. Each is started when it is first asked for.
type machineSystem struct {
	machine.Format
	precision Precision
	x, y      *mat.Dense
	svd, gram func() (*machine.Decomposition, error)
}

func newMachineSystem(ctx context.Context, x, y *mat.Dense, p Precision) *machineSystem {
	s := &machineSystem{Format: machine.Format(p), precision: p}
	s.x, s.y = s.Round(x), s.Round(y)
	shared := func(decompose func(*mat.Dense) (*machine.Decomposition, error)) func() (*machine.Decomposition, error) {
		return sync.OnceValues(func() (*machine.Decomposition, error) {
			return parallel.Start(ctx, func() (*machine.Decomposition, error) { return decompose(s.x) })()
		})
	}
	s.svd, s.gram = shared(s.SVD), shared(s.Gram)
	return s
}

func (s *machineSystem) wide() bool { return s.x.RawMatrix().Rows < s.x.RawMatrix().Cols }

// product returns a·b, rounded to the system's precision.
func (s *machineSystem) product(a, b mat.Matrix) *mat.Dense {
	var z mat.Dense
	z.Mul(a, b)
	return s.Round(&z)
}

// usualCutoff is NumPy's default rcond.
func usualCutoff(rows, cols int, p Precision) float64 { return float64(max(rows, cols)) * p.Epsilon() }

// firstGuess returns approximate eigenvectors of the system's Gram matrix, and
// estimates log₁₀ of the condition number. It uses the SVD of machine if there is one.
func firstGuess(ctx context.Context, s *trajectory.System, rounded *machineSystem) (vectors mat.Matrix, decades float64) {
	spread := func(values []float64, floor float64) float64 {
		kept := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= floor*values[0] })
		if len(kept) == 0 {
			return 0
		}
		return math.Log10(kept[0] / kept[len(kept)-1])
	}
	if rounded != nil && rounded.Format == machine.Float64 {
		if d, err := rounded.svd(); err == nil && s.Wide() {
			return d.Left, spread(d.Values, 0x1p-50)
		} else if err == nil {
			return d.Right, spread(d.Values, 0x1p-50)
		}
	}
	gram := mat.DenseCopyOf(s.ApproxGram())
	d, err := parallel.Start(ctx, func() (*machine.Decomposition, error) { return machine.Float64.Eigen(gram) })()
	if err != nil {
		return nil, 0
	}
	return d.Right, spread(d.Values, 0x1p-56) / 2
}

// A modeCheck evaluates a decomposition, and returns how many more digits it would
// take: 0 if it will do, and +Inf if there is no telling.
type modeCheck func(*trajectory.Modes) (missing float64, err error)

// proveModes decomposes the system with more and more digits until check is content.
// At the precision cap it returns the last decomposition, with ErrNotProved.
func proveModes(ctx context.Context, s *trajectory.System, rounded *machineSystem, o Options, check modeCheck) (*trajectory.Modes, error) {
	guess, decades := firstGuess(ctx, s, rounded)
	// Solving through the Gram matrix can lose twice the condition number's digits.
	digits := o.workingDigits() + int(2*decades) + 5
	side := min(s.X.Rows, s.X.Cols)
	for {
		modes, err := s.DecomposeOpen(ctx, linalg.Options{
			Digits: digits, MaxBits: o.MaxBits, Guess: func() mat.Matrix { return guess },
			Progress: func(done float64) { o.Progress("proving the spectrum", 0.2+0.5*done) },
		})
		if err != nil {
			return nil, err
		}
		missing, err := check(modes)
		if err != nil || missing == 0 {
			return modes, cmp.Or(err, ctx.Err())
		}
		most := 4*(o.workingDigits()+int(log10Condition(modes))) + min(max(100_000/side, 100), 1500)
		if o.MaxBits > 0 {
			most = int(float64(o.MaxBits)*math.Log10(2)-2*log10Condition(modes)) - 10
		}
		if digits >= most {
			return modes, fmt.Errorf("%w: the enclosures are still too wide at %d bits, the cap", ErrNotProved, modes.Bits)
		}
		if math.IsInf(missing, 0) {
			missing = max(float64(digits), 2*log10Condition(modes))
		}
		if modes.Open > 0 { // they count by the root of their bound
			missing *= 2
		}
		digits = min(digits+int(missing)+max(5, digits/8), most)
	}
}

// missingDigits says how far x's radius is above a quarter of 10^−digits times
// the larger of its size and floor.
func missingDigits(x precision.Ball, floor precision.Bound, digits int) float64 {
	allowed := x.MinAbs().Max(floor).MulDown(tenToMinus(float64(digits)).MinAbs()).Scale(-2)
	if !allowed.Less(x.Rad()) {
		return 0
	}
	return 1 + x.Rad().Div(allowed).Log10()
}

// errorFloor is the size below which a mean squared error needs no relative
// accuracy: 10^−digits·‖y‖²/n, and less for large targets.
func errorFloor(s trajectory.Sample, digits int) precision.Bound {
	scale := s.MeanSquare(errorBits).MinAbs()
	return scale.Min(precision.Pow2(0)).Max(scale.Scale(-64)).MulDown(tenToMinus(float64(digits)).MinAbs())
}

// errorEnclosure prints a mean squared error, as 0 ± a bound if it has decayed
// below what the floor asks to be known.
func errorEnclosure(x precision.Ball, floor precision.Bound, digits int) Enclosure {
	if least := floor.MulDown(tenToMinus(float64(digits)).MinAbs()).Scale(-2); !x.IsZero() && x.MaxAbs().Less(least) {
		x = precision.Ball{}.Widen(least)
	}
	return enclosureOf(x, digits)
}

func log10Condition(m *trajectory.Modes) float64 {
	if m.Rank() == 0 {
		return 0
	}
	return m.Lambdas[0].MaxAbs().Div(m.Lambdas[m.Rank()-1].MinAbs()).Log10() / 2
}

func unprovedSpectrum() DesignSpectrum {
	return DesignSpectrum{SingularValues: []Enclosure{}, Log10Condition: undefined}
}

// designSpectrum describes the modes, and warns in h of those at rounding level
// unless the entries are exact.
func designSpectrum(ctx context.Context, m *trajectory.Modes, rcond float64, exactEntries bool, h *Header, digits int) DesignSpectrum {
	rank := m.Rank()
	s := DesignSpectrum{Rank: &rank, SingularValues: enclosuresOf(m.Sigmas(), digits), Log10Condition: undefined, Kept: m.Above(rcond)}
	if m.Open > 0 {
		s.Rank = nil
		h.Warnings = append(h.Warnings, fmt.Sprintf("The rank is from %d to %d: the smallest singular values are neither proved zero nor told from zero. "+
			"The enclosures hold either way, but the solution of minimum norm is not known.", rank, rank+m.Open))
	} else if rank > 0 {
		s.Log10Condition = Number(log10Condition(m))
	}
	if !exactEntries {
		s.BelowRounding = rank - m.AboveRounding(ctx, Float64.Epsilon()/2)
	}
	if s.BelowRounding > 0 {
		h.Warnings = append(h.Warnings, fmt.Sprintf("%d of the %d nonzero singular values lie below the rounding of the input. "+
			"If the entries were rounded to float64, the proved answer describes that rounding as much as the data.", s.BelowRounding, rank))
	}
	return s
}

// exactRow returns the finite v as a row.
func exactRow(v []float64) *linalg.Matrix {
	return linalg.FromFloats(mat.NewDense(1, len(v), v), linalg.Exact)
}

// relativeDistance encloses ‖row − truth‖/‖truth‖, which is 0 if both are zero.
func relativeDistance(row, truth *linalg.Matrix) precision.Ball {
	distance := trajectory.Norm(linalg.Sub(row, truth))
	if distance.IsZero() {
		return distance
	}
	return distance.Div(trajectory.Norm(truth), errorBits)
}

// notFinite is the error of what has overflowed.
var notFinite = precision.FromFloat64(math.NaN())

// emulation ends the description of a route that gonum cannot run in this precision.
func (p Precision) emulation() string {
	if p == Float32 {
		return "; factorised in float64, with each step's result rounded to float32"
	}
	return ""
}

// ratOrZero is the float64 nearest to x, where nil is 0.
func ratOrZero(x *big.Rat) float64 {
	if x == nil {
		return 0
	}
	return float64(nearestNumber(x))
}
