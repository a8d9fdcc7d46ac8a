package trajectory

import (
	"context"
	"iter"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Design is an exact matrix Φ that is held, or else made a block at a time.
type Design struct {
	Rows, Cols  int
	denominator *big.Int
	held        *linalg.Matrix // the numerators, or nil
	generate    func(rows, cols span) *linalg.Matrix
}

// Held returns the design with the entries of m.
func Held(m exact.Matrix) Design {
	rows, cols := m.Numerators.Dims()
	return Design{Rows: rows, Cols: cols, denominator: m.Denominator, held: m.Numerators}
}

// span is the indices from ≤ i < to.
type span struct{ from, to int }

// blockEntries is the size of the blocks in which a design is read. Tests lower it.
var blockEntries = 1 << 20

// split cuts s into pieces that make blocks with the given other side.
func (s span) split(otherSide int) iter.Seq[span] {
	size := max(blockEntries/otherSide, 1)
	return func(yield func(span) bool) {
		for from := s.from; from < s.to && yield(span{from, min(from+size, s.to)}); from += size {
		}
	}
}

func (s span) size() int { return s.to - s.from }

func (s span) rowsOf(m *linalg.Matrix) *linalg.Matrix { return m.Rows(s.from, s.to) }

func (s span) colsOf(m *linalg.Matrix) *linalg.Matrix { return m.T().Rows(s.from, s.to).T() }

func (d Design) allRows() span { return span{0, d.Rows} }
func (d Design) allCols() span { return span{0, d.Cols} }

// block returns some of the numerators.
func (d Design) block(rows, cols span) *linalg.Matrix {
	if d.held != nil {
		return cols.colsOf(rows.rowsOf(d.held))
	}
	return d.generate(rows, cols)
}

// whole returns all the numerators at once.
func (d Design) whole() *linalg.Matrix { return d.block(d.allRows(), d.allCols()) }

// Floats returns Φ to within about one unit in the last place of each entry.
func (d Design) Floats(ctx context.Context) *mat.Dense {
	floats := mat.NewDense(d.Rows, d.Cols, nil)
	for rows := range d.allRows().split(d.Cols) {
		if ctx.Err() != nil {
			break
		}
		block := d.block(rows, d.allCols())
		if d.denominator.BitLen() > 1 {
			block = block.ScaleRows([]precision.Ball{reciprocal(d.denominator, 64)}, linalg.Exact)
		}
		floats.Slice(rows.from, rows.to, 0, d.Cols).(*mat.Dense).Copy(block.ApproxFloats())
	}
	return floats
}

var one = precision.FromInt64(1)

// roughBits is the precision of bounds and estimates.
const roughBits = 64

func reciprocal(n *big.Int, prec uint) precision.Ball { return one.Div(precision.FromInt(n, 0), prec) }

// accumulate returns sum + term, where a nil sum is zero.
func accumulate(sum, term *linalg.Matrix) *linalg.Matrix {
	if sum == nil {
		return term
	}
	return linalg.Add(sum, term)
}

// dot encloses the dot product of two columns.
func dot(x, y *linalg.Matrix) precision.Ball { return linalg.RowDots(x.T(), y.T())[0] }
