package square

import (
	"errors"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// ErrCap is the failure to prove anything useful within the precision cap.
var ErrCap = errors.New("the precision cap was reached")

// Goal is how well each entry is wanted.
type Goal struct {
	// Bits is the relative accuracy. MaxBits, if not 0, is the cap on how far below the
	// largest entry a radius goes.
	Bits, MaxBits int
}

// The allowance for the depth of small entries shares a budget of bits among them all,
// so that digging in vain takes some seconds at any size. A step costs about as much
// for one column as for fewestColumns.
const (
	depthBudget, fewestColumns = 3e8, 16
	minDepthBits, maxDepthBits = 256, 1 << 17
)

// depth is the cap for a matrix of the given shape.
func (g Goal) depth(rows, cols int) int {
	if g.MaxBits > 0 {
		return g.MaxBits
	}
	return g.Bits + min(max(depthBudget/(rows*max(cols, fewestColumns)), minDepthBits), maxDepthBits)
}

// Entries encloses each entry of a matrix by itself.
type Entries struct {
	// Unresolved counts the entries that are neither proved zero nor as narrow as the
	// goal. Bits is how far below the largest entry the radii are.
	Unresolved, Bits int

	// An entry is within its column's radius of mid, and then scaled.
	form             Form
	mid              *fixed.Matrix
	radii            []precision.Bound
	rowExps, colExps []int
	// zero lists the entries that are proved zero, row by row.
	zero []bool
}

// At encloses the parts of entry (i, j).
func (e *Entries) At(i, j int) (re, im precision.Ball) {
	if e.zero[i*len(e.radii)+j] {
		return re, im
	}
	x := e.form.widen(e.form.at(e.mid, i, j), e.radii[j])
	exp := e.rowExps[i] + e.colExps[j]
	return x.re.Scale(exp), x.im.Scale(exp)
}

// Whole returns the real and any imaginary parts, each in one piece, with a bound on the
// 2-norm of their errors. There are none if the scaling would make that bound much too
// wide for the small entries.
func (e *Entries) Whole() ([]*fixed.Matrix, precision.Bound) {
	const mostSpread = 16
	top := slices.Max(e.rowExps) + slices.Max(e.colExps)
	if top-slices.Min(e.rowExps)-slices.Min(e.colExps) > mostSpread {
		return nil, precision.Infinite()
	}
	return e.form.parts(scaled(e.mid, e.rowExps, e.colExps)), fixed.RootSumSquare(e.radii...).Scale(top)
}

// widest is an exponent above every radius.
func (e *Entries) widest() int {
	var radius precision.Bound
	for _, r := range e.radii {
		radius = radius.Max(r)
	}
	return radius.Exp()
}

// settle counts the unresolved entries, and those of them that may be zero. An entry
// that is below 2^gap is proved zero. The others need a radius below 2^wanted.
func (e *Entries) settle(goal Goal, gap func(i, j int) int) (hidden, wanted int) {
	e.Unresolved = 0
	e.Bits = max(e.mid.Top()-max(e.widest(), e.mid.Bottom()), goal.Bits)
	wanted = math.MaxInt
	for k, zero := range e.zero {
		i, j := k/len(e.radii), k%len(e.radii)
		if zero {
			continue
		}
		size, radius := e.form.extent(e.mid, i, j), e.radii[j].Exp()
		if !size.nonzero {
			size.top = radius
		}
		// The modulus is at least 2^(top−1) less the radius, and at most √2·2^top more.
		needed := size.top - 2 - goal.Bits
		switch {
		case e.radii[j].IsZero() || size.nonzero && radius <= needed:
		case size.top > radius+2:
			e.Unresolved++
			wanted = min(wanted, needed)
		case max(size.top, radius)+2 <= gap(i, j):
			e.zero[k] = true
		default:
			e.Unresolved++
			hidden++
			wanted = min(wanted, radius-goal.Bits)
		}
	}
	return hidden, wanted
}

// useful fails if not even the largest entries have their bits.
func (e *Entries) useful(goal Goal) (*Entries, error) {
	if e.Unresolved > 0 && e.widest() > e.mid.Top()-goal.Bits {
		return nil, ErrCap
	}
	return e, nil
}
