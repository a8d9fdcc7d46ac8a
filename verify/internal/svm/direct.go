package svm

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Direct solves the KKT system of the true partition by LU in float64, with the
// machine's kernel matrix k. No solver that starts from k is told more than this.
func (r *Reference) Direct(k *mat.Dense) (Model, error) {
	p, places := r.problem, r.optimum.places
	c := p.Cost()
	beta, pointOf := make([]float64, len(p.Y)), make([]int, len(places))
	for i, v := range r.variableOf {
		if pointOf[v] = i; places[v] == capped {
			beta[i] = c * float64(p.Y[i])
		}
	}
	wish := make([]float64, len(beta))
	for i := range wish {
		wish[i] = float64(p.Y[i]) - floats.Dot(k.RawRowView(i), beta)
	}
	m := Model{Alpha: mapped(beta, math.Abs), Bias: p.biasFor(beta, wish)}
	if inner := picked(pointOf, where(places, free)); len(inner) > 0 {
		solution, err := solveFloats(k, inner, append(picked(wish, inner), -floats.Sum(beta)))
		if err != nil {
			return m, err
		}
		shares := map[int]float64{}
		for row, i := range inner {
			v := r.variableOf[i]
			shares[v] = solution[row] * float64(p.Y[i]) / float64(r.dual.vars[v].copies)
		}
		for i, v := range r.variableOf {
			m.Alpha[i] += shares[v]
		}
		m.Bias = solution[len(inner)]
	}
	if !m.Finite() {
		return m, errOverflow
	}
	return m, nil
}

// solveFloats solves [K 1; 1 0]·x = right on a set of points.
func solveFloats(k *mat.Dense, set []int, right []float64) ([]float64, error) {
	n := len(set)
	system := mat.NewDense(n+1, n+1, nil)
	for row, i := range set {
		system.SetRow(row, append(picked(k.RawRowView(i), set), 1))
		system.Set(n, row, 1)
	}
	if !(Model{Alpha: system.RawMatrix().Data}).Finite() {
		return nil, errOverflow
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

// Cost is C in float64, and +Inf for the hard margin.
func (p Problem) Cost() float64 {
	if p.C == nil {
		return math.Inf(1)
	}
	c, _ := p.C.Float64()
	return c
}

func (p Problem) biasFor(beta, wish []float64) float64 {
	c := p.Cost()
	low := mapped(p.Y, func(y int) float64 { return min(c*float64(y), 0) })
	high := mapped(p.Y, func(y int) float64 { return max(c*float64(y), 0) })
	return biasOf(beta, low, high, wish)
}
