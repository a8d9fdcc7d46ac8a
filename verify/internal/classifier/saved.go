package classifier

// Turning a model that was trained elsewhere into an α for each point.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

const sameRows = "was it trained on these rows?"

// Saved is a model as a library keeps it; verify.SVMResult explains the fields.
type Saved struct {
	Alpha, DualCoef        []float64
	Support, SupportCounts []int
	SupportVectors         mat.Matrix
	Biases, Rho            []float64
	Positive, Negative     string
	Pairs                  []Saved
	KnowsKernel            bool
}

// Accept checks a saved model against the problem.
func (p *Problem) Accept(s Saved) (*Model, error) {
	m := p.emptyModel()
	m.knowsKernel = s.KnowsKernel
	m.signed = s.Alpha == nil
	var err error
	switch biases := len(s.Biases) + len(s.Rho); {
	case s.Pairs != nil:
		err = p.acceptPairs(m, s.Pairs)
	case s.Alpha != nil && s.DualCoef != nil:
		err = errors.New("it has both alpha and dual coefficients; give one or the other")
	case biases != 0 && biases != len(p.Pairs):
		err = fmt.Errorf("it has %d biases, but %d classes need %d, one for each pair",
			biases, len(p.Classes), len(p.Pairs))
	case s.DualCoef == nil:
		err = p.acceptAlpha(m, s)
	case len(p.Pairs) == 1:
		err = p.acceptPair(m, 0, s)
	default:
		err = p.acceptOneAgainstOne(m, s)
	}
	if err != nil {
		return nil, err
	}
	m.NoBias = s.lacksBias()
	if m.signed {
		return m, p.checkSigns(m)
	}
	return m, nil
}

func (s Saved) lacksBias() bool {
	if s.Pairs != nil {
		return slices.ContainsFunc(s.Pairs, Saved.lacksBias)
	}
	return len(s.Biases)+len(s.Rho) == 0
}

// bias is that of the saved model's k-th pair, in its own orientation.
func (s Saved) bias(k int) float64 {
	switch {
	case len(s.Rho) > k:
		return -s.Rho[k]
	case len(s.Biases) > k:
		return s.Biases[k]
	}
	return math.NaN()
}

func (p *Problem) classOfSaved(name string) (int, error) {
	class := p.Classes.index(name)
	if class < 0 {
		return 0, fmt.Errorf("it has the class %.30q, but the data have %s", name, p.Classes)
	}
	return class, nil
}

// orientation is +1 if a saved pair takes the same class as +1 that the problem does.
func (p *Problem) orientation(pair Pair, s Saved) (float64, error) {
	if s.Positive == "" {
		return 1, nil
	}
	class, err := p.classOfSaved(s.Positive)
	return float64(pair.sign(class)), err
}

// pairOf is the number of the pair of two different classes.
func (p *Problem) pairOf(a, b int) int {
	a, b = min(a, b), max(a, b)
	return a*len(p.Classes) - a*(a+1)/2 + b - a - 1
}

// acceptAlpha takes, for each pair, an α for each row or for each point.
func (p *Problem) acceptAlpha(m *Model, s Saved) error {
	rows, _ := p.Data.Dims()
	each := len(s.Alpha) / len(p.Pairs)
	if len(s.Alpha)%len(p.Pairs) != 0 || each != rows && each != len(p.Rows) {
		what := fmt.Sprintf("%d points", rows)
		if len(p.Pairs) > 1 {
			what = fmt.Sprintf("%d pairs of classes and %s", len(p.Pairs), what)
		}
		return fmt.Errorf("alpha has %d entries for %s; give one for each point, with 0 where it is no support vector",
			len(s.Alpha), what)
	}
	for k, pair := range p.Pairs {
		left := slices.Clone(s.Alpha[k*each : (k+1)*each])
		for j, i := range pair.Points {
			if each == rows {
				i = p.Rows[i]
			}
			m.Pairs[k].Alpha[j], left[i] = left[i], 0
		}
		if i := slices.IndexFunc(left, func(alpha float64) bool { return alpha != 0 }); i >= 0 {
			return fmt.Errorf("alpha is not 0 for row %d, which has no part in %s; %s", i+1, p.nameOf(pair), sameRows)
		}
		orientation, err := p.orientation(pair, s)
		if err != nil {
			return err
		}
		m.Pairs[k].Bias = orientation * s.bias(k)
	}
	return nil
}

// acceptPairs takes a model of two classes for each pair, in any order.
func (p *Problem) acceptPairs(m *Model, pairs []Saved) error {
	seen := map[int]bool{}
	for _, s := range pairs {
		positive, err := p.classOfSaved(s.Positive)
		if err != nil {
			return err
		}
		negative, err := p.classOfSaved(s.Negative)
		if err != nil {
			return err
		}
		k := p.pairOf(positive, negative)
		if positive == negative || seen[k] {
			return fmt.Errorf("it has %.30q against %.30q, but needs each pair of different classes once",
				s.Positive, s.Negative)
		}
		seen[k] = true
		if err := p.acceptPair(m, k, s); err != nil {
			return err
		}
	}
	if len(seen) < len(p.Pairs) {
		return fmt.Errorf("it has only %d of the %d pairs of the classes %s; choose its own with --classes",
			len(seen), len(p.Pairs), p.Classes)
	}
	return nil
}

// acceptPair takes the dual coefficients of two classes.
func (p *Problem) acceptPair(m *Model, k int, s Saved) error {
	pair := p.Pairs[k]
	orientation, err := p.orientation(pair, s)
	if err != nil {
		return err
	}
	var support []int
	if s.SupportVectors != nil {
		support, err = p.findVectors(pair, s, orientation)
	} else {
		support, err = p.supportPoints(s, len(s.DualCoef))
	}
	if err != nil {
		return err
	}
	if s.Rho != nil && s.Positive == "" && len(support) > 0 {
		orientation = float64(pair.sign(p.ClassOf[support[0]]))
	}
	m.Pairs[k].Bias = orientation * s.bias(0)
	for v, point := range support {
		if coefficient := s.DualCoef[v]; coefficient != 0 && !p.setCoefficient(m, k, point, orientation*coefficient) {
			return fmt.Errorf("row %d has no part in %s; %s", p.Rows[point]+1, p.nameOf(pair), sameRows)
		}
	}
	return nil
}

// setCoefficient sets a point's yα in a pair, and reports whether it belongs there.
func (p *Problem) setCoefficient(m *Model, k, point int, coefficient float64) bool {
	j, found := slices.BinarySearch(p.Pairs[k].Points, point)
	if found && coefficient != 0 {
		m.Pairs[k].Alpha[j] = coefficient * float64(p.Pairs[k].Y[j])
	}
	return found
}

// acceptOneAgainstOne takes LIBSVM's layout. The support vectors come class by class,
// which gives the model's order of the classes. Each has a coefficient against each
// other class, and the earlier class of a pair is +1.
func (p *Problem) acceptOneAgainstOne(m *Model, s Saved) error {
	others, count := len(p.Classes)-1, len(s.Support)
	if len(s.DualCoef) != others*count {
		return fmt.Errorf("it has %d dual coefficients, but %d support vectors of %d classes need %d×%d; "+
			"if it has fewer classes, choose them with --classes", len(s.DualCoef), count, others+1, others, count)
	}
	support, err := p.supportPoints(s, count)
	if err != nil {
		return err
	}
	order, _ := p.classRuns(support)
	if len(order) != len(p.Classes) || len(slices.Compact(slices.Sorted(slices.Values(order)))) != len(order) {
		return errors.New("its support vectors do not come class by class; " + sameRows)
	}
	for k, places := range p.Classes.pairs() {
		first, second := places[0], places[1]
		pair := p.pairOf(order[first], order[second])
		orientation := float64(p.Pairs[pair].sign(order[first]))
		m.Pairs[pair].Bias = orientation * s.bias(k)
		for v, point := range support {
			switch p.ClassOf[point] {
			case order[first]:
				p.setCoefficient(m, pair, point, orientation*s.DualCoef[(second-1)*count+v])
			case order[second]:
				p.setCoefficient(m, pair, point, orientation*s.DualCoef[first*count+v])
			}
		}
	}
	return nil
}

// classRuns lists the class of each run of points that share one, and its length.
func (p *Problem) classRuns(points []int) (classes, lengths []int) {
	for _, point := range points {
		if len(classes) == 0 || classes[len(classes)-1] != p.ClassOf[point] {
			classes = append(classes, p.ClassOf[point])
			lengths = append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return classes, lengths
}

// supportPoints returns the points that Support names. scikit-learn counts only the rows
// that have weight. Numbers of all rows are taken where they sort the classes better.
func (p *Problem) supportPoints(s Saved, count int) ([]int, error) {
	if len(s.Support) != count {
		return nil, fmt.Errorf("it has %d dual coefficients for %d support vectors", count, len(s.Support))
	}
	rows, _ := p.Data.Dims()
	seen := map[int]bool{}
	var fromRows []int
	for _, i := range s.Support {
		if i < 0 || i >= rows || seen[i] {
			return nil, fmt.Errorf("the support index %d is repeated, or not from 0 to %d; %s", i, rows-1, sameRows)
		}
		seen[i] = true
		if point, found := slices.BinarySearch(p.Rows, i); found {
			fromRows = append(fromRows, point)
		}
	}
	runs := func(points []int) int {
		classes, _ := p.classRuns(points)
		return len(classes)
	}
	points := s.Support
	canBePoints := count == 0 || slices.Max(points) < len(p.Rows)
	switch {
	case len(fromRows) == count && (!canBePoints || runs(fromRows) < runs(points)):
		points = fromRows
	case !canBePoints:
		return nil, errors.New("a row of weight 0 is among its support vectors; was it trained with these weights?")
	}
	if _, lengths := p.classRuns(points); s.SupportCounts != nil && !slices.Equal(lengths, s.SupportCounts) {
		return nil, fmt.Errorf("it counts %v support vectors in its classes, and their rows do not agree; %s",
			s.SupportCounts, sameRows)
	}
	return points, nil
}

// checkSigns refuses coefficients whose signs have little to do with the labels. A few
// wrong signs make a wrong model, and all of them one with the other class as +1.
func (p *Problem) checkSigns(m *Model) error {
	const few = 0.25
	var positive, negative float64
	firstRow := -1
	for k, pair := range m.Pairs {
		for j, alpha := range pair.Alpha {
			positive += max(alpha, 0)
			negative -= min(alpha, 0)
			if alpha < 0 && firstRow < 0 {
				firstRow = p.rowOf(p.Pairs[k], j)
			}
		}
	}
	balanced := func() bool {
		var sum float64
		for j, alpha := range m.Pairs[0].Alpha {
			sum += alpha * float64(p.Pairs[0].Y[j])
		}
		return math.Abs(sum) < few*negative
	}
	reversed := len(p.Pairs) == 1 && positive == 0 && balanced()
	if reversed || !(negative > few*(positive+negative)) {
		return nil
	}
	return fmt.Errorf("the dual coefficient of row %d has the sign of the other class, as many have; %s",
		firstRow+1, sameRows)
}
