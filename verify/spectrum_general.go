package verify

// Taking in complex matrices and pencils.

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/spectral"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// generalMatrix returns the input of any of the audits. A real matrix is taken as complex if
// the result's vectors are, since their phases are free.
func (o SpectrumOptions) generalMatrix(name spectral.Audit, a mat.Matrix) (input.Matrix, error) {
	hasMass := o.Mass != nil && name == spectral.Eig
	if hasMass {
		if _, err := checkedMatrix(o.Mass); err != nil {
			return input.Matrix{}, fmt.Errorf("the mass matrix: %w", err)
		}
	}
	data, _ := a.(Data)
	if pointer, _ := a.(*Data); pointer != nil {
		data = *pointer
	}
	isComplex := func(m mat.Matrix) bool { return matrixOf(m).Imag != nil }
	complexResult := o.Result != nil && (isComplex(o.Result.U) || isComplex(o.Result.Vh))
	if name != spectral.SVD && name != spectral.Eig || !hasMass && !complexResult && data.Imag == nil {
		return o.matrix(name, a)
	}
	m, err := checkedMatrix(a)
	if err == nil && complexResult && m.Imag == nil {
		rows, cols := m.Dims()
		m.Imag = mat.NewDense(rows, cols, nil)
	}
	return m, err
}

// addComplexVectors gives an answer the vectors of the result, which may be real.
func (r Result) addComplexVectors(q spectral.Question, a *spectral.Answer) error {
	for side, given := range [2]mat.Matrix{truth.Left: r.U, truth.Right: r.Vh} {
		x := matrixOf(given)
		if x.Dense == nil || x.IsEmpty() {
			continue
		}
		if err := x.CheckShape(); err != nil {
			return fmt.Errorf("the result: %w", err)
		}
		switch {
		case q.Symmetric():
			a.Vectors[truth.Right] = q.Vectors(x)
		case truth.Side(side) == truth.Right:
			a.Vectors[side] = q.Vectors(x.Transposed().Conjugated())
		default:
			a.Vectors[side] = q.Vectors(x)
		}
	}
	return nil
}
