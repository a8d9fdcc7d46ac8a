package square

// Scaling rows and columns by powers of two. Any scaling leaves the proofs true.

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// scaling makes every entry of a matrix at most about 1, and one in each row and
// column about 1 (Olschowka and Neumaier). That undoes any scaling of a good matrix,
// which dividing by the largest entries does not if the matrix is sparse.
type scaling struct {
	rowExps, colExps []int
	// rowOf has, for each column, a different row whose entry there is not zero.
	rowOf []int
}

// absent is the cost of a zero entry.
const absent = math.MaxInt32

// newScaling solves the assignment problem whose costs are minus the entries'
// exponents; the scaling is its dual solution. It fails if the zeros alone make the
// matrix singular.
func newScaling(ctx context.Context, m *fixed.Matrix, f Form) (s scaling, ok bool) {
	side, _ := m.Dims()
	n := side / int(f)
	s = scaling{make([]int, n), slices.Repeat([]int{absent}, n), slices.Repeat([]int{-1}, n)}
	costs := make([][]int32, n)
	const entryCost = 10
	parallel.Each(n, entryCost*n, func(i int) {
		costs[i] = slices.Repeat([]int32{absent}, n)
		for j := range n {
			if e := f.extent(m, i, j*int(f)); e.nonzero {
				costs[i][j] = int32(-e.top)
			}
		}
		s.rowExps[i] = int(slices.Min(costs[i]))
	})
	for i := range costs {
		for j, cost := range costs[i] {
			if cost != absent {
				s.colExps[j] = min(s.colExps[j], int(cost)-s.rowExps[i])
			}
		}
	}
	for i := range n {
		if ctx.Err() != nil || !s.assign(costs, i) {
			return s, false
		}
	}
	flatten(s.rowExps)
	flatten(s.colExps)
	return s, true
}

// assign gives a row a column, by the shortest path of reassignments.
func (s scaling) assign(costs [][]int32, newRow int) bool {
	const unreached = math.MaxInt
	n := len(costs)
	distance := slices.Repeat([]int{unreached}, n)
	previous, done := make([]int, n), make([]bool, n)
	row, column, sofar := newRow, -1, 0
	for row >= 0 {
		next := -1
		for j, cost := range costs[row] {
			if done[j] {
				continue
			}
			if d := sofar + int(cost) - s.rowExps[row] - s.colExps[j]; cost != absent && d < distance[j] {
				distance[j], previous[j] = d, column
			}
			if next < 0 || distance[j] < distance[next] || distance[j] == distance[next] && s.rowOf[j] < 0 {
				next = j
			}
		}
		if distance[next] == unreached {
			return false
		}
		done[next] = true
		column, row = next, s.rowOf[next]
		sofar = distance[next]
	}
	s.rowExps[newRow] += sofar
	for j := range n {
		if done[j] && j != column {
			s.rowExps[s.rowOf[j]] += sofar - distance[j]
			s.colExps[j] -= sofar - distance[j]
		}
	}
	for ; previous[column] >= 0; column = previous[column] {
		s.rowOf[column] = s.rowOf[previous[column]]
	}
	s.rowOf[column] = newRow
	return true
}

// flatten makes exponents equal if they are so close that scaling is not worth a copy.
func flatten(exps []int) {
	const worthwhile = 6
	if least := slices.Min(exps); slices.Max(exps)-least < worthwhile {
		for i := range exps {
			exps[i] = least
		}
	}
}
