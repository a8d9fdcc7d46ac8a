package verify

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

type spectralAuditFunc func(context.Context, mat.Matrix, SpectrumOptions) (*Spectrum, error)
