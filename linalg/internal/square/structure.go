package square

// What the zeros and the lowest bits of a matrix prove.

import (
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// set holds small numbers, one in each bit.
type set []uint64

func newSet(n int) set       { return make(set, (n+63)/64) }
func (s set) add(k int)      { s[k/64] |= 1 << (k % 64) }
func (s set) has(k int) bool { return s[k/64]>>(k%64)&1 != 0 }

func (s set) include(t set) {
	for k, word := range t {
		s[k] |= word
	}
}

func (s set) meets(t set) bool {
	for k, word := range t {
		if s[k]&word != 0 {
			return true
		}
	}
	return false
}

// structure pairs each unknown with an equation, and has the unknowns that each one
// depends on through its equation, directly or not. The equations of such a set have
// no other unknowns, so they are a diagonal block of a block triangular matrix.
type structure struct {
	rowOf []int
	reach []set
}

func newStructure(m *fixed.Matrix, f Form, rowOf []int) structure {
	n := len(rowOf)
	s := structure{rowOf, make([]set, n)}
	for unknown, row := range rowOf {
		s.reach[unknown] = newSet(n)
		for j := range n {
			if f.extent(m, row, j*int(f)).nonzero {
				s.reach[unknown].add(j)
			}
		}
	}
	for via := range n { // Warshall's closure
		for _, reach := range s.reach {
			if reach.has(via) {
				reach.include(s.reach[via])
			}
		}
	}
	return s
}

// zeros lists, row by row, which entries of the solution depend on no right-hand side
// but 0. They are zero, since their block of an invertible matrix is invertible.
func (s structure) zeros(b *fixed.Matrix, f Form) []bool {
	_, cols := b.Dims()
	zero := make([]bool, len(s.rowOf)*cols)
	for j := range cols {
		driven := newSet(len(s.rowOf))
		for unknown, row := range s.rowOf {
			if f.extent(b, row, j).nonzero {
				driven.add(unknown)
			}
		}
		for i, reach := range s.reach {
			zero[i*cols+j] = !reach.meets(driven)
		}
	}
	return zero
}

// lattice says that entry (i, j) of a matrix is a multiple of 2^(rows[i] + cols[j]).
// So a minor is a multiple of two to the sum over its rows and columns.
type lattice struct{ rows, cols []int }

// newLattice describes the entries that count. Each row and column must have one
// that is not zero.
func newLattice(m *fixed.Matrix, f Form, counts func(i, j int) bool) lattice {
	side, _ := m.Dims()
	n := side / int(f)
	l := lattice{slices.Repeat([]int{math.MaxInt}, n), slices.Repeat([]int{math.MaxInt}, n)}
	row := make([]extent, n)
	for i := range n {
		for j := range row {
			row[j] = f.extent(m, i, j*int(f))
			row[j].nonzero = row[j].nonzero && counts(i, j)
			if row[j].nonzero {
				l.rows[i] = min(l.rows[i], row[j].bottom)
			}
		}
		for j, e := range row {
			if e.nonzero {
				l.cols[j] = min(l.cols[j], e.bottom-l.rows[i])
			}
		}
	}
	return l
}

func everyEntry(int, int) bool { return true }

// unit is the exponent of a power of two that divides the determinant.
func (l lattice) unit() int { return sum(l.rows) + sum(l.cols) }

func sum(terms []int) (total int) {
	for _, x := range terms {
		total += x
	}
	return total
}

// determinantUnit is lattice.unit for the diagonal blocks, which alone make the determinant.
func (s structure) determinantUnit(m *fixed.Matrix, f Form) int {
	unknownOf := make([]int, len(s.rowOf))
	for unknown, row := range s.rowOf {
		unknownOf[row] = unknown
	}
	return newLattice(m, f, func(i, j int) bool { return s.reach[j].has(unknownOf[i]) }).unit()
}

// choleskyZeros lists, row by row, the entries of the Cholesky factor that no product
// in the elimination can fill.
func choleskyZeros(m *fixed.Matrix, f Form) []bool {
	side, _ := m.Dims()
	n := side / int(f)
	zero, rows := slices.Repeat([]bool{true}, n*n), make([]set, n)
	for i := range rows {
		rows[i] = newSet(n)
		for j := range i + 1 {
			if f.extent(m, i, j*int(f)).nonzero || rows[i].meets(rows[j]) {
				rows[i].add(j)
				zero[i*n+j] = false
			}
		}
	}
	return zero
}
