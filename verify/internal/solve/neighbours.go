package solve

// The neighbouring problems that a result may have been meant for.

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Guesses lists the neighbours that the residuals confirm, and then the known losses.
func (r *reference) Guesses(ctx context.Context, job *arrays.Job, a *arrays.Attempt) iter.Seq[arrays.Guess] {
	return func(yield func(arrays.Guess) bool) {
		for n := range r.neighbours(ctx, a) {
			other, err := New(n.spec)
			if err != nil || other.isSame(r.System) || !other.fits(ctx, a) {
				continue
			}
			if !yield(arrays.Guess{Loss: audit.Loss{Why: n.differences.Why}, Flags: n.differences.Flags, Problem: other.Problem()}) {
				return
			}
		}
		if loss, found := r.knownLoss(ctx, job, a); found {
			yield(arrays.Guess{Loss: loss})
		}
	}
}

// isSame reports whether a change made no difference, as transposing a symmetric matrix.
func (s *System) isSame(t *System) bool {
	return s.Upper == t.Upper && mat.Equal(s.rounded().a, t.rounded().a)
}

// neighbour is another way to pose the problem.
type neighbour struct {
	spec        Spec
	differences audit.Differences
}

// vary adds a change to a neighbour.
func (n neighbour) vary(why string, change func(*Spec), flags ...string) neighbour {
	change(&n.spec)
	return neighbour{n.spec, n.differences.And(why, flags...)}
}

// neighbours lists the jitters, and then the ways of reading the matrix. Libraries that
// take jitter have the upper factor too, so that goes with each.
func (r *reference) neighbours(ctx context.Context, a *arrays.Attempt) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		if a.Stable() {
			return
		}
		bases := []neighbour{{spec: r.Spec}}
		if _, has := a.Answer[Factor]; has {
			why, flag := "it is the upper factor", "--upper"
			if r.Upper {
				why, flag = "it is the lower factor", "--upper=false"
			}
			bases = append(bases, bases[0].vary(why, func(s *Spec) { s.Upper = !s.Upper }, flag))
			if !yield(bases[1]) {
				return
			}
		}
		for _, base := range bases {
			for _, n := range slices.Concat(jitters(ctx, base, a), r.readings(base)) {
				if !yield(n) {
					return
				}
			}
		}
	}
}

func (r *reference) readings(base neighbour) (list []neighbour) {
	if !r.Transpose && !r.Conjugate {
		transposed := base.vary("the matrix is transposed", func(s *Spec) { s.Transpose = true }, "--transpose")
		list = append(list, transposed)
		if r.A.Imag != nil {
			conjugate := func(s *Spec) { s.Conjugate = true }
			list = append(list, transposed.vary("conjugated", conjugate, "--conjugate"),
				base.vary("the matrix is conjugated", conjugate, "--conjugate"))
		}
	}
	for _, side := range []string{"lower", "upper"} {
		if r.Triangular == "" && r.Uplo != side {
			why := "only the " + side + " triangle was read, as that of a " + r.symmetry() + " matrix"
			list = append(list, base.vary(why, func(s *Spec) { s.Uplo = side }, "--uplo", side))
		}
		if r.Uplo == "" && r.Triangular != side {
			why := "only the " + side + " triangle was read, as a triangular matrix"
			list = append(list, base.vary(why, func(s *Spec) { s.Triangular = side }, "--triangular", side))
		}
	}
	return list
}

// jitters lists the short decimals near the jitter that the result shows.
func jitters(ctx context.Context, base neighbour, a *arrays.Attempt) (list []neighbour) {
	s, err := New(base.spec)
	if err != nil {
		return nil
	}
	jitter := s.jitter() + s.missingJitter(ctx, a)
	if !(jitter > 0) || math.IsInf(jitter, 0) {
		return nil
	}
	last := s.jitter()
	for _, tolerance := range []float64{0.2, 1e-2, 1e-4, 1e-7, 0} {
		if short := audit.Snap(jitter, tolerance); short != last {
			last = short
			text := audit.Spell(short)
			list = append(list, base.vary(text+" was added to the diagonal", func(spec *Spec) { *spec = s.withJitter(short) },
				"--jitter", text))
		}
	}
	return list
}

// missingJitter estimates the δ for which a result is that of A + δI. A solution then has
// b − Ax = δx, and a factor has LLᴴ − A = δI.
func (s *System) missingJitter(ctx context.Context, a *arrays.Attempt) float64 {
	system, err := s.exact()
	if err != nil {
		return 0
	}
	fs, answer := s.rounded(), s.withoutLeftovers(a.Answer, a.Format)
	if m, has := answer[Factor]; has {
		l, err := quotientOf(m)
		if err != nil {
			return 0
		}
		if s.Upper {
			l = l.adjoint()
		}
		return mat.Trace(l.mul(ctx, l.adjoint()).minus(system.a).approx()) / float64(s.n)
	}
	if m, has := answer[s.solution()]; has {
		x, err := quotientOf(m)
		if err != nil {
			return 0
		}
		columns, residual := fs.columnsOf(m), fs.columnsOf(system.b.minus(system.a.mul(ctx, x)).approx())
		return dot(residual, columns) / dot(columns, columns)
	}
	if _, has := answer[LogDet]; !has || !s.hermitian {
		return 0
	}
	return fs.jitterOfLogDet(answer[LogDet].At(0, 0))
}

// dot is the sum of the products of the entries.
func dot(x, y *mat.Dense) float64 {
	var products mat.Dense
	products.MulElem(x, y)
	return mat.Sum(&products)
}

// jitterOfLogDet solves Σ log|λ + δ| = logdet. It is 0 unless δ has few digits, since some
// δ would explain any error.
func (s *floatSystem) jitterOfLogDet(logDet float64) float64 {
	const decades, tolerance = 1e-17, 1e-5
	d, err := machine.Float64.Eigen(s.a)
	if err != nil || d.Values[0] <= 0 {
		return 0
	}
	jitter := audit.Minimize(decades*d.Values[0], d.Values[0], func(jitter float64) float64 {
		var sum float64
		for _, value := range d.Values {
			sum += math.Log(value + jitter)
		}
		return math.Abs(sum/float64(s.block) - logDet)
	})
	const oneDigit = 0.2
	noise := float64(s.n) * machine.Float64.Epsilon() * d.Values[0]
	if short := audit.Snap(jitter, oneDigit); math.Abs(short-jitter) <= max(tolerance*jitter, min(noise, jitter/100)) {
		return short
	}
	return 0
}

// fits reports whether a result's residuals are small enough for s to be worth a proof:
// those of a sound result, or far below what they were.
func (s *System) fits(ctx context.Context, a *arrays.Attempt) bool {
	const farBelow = 1e-2
	defects, _ := s.defects(ctx, s.withoutLeftovers(a.Answer, a.Format), a.Format)
	limit := max(a.StableLimit, farBelow*a.Backward) * a.Format.Epsilon()
	return !slices.ContainsFunc(defects, func(d defect) bool { return !(d.estimate < limit) })
}
