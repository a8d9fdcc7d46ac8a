package refine

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// panelWidth pivots are taken one by one, and then applied by products. It
	// balances the work in big.Int against that of converting for each product.
	panelWidth = 48
	// growthBits bounds a multiplier, which only an indefinite matrix can take above 1.
	growthBits = 8
)

// elimination is a pivoted LDLᵀ factorisation in the making, as N·A·Nᵀ = D with
// N = L⁻¹. Its pivots fall about as the eigenvalues do, and N is well-conditioned.
type elimination struct {
	bits int // of N; the matrix is rounded to as many
	// floor is the exponent below which a pivot is lost in rounding errors.
	floor int
	// order lists the indices: those of the pivots, and then those that are left.
	order  []int
	pivots []*big.Float
	// done has the rows of N for the pivots of each panel, as far as its last column.
	done []*fixed.Matrix
	// schur is what is left of the matrix. The columns of mixed are the rows of N
	// for it, without the identity that ends them.
	schur, mixed *fixed.Matrix
	unit         int
}

// eliminate takes at most the given number of pivots of a matrix of norm below
// 2^scale, until they are lost in rounding or too small for their columns.
func eliminate(ctx context.Context, a *fixed.Matrix, scale, bits, most int) *elimination {
	n, _ := a.Dims()
	const lostBits = 24 // to the rounding of n² entries, and to growth
	e := &elimination{bits: bits, floor: scale - bits + lostBits, unit: scale - bits, mixed: fixed.Zero(0, n)}
	e.schur = a.Round(e.unit)
	for i := range n {
		e.order = append(e.order, i)
	}
	for len(e.pivots) < most && ctx.Err() == nil {
		p := e.takePanel(min(panelWidth, most-len(e.pivots)))
		if len(p.chosen) == 0 {
			break
		}
		e.apply(ctx, p)
	}
	return e
}

// panel is some pivots of the Schur complement with their columns, as integers.
type panel struct {
	chosen []int
	// columns[k][i] is entry i of pivot k's column, in the complement's unit, and
	// multipliers[k][i] is that over the pivot, times 2^fraction.
	columns, multipliers [][]big.Int
	fraction             int
}

func (e *elimination) takePanel(width int) *panel {
	m, _ := e.schur.Dims()
	p := &panel{fraction: e.schur.Top() - e.unit + growthBits}
	// The complement may be stored in a coarser unit, or one a little finer.
	entry := func(z *big.Int, i, j int) *big.Int { return shift(e.schur.Int(z, i, j), e.schur.Unit()-e.unit) }
	diagonal := make([]big.Int, m) // 0 once it is chosen
	for i := range diagonal {
		entry(&diagonal[i], i, i)
	}
	for len(p.chosen) < width {
		next := 0
		for i := range diagonal {
			if diagonal[i].CmpAbs(&diagonal[next]) > 0 {
				next = i
			}
		}
		pivot := new(big.Int).Set(&diagonal[next])
		// After a chasm, a new panel works in fewer bits.
		if size := pivot.BitLen(); e.unit+size <= e.floor || len(p.chosen) > 0 && 2*size < p.fraction {
			break
		}
		column := p.column(m, next, entry)
		if slices.ContainsFunc(column, func(x big.Int) bool { return x.BitLen() > pivot.BitLen()+growthBits }) {
			break
		}
		p.add(next, pivot, column, diagonal)
		value := new(big.Float).SetInt(pivot)
		e.pivots = append(e.pivots, value.SetMantExp(value, e.unit))
	}
	return p
}

// shift multiplies z by 2^exp, rounding down.
func shift(z *big.Int, exp int) *big.Int {
	if exp < 0 {
		return z.Rsh(z, uint(-exp))
	}
	return z.Lsh(z, uint(exp))
}

// productCost estimates the nanoseconds of one product of the panel's integers.
func (p *panel) productCost() int { return 30 + p.fraction*p.fraction/8192 }

// column returns column j of what the panel's pivots leave of the complement.
func (p *panel) column(m, j int, entry func(z *big.Int, i, j int) *big.Int) []big.Int {
	column := make([]big.Int, m)
	parallel.Ranges(m, (1+len(p.chosen))*p.productCost(), func(from, to int) {
		var sum, term big.Int
		for i := from; i < to; i++ {
			if slices.Contains(p.chosen, i) {
				continue
			}
			sum.SetInt64(0)
			for k := range p.chosen {
				sum.Add(&sum, term.Mul(&p.multipliers[k][i], &p.columns[k][j]))
			}
			column[i].Sub(entry(&term, j, i), shift(&sum, -p.fraction))
		}
	})
	return column
}

// add takes a pivot, and brings the diagonal up to date.
func (p *panel) add(index int, pivot *big.Int, column, diagonal []big.Int) {
	guard := pivot.BitLen() + growthBits
	reciprocal := shift(big.NewInt(1), p.fraction+guard)
	reciprocal.Quo(reciprocal, pivot)
	multipliers := make([]big.Int, len(column))
	parallel.Ranges(len(column), 2*p.productCost(), func(from, to int) {
		var term big.Int
		for i := from; i < to; i++ {
			multipliers[i].Set(shift(term.Mul(&column[i], reciprocal), -guard))
			diagonal[i].Sub(&diagonal[i], shift(term.Mul(&multipliers[i], &column[i]), -p.fraction))
		}
	})
	diagonal[index].SetInt64(0)
	p.chosen = append(p.chosen, index)
	p.columns = append(p.columns, column)
	p.multipliers = append(p.multipliers, multipliers)
}

// inverse returns the inverse of the unit triangle of the panel's own multipliers.
func (p *panel) inverse() *fixed.Matrix {
	width := len(p.chosen)
	columns := make([][]big.Int, width)
	parallel.Each(width, width*width/6*p.productCost(), func(j int) {
		column := make([]big.Int, width)
		shift(column[j].SetInt64(1), p.fraction)
		var term big.Int
		for i := j + 1; i < width; i++ {
			for k := j; k < i; k++ {
				column[i].Sub(&column[i], term.Mul(&p.multipliers[k][p.chosen[i]], &column[k]))
			}
			shift(&column[i], -p.fraction)
		}
		columns[j] = column
	})
	return fromColumns(columns, -p.fraction)
}

// fromColumns returns the matrix of the integers times 2^unit.
func fromColumns(columns [][]big.Int, unit int) *fixed.Matrix {
	size := 0
	for _, column := range columns {
		for i := range column {
			size = max(size, column[i].BitLen())
		}
	}
	return fixed.FromInts(len(columns[0]), len(columns), unit+size, unit, func(z *big.Int, _ *fixed.Scratch, i, j int) {
		z.Set(&columns[j][i])
	})
}

// apply finishes the rows of N for a panel's pivots, and takes them out of the rest.
func (e *elimination) apply(ctx context.Context, p *panel) {
	m, _ := e.schur.Dims()
	var rest []int
	for i := range m {
		if !slices.Contains(p.chosen, i) {
			rest = append(rest, i)
		}
	}
	left := e.order[len(e.order)-m:]
	before := slices.Clone(left)
	for k, i := range slices.Concat(p.chosen, rest) {
		left[k] = before[i]
	}

	multipliers := fromColumns(p.multipliers, -p.fraction).Rows(rest)
	columns := fromColumns(p.columns, e.unit).Rows(rest)
	e.schur = fixed.Sub(e.schur.Rows(rest).T().Rows(rest), approxDots(ctx, multipliers, columns, e.unit))

	inverse := p.inverse()
	earlier := approxDots(ctx, e.mixed.T().Rows(p.chosen).T(), inverse, -e.bits)
	finished := fixed.Stack(earlier, inverse.T()) // as columns
	e.done = append(e.done, finished.T())
	padded := fixed.Stack(e.mixed.T().Rows(rest).T(), fixed.Zero(len(p.chosen), len(rest)))
	e.mixed = fixed.Sub(padded, approxDots(ctx, finished, multipliers, -e.bits))
}

// rows returns N, with its columns in the matrix's own order.
func (e *elimination) rows() *fixed.Matrix {
	n := len(e.order)
	var parts []*fixed.Matrix
	for _, part := range e.done {
		rows, cols := part.Dims()
		parts = append(parts, fixed.Stack(part.T(), fixed.Zero(n-cols, rows)).T())
	}
	parts = append(parts, fixed.Stack(e.mixed, fixed.Identity(n-len(e.pivots))).T())
	places := make([]int, n)
	for k, i := range e.order {
		places[i] = k
	}
	return fixed.Stack(parts...).T().Rows(places).T()
}
