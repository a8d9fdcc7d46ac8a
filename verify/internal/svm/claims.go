package svm

import (
	"math/big"

	"github.com/truedigits/truedigits/verify/internal/certify"
)

// Claims returns the optimum for a certificate. Its bounds are stated as C = 1 times a
// weight for each point; a caller that knows their factors may state those instead.
func (r *Reference) Claims(digits int) certify.Optimum {
	o := certify.Optimum{
		X: r.Problem.X, Y: r.Problem.Y, Kernel: r.Problem.Kernel,
		Bounds: r.Problem.Costs, PointWeights: r.Problem.Costs,
		Alpha:     certify.Array{Truths: r.Alpha},
		Bias:      certify.Array{Truths: []ball{r.Bias}},
		Objective: certify.Array{Truths: []ball{r.Objective}},
		Weights:   certify.Array{Truths: r.Weights},
		Decisions: r.Decisions, Digits: digits, Bits: r.Bits,
	}
	if o.Bounds != nil {
		o.C = big.NewRat(1, 1)
	}
	return o
}
