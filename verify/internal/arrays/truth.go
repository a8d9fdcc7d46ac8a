// Package arrays is the reference of any audit whose answer is some named arrays. It
// holds their enclosures, and measures other answers entry by entry.
//
// An audit's reference embeds a [Set]. Its Measure calls [Set.Compare] and adds what
// only it knows: the backward error, and any facts.
package arrays

import (
	"context"
	"math"
	"sync"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Set is a proved answer.
type Set struct {
	Truths []*Truth
	// Bits is the working precision that the proof took. Digits, if not 0, is what the
	// enclosures of a quick proof have.
	Bits, Digits int
	Facts        []Fact
	// Warnings are about the proof, such as entries that it left unresolved.
	Warnings []string
}

// Fact is a number that explains an answer, such as a condition number.
type Fact struct {
	// Name is a key for programs, and Text a sentence for people.
	Name, Text string
	Value      float64
	// Proved says that Text is proved. Otherwise it is an estimate.
	Proved bool
}

// Proved returns s, to whoever has the reference that embeds it.
func (s *Set) Proved() *Set { return s }

// Arrays returns the truths, for saving.
func (s *Set) Arrays(context.Context) ([]audit.Array, error) {
	var list []audit.Array
	for _, t := range s.Truths {
		list = append(list, t.Array)
	}
	return list, nil
}

// Truth returns the array of that name, or nil.
func (s *Set) Truth(name string) *Truth {
	for _, t := range s.Truths {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Truth is one proved array.
type Truth struct {
	audit.Array
	// Optional says that a result without it is still whole.
	Optional bool
	// Matrix and ImagMatrix, if not nil, enclose the same numbers as Entry and Imag
	// do, and make measuring several times faster.
	Matrix, ImagMatrix *linalg.Matrix
	// ZeroScale is what an entry that is truly zero is judged against. If it is 0, the
	// largest entry is.
	ZeroScale precision.Bound

	once       sync.Once
	real, imag doubled
	largest    audit.Range
}

// OfMatrix is the array that m encloses, with the imaginary parts imag unless that is
// nil. The shape may have fewer lengths than two.
func OfMatrix(name string, shape []int, m, imag *linalg.Matrix) *Truth {
	t := &Truth{Array: audit.Array{Name: name, Shape: shape, Entry: m.At}, Matrix: m, ImagMatrix: imag}
	if imag != nil {
		t.Imag = imag.At
	}
	return t
}

// OfEntries is the real array of the given entries.
func OfEntries(name string, shape []int, entry func(i, j int) precision.Ball) *Truth {
	return &Truth{Array: audit.Array{Name: name, Shape: shape, Entry: entry}}
}

// OfScalar is one number.
func OfScalar(name string, x precision.Ball) *Truth {
	return OfEntries(name, []int{}, func(int, int) precision.Ball { return x })
}

// doubled holds entry k within radius[k] of high[k] + low[k], so that most errors can
// be measured in float64. The radius is NaN where that cannot be done.
type doubled struct{ high, low, radius []float64 }

// Sizes between these two leave float64 room for the 106 bits of a doubled number,
// and for the sums and squares that measuring takes.
const (
	safeLow  = 0x1p-450
	safeHigh = 0x1p+450
)

func isSafe(x float64) bool { return safeLow <= math.Abs(x) && math.Abs(x) <= safeHigh }

// prepare converts the entries once.
func (t *Truth) prepare() {
	t.once.Do(func() {
		t.real = t.double(t.Entry, t.Matrix)
		if t.Imag != nil {
			t.imag = t.double(t.Imag, t.ImagMatrix)
		}
		t.largest = audit.Range{Low: t.ZeroScale, High: t.ZeroScale}
		if t.ZeroScale.IsZero() {
			t.largest = t.largestEntry()
		}
	})
}

func (t *Truth) double(entry func(i, j int) precision.Ball, m *linalg.Matrix) doubled {
	if m != nil {
		if d, ok := doubleMatrix(m); ok {
			return d
		}
	}
	rows, cols := t.Dims()
	d := doubled{make([]float64, rows*cols), make([]float64, rows*cols), make([]float64, rows*cols)}
	const entryCost, exactBits = 2000, 1 << 30
	parallel.Each(rows*cols, entryCost, func(k int) {
		x := entry(k/cols, k%cols)
		if x.IsZero() {
			return
		}
		d.high[k] = x.Float64()
		d.radius[k] = math.NaN()
		if !isSafe(d.high[k]) {
			return
		}
		rest := x.Sub(precision.FromFloat64(d.high[k]), exactBits)
		d.low[k] = rest.Float64()
		d.radius[k] = rest.Sub(precision.FromFloat64(d.low[k]), audit.ErrorBits).MaxAbs().Float64()
	})
	return d
}

// doubleMatrix converts a whole matrix with no work in math/big. It fails if the
// entries are too large for that.
func doubleMatrix(m *linalg.Matrix) (d doubled, ok bool) {
	if !m.Norm().Less(precision.BoundOf(safeHigh)) {
		return d, false
	}
	high := m.ApproxFloats()
	rest := linalg.Sub(m.Mid(), linalg.FromFloats(high, linalg.Exact))
	d.high = high.RawMatrix().Data
	d.low = rest.ApproxFloats().RawMatrix().Data
	d.radius = make([]float64, len(d.high))
	radius := m.Radius().Float64()
	for k, low := range d.low {
		switch {
		case !isSafe(d.high[k]):
			d.radius[k] = math.NaN()
		case rest.IsZero():
			d.radius[k] = radius
		default: // low is within one unit in its last place, or has underflowed
			d.radius[k] = (radius + max(math.Abs(low)*0x1p-52, 0x1p-1022)) * (1 + slack)
		}
	}
	return d, true
}

// size encloses the modulus of an entry.
func (t *Truth) size(i, j int) audit.Range {
	if t.Imag == nil {
		return audit.RangeOf(t.Entry(i, j))
	}
	return modulus(audit.RangeOf(t.Entry(i, j)), audit.RangeOf(t.Imag(i, j)))
}

func modulus(x, y audit.Range) audit.Range {
	return audit.Range{
		Low:  x.Low.MulDown(x.Low).AddDown(y.Low.MulDown(y.Low)).SqrtDown(),
		High: x.High.Mul(x.High).Add(y.High.Mul(y.High)).Sqrt(),
	}
}

// largestEntry encloses the largest modulus.
func (t *Truth) largestEntry() audit.Range {
	_, cols := t.Dims()
	var low, high float64
	var unsafe audit.Range
	for k := range t.real.high {
		size, radius := t.approxSize(k)
		if math.IsNaN(radius) {
			unsafe = unsafe.Max(t.size(k/cols, k%cols))
			continue
		}
		low = max(low, below(size, radius))
		high = max(high, above(size, radius))
	}
	return unsafe.Max(audit.Range{Low: precision.BoundOf(low), High: precision.BoundOf(high)})
}

// Approx returns an entry to float64's accuracy. It may overflow or underflow.
func (t *Truth) Approx(i, j int) complex128 {
	t.prepare()
	_, cols := t.Dims()
	if t.Imag == nil {
		return complex(t.real.high[i*cols+j], 0)
	}
	return complex(t.real.high[i*cols+j], t.imag.high[i*cols+j])
}
