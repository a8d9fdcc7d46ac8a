package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// reference is the proved answer.
type reference struct {
	arrays.Set
	*System
	system exactSystem
	// proof is about the numerators of the matrix.
	proof      *linalg.Factorization
	options    linalg.Options
	conditions linalg.Conditions
}

// quickDigits is how many digits a quick proof has beyond those of the results.
const quickDigits = 6

func (s *System) prove(ctx context.Context, job *arrays.Job) (*reference, error) {
	r := &reference{System: s, options: linalg.Options{Digits: job.Working, MaxBits: job.MaxBits}}
	if job.Quick {
		for _, result := range job.Results {
			r.Digits = min(max(r.Digits, int(result.Format.Digits())+1+quickDigits), job.Working)
		}
		r.options.Digits = r.Digits
	}
	job.Progress("factoring the matrix", 0)
	if err := r.factorize(ctx); err != nil {
		return nil, err
	}
	job.Progress("refining", 0.4)
	if err := r.proveArrays(ctx, job); err != nil {
		return nil, err
	}
	r.Facts = r.conditionFacts()
	if job.Runs(choleskyRoute) && s.hermitian {
		r.Facts = append(r.Facts, r.choleskyFacts(ctx, job.Format)...)
	}
	return r, ctx.Err()
}

func (r *reference) factorize(ctx context.Context) (err error) {
	if r.system, err = r.exact(); err != nil {
		return err
	}
	r.proof, err = linalg.Factorize(ctx, r.system.a.Complex, r.options)
	if !errors.As(err, &linalg.SingularError{}) {
		return err
	}
	if r.hasB() {
		return fmt.Errorf("%w, so there is no unique solution; lstsq gives the shortest best fit", err)
	}
	return fmt.Errorf("%w, so it has no inverse; svd shows its null space", err)
}

func (r *reference) proveArrays(ctx context.Context, job *arrays.Job) error {
	var solution, factor *linalg.Entries
	var logDet, sign *arrays.Truth
	var work parallel.Group
	work.Go(func() (err error) {
		solution, err = r.proof.Solve(ctx, r.system.b.Complex, r.options)
		return err
	})
	work.Go(func() error {
		logDet, sign = r.determinant(ctx)
		return nil
	})
	work.Go(func() error {
		r.conditions = r.proof.EstimateConditions(ctx)
		return nil
	})
	if r.Cholesky {
		work.Go(func() (err error) {
			factor, err = r.choleskyFactor(ctx, job.Format)
			return err
		})
	}
	if err := work.Wait(); err != nil {
		return err
	}
	x := r.truthOf(r.solution(), solution, r.solutionScale())
	x.Optional = !r.hasB()
	r.Truths = []*arrays.Truth{x, logDet, sign}
	if factor != nil {
		r.Truths = append(r.Truths, r.factorTruth(factor))
	}
	if logDet.Entry(0, 0).Sign() == 0 && !logDet.Entry(0, 0).IsZero() {
		r.Set.Warnings = append(r.Set.Warnings, "logdet is not told from zero at the precision cap; raise --max-bits")
	}
	return nil
}

func (r *reference) bits() uint {
	const guardBits = 32
	return uint(float64(r.options.Digits)*math.Log2(10)) + guardBits
}

// solutionScale turns the solution for the numerators into X.
func (r *reference) solutionScale() precision.Ball {
	return precision.FromRat(new(big.Rat).SetFrac(r.system.a.denominator, r.system.b.denominator), r.bits())
}

func unresolvedWarning(count int, name string) string {
	return fmt.Sprintf("%d of the entries of %s are too small for the precision cap, and may be zero; raise --max-bits",
		count, name)
}

// truthOf is the array of some entries, each times a scale.
func (r *reference) truthOf(name string, e *linalg.Entries, scale precision.Ball) *arrays.Truth {
	r.Bits = max(r.Bits, e.Bits)
	if e.Unresolved > 0 {
		r.Set.Warnings = append(r.Set.Warnings, unresolvedWarning(e.Unresolved, name))
	}
	isOne := scale.IsExact() && scale.Contains(precision.FromInt64(1))
	part := func(k int) func(i, j int) precision.Ball {
		return func(i, j int) precision.Ball {
			var parts [2]precision.Ball
			parts[0], parts[1] = e.At(i, j)
			if isOne {
				return parts[k]
			}
			return parts[k].Mul(scale, r.bits())
		}
	}
	t := arrays.OfEntries(name, r.Layout()[name], part(0))
	if r.isComplex {
		t.Imag = part(1)
	}
	if isOne {
		whole := e.Whole()
		t.Matrix, t.ImagMatrix = whole.Re, whole.Im
	}
	return t
}

func (r *reference) choleskyFactor(ctx context.Context, f machine.Format) (*linalg.Entries, error) {
	proof, err := linalg.ProveDefinite(ctx, r.system.a.Complex, r.options)
	if errors.Is(err, linalg.ErrNotDefinite) {
		return nil, fmt.Errorf("%w, so it has no Cholesky factor in any precision; %s", err, r.jitterAdvice(ctx, f))
	}
	if err != nil {
		return nil, err
	}
	return proof.Factor(ctx, r.options)
}

// factorTruth is L, or its conjugate transpose.
func (r *reference) factorTruth(l *linalg.Entries) *arrays.Truth {
	root := precision.FromInt(r.system.a.denominator, 0).Sqrt(r.bits())
	t := r.truthOf(Factor, l, precision.FromInt64(1).Div(root, r.bits()))
	if !r.Upper {
		return t
	}
	upper := arrays.OfEntries(Factor, t.Shape, func(i, j int) precision.Ball { return t.Entry(j, i) })
	if t.Imag != nil {
		upper.Imag = func(i, j int) precision.Ball { return t.Imag(j, i).Neg() }
	}
	if t.Matrix != nil {
		whole := linalg.Complex{Re: t.Matrix, Im: t.ImagMatrix}.H()
		upper.Matrix, upper.ImagMatrix = whole.Re, whole.Im
	}
	return upper
}

// determinant encloses log|det| and det/|det|. A determinant near 1 needs more bits than
// its logarithm gets, and one that is 1 needs so many that it comes out exact.
func (r *reference) determinant(ctx context.Context) (logDet, sign *arrays.Truth) {
	const spareBits = 4
	wanted := int(float64(r.options.Digits)*math.Log2(10)) + spareBits
	most := r.options.MaxBits
	if most == 0 {
		most = wanted + min(max(determinantBudget/(r.n*r.n), minDeterminantBits), maxDeterminantBits)
	}
	for bits := wanted + spareBits; ; bits = min(2*bits, most) {
		re, im := r.proof.Det(ctx, bits)
		log := r.logModulus(re, im, uint(bits+audit.ErrorBits))
		if log.Rad().Scale(wanted).Less(log.MinAbs()) || log.IsZero() || bits >= most || ctx.Err() != nil {
			logDet, sign = arrays.OfScalar(LogDet, log), signOf(re, im, r.isComplex, r.bits())
			logDet.Optional, sign.Optional = true, true
			logDet.ZeroScale = precision.Pow2(0) // an error in logdet is a relative one in det
			return logDet, sign
		}
	}
}

// The bits that may go into telling a determinant from 1 are a budget shared among the
// entries of the matrix, so that trying in vain takes some seconds at any size.
const (
	determinantBudget                      = 5e7
	minDeterminantBits, maxDeterminantBits = 128, 1 << 15
)

// logModulus encloses log|det A|, given the determinant of A's numerators.
func (r *reference) logModulus(re, im precision.Ball, bits uint) precision.Ball {
	square := re.Square(2*bits).Add(im.Square(2*bits), 2*bits)
	divisor := precision.FromInt(r.system.a.denominator, 0).PowInt(int64(2*r.n), 2*bits)
	if square.Sub(divisor, bits).IsZero() {
		return precision.Ball{}
	}
	return precision.Log(square.Div(divisor, bits), bits).Scale(-1)
}

func signOf(re, im precision.Ball, isComplex bool, bits uint) *arrays.Truth {
	if !isComplex {
		return arrays.OfScalar(Sign, precision.FromInt64(int64(re.Sign())))
	}
	modulus := re.Square(bits).Add(im.Square(bits), bits).Sqrt(bits)
	sign, imag := arrays.OfScalar(Sign, re.Div(modulus, bits)), im.Div(modulus, bits)
	sign.Imag = func(int, int) precision.Ball { return imag }
	return sign
}

// badlyScaled says that scaling takes at least three digits off the condition number.
func (r *reference) badlyScaled() bool {
	const worthTelling = 3
	return r.conditions.Two.Log10()-r.conditions.Scaled.Log10() >= worthTelling
}

func (r *reference) conditionFacts() []arrays.Fact {
	c := r.conditions
	facts := []arrays.Fact{{
		Name: "condition_number", Value: c.Two.Float64(), Text: "The condition number is about " + roughly(c.Two) + ".",
	}}
	if r.badlyScaled() {
		facts = append(facts, arrays.Fact{
			Name: "scaled_condition_number", Value: c.Scaled.Float64(),
			Text: "With its rows and columns scaled, it is about " + roughly(c.Scaled) + ".",
		})
	}
	return facts
}

// roughly prints a size that may be beyond float64's range.
func roughly(x precision.Bound) string {
	if size := x.Float64(); machine.IsFinite(size) {
		return audit.Roughly(size)
	}
	return fmt.Sprintf("1e%.0f", x.Log10())
}
