package spectral

// scikit-learn's scalers that no flag poses. A result that is of their output is
// recognised by its values, so that it is not blamed on an algorithm.

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// scaler maps each column by x ↦ (x − shift)/scale.
type scaler struct {
	name, divisor string
	fit           func(sorted []float64) (shift, scale float64)
}

var scalers = []scaler{
	{"MinMaxScaler", "range", func(c []float64) (float64, float64) {
		return c[0], c[len(c)-1] - c[0]
	}},
	{"MaxAbsScaler", "largest magnitude", func(c []float64) (float64, float64) {
		return 0, max(-c[0], c[len(c)-1])
	}},
	{"RobustScaler", "interquartile range", func(c []float64) (float64, float64) {
		return quantile(c, 0.5), quantile(c, 0.75) - quantile(c, 0.25)
	}},
}

// quantile interpolates as NumPy does by default, which no kind of gonum's does. p is below 1.
func quantile(sorted []float64, p float64) float64 {
	place := p * float64(len(sorted)-1)
	below := int(place)
	return sorted[below] + (place-float64(below))*(sorted[below+1]-sorted[below])
}

func (s scaler) apply(x *mat.Dense) *mat.Dense {
	rows, cols := x.Dims()
	scaled := mat.NewDense(rows, cols, nil)
	for j := range cols {
		column := mat.Col(nil, j, x)
		shift, scale := s.fit(slices.Sorted(slices.Values(column)))
		if scale == 0 {
			scale = 1
		}
		for i, entry := range column {
			scaled.Set(i, j, (entry-shift)/scale)
		}
	}
	return scaled
}

// scaledData finds the scaler whose output has the result's values. They must fit far
// better than nearest, the least misfit of all the problems that flags pose.
func (in *inquiry) scaledData(posed neighbour, nearest float64) (g guess, found bool) {
	const farBetter = 100
	stored := in.Data.Sparse == nil && in.Data.Sums == nil
	if in.Symmetric() || in.General() || !stored || in.samples() < 2 {
		return g, false
	}
	// One value alone comes near too easily.
	const chance = 0.1
	most := min(nearest, chance) / farBetter
	for _, s := range scalers {
		n := posed
		n.Data = input.Matrix{Dense: s.apply(in.Data.Dense)}
		n.Preparation = Preparation{Center: in.Center}
		n.otherMatrix = true
		values := n.estimateValues(in.ctx)
		if values == nil {
			continue
		}
		for _, reading := range in.readings(n, values) {
			if reading.misfit < most {
				most = reading.misfit / 2 // a later scaler must fit clearly better
				why := "its values are those of the data with each column divided by its " + s.divisor +
					", as " + s.name + " does. Audit it against the scaled data"
				g = guess{Loss: audit.Loss{Why: why}, Recognised: true}
			}
		}
	}
	return g, g.Recognised
}
