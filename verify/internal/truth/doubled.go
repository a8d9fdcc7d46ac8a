package truth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Products with vectors in twice the precision of float64, for estimates.

// doubled is the vector high + low.
type doubled struct{ high, low []float64 }

// doubledMatrix is the matrix high + low, of Frobenius norm at most about norm. low may be nil.
type doubledMatrix struct {
	high, low *mat.Dense
	norm      float64
}

func doubledOf(x *mat.Dense) doubledMatrix { return doubledMatrix{high: x, norm: machine.Frobenius(x)} }

// apply returns M·x, or Mᵀ·x. Each sum starts from an offset so large that what
// a term adds to it is known exactly; the rest of the term goes to the low part.
func (m doubledMatrix) apply(x doubled, transposed bool) doubled {
	rows, cols := m.high.Dims()
	_, exp := math.Frexp(m.norm * floats.Norm(x.high, 2))
	offset := math.Ldexp(3, exp+1)
	length := rows
	if transposed {
		length = cols
	}
	y := doubled{slices.Repeat([]float64{offset}, length), make([]float64, length)}
	for i := range rows {
		if transposed {
			y.addMultiple(m.high.RawRowView(i), x.high[i], x.low[i])
		} else {
			y.high[i], y.low[i] = x.dot(m.high.RawRowView(i), offset)
		}
	}
	floats.AddConst(-offset, y.high)
	if m.low != nil {
		var low mat.Matrix = m.low
		if transposed {
			low = low.T()
		}
		var rest mat.VecDense
		rest.MulVec(low, mat.NewVecDense(len(x.high), x.high))
		floats.Add(y.low, rest.RawVector().Data)
	}
	return y
}

// lanes is the number of entries that the assembly takes at a time.
const lanes = 16

// addTerm adds a·(xHigh + xLow) to a sum that began at the offset.
func addTerm(high, low, a, xHigh, xLow float64) (newHigh, newLow float64) {
	sum := math.FMA(a, xHigh, high)
	return sum, low + (math.FMA(a, xHigh, high-sum) + a*xLow)
}

// addMultiple adds row·(xHigh + xLow) to y, whose entries began at the offset.
func (y doubled) addMultiple(row []float64, xHigh, xLow float64) {
	high, low := y.high[:len(row)], y.low[:len(row)]
	done := inLanes(len(row))
	if done > 0 {
		addMultipleInLanes(done, &high[0], &low[0], &row[0], xHigh, xLow)
	}
	for j := done; j < len(row); j++ {
		high[j], low[j] = addTerm(high[j], low[j], row[j], xHigh, xLow)
	}
}

// dot returns offset + row·x.
func (x doubled) dot(row []float64, offset float64) (high, low float64) {
	xHigh, xLow := x.high[:len(row)], x.low[:len(row)]
	done, high := inLanes(len(row)), offset
	if done > 0 {
		var highs, lows [lanes]float64
		dotInLanes(done, &highs, &lows, &row[0], &xHigh[0], &xLow[0], offset)
		for k := range lanes {
			high, low = high+(highs[k]-offset), low+lows[k]
		}
	}
	for j := done; j < len(row); j++ {
		high, low = addTerm(high, low, row[j], xHigh[j], xLow[j])
	}
	return high, low
}

// scaled multiplies x entry by entry.
func (x doubled) scaled(factors []float64) doubled {
	y := doubled{make([]float64, len(factors)), make([]float64, len(factors))}
	for j, f := range factors {
		y.high[j] = float64(f * x.high[j])
		y.low[j] = math.FMA(f, x.high[j], -y.high[j]) + f*x.low[j]
	}
	return y
}

// minus returns x − y in float64. It overwrites x.
func (x doubled) minus(y doubled) []float64 {
	for k := range x.high {
		x.high[k] = (x.high[k] - y.high[k]) + (x.low[k] - y.low[k])
	}
	return x.high
}

func widen(x []float64) doubled { return doubled{x, make([]float64, len(x))} }
