package verify

// Turning a model that was trained elsewhere into an α for each point.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/svm"
)

// readResult returns the result's model, with a bias of NaN if it has none.
func (a *svmAudit) readResult() (*svm.Model, error) {
	r, y := a.Result, a.problem.Y
	if r == nil {
		return nil, nil
	}
	orientation := 1.0
	if r.Positive != "" {
		if orientation = float64(a.classes.sign(r.Positive)); orientation == 0 {
			return nil, fmt.Errorf("it has the class %.30q, but the data have %s", r.Positive, listClasses(a.classes.names[:]))
		}
	}
	m := &svm.Model{Alpha: r.Alpha, Bias: math.NaN()}
	if r.Bias != nil {
		m.Bias = orientation * *r.Bias
	}
	switch {
	case !slices.Contains([]Precision{"", Float64, Float32, Float16}, r.Precision):
		return nil, fmt.Errorf("its precision is %q, not float64, float32 or float16", r.Precision)
	case r.Alpha != nil && r.DualCoef != nil:
		return nil, errors.New("it has both alpha and dual coefficients; give one or the other")
	case r.DualCoef == nil && len(r.Alpha) != len(y):
		return nil, fmt.Errorf("alpha has %d entries for %d points; give one for each point, with 0 where it is no support vector", len(r.Alpha), len(y))
	case r.DualCoef == nil:
		return m, nil
	}
	support := r.Support
	if r.SupportVectors != nil {
		var err error
		if support, err = a.findSupport(orientation); err != nil {
			return nil, err
		}
	}
	if len(support) != len(r.DualCoef) {
		return nil, fmt.Errorf("it has %d dual coefficients for %d support vectors", len(r.DualCoef), len(support))
	}
	m.Alpha = make([]float64, len(y))
	for k, i := range support {
		if i < 0 || i >= len(y) || slices.Contains(support[:k], i) {
			return nil, fmt.Errorf("the support index %d is repeated, or not from 0 to %d; was it trained on these rows?", i, len(y)-1)
		}
		if m.Alpha[i] = orientation * r.DualCoef[k] * float64(y[i]); m.Alpha[i] < 0 {
			return nil, fmt.Errorf("the dual coefficient of row %d has the sign of the other class (%q is +1); was it trained on these rows?", i+1, a.classes.names[1])
		}
	}
	return m, nil
}

// findSupport finds each support vector among the points of its class.
func (a *svmAudit) findSupport(orientation float64) ([]int, error) {
	vectors, coef := a.Result.SupportVectors, a.Result.DualCoef
	count, width := vectors.Dims()
	if _, cols := a.data.Dims(); count != len(coef) || width > cols {
		return nil, fmt.Errorf("it has %d coefficients and %d support vectors of %d features, and the data have %d features", len(coef), count, width, cols)
	}
	unused := map[string][]int{}
	for i, y := range a.problem.Y {
		key := savedPoint(a.data.RawRowView(i), y > 0)
		unused[key] = append(unused[key], i)
	}
	support, keys := make([]int, count), make([]string, count)
	for k := range count {
		keys[k] = savedPoint(mat.Row(nil, k, vectors), orientation*coef[k] > 0)
		rows := unused[keys[k]]
		if len(rows) == 0 {
			return nil, fmt.Errorf("support vector %d is no point of its class in the data; was it trained on these rows, scaled in this way?", k+1)
		}
		support[k], unused[keys[k]] = rows[0], rows[1:]
	}
	for k, i := range support {
		for _, other := range unused[keys[k]] {
			if !slices.Equal(a.data.RawRowView(i), a.data.RawRowView(other)) {
				return nil, fmt.Errorf("rows %d and %d agree to the 8 digits that the model keeps, so support vector %d could be either; save alpha for each row instead", i+1, other+1, k+1)
			}
		}
	}
	return support, nil
}

// savedPoint is a point and its class as a LIBSVM model file tells them apart.
func savedPoint(point []float64, positive bool) string {
	key := strconv.AppendBool(nil, positive)
	for j, x := range point {
		if x != 0 {
			key = fmt.Appendf(key, " %d:%.7e", j, x)
		}
	}
	return string(key)
}
