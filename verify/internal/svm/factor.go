package svm

import "slices"

// factor is A = LDLᵀ for a definite matrix that gains and loses a row and column
// at a time, each in O(k²).
type factor[T any] struct {
	numbers[T]
	lower  [][]T // row i of L, without its unit diagonal
	pivots []T   // D
	ones   []T   // L⁻¹1
}

// extension describes A bordered by a column a and a diagonal entry.
type extension[T any] struct {
	row   []T // the new row of L
	pivot T
	// u and shift solve Au = a + shift·1 with Σu = 1, and curvature is the
	// bordered matrix's quadratic form at (−u, 1).
	u                []T
	shift, curvature T
}

func (f *factor[T]) extend(column []T, diagonal T) extension[T] {
	k := len(column)
	solved := make([]T, k)     // L⁻¹a
	row := make([]T, k)        // D⁻¹L⁻¹a
	scaledOnes := make([]T, k) // D⁻¹L⁻¹1
	for i := range k {
		solved[i] = f.sub(column[i], f.dot(f.lower[i], solved[:i]))
		row[i] = f.div(solved[i], f.pivots[i])
		scaledOnes[i] = f.div(f.ones[i], f.pivots[i])
	}
	e := extension[T]{row: row, pivot: f.sub(diagonal, f.dot(solved, row)), u: slices.Clone(row)}
	missing := f.sub(f.one, f.dot(f.ones, row))
	e.shift = f.div(missing, f.dot(f.ones, scaledOnes))
	e.curvature = f.add(e.pivot, f.mul(e.shift, missing))
	f.addScaled(e.u, e.shift, scaledOnes)
	for i := k - 1; i > 0; i-- {
		f.addScaled(e.u, f.neg(e.u[i]), f.lower[i])
	}
	return e
}

func (f *factor[T]) append(row []T, pivot T) {
	f.lower = append(f.lower, row)
	f.pivots = append(f.pivots, pivot)
	f.ones = append(f.ones, f.sub(f.one, f.dot(row, f.ones)))
}

// remove takes out row and column j. What they held of the later rows comes back
// as a positive rank-one update (Gill, Golub, Murray and Saunders's method C1).
func (f *factor[T]) remove(j int) {
	lower, pivots := slices.Clone(f.lower[j+1:]), slices.Clone(f.pivots[j+1:])
	weight := f.pivots[j]
	f.lower = f.lower[:j]
	f.pivots = f.pivots[:j]
	f.ones = f.ones[:j]
	var negated, gains []T
	for r, row := range lower {
		w := row[j]
		row = slices.Delete(row, j, j+1)
		for c := range r {
			w = f.add(w, f.mul(negated[c], row[j+c]))
			row[j+c] = f.add(row[j+c], f.mul(gains[c], w))
		}
		weighted := f.mul(weight, w)
		pivot := f.add(pivots[r], f.mul(weighted, w))
		negated = append(negated, f.neg(w))
		gains = append(gains, f.div(weighted, pivot))
		weight = f.div(f.mul(weight, pivots[r]), pivot)
		f.append(row, pivot)
	}
}
