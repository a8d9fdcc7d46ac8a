// Package gp audits kernel ridge and Gaussian-process regression. With A = K + noise·I,
//
//	alpha = A⁻¹y,  mean = K*·alpha,  variance = k** − K*·A⁻¹·K*ᵀ on the diagonal,
//	log_likelihood = −(yᵀalpha + log det A + n·log 2π)/2.
//
// The reference builds K from the points, and never rounds it to a machine format.
package gp

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// The names of the arrays.
const (
	alphaName      = "alpha"
	likelihoodName = "log_likelihood"
	meanName       = "mean"
	varianceName   = "variance"
	deviationName  = "std"
)

// Regression is a problem; verify.GaussianProcessOptions explains the fields.
type Regression struct {
	kernel.Sample
	// Y has a column for each target.
	Y                    input.Matrix
	Noise                *big.Rat
	Jitter               float64
	Normalize, WithNoise bool
}

// Check says whether the problem is well posed.
func (r Regression) Check() error {
	n, _ := r.Sizes()
	rows, targets := r.Y.Dims()
	switch {
	case rows != n:
		return fmt.Errorf("there are %d targets for %d points; give one for each", rows, n)
	case r.Noise.Sign() < 0 || !machine.IsFinite(r.noise()):
		return fmt.Errorf("the noise is a variance, so it must be finite and not negative, not %g", r.noise())
	case !(r.Jitter >= 0 && machine.IsFinite(r.Jitter)):
		return fmt.Errorf("the jitter must be finite and not negative, not %g", r.Jitter)
	case r.Normalize && targets > 1:
		return errors.New("only one target can be normalised, since each would have its own variance; audit them one at a time")
	}
	if first, second, found := r.repeatedPoint(); found && r.Noise.Sign() == 0 {
		return fmt.Errorf("rows %d and %d are the same point, so with no noise the kernel matrix is singular; give a positive --noise",
			first+1, second+1)
	}
	return nil
}

func (r Regression) noise() float64 {
	noise, _ := r.Noise.Float64()
	return noise
}

// keyOf is the same for two rows only if they are the same point.
func keyOf(points input.Matrix, i int) string {
	var key []byte
	for j := range points.RawMatrix().Cols {
		key = fmt.Append(key, points.Entry(i, j), " ")
	}
	return string(key)
}

func (r Regression) repeatedPoint() (first, second int, found bool) {
	if r.Noise.Sign() != 0 {
		return 0, 0, false
	}
	n, _ := r.Sizes()
	seen := map[string]int{}
	for i := range n {
		key := keyOf(r.Train, i)
		if first, found := seen[key]; found {
			return first, i, true
		}
		seen[key] = i
	}
	return 0, 0, false
}

// hasVariance reports whether there are test points whose own kernel value is known.
func (r Regression) hasVariance() bool { return r.Test.Dense != nil && r.Name != kernel.Precomputed }

// Layout is the shape of an answer.
func (r Regression) Layout() arrays.Layout {
	n, m := r.Sizes()
	_, targets := r.Y.Dims()
	perTarget := func(rows int) []int {
		if targets == 1 {
			return []int{rows}
		}
		return []int{rows, targets}
	}
	layout := arrays.Layout{alphaName: perTarget(n), likelihoodName: {}}
	if m > 0 {
		layout[meanName] = perTarget(m)
	}
	if r.hasVariance() {
		layout[varianceName] = []int{m}
		layout[deviationName] = []int{m}
	}
	return layout
}

// Problem returns r as the driver takes it.
func (r Regression) Problem() *arrays.Problem {
	return &arrays.Problem{
		Subject: "regression", Routes: r.routes(), Entries: arrays.Entries,
		Prove: func(ctx context.Context, job *arrays.Job) (arrays.Reference, error) {
			reference, err := r.prove(ctx, job)
			if err != nil {
				return nil, err
			}
			reference.traceJitter(ctx, job)
			return reference, nil
		},
	}
}

// Setup lists the settings that define the problem, but for the kernel.
func (r Regression) Setup() []string {
	setup := []string{fmt.Sprintf("noise %.6g", r.noise())}
	if amplitude, _ := r.Amplitude.Float64(); amplitude != 1 {
		setup = append(setup, fmt.Sprintf("amplitude %.6g", amplitude))
	}
	if r.Jitter > 0 {
		setup = append(setup, "jitter "+audit.Spell(r.Jitter))
	}
	if r.Normalize {
		setup = append(setup, "normalised target")
	}
	if r.WithNoise {
		setup = append(setup, "variance with the noise")
	}
	return setup
}
