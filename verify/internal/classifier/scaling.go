package classifier

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Scaling is what is done to each feature; verify.Scaling explains the choices.
type Scaling string

// The scalings.
const (
	Unscaled  Scaling = "none"
	Centered  Scaling = "center"
	Standard  Scaling = "standard"
	Sample    Scaling = "sample"
	MinMax    Scaling = "minmax"
	Symmetric Scaling = "symmetric"
	MaxAbs    Scaling = "maxabs"
)

// scalings has the likeliest first.
var scalings = []Scaling{Unscaled, Standard, Sample, MinMax, Symmetric, MaxAbs, Centered}

// affine is x ↦ (x − shift)/scale, for each feature.
type affine struct{ shifts, scales []float64 }

// fit works in float64, as scikit-learn's scalers do.
func (s Scaling) fit(x *mat.Dense) (affine, error) {
	if !slices.Contains(scalings, s) {
		return affine{}, fmt.Errorf("there is no scaling %q; choose from %v", s, scalings)
	}
	var a affine
	_, features := x.Dims()
	for j := 0; j < features && s != Unscaled; j++ {
		shift, scale := s.fitColumn(mat.Col(nil, j, x))
		if math.IsInf(scale, 0) {
			return a, errors.New("scaling the features overflows")
		}
		if !(scale > 0) {
			scale = 1
		}
		a.shifts = append(a.shifts, shift)
		a.scales = append(a.scales, scale)
	}
	return a, nil
}

// fitColumn gives the scale 0 to a feature that is left unscaled.
func (s Scaling) fitColumn(column []float64) (shift, scale float64) {
	n := float64(len(column))
	low, high := slices.Min(column), slices.Max(column)
	mean, deviation := stat.PopMeanStdDev(column, nil)
	if deviation <= n*machine.Float64.Epsilon()*math.Abs(mean) { // constant but for rounding, as StandardScaler has it
		deviation = 0
	}
	switch s {
	case Standard:
		return mean, deviation
	case Sample:
		return mean, deviation * math.Sqrt(n/(n-1))
	case MinMax:
		return low, high - low
	case Symmetric:
		return low/2 + high/2, high/2 - low/2
	case MaxAbs:
		return 0, max(-low, high)
	}
	return mean, 0
}

// apply maps exact entries exactly, and float64 ones in float64.
func (a affine) apply(x input.Matrix) (input.Matrix, error) {
	if a.shifts == nil {
		return x, nil
	}
	scaled := input.Matrix{Dense: &mat.Dense{}, Columns: x.Columns, UseExact: x.UseExact, Format: x.Format}
	scaled.Apply(func(_, j int, entry float64) float64 { return (entry - a.shifts[j]) / a.scales[j] }, x.Dense)
	if _, j, overflow := machine.FirstNonFinite(scaled.Dense); overflow {
		return x, fmt.Errorf("centring column %d overflows", j+1)
	}
	if !x.IsRounded() {
		return scaled, nil
	}
	for k, entry := range x.Exact {
		j := k % len(a.shifts)
		shifted := new(big.Rat).Sub(entry, rat(a.shifts[j]))
		scaled.Exact = append(scaled.Exact, shifted.Quo(shifted, rat(a.scales[j])))
	}
	return scaled, nil
}
