package main

// Complex matrices and pencils.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

func (s *spectrumAudit) readMass(ctx context.Context, c *call) error {
	mass, err := s.readOther(ctx, c, "mass", s.massPath)
	s.spectrum.Mass = optional(mass)
	return err
}

// generalFactor is how many times the memory of a real, ordinary problem the audit takes.
func (s *spectrumAudit) generalFactor(data mat.Matrix) float64 {
	const forRealForm, forMass = 3, 2
	factor := 1.0
	first, _ := data.(verify.Data)
	mass, _ := s.spectrum.Mass.(*verify.Data)
	if mass != nil {
		factor *= forMass
	}
	if first.Imag != nil || mass != nil && mass.Imag != nil {
		factor *= forRealForm
	}
	return factor
}

// complexDecomposition is decomposition, with the imaginary parts of the vectors.
func (s *spectrumAudit) complexDecomposition(own *ownResult, rows, cols int) (*verify.Result, error) {
	result, err := s.decomposition(own, rows, cols)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkRealValues(own, "S"), s.checkRealValues(own, "eigenvalues")); err != nil {
		return nil, err
	}
	// An array that was transposed is conjugated too if it is V, as in MATLAB's A = U·S·V'.
	withImag := func(real mat.Matrix, name string, transposed bool, sign float64) mat.Matrix {
		d := own.data(name)
		if d == nil || d.Imag == nil {
			return real
		}
		if !transposed {
			return d
		}
		var imag mat.Dense
		imag.Scale(sign, d.Imag.T())
		return verify.Data{Dense: mat.DenseCopyOf(d.T()), Imag: &imag}
	}
	for _, name := range []string{"U", "eigenvectors"} {
		shape := own.arrays[name].Shape
		result.U = withImag(result.U, name, len(shape) == 2 && shape[0] == 1 && shape[1] == rows, 1)
	}
	if right, has := own.arrays["Vh"]; has {
		sign := -1.0
		if len(right.Shape) < 2 && !strings.EqualFold(right.Name, "V") { // one row of Vh
			sign = 1
		}
		result.Vh = withImag(result.Vh, "Vh", holdsColumns(right, cols), sign)
	}
	return result, nil
}

// checkRealValues accepts the imaginary parts that a solver for general matrices leaves.
func (s *spectrumAudit) checkRealValues(own *ownResult, name string) error {
	values := own.arrays[name]
	if values.Imag == nil {
		return nil
	}
	imag := floats.Norm(values.Imag, math.Inf(1))
	if !(imag <= math.Sqrt(own.precision.Epsilon())*floats.Norm(values.Data, math.Inf(1))) {
		return fmt.Errorf("--result: %s has imaginary parts of up to %.2g, but the true values are real; "+
			"is it the result for this input?", describeArray(values), imag)
	}
	s.warn("the result's values have imaginary parts of up to %.2g, which were not judged; eigh gives none", imag)
	return nil
}
