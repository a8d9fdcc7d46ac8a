package solve

// Backward errors. Each comes from an exact residual, and is proved.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

func plus(r, s audit.Range) audit.Range {
	return audit.Range{Low: r.Low.AddDown(s.Low), High: r.High.Add(s.High)}
}

func times(r, s audit.Range) audit.Range {
	return audit.Range{Low: r.Low.MulDown(s.Low), High: r.High.Mul(s.High)}
}

// defect is the backward error of one array.
type defect struct {
	array string
	// estimate is relative, not in ε. proved encloses it, at least as closely as it takes
	// to compare it with the limit.
	estimate float64
	proved   func(ctx context.Context, limit float64) audit.Range
	// flaw says what a large one means.
	flaw string
}

func knownDefect(array string, size audit.Range, flaw string) defect {
	estimate := size.Estimate()
	if size.Low.IsInf() {
		estimate = math.Inf(1)
	}
	return defect{array, estimate, func(context.Context, float64) audit.Range { return size }, flaw}
}

// defects measures the arrays that need no reference: all but the determinant.
func (s *System) defects(ctx context.Context, a arrays.Answer, f machine.Format) (list []defect, facts []arrays.Fact) {
	system, err := s.exact()
	for _, name := range []string{X, Inverse, Factor} {
		m, has := a[name]
		if !has || err != nil {
			continue
		}
		q, err := quotientOf(m)
		switch {
		case err != nil:
			list = append(list, knownDefect(name, audit.Anything(), ""))
		case name == X:
			residual := system.b.minus(system.a.mul(ctx, q))
			list = append(list, system.solutionDefect(q, residual, s.norm()))
			facts = append(facts, s.componentwise(m, residual, f))
		case name == Inverse:
			list = append(list, system.inverseDefect(ctx, q, s.norm(), f))
		default:
			list = append(list, s.factorDefect(ctx, system.a, m, q))
		}
	}
	return list, facts
}

// solutionDefect is the largest ‖b − Ax‖₂/(‖A‖_F·‖x‖₂ + ‖b‖₂) of a column. By Rigal and
// Gaches, that is the least relative change of A and b that makes x exact.
func (e exactSystem) solutionDefect(x, residual quotient, norm audit.Range) defect {
	var worst audit.Range
	xNorms, bNorms := x.columnNorms(), e.b.columnNorms()
	for j, r := range residual.columnNorms() {
		worst = worst.Max(audit.RangeOf(r).Over(plus(times(norm, audit.RangeOf(xNorms[j])), audit.RangeOf(bNorms[j]))))
	}
	return knownDefect(X, worst,
		fmt.Sprintf("b − Ax is %.2g of the size of its terms, which rounding does not explain", worst.Estimate()))
}

// inverseDefect is the smaller of ‖I − AX‖_F and ‖I − XA‖_F, over ‖A‖_F·‖X‖_F. No algorithm
// makes both small: NumPy's inverse has the first, and LAPACK's getri the second. The
// second is left out while the first is below ε.
func (e exactSystem) inverseDefect(ctx context.Context, x quotient, norm audit.Range, f machine.Format) defect {
	scale := times(norm, x.norm())
	size := e.b.minus(e.a.mul(ctx, x)).norm().Over(scale)
	smaller := func(ctx context.Context, limit float64) audit.Range {
		if size.AtMost(audit.Exactly(limit)) == audit.Yes {
			return size
		}
		left := e.b.minus(x.mul(ctx, e.a)).norm().Over(scale)
		return audit.Range{Low: size.Low.Min(left.Low), High: size.High.Min(left.High)}
	}
	d := knownDefect(Inverse, smaller(ctx, f.Epsilon()), "")
	d.proved = smaller
	d.flaw = fmt.Sprintf("both AX and XA miss the identity by %.2g of the size of their terms, which rounding does "+
		"not explain", d.estimate)
	return d
}

// factorDefect is ‖A − LLᴴ‖_F/‖A‖_F, if L has the shape of a Cholesky factor.
func (s *System) factorDefect(ctx context.Context, a quotient, m input.Matrix, l quotient) defect {
	for i := range s.n {
		for j := range s.n {
			x := m.Complex(i, j)
			if i == j && real(x) < 0 || i == j && math.Abs(imag(x)) > imaginaryPivot*real(x) {
				return knownDefect(Factor, audit.Unbounded(), fmt.Sprintf("entry (%d, %[1]d) of L is not positive", i+1))
			}
			if i != j && i < j != s.Upper && x != 0 {
				return knownDefect(Factor, audit.Unbounded(), fmt.Sprintf("L is not triangular: entry (%d, %d) is not 0", i+1, j+1))
			}
		}
	}
	if s.Upper {
		l = l.adjoint()
	}
	size := a.minus(l.mul(ctx, l.adjoint())).norm().Over(s.norm())
	return knownDefect(Factor, size, fmt.Sprintf("the factors' product misses A by %.2g of its norm, which rounding "+
		"does not explain", size.Estimate()))
}

// imaginaryPivot is the most that rounding may turn a pivot off the real axis.
const imaginaryPivot = 1e-4

// componentwise estimates the largest |b − Ax|/(|A||x| + |b|) of an entry. By Oettli and
// Prager, that is the least relative change of each entry of A and b that makes x exact.
func (s *System) componentwise(x input.Matrix, residual quotient, f machine.Format) arrays.Fact {
	terms, r := machine.Float64.Mul(s.moduli(), moduliOf(x)), residual.approx()
	var worst float64
	for i := range s.n {
		for j := range s.columns {
			if size := modulus(r.Complex(i, j)); size > 0 {
				worst = max(worst, size/(terms.At(i, j)+modulus(s.B.Complex(i, j))))
			}
		}
	}
	worst /= f.Epsilon()
	return arrays.Fact{
		Name: "componentwise_backward_error", Value: worst,
		Text: fmt.Sprintf("Entry by entry, its backward error is %s ε.", audit.Roughly(worst)),
	}
}

func moduliOf(m input.Matrix) *mat.Dense {
	rows, cols := m.Dims()
	return input.Build(rows, cols, false, func(i, j int) complex128 { return complex(modulus(m.Complex(i, j)), 0) }).Dense
}

func modulus(x complex128) float64 {
	if imag(x) == 0 {
		return math.Abs(real(x))
	}
	return cmplx.Abs(x)
}

// determinantDefect is the error of logdet or of sign, over ‖A‖_F·‖A⁻¹‖_F + |logdet|. To first
// order, a relative change δ of A moves them by at most δ times the first term.
func (r *reference) determinantDefect(e *arrays.ArrayErrors) defect {
	distance := e.Truth.ErrorOf(e.Answer, 0, 0).Distance
	size := audit.RangeOf(r.Truth(LogDet).Entry(0, 0))
	condition := r.norm().High.Mul(r.conditions.InverseFrobenius).Mul(audit.RangeOf(precision.FromInt(r.system.a.denominator, 0)).High)
	least := audit.Exactly(float64(r.n))
	d := defect{array: e.Truth.Name, estimate: distance.High.Div(condition.Max(least.Low).Add(size.High)).Float64()}
	d.flaw = fmt.Sprintf("%s is off by %.2g, which rounding does not explain", d.array, distance.Estimate())
	d.proved = func(ctx context.Context, limit float64) audit.Range {
		atMost := audit.Range{High: distance.Over(plus(least, size)).High}
		if atMost.AtMost(audit.Exactly(limit)) == audit.Yes {
			return atMost
		}
		return distance.Over(plus(r.provedCondition(ctx), size))
	}
	return d
}

// provedCondition encloses ‖A‖_F·‖A⁻¹‖_F. It takes an inverse, to a few digits.
func (r *reference) provedCondition(ctx context.Context) audit.Range {
	const digits, bits = 6, audit.ErrorBits
	inverse, err := r.proof.Solve(ctx, linalg.Complex{Re: linalg.Identity(r.n)},
		linalg.Options{Digits: digits, MaxBits: bits})
	if err != nil {
		return audit.Anything()
	}
	var sum precision.Ball
	for k := range r.n * r.n {
		re, im := inverse.At(k/r.n, k%r.n)
		sum = sum.Add(re.Square(bits), bits).Add(im.Square(bits), bits)
	}
	return times(r.norm(), audit.RangeOf(sum.Sqrt(bits).Mul(precision.FromInt(r.system.a.denominator, 0), bits)))
}

// stableLimit is far above the few ε of LAPACK's drivers, in these norms.
func (s *System) stableLimit(f machine.Format) float64 { return audit.StableLimit(s.n, 1, f) }

// withoutLeftovers clears the other triangle of a factor, if that still has the entries of
// the matrix, as scipy.linalg.cho_factor leaves them.
func (s *System) withoutLeftovers(a arrays.Answer, f machine.Format) arrays.Answer {
	l, has := a[Factor]
	if !has {
		return a
	}
	for i := range s.n {
		for j := range s.n {
			entry := s.A.Complex(i, j)
			if i != j && i < j != s.Upper && modulus(l.Complex(i, j)-entry) > f.Epsilon()*modulus(entry) {
				return a
			}
		}
	}
	a = maps.Clone(a)
	a[Factor] = l.Triangle(s.Upper, false)
	return a
}

// Measure gives as the backward error the largest of any array.
func (r *reference) Measure(ctx context.Context, a arrays.Answer, f machine.Format) (*arrays.Measurement,
	audit.Evidence) {
	a = r.withoutLeftovers(a, f)
	m, e := r.Compare(ctx, a)
	var defects []defect
	defects, m.Facts = r.defects(ctx, a, f)
	for _, name := range []string{LogDet, Sign} {
		if errs := m.Of(name); errs != nil {
			defects = append(defects, r.determinantDefect(errs))
		}
	}
	worst := slices.MaxFunc(defects, func(d, e defect) int { return cmp.Compare(d.estimate, e.estimate) })
	e.Backward, e.StableLimit, e.Flaw = worst.estimate/f.Epsilon(), r.stableLimit(f), worst.flaw
	e.Defects = func(ctx context.Context, limit float64) iter.Seq[audit.Defect] {
		return func(yield func(audit.Defect) bool) {
			for _, d := range defects {
				size := d.proved(ctx, limit*f.Epsilon()).Over(audit.Exactly(f.Epsilon()))
				estimate := min(max(d.estimate/f.Epsilon(), size.Low.Float64()), size.High.Float64())
				describe := func() string { return fmt.Sprintf("the backward error of %s is %.3g ε", d.array, estimate) }
				if !yield(audit.Defect{Size: size, Estimate: estimate, Describe: describe}) {
					return
				}
			}
		}
	}
	furthest := slices.MaxFunc(m.Errors, func(d, e *arrays.ArrayErrors) int {
		return cmp.Compare(d.Worst.High.Log10(), e.Worst.High.Log10())
	})
	e.Sensitivity = r.sensitivity(furthest, f)
	// A quick proof must measure each array's error to 1%, unless there is none.
	const onePercent = 1.01
	e.Doubtful = r.Digits > 0 && slices.ContainsFunc(m.Errors, func(e *arrays.ArrayErrors) bool {
		return e.Worst.Low.Mul(precision.BoundOf(onePercent)).Less(e.Worst.High)
	})
	return m, e
}

// sensitivity says why a stable algorithm leaves the worst entry of an array so few digits.
func (r *reference) sensitivity(e *arrays.ArrayErrors, f machine.Format) string {
	const fewDigits = 1e-3
	size := modulus(e.Truth.Approx(e.WorstRow, e.WorstCol))
	switch {
	case size != 0 && size < f.Smallest()/f.Epsilon():
		return fmt.Sprintf("it is too small for %s", f)
	case e.Truth.Name == LogDet && e.Distance(0, 0) < fewDigits:
		return fmt.Sprintf("the determinant is so near 1 in size that an error of %.1g leaves its logarithm no more",
			e.Distance(0, 0))
	case e.Normwise() < fewDigits:
		return fmt.Sprintf("that entry is small beside the others, and all of %s is off by only %.1g of its norm",
			e.Truth.Name, e.Normwise())
	case r.badlyScaled():
		return fmt.Sprintf("the condition number is about %s, and %s once the rows and columns are scaled",
			roughly(r.conditions.Two), roughly(r.conditions.Scaled))
	}
	return "the condition number is about " + roughly(r.conditions.Two)
}
