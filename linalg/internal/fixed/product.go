package fixed

import (
	"context"
	"math/big"
	"math/bits"
	"sync"

	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// The product follows Ozaki's second scheme. Entries are cut into 21-bit slices
// and reduced modulo primes just below 2²²; the matrices are multiplied modulo
// each prime; and the Chinese remainder theorem gives back the exact integers.
// All three steps are matrix products on the one kernel, and the cost of the
// middle one grows only linearly with the digits.

const (
	// A task is a block of the result this many rows and columns in size,
	// a multiple of both sides of a tile.
	blockSide = 48
	// residueBudget is how many residues of one small operand are held at a time.
	residueBudget = 1 << 23
)

// productSize bounds the size of a dot product of a row of x with one of y.
func productSize(x, y *Matrix) int { return x.size + y.size + bits.Len(uint(x.cols)) }

// Dots returns x·yᵀ, and whether it was rounded. It takes half the time if x and
// y are the same pointer. If ctx is cancelled the result means nothing.
func Dots(ctx context.Context, x, y *Matrix, unit int) (z *Matrix, rounded bool) {
	if x.cols != y.cols {
		panic("fixed: shapes differ")
	}
	if x.IsZero() || y.IsZero() {
		return Zero(x.rows, y.rows), false
	}
	p := product{symmetric: x == y, x: x.Round(Exact), y: y.Round(Exact)}
	exactUnit, size := p.x.exp+p.y.exp, productSize(p.x, p.y)
	unit = max(unit, exactUnit)
	partUnit := unit
	if x.cols > maxTerms { // parts are added, so they must be exact
		partUnit = exactUnit
	}
	p.z = allocate(x.rows, y.rows, exactUnit+size-partUnit+1, partUnit)
	if moduliFor(size) > maxModuli || x.rows*y.rows*x.cols < 256 {
		p.bySchoolbook(ctx)
	} else {
		p.byResidues(ctx)
	}
	if p.symmetric {
		for i := range x.rows {
			for j := range i {
				copy(p.z.at(j, i), p.z.at(i, j))
			}
		}
	}
	if z = p.z.measure(); partUnit != unit {
		z = z.Round(unit)
	}
	return z, unit > exactUnit
}

// product adds x·yᵀ to z; if it is symmetric, at least its lower triangle.
type product struct {
	x, y, z   *Matrix
	symmetric bool
}

// bySchoolbook suits tiny matrices, and entries too long for the tables.
func (p product) bySchoolbook(ctx context.Context) {
	x, y := p.x, p.y
	parallel.Ranges(x.rows*y.rows, x.cols*(50+x.width*y.width), func(from, to int) {
		var sum, term, a, b big.Int
		exact := make(integer, wordsFor(productSize(x, y)))
		for q := from; q < to && ctx.Err() == nil; q++ {
			i, j := q/y.rows, q%y.rows
			sum.SetInt64(0)
			for k := range x.cols {
				sum.Add(&sum, term.Mul(x.Int(&a, i, k), y.Int(&b, j, k)))
			}
			exact.setInt(&sum)
			p.z.at(i, j).addShifted(exact, p.z.exp-x.exp-y.exp, 0)
		}
	})
}

func (p product) byResidues(ctx context.Context) {
	left, right := buffers.Get().(*residues), buffers.Get().(*residues)
	defer buffers.Put(left)
	defer buffers.Put(right)
	for k := 0; k < p.x.cols; k += maxTerms {
		end := min(k+maxTerms, p.x.cols)
		x, y := p.x.T().view(k, end).T(), p.y.T().view(k, end).T()
		b := basisOf(moduliFor(productSize(x, y)))
		budget := max(residueBudget, 8*min(x.rows, y.rows)*x.cols) // or large operands are reduced too often
		step := max(1, budget/(blockSide*x.cols*len(b.groups)*tile.Rows)) * blockSide
		for i := 0; i < x.rows && ctx.Err() == nil; i += step {
			rows := min(step, x.rows-i)
			left.set(ctx, x.view(i, i+rows), tile.Rows, b, b.weighted)
			for j := 0; j < y.rows && !(p.symmetric && j > i); j += step {
				cols := min(step, y.rows-j)
				right.set(ctx, y.view(j, j+cols), tile.Cols, b, b.powers)
				section{
					basis: b, left: left, right: right, lower: p.symmetric && i == j,
					z: p.z.view(i, i+rows).T().view(j, j+cols).T(), shift: p.z.exp - x.exp - y.exp,
				}.multiply(ctx)
			}
		}
	}
}

// section is a part of a product whose operands are at hand as residues.
type section struct {
	*basis
	left, right *residues
	z           *Matrix
	shift       int
	lower       bool // only the lower triangle is wanted
}

// tileStores keeps the workers' finished tiles between tasks.
var tileStores = sync.Pool{New: func() any { return new([]float64) }}

func (s section) multiply(ctx context.Context) {
	across := panels(s.z.cols, blockSide)
	cost := min(s.z.rows, blockSide) * min(s.z.cols, blockSide) * s.count * (2 + s.left.terms/24)
	parallel.Ranges(panels(s.z.rows, blockSide)*across, cost, func(from, to int) {
		store := tileStores.Get().(*[]float64)
		defer tileStores.Put(store)
		r := newRebuilder(s.basis)
		for task := from; task < to && ctx.Err() == nil; task++ {
			corners := s.corners(task/across*blockSide, task%across*blockSide)
			*store = grow(*store, len(corners)*s.count*tile.Rows*tile.Cols)
			s.multiplyTiles(corners, *store)
			s.rebuildTiles(corners, *store, r)
		}
	})
}

type corner struct{ row, col int }

// corners lists the wanted tiles of the block that begins at (row, col).
func (s section) corners(row, col int) []corner {
	list := make([]corner, 0, blockSide*blockSide/(tile.Rows*tile.Cols))
	for j := col; j < min(col+blockSide, s.z.cols); j += tile.Cols {
		for i := row; i < min(row+blockSide, s.z.rows); i += tile.Rows {
			if !s.lower || j < i+tile.Rows {
				list = append(list, corner{i, j})
			}
		}
	}
	return list
}

// multiplyTiles fills store, in the order tile, row, prime, column.
func (s section) multiplyTiles(corners []corner, store []float64) {
	if len(corners) == 0 {
		return
	}
	stride, ahead := s.count*tile.Cols, s.pieces(corners[0], corners[len(corners)-1])
	for prime := range s.count {
		var moduli tile.Moduli
		for i := range moduli {
			moduli[i] = s.groups[prime/tile.Rows][prime%tile.Rows]
		}
		for t, c := range corners {
			a, b := s.left.at(c.row/tile.Rows, prime), s.right.at(c.col/tile.Cols, prime)
			tile.Product(s.left.terms, a, b, store[t*tile.Rows*stride+prime*tile.Cols:], stride, &moduli,
				ahead[t%len(ahead)].at(min(prime+1, s.count-1)))
		}
	}
}

// piece is as much of a panel as one tile has time to fetch for the next prime.
type piece struct {
	operand       *residues
	panel, offset int
}

func (p piece) at(prime int) *float64 { return &p.operand.at(p.panel, prime)[p.offset] }

// pieces cuts up the panels of a block. A whole block has one piece for each tile.
func (s section) pieces(first, last corner) []piece {
	list := make([]piece, 0, blockSide)
	add := func(operand *residues, from, to int) {
		for panel := from; panel <= to; panel++ {
			for offset := 0; offset < operand.plane; offset += 2 * operand.terms {
				list = append(list, piece{operand, panel, offset})
			}
		}
	}
	add(s.left, first.row/tile.Rows, last.row/tile.Rows)
	add(s.right, first.col/tile.Cols, last.col/tile.Cols)
	return list
}

func (s section) rebuildTiles(corners []corner, store []float64, r rebuilder) {
	for t, c := range corners {
		for i := range min(tile.Rows, s.z.rows-c.row) {
			r.load(store[(t*tile.Rows+i)*s.count*tile.Cols:])
			for j := range min(tile.Cols, s.z.cols-c.col) {
				s.z.at(c.row+i, c.col+j).addShifted(r.integer(j), s.shift, 0)
			}
		}
	}
}
