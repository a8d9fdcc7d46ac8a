package svm

import (
	"context"
	"errors"
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Direct solves the KKT system of the true partition by LU in float64, with the kernel
// matrix in the given format. No solver that starts from that matrix is told more.
func (r *Reference) Direct(ctx context.Context, format machine.Format) (Model, error) {
	p, places := r.Problem, r.optimum.places
	k := p.machineKernel(ctx, format)
	costs := p.FloatCosts()
	beta := make([]float64, len(p.Y))
	pointOf := make([]int, len(places))
	for i, v := range r.variableOf {
		pointOf[v] = i
		if places[v] == capped {
			beta[i] = costs[i] * float64(p.Y[i])
		}
	}
	m := Model{Alpha: mapped(beta, math.Abs)}

	inner := picked(pointOf, where(places, free))
	needed := inner
	if len(inner) == 0 {
		needed = upTo(len(beta))
	}
	var marginBias []float64
	var block [][]float64
	for _, i := range needed {
		row := k.row(ctx, i)
		if !machine.AllFinite(row) {
			return m, errKernelOverflow
		}
		marginBias = append(marginBias, float64(p.Y[i])-floats.Dot(row, beta))
		block = append(block, picked(row, inner))
	}
	if len(inner) == 0 {
		m.Bias = UsualBias(p.Y, costs, m.Alpha, marginBias)
		return m, m.checkFinite()
	}
	solution, err := solveFloats(block, append(marginBias, -floats.Sum(beta)))
	if err != nil {
		return m, err
	}
	freeBeta := make([]float64, len(places))
	for row, i := range inner {
		freeBeta[r.variableOf[i]] = solution[row]
	}
	for i, v := range r.variableOf {
		parts, _ := new(big.Rat).Inv(r.share(i)).Float64()
		m.Alpha[i] += freeBeta[v] * float64(p.Y[i]) / parts
	}
	m.Bias = solution[len(inner)]
	return m, m.checkFinite()
}

// solveFloats solves [K 1; 1 0]·x = right.
func solveFloats(k [][]float64, right []float64) ([]float64, error) {
	n := len(k)
	system := mat.NewDense(n+1, n+1, nil)
	for i, row := range k {
		system.SetRow(i, append(row, 1))
		system.Set(n, i, 1)
	}
	var lu mat.LU
	lu.Factorize(system)
	if logDet, _ := lu.LogDet(); math.IsInf(logDet, -1) {
		return nil, errors.New("the rounded KKT matrix is singular")
	}
	// Its only complaint now is the condition number, and the error is measured anyway.
	solution := mat.NewVecDense(n+1, nil)
	_ = lu.SolveVecTo(solution, false, mat.NewVecDense(n+1, right))
	return solution.RawVector().Data, nil
}
