package krylov

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
)

// Shifted is a set of systems z·(μ − M) = r on the complement of some eigenvectors,
// where each μ − M is definite.
type Shifted struct {
	Apply Apply
	// Known has those eigenvectors as rows.
	Known dense.Matrix
	// Shifts has the μ of each system.
	Shifts []float64
	// Factors has for each system nil, or an L with L·Lᵀ like ±(μ − M).
	Factors []*dense.Matrix
}

// Solve returns the z for each row of r, which it spoils, by conjugate gradients.
// It stops at a residual of the given share of r.
func (s Shifted) Solve(ctx context.Context, r dense.Matrix, share float64) dense.Matrix {
	const mostSteps = 500
	Project(ctx, r, s.Known)
	z, directions := dense.New(r.Rows, r.Cols), dense.New(r.Rows, r.Cols)
	first, energies := r.RowNorms(), make([]float64, r.Rows)
	for step := 0; step < mostSteps && ctx.Err() == nil; step++ {
		var open []int
		for j, norm := range r.RowNorms() {
			if norm > share*first[j] && norm > 2*dense.Tiny {
				open = append(open, j)
			}
		}
		if len(open) == 0 {
			break
		}
		guesses := s.precondition(ctx, r, open)
		for k, j := range open {
			energy := dense.Dot(guesses.Row(k), r.Row(j))
			if step > 0 {
				floats.Scale(energy/energies[j], directions.Row(j))
			}
			floats.Add(directions.Row(j), guesses.Row(k))
			energies[j] = energy
		}
		images := s.Apply(directions.Pick(open))
		for k, j := range open {
			floats.Scale(-1, images.Row(k))
			dense.AddScaled(images.Row(k), s.Shifts[j], directions.Row(j))
		}
		Project(ctx, images, s.Known)
		for k, j := range open {
			length := energies[j] / dense.Dot(directions.Row(j), images.Row(k))
			dense.AddScaled(z.Row(j), length, directions.Row(j))
			dense.AddScaled(r.Row(j), -length, images.Row(k))
		}
	}
	return z
}

// precondition returns the listed rows of r, each divided by its L·Lᵀ.
func (s Shifted) precondition(ctx context.Context, r dense.Matrix, rows []int) dense.Matrix {
	x := r.Pick(rows).Clone()
	sharing := map[*dense.Matrix][]int{}
	for k, j := range rows {
		if l := s.Factors[j]; l != nil {
			sharing[l] = append(sharing[l], k)
		}
	}
	for l, list := range sharing {
		part := x.Pick(list)
		dense.Solve(ctx, part, l.T())
		dense.Solve(ctx, part, *l)
		for i, k := range list {
			copy(x.Row(k), part.Row(i))
		}
	}
	Project(ctx, x, s.Known)
	return x
}
