package precision

import (
	"math"
	"math/big"
	"sync"
	"sync/atomic"
)

// The elementary functions work in fixed point: an integer n of width w stands
// for n·2^−w, and errors are counted in units of 2^−w.
const (
	// fixedErrorBits bounds the error of expFixed and atanFixed by 2⁸ units.
	fixedErrorBits = 8
	// guardBits is the working precision beyond what the caller asked for.
	guardBits = 16

	// Up to maxTableWidth, tables take tableLevels digits of tableBits bits off
	// an argument, which leaves a short Taylor series.
	maxTableWidth = 8192
	tableLevels   = 3
	tableBits     = 8
	reducedBits   = tableLevels * tableBits
	widthStep     = 32
)

// fixedWidth returns a width for prec good bits. Widths come in steps, so that
// tables are shared, and leave two bits of the top word to the integer part.
func fixedWidth(prec uint) uint {
	return (prec+guardBits+2+widthStep-1)/widthStep*widthStep - 2
}

// A workspace holds the temporaries of one evaluation.
type workspace struct {
	argument, sum, digit, product, spare, remainder big.Int
	float                                           big.Float
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// load sets the argument to x·2^shift, truncated.
func (s *workspace) load(x *big.Float, shift int) *big.Int {
	s.float.SetMantExp(x, shift).Int(&s.argument)
	return &s.argument
}

// mul sets z to x·y at width w, less than one unit too low.
func (s *workspace) mul(z, x, y *big.Int, w uint) *big.Int {
	return z.Rsh(s.product.Mul(x, y), w)
}

// horner sets the sum to Σ cₖtᵏ. For |t| ≤ ¼ and coefficients within one unit,
// each step adds two units to a quarter of the error so far: under 3 in all.
func (s *workspace) horner(coefficients []*big.Int, t *big.Int, w uint) *big.Int {
	sum := s.sum.SetInt64(0)
	for k := len(coefficients) - 1; k >= 0; k-- {
		sum.Add(s.mul(sum, sum, t, w), coefficients[k])
	}
	return sum
}

// takeDigit removes from t ≥ 0 its bits from position shift upward and returns them.
func (s *workspace) takeDigit(t *big.Int, shift uint) *big.Int {
	s.digit.Rsh(t, shift)
	t.Sub(t, s.product.Lsh(&s.digit, shift))
	return &s.digit
}

// fixedBall returns (n ± 2^errorBits)·2^exp.
func fixedBall(n *big.Int, errorBits, exp int, prec uint) Ball {
	units := rounded(newFloat(prec).SetInt(n), Pow2(errorBits))
	return scaled(units.center(), exp, units.rad.Scale(exp))
}

// guessSqrt returns about √x for x > 0, by Newton's iteration on integers of
// doubling length. A root that fits in prec bits comes out exact.
func guessSqrt(x *big.Float, prec uint) *big.Float {
	const firstBits = 50
	s := workspaces.Get().(*workspace)
	defer workspaces.Put(s)
	want := max(prec+guardBits, firstBits)
	shift := int(want) - int((exponent(x)+1)>>1)
	square := s.load(x, 2*shift)
	top := float64(s.spare.Rsh(square, 2*want-62).Int64())
	root := s.sum.SetInt64(int64(math.Sqrt(top) * (1 << (firstBits - 31))))
	for have := uint(firstBits); have < want; {
		next := min(2*have-4, want)
		root.Lsh(root, next-have)
		s.product.QuoRem(s.spare.Rsh(square, 2*(want-next)), root, &s.remainder)
		root.Rsh(root.Add(root, &s.product), 1)
		have = next
	}
	z := newFloat(prec).SetInt(root)
	return z.SetMantExp(z, -shift)
}

// A table holds what one function needs at one width. Entries are made when
// first used and depend only on their place, so a race to fill one is harmless.
type table struct {
	coefficients []*big.Int
	entries      [tableLevels][1<<tableBits + 1]atomic.Pointer[big.Int]
}

// tables has a table for each width up to maxTableWidth.
type tables [maxTableWidth / widthStep]atomic.Pointer[table]

func (all *tables) at(w uint, coefficients func(w uint) []*big.Int) *table {
	return cached(&all[w/widthStep], func() *table { return &table{coefficients: coefficients(w)} })
}

func cached[T any](slot *atomic.Pointer[T], compute func() *T) *T {
	value := slot.Load()
	if value == nil {
		value = compute()
		slot.Store(value)
	}
	return value
}

// unit returns 1 at width w.
func unit(w uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), w) }
