package verify

// The proved solution, and what cut-offs and rounding the input do to it.

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// fitProblem is an exact regression.
type fitProblem struct {
	x, y      exact.Matrix
	ridge     *big.Rat
	intercept bool
	// centered solves for the centred columns, and takes the intercept from the
	// means. Neither a ridge nor a cut-off then touches it.
	centered bool
}

// solution is the end of the path of some modes.
type solution struct {
	modes      *trajectory.Modes
	values     []precision.Ball
	trainError precision.Ball
}

// row returns the coefficients as one.
func (s *solution) row() *linalg.Matrix { return linalg.Column(s.values, s.modes.Precision()).T() }

// bySize orders balls by the size of their midpoints.
func bySize(x, y precision.Ball) int { return x.Abs().Mid().Cmp(y.Abs().Mid()) }

func (s *solution) largest() precision.Ball { return slices.MaxFunc(s.values, bySize) }

// errorOf encloses the error of coefficient j: relative to the truth, or to the
// largest coefficient where the truth may be zero.
func (s *solution) errorOf(j int, value, largest precision.Ball) precision.Ball {
	difference, scale := value.Sub(s.values[j], errorBits), s.values[j]
	if difference.IsZero() {
		return difference
	}
	if scale.Sign() == 0 {
		scale = largest
	}
	return difference.Div(scale, errorBits).Abs()
}

// digits returns the correct digits of each value.
func (s *solution) digits(values []precision.Ball, most int) []Number {
	digits, largest := make([]Number, len(values)), s.largest()
	for j, v := range values {
		digits[j] = digitsOf(s.errorOf(j, v, largest), most)
	}
	return digits
}

func (p fitProblem) system(ctx context.Context, progress func(float64)) (*trajectory.System, error) {
	switch {
	case p.centered:
		p.x, p.y = p.x.Centered(ctx), p.y.Centered(ctx)
	case p.intercept:
		p.x = trajectory.WithConstant(p.x, true)
	}
	return trajectory.NewSystem(ctx, trajectory.Sample{X: trajectory.Held(p.x), Y: p.y}, progress)
}

// end returns the solution of the first keep modes.
func (p fitProblem) end(ctx context.Context, m *trajectory.Modes, keep int) (*solution, error) {
	path, err := m.Path(ctx, trajectory.Dynamics{Ridge: p.ridge}, []*big.Rat{nil}, keep)
	if err != nil {
		return nil, err
	}
	s, row := &solution{modes: m, trainError: path.TrainErrors[0]}, path.Vectors(ctx)[0]
	if bits := m.Precision(); p.centered {
		fitted := linalg.RowDots(trajectory.Means(ctx, p.x, bits), row)[0]
		s.values = append(s.values, trajectory.Means(ctx, p.y, bits).At(0, 0).Sub(fitted, uint(bits)))
	}
	for j := range m.X.Cols {
		s.values = append(s.values, row.At(0, j))
	}
	return s, ctx.Err()
}

// solve proves each coefficient to the working digits, or zero. At the precision
// cap it settles for the largest.
func (p fitProblem) solve(ctx context.Context, rounded *machineSystem, o Options) (s *solution, err error) {
	system, err := p.system(ctx, func(done float64) { o.Progress("forming the Gram matrix", 0.2*done) })
	if err != nil {
		return nil, err
	}
	_, err = proveModes(ctx, system, rounded, o, func(m *trajectory.Modes) (float64, error) {
		m.ProveExactFit(ctx)
		next, err := p.end(ctx, m, m.Rank())
		if err != nil {
			return 0, err
		}
		s = next
		return p.settle(ctx, s, o.workingDigits()), nil
	})
	if errors.Is(err, ErrNotProved) && s != nil && missingDigits(s.largest(), precision.Bound{}, o.Digits) == 0 {
		err = nil
	}
	return s, err
}

// settle proves the zeros of s where it can, and returns how many digits are missing.
func (p fitProblem) settle(ctx context.Context, s *solution, digits int) (missing float64) {
	smallest := precision.Infinite()
	for _, v := range s.values {
		if v.Sign() != 0 {
			smallest = smallest.Min(v.MinAbs())
		}
	}
	// settleSome takes values that one test covers. What only seems zero is
	// enclosed far below the others.
	settleSome := func(values []precision.Ball, test func(suspects []int) trajectory.Zeroness) {
		var suspects []int
		var floor precision.Bound
		for j, v := range values {
			if v.Sign() == 0 && !v.IsZero() {
				suspects = append(suspects, j)
			}
		}
		outcome := trajectory.NotZero
		if suspects != nil {
			outcome = test(suspects)
		}
		for _, j := range suspects {
			switch outcome {
			case trajectory.ProvedZero:
				values[j] = precision.Ball{}
			case trajectory.SeemsZero:
				if !smallest.IsInf() {
					floor = smallest.Mul(tenToMinus(float64(digits)).MinAbs())
				}
			}
		}
		for _, v := range values {
			missing = max(missing, missingDigits(v, floor, digits))
		}
	}
	first := len(s.values) - s.modes.X.Cols // of the system's own coefficients
	settleSome(s.values[:first], func([]int) trajectory.Zeroness { return s.modes.ZeroIntercept(ctx, p.ridge, p.x, p.y) })
	settleSome(s.values[first:], func(suspects []int) trajectory.Zeroness { return s.modes.ZeroCoefficients(ctx, p.ridge, suspects) })
	return max(missing, missingDigits(s.trainError, errorFloor(s.modes.Sample, digits), digits))
}

func (a *fitAudit) prove(ctx context.Context) (err error) {
	if a.problem, err = a.exactProblem(); err != nil {
		return err
	}
	var guide *machineSystem
	if len(a.routes) > 0 {
		if a.machine = a.newMachineFit(ctx, a.Precision); slices.Contains(a.routes, "svd") {
			guide = a.machine.machineSystem
		}
	}
	a.truth, err = a.problem.solve(ctx, guide, a.Options)
	return err
}

func (a *fitAudit) describeReference(ctx context.Context, f *Fit) error {
	r, m := &f.Reference, a.truth.modes
	r.Certified, r.Bits, r.Values = true, m.Bits, enclosuresOf(a.truth.values, a.Digits)
	r.DesignSpectrum = designSpectrum(ctx, m, a.rcond, a.data.UseExact || a.Poly > 1, &f.Header, a.Digits)
	train := errorEnclosure(a.truth.trainError, errorFloor(m.Sample, a.Digits), a.Digits)
	r.TrainError = &train
	for _, v := range a.truth.values {
		if missingDigits(v, precision.Bound{}, a.Digits) > 0 {
			r.Unresolved++
		}
	}
	return ctx.Err()
}

// aside returns the options of a second reference, whose progress is not told.
func (a *fitAudit) aside() Options {
	return Options{MaxBits: a.MaxBits, Progress: func(string, float64) {}}
}

// scikitLearnCutoff is the default of LinearRegression since version 1.9.
const scikitLearnCutoff = 1e-6

func (a *fitAudit) listCutoffs(ctx context.Context, f *Fit) (err error) {
	m, name := a.truth.modes, "numpy"
	if a.RCond != nil {
		name = "rcond"
	}
	if a.cut, err = a.addCutoff(ctx, f, name, a.rcond, a.problem, m); err != nil {
		return err
	}
	// The centred singular values interlace these, so they spread no further.
	if a.hasRidge() || m.Above(scikitLearnCutoff) == m.Rank() {
		return nil
	}
	p := a.problem
	if p.centered = p.intercept; p.centered {
		a.Progress("trying scikit-learn's cut-off", 0.75)
		centered, err := p.solve(ctx, nil, a.aside())
		if err != nil {
			f.Warnings = append(f.Warnings, "What scikit-learn's default cut-off drops was not worked out: "+err.Error()+".")
			return ctx.Err()
		}
		m = centered.modes
	}
	_, err = a.addCutoff(ctx, f, "scikit-learn", scikitLearnCutoff, p, m)
	return err
}

// addCutoff lists a cut-off and returns the solution under it, unless it drops nothing.
func (a *fitAudit) addCutoff(ctx context.Context, f *Fit, name string, rcond float64, p fitProblem, m *trajectory.Modes) (*solution, error) {
	keep := m.Above(rcond)
	if keep == m.Rank() {
		return nil, nil
	}
	cut, err := p.end(ctx, m, keep)
	if err != nil {
		return nil, err
	}
	moves := make([]precision.Ball, len(cut.values))
	for j, v := range cut.values {
		moves[j] = v.Sub(a.truth.values[j], errorBits)
	}
	c := Cutoff{
		Name: name, RCond: Number(rcond), Centered: p.centered, Dropped: m.Rank() - keep, Values: enclosuresOf(cut.values, a.Digits),
		RelError: numberOf(relativeDistance(cut.row(), a.truth.row())),
	}
	for j, move := range moves {
		if bySize(move, moves[c.Worst]) > 0 {
			c.Worst = j
		}
	}
	vectors, projections := m.Directions(ctx, keep, min(keep+10, m.Rank()))
	for i, v := range vectors.Vectors(ctx) {
		lambda := m.Lambdas[keep+i]
		shifted := lambda.Add(precision.FromFloat64(ratOrZero(p.ridge)), errorBits)
		d := directionOf(v.ApproxFloats().RawRowView(0), a.names[len(a.names)-m.X.Cols:])
		d.Index, d.Log10Ratio = keep+i+1, Number(lambda.MaxAbs().Div(m.Lambdas[0].MaxAbs()).Log10()/2)
		d.Coefficient *= numberOf(projections[i].Mul(lambda.Sqrt(errorBits), errorBits).Div(shifted, errorBits))
		c.Directions = append(c.Directions, d)
	}
	f.Cutoffs = append(f.Cutoffs, c)
	return cut, ctx.Err()
}

// directionOf names the largest entries of a unit vector. The Coefficient is the
// sign by which it was turned.
func directionOf(v []float64, names []string) Direction {
	terms := make([]Term, len(v))
	for j, weight := range v {
		terms[j] = Term{names[j], Number(weight)}
	}
	size := func(t Term) float64 { return math.Abs(float64(t.Weight)) }
	slices.SortStableFunc(terms, func(s, t Term) int { return cmp.Compare(size(t), size(s)) })
	d := Direction{Coefficient: Number(math.Copysign(1, float64(terms[0].Weight)))}
	for j, t := range terms[:min(3, len(terms))] {
		if j == 0 || size(t) >= 0.01 {
			d.Terms = append(d.Terms, Term{t.Name, t.Weight * d.Coefficient})
		}
	}
	return d
}

// measureRounding solves the problem that the routes store, if that is another one.
func (a *fitAudit) measureRounding(ctx context.Context, f *Fit) error {
	if a.machine == nil {
		return nil
	}
	x, y := a.machine.Round(a.predictors.Dense), a.machine.Round(a.targets.Dense)
	if !machine.Finite(x) || !machine.Finite(y) || a.predictors.equals(x) && a.targets.equals(y) {
		return nil
	}
	a.Progress("solving the rounded problem", 0.8)
	p := a.problem
	p.x, p.y = exact.FromFloats(x), exact.FromFloats(y)
	if rounded, err := p.solve(ctx, nil, a.aside()); err == nil {
		f.RoundedDigits = a.truth.digits(rounded.values, a.workingDigits())
	}
	return ctx.Err()
}

// equals reports whether the finite x has the entries of the problem d.
func (d Data) equals(x *mat.Dense) bool {
	return mat.Equal(d.Dense, x) && !(d.isRounded() && slices.ContainsFunc(d.Exact, func(r *big.Rat) bool {
		_, exact := r.Float64()
		return !exact
	}))
}
