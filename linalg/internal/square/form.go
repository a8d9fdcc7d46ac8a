package square

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Form is the side of the block that stands for one entry.
type Form int

// The forms.
const (
	Real    Form = 1
	Complex Form = 2
)

// Interleave returns the rows of re, each followed by that of im.
func Interleave(re, im *fixed.Matrix) *fixed.Matrix {
	rows, _ := re.Dims()
	order := make([]int, 2*rows)
	for i := range order {
		order[i] = i/2 + i%2*rows
	}
	return fixed.Stack(re, im).Rows(order)
}

// parts undoes Interleave, for a complex matrix.
func (f Form) parts(m *fixed.Matrix) []*fixed.Matrix {
	if f == Real {
		return []*fixed.Matrix{m}
	}
	rows, _ := m.Dims()
	var even, odd []int
	for i := 0; i < rows; i += 2 {
		even, odd = append(even, i), append(odd, i+1)
	}
	return []*fixed.Matrix{m.Rows(even), m.Rows(odd)}
}

// Expand returns the real form whose blocks have the given first columns.
func (f Form) Expand(first *fixed.Matrix) *fixed.Matrix {
	if f == Real {
		return first
	}
	rows, cols := first.Dims()
	return first.Gather(rows, 2*cols, func(i, j int) fixed.Term {
		if j%2 == 0 {
			return fixed.Term{Row: i, Col: j / 2, Sign: 1}
		}
		return fixed.Term{Row: i ^ 1, Col: j / 2, Sign: 2*(i%2) - 1}
	})
}

// firstColumns undoes Expand, and puts zeros for the entries that are not kept.
func (f Form) firstColumns(m *fixed.Matrix, keep func(i, j int) bool) *fixed.Matrix {
	rows, cols := m.Dims()
	return m.Gather(rows, cols/int(f), func(i, j int) fixed.Term {
		if !keep(i/int(f), j) {
			return fixed.Term{}
		}
		return fixed.Term{Row: i, Col: j * int(f), Sign: 1}
	})
}

// extent says of an entry that its parts are multiples of 2^bottom, and that the larger
// is from 2^(top−1) to 2^top in size. Neither means anything for a zero.
type extent struct {
	top, bottom int
	nonzero     bool
}

// extent describes the entry whose parts begin at row i·f of column j.
func (f Form) extent(m *fixed.Matrix, i, j int) (e extent) {
	for row := i * int(f); row < (i+1)*int(f); row++ {
		bottom, nonzero := m.EntryBottom(row, j)
		if !nonzero {
			continue
		}
		top := m.EntryTop(row, j)
		if e.nonzero {
			top, bottom = max(top, e.top), min(bottom, e.bottom)
		}
		e = extent{top, bottom, true}
	}
	return e
}

// scaled returns m with each row and column times two to its exponent. An exponent
// serves as many rows, or columns, as there are for each.
func scaled(m *fixed.Matrix, rowExps, colExps []int) *fixed.Matrix {
	if allEqual(rowExps) && allEqual(colExps) {
		return m.Scale(rowExps[0] + colExps[0])
	}
	rows, cols := m.Dims()
	height, width := rows/len(rowExps), cols/len(colExps)
	return m.Gather(rows, cols, func(i, j int) fixed.Term {
		return fixed.Term{Row: i, Col: j, Exp: rowExps[i/height] + colExps[j/width], Sign: 1}
	})
}

// unscaled is the list of exponents that changes nothing.
var unscaled = []int{0}

func allEqual(exps []int) bool {
	for _, e := range exps {
		if e != exps[0] {
			return false
		}
	}
	return true
}

// mul returns x·y exactly.
func mul(ctx context.Context, x, y *fixed.Matrix) *fixed.Matrix {
	if z := fixed.ThinDots(x, y.T()); z != nil {
		return z
	}
	z, _ := fixed.Dots(ctx, x, y.T(), fixed.Exact)
	return z
}

// toBits rounds m to so many bits of its largest entry.
func toBits(m *fixed.Matrix, bits int) *fixed.Matrix { return m.Round(m.Top() - bits) }

// lessIdentity returns m − I.
func lessIdentity(m *fixed.Matrix) *fixed.Matrix {
	n, _ := m.Dims()
	return fixed.Sub(m, fixed.Identity(n))
}

// number encloses a complex number. The imaginary part of a real one is exactly 0.
type number struct{ re, im precision.Ball }

func realNumber(n int64) number { return number{re: precision.FromInt64(n)} }

// at returns the entry whose parts begin at row i·f of column j.
func (f Form) at(m *fixed.Matrix, i, j int) number {
	if f == Real {
		return number{re: m.Ball(i, j)}
	}
	return number{m.Ball(2*i, j), m.Ball(2*i+1, j)}
}

// widen adds r to the radius of each part that a number of the form has.
func (f Form) widen(x number, r precision.Bound) number {
	x.re = x.re.Widen(r)
	if f == Complex {
		x.im = x.im.Widen(r)
	}
	return x
}

func (x number) add(y number, bits uint) number {
	return number{x.re.Add(y.re, bits), x.im.Add(y.im, bits)}
}

func (x number) mul(y number, bits uint) number {
	return number{
		x.re.Mul(y.re, bits).Sub(x.im.Mul(y.im, bits), bits),
		x.re.Mul(y.im, bits).Add(x.im.Mul(y.re, bits), bits),
	}
}

func (x number) div(y number, bits uint) number {
	size := y.re.Square(bits).Add(y.im.Square(bits), bits)
	z := x.mul(number{y.re, y.im.Neg()}, bits)
	return number{z.re.Div(size, bits), z.im.Div(size, bits)}
}

// maxAbs bounds the modulus from above.
func (x number) maxAbs() precision.Bound { return fixed.RootSumSquare(x.re.MaxAbs(), x.im.MaxAbs()) }

// snapped returns the one multiple of 2^unit in x, which must hold one; or x itself if
// it is wide enough for two.
func snapped(x precision.Ball, unit int) precision.Ball {
	if x.IsExact() || !x.Rad().Less(precision.Pow2(unit-1)) {
		return x
	}
	// Truncating 2·mid, and then halving away from zero, rounds mid to nearest.
	halves, _ := new(big.Float).SetMantExp(x.Mid(), 1-unit).Int(nil)
	halves.Add(halves, big.NewInt(int64(halves.Sign())))
	return precision.FromInt(halves.Quo(halves, big.NewInt(2)), unit)
}
