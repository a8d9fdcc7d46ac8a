package lstsq

// Reading an answer in the order of the model's coefficients.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Answer is a fit in machine precision. It may lack the model's intercept or have one
// that the model lacks, and its numbers need not be finite.
type Answer struct {
	// Arrays has ArrayCoef, with a column for each target, and may have the others.
	Arrays map[string]input.Matrix

	// isResult says that it is a caller's. byName says that it was put in order by its names.
	isResult, byName bool
	// cut says that it comes from the route that applies the model's cut-off.
	cut bool
	// notes are for the verdict.
	notes []string
}

func (a Answer) entries() (rows [][]float64) {
	for _, m := range a.Arrays {
		for _, row := range machine.Rows(m.Dense) {
			rows = append(rows, slices.DeleteFunc(slices.Clone(row), func(x float64) bool { return !machine.IsFinite(x) }))
		}
	}
	return rows
}

// byCoefficient are the arrays that have a row for each coefficient.
var byCoefficient = []string{ArrayCoef, ArrayStdErr, ArrayTValues, ArrayCov}

// Accept gives a caller's arrays their shapes, and lists those that have no role. If
// there are names for the coefficients, and they are the model's, they set the order.
func (m Model) Accept(given map[string]input.Matrix, names []string) (a Answer, unused []string, err error) {
	a = Answer{Arrays: map[string]input.Matrix{}, isResult: true}
	if _, found := given[ArrayCoef]; !found {
		return a, nil, errors.New("the result has no coefficients")
	}
	order, byName := m.orderOf(names)
	a.byName = byName
	if names != nil && !byName {
		a.notes = append(a.notes, "The result's names are not those of the columns, so it was read in column order.")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		array := given[name]
		if err := array.CheckShape(); err != nil {
			return a, nil, fmt.Errorf("the result's %s: %w", name, err)
		}
		if array.Imag != nil {
			return a, nil, fmt.Errorf("the result's %s is complex, and the problem is real", name)
		}
		if byName && slices.Contains(byCoefficient, name) {
			array = reordered(name, array, order, len(names))
		}
		array, err := m.shaped(name, array)
		switch {
		case errors.Is(err, errNoRole):
			unused = append(unused, name)
		case err != nil:
			return a, nil, err
		default:
			a.Arrays[name] = array
		}
	}
	_, apart := a.Arrays[ArrayIntercept]
	if rows, _ := a.Arrays[ArrayCoef].Dims(); apart && rows > m.predictors() {
		return a, nil, m.dropZeroIntercept(a)
	}
	return a, unused, nil
}

// dropZeroIntercept takes a fit that has its intercept among the coefficients, and the
// 0 beside them that scikit-learn stores where it fitted none itself.
func (m Model) dropZeroIntercept(a Answer) error {
	if slices.ContainsFunc(a.Arrays[ArrayIntercept].RawRowView(0), func(x float64) bool { return x != 0 }) {
		return fmt.Errorf("the result has %d coefficients and an intercept, but the problem has %d predictors",
			m.predictors()+1, m.predictors())
	}
	delete(a.Arrays, ArrayIntercept)
	return nil
}

var errNoRole = errors.New("the array has no role")

// shaped returns an array with a column for each target, or says how it does not fit.
func (m Model) shaped(name string, array input.Matrix) (input.Matrix, error) {
	lengths := []int{m.predictors(), m.predictors() + 1}
	rows, cols := array.Dims()
	want := m.targets()
	switch name {
	case ArrayCoef, ArrayStdErr, ArrayTValues:
	case ArrayIntercept, ArrayRSquared, ArraySigma:
		lengths = []int{1}
	case ArrayFitted:
		if m.X.Sums != nil {
			return array, errNoRole
		}
		lengths = []int{m.rows()}
	case ArrayCov:
		if want > 1 {
			return array, errNoRole
		}
		want = rows
	default:
		return array, errNoRole
	}
	switch {
	case cols == want && slices.Contains(lengths, rows):
		return array, nil
	case rows == want && slices.Contains(lengths, cols):
		return array.Transposed(), nil
	case name == ArrayIntercept && rows*cols == 1 && array.At(0, 0) == 0: // for all targets
		return array.PickColumns(make([]int, want)...), nil
	case name == ArrayCoef && want == 1 && min(rows, cols) == 1:
		return array, m.errCount(rows * cols)
	}
	if len(lengths) > 1 {
		lengths[0] += m.first()
	}
	if name == ArrayCov {
		want = lengths[0]
	}
	return array, fmt.Errorf("the result's %s is %d×%d, but this problem's is %d×%d", name, rows, cols, lengths[0], want)
}

func (m Model) errCount(count int) error {
	text := fmt.Sprintf("the result has %d coefficients, but the problem has %d", count, m.first()+m.predictors())
	if m.Intercept {
		text += ", the intercept first"
	} else {
		text += " and no intercept"
	}
	switch {
	case m.predictors() == 1 && m.Poly == 0:
		text += fmt.Sprintf("; for a polynomial, add --poly %d", count-m.first())
	case count < m.predictors():
		text += "; if a column is no predictor, name it with --weights, --target or --drop"
	}
	return errors.New(text)
}

// orderOf returns, for the intercept if it is named and then for each predictor, its
// index among the names; −1 for one that is left out, as R leaves out an aliased one.
// It fails unless every name is one of the model's, and none is there twice.
func (m Model) orderOf(names []string) (order []int, ok bool) {
	own := append([]string{interceptName}, m.predictorNames()...)
	order = slices.Repeat([]int{-1}, len(own))
	for i, name := range names {
		j := slices.Index(own[1:], name) + 1
		if j == 0 {
			j = slices.IndexFunc(own, func(other string) bool { return plainName(other) == plainName(name) })
		}
		if j < 0 || order[j] >= 0 {
			return nil, false
		}
		order[j] = i
	}
	if order[0] < 0 {
		order = order[1:]
	}
	return order, len(names) > 0
}

// plainName is the same for the names that R, statsmodels and pandas give a coefficient:
// "(Intercept)" and "const"; "groupB", "C(group)[T.B]" and "group_B"; "I(x^2)" and "I(x ** 2)".
func plainName(name string) string {
	for _, wrapper := range []string{"C(", "I(", "Q(", "factor(", "as.factor("} {
		name = strings.TrimPrefix(name, wrapper)
	}
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.Replace(name, "[T.", "", 1))
	if name == "const" || name == "constant" {
		return interceptName
	}
	return name
}

// reordered picks the rows of an array, of which there are so many, and the columns of a covariance.
func reordered(name string, array input.Matrix, order []int, count int) input.Matrix {
	if rows, cols := array.Dims(); rows != count && cols != count {
		return array
	} else if rows != count {
		array = array.Transposed()
	}
	array = pickRows(array, order)
	if _, cols := array.Dims(); name == ArrayCov && cols == count {
		array = pickRows(array.Transposed(), order).Transposed()
	}
	return array
}

// Aliased returns the names of the predictors whose coefficients are NaN, as R's NA is,
// if the model omits none and is proved to keep its rank without them.
func (m Model) Aliased(ctx context.Context, a Answer) []string {
	omitted := m.predictorsWhere(m.arrange(a, ArrayCoef), math.IsNaN)
	if m.Omit != nil || m.HasRidge() || omitted == nil {
		return nil
	}
	rank := func(d *design) int {
		system, err := d.plain().system(ctx, silent)
		if err != nil {
			return -1
		}
		if rank, proved := system.ExactRank(ctx); proved {
			return rank
		}
		return -1
	}
	whole := newDesign(m)
	if all := rank(whole); all < 0 || all != rank(whole.with(func(m *Model) { m.Omit = omitted })) {
		return nil
	}
	return omitted
}

// predictorsWhere names those whose coefficient passes a test for every target. It is nil if all do.
func (m Model) predictorsWhere(coef arranged, test func(float64) bool) (names []string) {
	all := m.predictorNames()
	for j, name := range all {
		if !slices.ContainsFunc(coef.RawRowView(j+1), func(x float64) bool { return !test(x) }) {
			names = append(names, name)
		}
	}
	if len(names) == len(all) {
		return nil
	}
	return names
}

// pickRows gives NaN for a row of −1.
func pickRows(m input.Matrix, rows []int) input.Matrix {
	_, cols := m.Dims()
	return input.Assemble(len(rows), cols, func(i, j int) (*input.Matrix, int, int) {
		if rows[i] < 0 {
			return nil, 0, 0
		}
		return &m, rows[i], j
	})
}

// arranged is an array with a row for the intercept and then one for each predictor.
type arranged struct {
	input.Matrix
	// hasIntercept says that the first row was given. If not, it is NaN.
	hasIntercept bool
}

// arrange reads an array of an answer that has a row for each coefficient.
func (m Model) arrange(a Answer, name string) arranged {
	array, order := a.Arrays[name], m.Order
	if !a.isResult || a.byName {
		order = ""
	}
	if rows, cols := array.Dims(); order == Transposed && rows == cols {
		array = array.Transposed()
	}
	count, cols := array.Dims()
	rows := make([]int, count)
	for i := range rows {
		rows[i] = i
	}
	hasIntercept := count > m.predictors()
	switch {
	case order == Reversed:
		slices.Reverse(rows)
	case order == InterceptLast && hasIntercept:
		rows = append([]int{count - 1}, rows[:count-1]...)
	}
	if !hasIntercept {
		rows = append([]int{-1}, rows...)
	}
	array = pickRows(array, rows)
	if name == ArrayCov {
		return arranged{pickRows(array.Transposed(), rows).Transposed(), hasIntercept}
	}
	intercept, apart := a.Arrays[ArrayIntercept]
	if name != ArrayCoef || !apart {
		return arranged{array, hasIntercept}
	}
	return arranged{input.Assemble(len(rows), cols, func(i, t int) (*input.Matrix, int, int) {
		if i == 0 {
			return &intercept, 0, t
		}
		return &array, i, t
	}), true}
}
