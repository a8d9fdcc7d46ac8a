package solve

// Why a Cholesky factorisation fails, and what jitter would cost.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// withJitter returns the spec whose jitter is so much.
func (s *System) withJitter(jitter float64) Spec {
	spec := s.Spec
	spec.Jitter = new(big.Rat).SetFloat64(jitter)
	return spec
}

// leastJitter is about the least power of ten with which the factorisation succeeds in a
// format and the matrix is truly positive definite. It fails if that would be as large as
// the diagonal.
func (s *System) leastJitter(ctx context.Context, f machine.Format) (jitter float64, jittered *System, found bool) {
	const decades = 40 // below the diagonal
	diagonal := make([]float64, s.n)
	for i := range diagonal {
		diagonal[i] = s.a.At(i, i)
	}
	if floats.Max(diagonal) <= 0 {
		return 0, nil, false
	}
	top := int(math.Floor(math.Log10(floats.Max(diagonal))))
	try := func(k int) bool {
		jitter, _ = strconv.ParseFloat(fmt.Sprint("1e", top-decades+k), 64)
		var err error
		if jittered, err = New(s.withJitter(jitter)); err == nil && ctx.Err() == nil {
			_, err = f.Cholesky(jittered.rounded().a)
		}
		return err == nil && jitter > s.jitter()
	}
	for k := sort.Search(decades, try); k < decades && ctx.Err() == nil; k++ {
		if try(k) && jittered.definite(ctx, linalg.Options{}) == nil {
			return jitter, jittered, true
		}
	}
	return 0, nil, false
}

// definite proves positive definite the matrix that a factorisation reads: the lower triangle.
func (s *System) definite(ctx context.Context, o linalg.Options) error {
	mirrored := *s
	mirrored.a = s.a.Triangle(false, true)
	system, err := mirrored.exactSystem()
	if err == nil {
		_, err = linalg.ProveDefinite(ctx, system.a.Complex, o)
	}
	return err
}

// jitterAdvice is a clause about a matrix that is not positive definite.
func (r *reference) jitterAdvice(ctx context.Context, f machine.Format) string {
	jitter, _, found := r.leastJitter(ctx, f)
	if !found {
		return "no small jitter mends that, and eig shows its eigenvalues"
	}
	return fmt.Sprintf("--jitter %s makes it so, and without --cholesky the report says what that costs",
		audit.Spell(jitter))
}

// choleskyFacts is empty if the factorisation succeeds in the format.
func (r *reference) choleskyFacts(ctx context.Context, f machine.Format) []arrays.Fact {
	if _, err := r.rounded().cholesky(f); !errors.Is(err, machine.ErrNotDefinite) {
		return nil
	}
	blame := arrays.Fact{Name: "positive_definite", Proved: true}
	switch err := r.definite(ctx, r.options); {
	case err == nil:
		blame.Value = 1
		blame.Text = fmt.Sprintf("The matrix is positive definite: that Cholesky fails in %s is rounding's fault.", f)
	case errors.Is(err, linalg.ErrNotDefinite), errors.As(err, &linalg.SingularError{}):
		blame.Text = "The matrix is not positive definite: that Cholesky fails is its fault, not rounding's."
	default:
		return nil
	}
	facts := []arrays.Fact{blame}
	if cost, found := r.jitterCost(ctx, f); found {
		facts = append(facts, cost)
	}
	return facts
}

// jitterCost compares the true answers with and without the least jitter, so that
// rounding has no part in it.
func (r *reference) jitterCost(ctx context.Context, f machine.Format) (fact arrays.Fact, found bool) {
	const roughDigits = 6
	jitter, jittered, found := r.leastJitter(ctx, f)
	if !found {
		return fact, false
	}
	job := &arrays.Job{Settings: audit.Settings{Working: roughDigits, Progress: func(string, float64) {}}}
	jittered.Cholesky = false
	other, err := jittered.prove(ctx, job)
	if err != nil {
		return fact, false
	}
	answer, err := other.Rounded()
	if err != nil {
		return fact, false
	}
	measured, _ := r.Compare(ctx, answer)
	shift := other.Truth(LogDet).Entry(0, 0).Sub(r.Truth(LogDet).Entry(0, 0), audit.ErrorBits)
	text := fmt.Sprintf("Jitter of %s lets Cholesky succeed in %s. Even with no rounding, that changes %s by %.2g of "+
		"its norm, and logdet by %+.2g.", audit.Spell(jitter), f, r.solution(), measured.Of(r.solution()).Normwise(), shift.Float64())
	return arrays.Fact{Name: "jitter", Value: jitter, Text: text}, true
}
