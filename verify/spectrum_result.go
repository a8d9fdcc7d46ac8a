package verify

// Taking in the caller's result, and recognising the usual mix-ups.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// resultAttempt checks the shapes of the result, for a rows×cols problem.
func (a *spectralAudit) resultAttempt(rows, cols int) (attempt, error) {
	r := a.options.Result
	result := attempt{name: resultRoute, algorithm: "computed elsewhere", precision: cmp.Or(r.Precision, Float64)}
	count := len(r.Values)
	switch {
	case !slices.Contains([]Precision{Float64, Float32, Float16}, result.precision):
		return result, fmt.Errorf("a result is in float64, float32 or float16, not %q", r.Precision)
	case count == 0:
		return result, errors.New("the result has no values")
	case count > min(rows, cols) && !a.symmetric && count == max(rows, cols):
		return result, fmt.Errorf("the result has %d values, but a %d×%d matrix has %d singular values; are these eigenvalues of a Gram matrix? Pass the roots of the largest", count, rows, cols, min(rows, cols))
	case count > min(rows, cols):
		return result, fmt.Errorf("the result has %d values, but a %d×%d matrix has only %d; is it the result for this input?", count, rows, cols, min(rows, cols))
	case a.symmetric && r.Vh != nil:
		return result, errors.New("an eigendecomposition has no Vh; pass the eigenvectors as columns")
	}
	d := &machine.Decomposition{Values: slices.Clone(r.Values)}
	var leftErr, rightErr error
	if a.symmetric {
		d.Right, rightErr = resultVectors("eigenvectors", r.U, false, rows, count)
	} else {
		d.Left, leftErr = resultVectors("U", r.U, false, rows, count)
		d.Right, rightErr = resultVectors("Vh", r.Vh, true, cols, count)
	}
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return result, err
	}
	failure := nonFiniteResult(d)
	if failure == nil {
		if d = d.Sorted(); !a.symmetric && !slices.Equal(d.Values, r.Values) {
			a.warn("the result's values were not in falling order; they were sorted, with their vectors")
		}
	}
	result.wait = func() (*machine.Decomposition, error) { return d, failure }
	return result, nil
}

// resultVectors returns at least count vectors of the given length as columns.
func resultVectors(name string, x mat.Matrix, inRows bool, length, count int) (*mat.Dense, error) {
	if dense, ok := x.(*mat.Dense); x == nil || ok && dense == nil {
		return nil, nil
	}
	rows, cols := x.Dims()
	want, lines := fmt.Sprintf("%d×%d", length, count), "columns"
	if inRows {
		x, want, lines = x.T(), fmt.Sprintf("%d×%d", count, length), "rows"
	}
	fits := func(r, c int) bool { return r == length && count <= c && c <= length }
	switch r, c := x.Dims(); {
	case fits(r, c):
		return mat.DenseCopyOf(x), nil
	case fits(c, r):
		return nil, fmt.Errorf("the result's %s is %d×%d and looks transposed: it must have the vectors as %s, %s", name, rows, cols, lines, want)
	}
	return nil, fmt.Errorf("the result's %s is %d×%d, but %d values of this input need %s; is it the result for this input?", name, rows, cols, count, want)
}

func nonFiniteResult(d *machine.Decomposition) error {
	if _, j, found := machine.FirstNonFinite(mat.NewDense(1, len(d.Values), d.Values)); found {
		return fmt.Errorf("value %d is %v", j+1, d.Values[j])
	}
	for _, x := range []*mat.Dense{d.Left, d.Right} {
		if x == nil {
			continue
		}
		if i, j, found := machine.FirstNonFinite(x); found {
			return fmt.Errorf("entry %d of vector %d is %v", i+1, j+1, x.At(i, j))
		}
	}
	return nil
}

func (a *spectralAudit) notChecked(m *measurement) (list []string) {
	for _, side := range m.truth.Sides() {
		if m.vectors(side) == nil {
			list = append(list, vectorName(m.truth, side)+"s")
		}
	}
	if have, all := len(m.Values), len(m.truth.Values); have+1 == all {
		list = append(list, fmt.Sprintf("component %d", all))
	} else if have < all {
		list = append(list, fmt.Sprintf("components %d to %d", have+1, all))
	}
	return list
}

// checkResult warns if the result is far off in a way that a mix-up explains.
func (a *spectralAudit) checkResult(ctx context.Context, measured []*measurement) {
	if a.options.Result == nil || measured[0].failure != nil {
		return
	}
	m, r := measured[0], a.found.Routes[0]
	gross := Number(max(1e-3/m.precision.Epsilon(), 30))
	if r.BackwardError < gross && !(r.Orthogonality > gross) || a.warnOfOtherValues(m) || a.warnOfTransposes(ctx, m) {
		return
	}
	if r.TrustedComponents == 0 {
		return
	}
	// Only a defect that the trusted components' own errors cannot explain is a mix-up.
	trusted := measurement{attempt: m.attempt, truth: m.truth, Decomposition: m.Leading(r.TrustedComponents)}
	backward, orthogonality := trusted.estimateStability(ctx)
	if limit := max(gross, Number(10*math.Pow(10, -a.options.TrustDigits)/m.precision.Epsilon())); backward > limit || orthogonality > limit {
		a.warn("the result's trusted vectors point the right way but do not make a decomposition: check that they are orthonormal, and that each pair has matching signs. Only the backward error shows this")
	}
}

func (a *spectralAudit) warnOfOtherValues(m *measurement) bool {
	misfit := func(convert func(float64) float64) (worst float64) {
		for j, v := range m.Values {
			worst = max(worst, math.Abs(v-convert(m.truth.Values[j].Float64())))
		}
		return worst / math.Abs(convert(m.truth.Norm().Float64()))
	}
	n := float64(a.found.Input.Rows)
	type mixUp struct {
		looksLike string
		convert   func(float64) float64
	}
	mixUps := []mixUp{
		{"eigenvalues of the Gram matrix, σ², not singular values: pass their square roots", func(x float64) float64 { return x * x }},
		{"eigenvalues of the covariance, σ²/(n−1), not singular values: pass √(λ·(n−1))", func(x float64) float64 { return x * x / (n - 1) }},
		{"eigenvalues of the covariance, σ²/n, not singular values: pass √(λ·n)", func(x float64) float64 { return x * x / n }},
	}
	if a.symmetric {
		mixUps = []mixUp{
			{"singular values, √λ, not eigenvalues: pass their squares", func(x float64) float64 { return math.Sqrt(max(x, 0)) }},
			{"eigenvalues divided by the number of rows: multiply them by it", func(x float64) float64 { return x / n }},
		}
	}
	asGiven := misfit(func(x float64) float64 { return x })
	for _, mixUp := range mixUps {
		if misfit(mixUp.convert) < min(asGiven/30, 1e-5+4*m.precision.Epsilon()) {
			a.warn("the result's values look like %s", mixUp.looksLike)
			return true
		}
	}
	return false
}

// warnOfTransposes tries each square set of vectors the other way round.
func (a *spectralAudit) warnOfTransposes(ctx context.Context, m *measurement) (warned bool) {
	given := a.options.Result
	asGiven := a.found.Routes[0].BackwardError
	for _, side := range m.truth.Sides() {
		x := m.vectors(side)
		if x == nil || x.RawMatrix().Rows != x.RawMatrix().Cols {
			continue
		}
		swapped, advice := *given, "U looks transposed: it must have the vectors as columns"
		switch {
		case a.symmetric:
			swapped.U, advice = given.U.T(), "eigenvectors look transposed: they must be columns"
		case side == truth.Left:
			swapped.U = given.U.T()
		default:
			swapped.Vh, advice = given.Vh.T(), "Vh looks transposed: it must have the vectors as rows, so pass V.T"
		}
		trial := spectralAudit{spectralProblem: a.spectralProblem, found: &Spectrum{}, options: SpectrumOptions{Result: &swapped}}
		attempt, _ := trial.resultAttempt(m.truth.Source.Rows, m.truth.Source.Cols)
		other := measurement{attempt: attempt, truth: m.truth}
		other.Decomposition, _ = attempt.wait()
		if backward, _ := other.estimateStability(ctx); backward < asGiven/30 {
			a.warn("the result's %s", advice)
			warned = true
		}
	}
	return warned
}
