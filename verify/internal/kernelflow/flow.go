// Package kernelflow audits the predictions of gradient flow on a kernel, which is the
// limit of the flow on m random features as m grows:
//
//	predictions(t) = K*·φ(K)·y,  φ(λ) = (1 − exp(−tλ/n))/λ,  φ(0) = t/n.
package kernelflow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// name is that of the one array of an answer.
const name = "predictions"

// Flow is a problem; verify.KernelFlowOptions explains the fields.
type Flow struct {
	kernel.Sample
	Y     input.Matrix
	Times []float64
	// Exact has each time as the reference takes it, or nil for infinity.
	Exact []*big.Rat
	Width int
	Seed  uint64
}

// Check says whether the problem is well posed.
func (f Flow) Check() error {
	n, m := f.Sizes()
	switch rows, cols := f.Y.Dims(); {
	case rows != n || cols != 1:
		return fmt.Errorf("the targets are %d×%d; they must be one column of %d, a target for each row", rows, cols, n)
	case m == 0:
		return errors.New("a kernel flow has only predictions, so it needs a test set; add --test FILE")
	case f.Width < 0 || f.Width > 0 && f.Name != kernel.ArcCos && f.Name != kernel.RBF:
		return errors.New("a positive width goes with the kernels that are limits of random features, arccos and rbf")
	case f.Width > mostFeatureEntries/(n+m):
		return fmt.Errorf("the width must be at most %d for so many points", mostFeatureEntries/(n+m))
	}
	for k, t := range f.Times {
		if !(t >= 0) {
			return fmt.Errorf("time %d is %v; a time is a number that is not negative, or inf", k+1, t)
		}
	}
	return nil
}

// Layout has a row for each time, and a column for each test point.
func (f Flow) Layout() arrays.Layout {
	_, m := f.Sizes()
	return arrays.Layout{name: {len(f.Times), m}}
}

// Problem returns f as the driver takes it.
func (f Flow) Problem() *arrays.Problem {
	return &arrays.Problem{
		Subject: "flow", Routes: f.routes(), Entries: arrays.Entries,
		Prove: func(ctx context.Context, job *arrays.Job) (arrays.Reference, error) { return f.prove(ctx, job) },
	}
}

// Setup lists the settings that define the problem, but for the kernel.
func (f Flow) Setup() []string {
	setup := []string{fmt.Sprintf("a row for each of %d times from %g to %g", len(f.Times), f.Times[0], f.Times[len(f.Times)-1])}
	if len(f.Times) == 1 {
		setup[0] = fmt.Sprintf("t = %g", f.Times[0])
	}
	setup[0] = strings.ReplaceAll(setup[0], "+Inf", "inf")
	if amplitude, _ := f.Amplitude.Float64(); amplitude != 1 {
		setup = append(setup, fmt.Sprintf("amplitude %.6g", amplitude))
	}
	return setup
}

// latest is the largest finite time, or 0.
func (f Flow) latest() (latest float64) {
	for _, t := range f.Times {
		if !math.IsInf(t, 1) {
			latest = max(latest, t)
		}
	}
	return latest
}
