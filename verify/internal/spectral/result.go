package spectral

// Taking in an answer.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Answer is a decomposition: thin, full, or of only some components.
type Answer struct {
	// Values has the values, falling. Further lists have the same ones in other units.
	Values []List
	// Vectors has those of each side as columns. Eigenvectors are on the right.
	Vectors [2]truth.Vectors
	// Scores has the samples' projections on each component as a column.
	Scores truth.Vectors
	// Mean and Scale are what was taken off each column, and what that was divided by.
	Mean, Scale List

	// route is nil for a result.
	route *machine.Decomposition
	// unsorted has a result's vectors as they were given.
	unsorted [2]truth.Vectors
	// givenOrder says where each value was among those given.
	givenOrder []int
	// missing lists what kept a part of a result from being checked.
	missing []string
}

// List is some numbers, as the rows of one column. The zero value has none.
type List struct {
	truth.Vectors
	// Unit is what values are given as, or "" for what the question says.
	Unit Unit
}

// Len counts the numbers.
func (l List) Len() int {
	if l.Dense == nil {
		return 0
	}
	return l.RawMatrix().Rows
}

func (l List) floats() []float64 { return mat.Col(nil, 0, l.Dense) }

func (l List) balls(bits int) []precision.Ball {
	balls := make([]precision.Ball, l.Len())
	for j := range balls {
		balls[j] = l.Entry(j, 0, bits)
	}
	return balls
}

func answerOf(d *machine.Decomposition) *Answer {
	values := List{truth.Vectors{Dense: mat.NewDense(len(d.Values), 1, d.Values)}, Plain}
	vectors := [2]truth.Vectors{truth.Left: {Dense: d.Left}, truth.Right: {Dense: d.Right}}
	return &Answer{Values: []List{values}, Vectors: vectors, route: d}
}

// Count is the number of values.
func (a *Answer) Count() int { return a.Values[0].Len() }

func (a *Answer) entries() [][]float64 {
	rows := machine.Rows(a.Vectors[truth.Left].Dense, a.Vectors[truth.Right].Dense, a.Scores.Dense)
	return append(rows, a.Values[0].floats())
}

// Accept checks the shapes of a caller's result, and returns it with its values falling.
// One that has a number that is not finite has a failure instead.
func (q Question) Accept(given Answer) (a *Answer, failure, err error) {
	given = q.trimmed(given)
	if err := q.checkValues(given); err != nil {
		return nil, nil, err
	}
	if err := q.checkShapes(given); err != nil {
		return nil, nil, err
	}
	if failure := given.checkFinite(); failure != nil {
		return nil, failure, nil
	}
	return given.sorted(), nil, nil
}

// trimmed drops the values that have no vectors: R gives them all, however few vectors were
// asked for. It drops scores that only some of the vectors have, too.
func (q Question) trimmed(a Answer) Answer {
	if len(a.Values) == 0 || a.Count() > q.Count() || !slices.IsSorted(a.order()) {
		return a
	}
	most := 0
	for _, side := range q.Sides() {
		if x := a.Vectors[side]; x.Dense != nil && x.RawMatrix().Rows == q.length(side) {
			most = max(most, x.Count())
		}
	}
	if most > 0 && 0 < a.Scores.Count() && a.Scores.Count() < min(most, a.Count()) {
		a.Scores = truth.Vectors{}
		a.missing = append(a.missing, "scores for every component")
	}
	if most = cmp.Or(most, a.Scores.Count()); most == 0 || most >= a.Count() {
		return a
	}
	a.missing = append(a.missing, "vectors of "+named("value", upTo(a.Count())[most:]))
	a.Values = slices.Clone(a.Values)
	for k, list := range a.Values {
		if list.Len() > most {
			a.Values[k].Vectors = list.Transposed().Pick(upTo(most)).Transposed()
		}
	}
	return a
}

func (q Question) checkValues(a Answer) error {
	if len(a.Values) == 0 || a.Count() == 0 {
		return errors.New("the result has no values")
	}
	rows, cols := q.Dims()
	count := a.Count()
	switch {
	case count > q.Count() && !q.Symmetric() && count == max(rows, cols):
		return fmt.Errorf("the result has %d values, but a %d×%d matrix has %d singular values; "+
			"are these eigenvalues of a Gram matrix? Pass the largest %[4]d", count, rows, cols, q.Count())
	case count > q.Count():
		return fmt.Errorf("the result has %d values, but a %d×%d matrix has only %d; is it the result for this input?",
			count, rows, cols, q.Count())
	}
	if places, _ := q.Which.list(q.Count()); !q.Which.isRule() && len(places) != count {
		return fmt.Errorf("the result has %d values, but %d places were named for them", count, len(places))
	}
	for _, list := range a.Values[1:] {
		if list.Len() != count {
			return fmt.Errorf("the result has %d values, but %d %s", count, list.Len(), q.rule(list.Unit).words)
		}
	}
	return nil
}

// arrayName is NumPy's name for the vectors of a side.
func (q Question) arrayName(side truth.Side) string {
	switch {
	case q.Symmetric():
		return "eigenvectors"
	case side == truth.Left:
		return "U"
	}
	return "Vh"
}

func (q Question) checkShapes(a Answer) error {
	for _, side := range q.Sides() {
		inRows := side == truth.Right && !q.Symmetric()
		if err := checkShape(q.arrayName(side), q.realParts(a.Vectors[side]), inRows, q.length(side)/q.parts(), a.Count()); err != nil {
			return err
		}
	}
	if err := checkShape("array of scores", a.Scores, false, q.samples(), a.Count()); err != nil {
		return err
	}
	_, cols := q.Data.Dims()
	for _, perColumn := range []List{a.Mean, a.Scale} {
		if perColumn.Dense != nil && perColumn.Len() != cols {
			return fmt.Errorf("the result has %d means or scales, but the input has %d columns", perColumn.Len(), cols)
		}
	}
	return nil
}

// checkShape asks for at least count vectors of a length. The caller gave them inRows or not.
func checkShape(name string, x truth.Vectors, inRows bool, length, count int) error {
	if x.Dense == nil {
		return nil
	}
	rows, cols := x.Dims()
	fits := func(r, c int) bool { return r == length && count <= c && c <= length }
	if fits(rows, cols) {
		return nil
	}
	shape := func(r, c int) string {
		if inRows {
			r, c = c, r
		}
		return fmt.Sprintf("%d×%d", r, c)
	}
	if !fits(cols, rows) {
		return fmt.Errorf("the result's %s is %s, but %d values of this input need %s; is it the result for this input?",
			name, shape(rows, cols), count, shape(length, count))
	}
	lines := "columns"
	if inRows {
		lines = "rows"
	}
	return fmt.Errorf("the result's %s is %s and looks transposed: it must have the vectors as %s, %s",
		name, shape(rows, cols), lines, shape(length, count))
}

func (a *Answer) checkFinite() error {
	lists := map[string][]List{"value": a.Values, "mean": {a.Mean}, "scale": {a.Scale}}
	for _, noun := range []string{"value", "mean", "scale"} {
		for _, list := range lists[noun] {
			if j, _, found := firstNonFinite(list.Vectors); found {
				return fmt.Errorf("%s %d is %v", noun, j+1, list.At(j, 0))
			}
		}
	}
	for _, x := range []truth.Vectors{a.Vectors[truth.Left], a.Vectors[truth.Right], a.Scores} {
		if i, j, found := firstNonFinite(x); found {
			return fmt.Errorf("entry %d of vector %d is %v", i+1, j+1, x.At(i, j))
		}
	}
	return nil
}

func firstNonFinite(x truth.Vectors) (i, j int, found bool) {
	if x.Dense == nil {
		return 0, 0, false
	}
	return machine.FirstNonFinite(x.Dense)
}

// order lists the values from the largest.
func (a *Answer) order() []int {
	values := a.Values[0]
	order := upTo(a.Count())
	slices.SortStableFunc(order, func(i, j int) int {
		if values.Exact != nil {
			return values.Exact(j, 0).Cmp(values.Exact(i, 0))
		}
		return cmp.Compare(values.At(j, 0), values.At(i, 0))
	})
	return order
}

// sorted leaves the vectors beyond the values where they are.
func (a Answer) sorted() *Answer {
	order := a.order()
	sort := func(x truth.Vectors) truth.Vectors {
		if x.Dense == nil {
			return x
		}
		return x.Pick(slices.Concat(order, upTo(x.Count())[len(order):]))
	}
	a.unsorted, a.givenOrder = a.Vectors, order
	a.Vectors = [2]truth.Vectors{sort(a.Vectors[0]), sort(a.Vectors[1])}
	a.Scores = a.Scores.Pick(order)
	a.Values = slices.Clone(a.Values)
	for k, list := range a.Values {
		a.Values[k].Vectors = list.Transposed().Pick(order).Transposed()
	}
	return &a
}
