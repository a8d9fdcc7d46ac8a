package gp

// Jitter is noise that is added so that a factorisation succeeds. It changes the problem,
// so what it costs is kept apart from what rounding costs.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// traceJitter says what the routes' jitter does in exact arithmetic. If there is none
// and the Cholesky route has failed, it says so of the least that would mend that.
func (r *reference) traceJitter(ctx context.Context, job *arrays.Job) {
	jitter := r.Jitter
	opening := "The jitter " + audit.Spell(jitter)
	if jitter == 0 && job.Runs(choleskyRoute) {
		if _, err := job.Answer(ctx, choleskyRoute, job.Format); errors.Is(err, machine.ErrNotDefinite) {
			jitter = r.leastJitter(ctx, job.Format)
			r.Facts = append(r.Facts, arrays.Fact{
				Name: "positive_definite", Value: 1, Proved: true,
				Text: "The matrix is proved positive definite, so it is rounding that makes its factorisation fail.",
			})
			opening = fmt.Sprintf("A jitter of %s mends that, and", audit.Spell(jitter))
		}
	}
	if jitter == 0 {
		return
	}
	other := r.withNoise(r.noise() + jitter)
	other.Noise = new(big.Rat).Add(r.Noise, new(big.Rat).SetFloat64(jitter))
	jittered, err := other.prove(ctx, &arrays.Job{Settings: job.Aside()})
	if err != nil {
		return
	}
	answer, err := jittered.Rounded()
	if err != nil {
		return
	}
	m, _ := r.Compare(ctx, answer)
	text, largest := moves(m)
	r.Facts = append(r.Facts, arrays.Fact{Name: "jitter_error", Value: largest, Text: opening + " by itself moves " + text + "."})
	if r.Jitter > 0 {
		r.jittered = jittered
	}
}

// withNoise returns the problem with another noise, and no jitter.
func (r Regression) withNoise(noise float64) Regression {
	r.Noise, r.Jitter = new(big.Rat).SetFloat64(noise), 0
	return r
}

// leastJitter is the least power of ten with which the factorisation succeeds, or 0.
func (r Regression) leastJitter(ctx context.Context, f machine.Format) float64 {
	a := r.machineSystem(ctx, f, false)
	largest := mat.Max(a)
	if !(largest > 0) || !machine.Finite(a) {
		return 0
	}
	for exp := int(math.Log10(largest * f.Epsilon())); math.Pow10(exp) <= largest && ctx.Err() == nil; exp++ {
		jittered := mat.DenseCopyOf(a)
		for i := range a.RawMatrix().Rows {
			jittered.Set(i, i, f.Nearest(a.At(i, i)+math.Pow10(exp)))
		}
		if _, err := f.Cholesky(jittered); err == nil {
			return math.Pow10(exp)
		}
	}
	return 0
}

// moves lists each array's relative error in the Frobenius norm, and returns the largest.
func moves(m *arrays.Measurement) (text string, largest float64) {
	var parts []string
	for _, errs := range m.Errors {
		if errs.Truth.Name != deviationName || m.Of(varianceName) == nil {
			parts = append(parts, errs.Truth.Name+" by "+audit.Roughly(errs.Normwise()))
			largest = max(largest, errs.Normwise())
		}
	}
	return strings.Join(parts, ", ") + " times their size", largest
}

// beyondJitter measures an answer against the jittered problem.
func (r *reference) beyondJitter(ctx context.Context, a arrays.Answer) []arrays.Fact {
	if r.jittered == nil {
		return nil
	}
	m, _ := r.jittered.Compare(ctx, a)
	text, largest := moves(m)
	return []arrays.Fact{{Name: "rounding_error", Value: largest, Text: "Apart from the jitter, rounding moves " + text + "."}}
}
