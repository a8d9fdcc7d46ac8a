package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// RandomFeatures describes Φᵢⱼ = act(xᵢ·bⱼ), with the bⱼ uniform on the unit
// sphere. For "relu" and "indicator" they are rounded to multiples of 2⁻²⁰, and Φ is exact.
// For "tanh" and "fourier", Φ is the float64 numbers that the formula gives.
type RandomFeatures struct {
	// Kind is "relu" for max(z, 0), "indicator" for 1{z > 0}, "tanh", or "fourier" for
	// √2·cos(z + a uniform phase), whose bⱼ are standard normal instead.
	Kind string `json:"kind"`
	// Width is the number of features. A larger one extends the same list of bⱼ.
	Width int    `json:"width"`
	Seed  uint64 `json:"seed"`
	// Bias appends a 1 to each xᵢ, so that the bⱼ have one more dimension.
	Bias bool `json:"bias"`
}

var exactActivations = map[string]testmatrix.Activation{"relu": testmatrix.ReLU, "indicator": testmatrix.Indicator}

// areExact reports whether Φ is free of any rounding to float64.
func (f *RandomFeatures) areExact(data input.Matrix) bool {
	if f == nil {
		return data.UseExact
	}
	_, isExact := exactActivations[f.Kind]
	return isExact
}

// A designer makes Φ from some rows.
type designer = func(input.Matrix) (trajectory.Design, error)

// designer returns the function that makes Φ from any rows like those of data. Without
// features, Φ is the rows themselves.
func (f *RandomFeatures) designer(ctx context.Context, data input.Matrix) (designer, error) {
	rows, dim := data.Dims()
	if f == nil {
		return func(d input.Matrix) (trajectory.Design, error) {
			points, err := d.Problem()
			if err != nil {
				return trajectory.Design{}, err
			}
			return trajectory.Held(points), nil
		}, trajectory.CheckSide(rows, dim)
	}
	if f.Bias {
		dim++
	}
	switch {
	case !slices.Contains([]string{"relu", "indicator", "tanh", "fourier"}, f.Kind):
		return nil, fmt.Errorf("there are no %q features; choose relu, indicator, tanh or fourier", f.Kind)
	case f.Width < 1 || f.Width > maxDirectionEntries/dim:
		return nil, fmt.Errorf("the width must be from 1 to %d features, not %d", maxDirectionEntries/dim, f.Width)
	}
	if err := trajectory.CheckSide(rows, f.Width); err != nil {
		return nil, err
	}
	random := testmatrix.New(f.Seed, "features")
	if f.Kind == "fourier" {
		frequencies, phases := testmatrix.Waves(random, f.Width, dim)
		return f.rounded(frequencies, func(j int, z float64) float64 { return math.Sqrt2 * math.Cos(z+phases[j]) }), nil
	}
	directions := testmatrix.Sphere(random, f.Width, dim)
	act, isExact := exactActivations[f.Kind]
	if !isExact {
		return f.rounded(directions, func(_ int, z float64) float64 { return math.Tanh(z) }), nil
	}
	return func(d input.Matrix) (trajectory.Design, error) {
		points, err := d.Problem()
		if err != nil {
			return trajectory.Design{}, err
		}
		if f.Bias {
			points = trajectory.WithConstant(points, false)
		}
		return trajectory.Features(ctx, points, directions, act), nil
	}, nil
}

func (f *RandomFeatures) rounded(directions *mat.Dense, activate func(feature int, z float64) float64) designer {
	return func(d input.Matrix) (trajectory.Design, error) {
		points := d.Dense
		if f.Bias {
			points = new(mat.Dense)
			points.Augment(d.Dense, machine.Ones(d.RawMatrix().Rows))
		}
		if !machine.IsFinite(mat.Norm(points, math.Inf(1)) * mat.Norm(directions, math.Inf(1))) {
			return trajectory.Design{}, errors.New("the points are so large that their features overflow; scale them")
		}
		return trajectory.RoundedFeatures(points, directions, activate), nil
	}
}
