package classifier

// Finding the rows of a model that keeps only its support vectors.

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// findVectors finds each support vector among the points of its class. It gives 0 for
// one that has no part in the pair.
func (p *Problem) findVectors(pair Pair, s Saved, orientation float64) ([]int, error) {
	count, width := s.SupportVectors.Dims()
	if _, features := p.Points.Dims(); count != len(s.DualCoef) || width > features {
		return nil, fmt.Errorf("it has %d coefficients and %d support vectors of %d features, and the data have %d",
			len(s.DualCoef), count, width, features)
	}
	unused := map[string][]int{}
	for j, point := range pair.Points {
		key := savedPoint(p.Points.RawRowView(point), pair.Y[j] > 0)
		unused[key] = append(unused[key], point)
	}
	support, keys := make([]int, count), make([]string, count)
	for v, coefficient := range s.DualCoef {
		if coefficient == 0 {
			continue
		}
		keys[v] = savedPoint(mat.Row(nil, v, s.SupportVectors), orientation*coefficient > 0)
		points := unused[keys[v]]
		if len(points) == 0 {
			return nil, fmt.Errorf("support vector %d is no point of its class in the data; "+
				"was it trained on these rows, scaled in this way?", v+1)
		}
		support[v], unused[keys[v]] = points[0], points[1:]
	}
	for v, point := range support {
		for _, other := range unused[keys[v]] {
			if !slices.Equal(p.Points.RawRowView(point), p.Points.RawRowView(other)) {
				return nil, fmt.Errorf("rows %d and %d agree to the 8 digits that the model keeps, "+
					"so support vector %d could be either; save alpha for each row instead",
					p.Rows[point]+1, p.Rows[other]+1, v+1)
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
