package truth

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Vectors are finite columns that are to be measured. The zero value has none.
type Vectors struct {
	*mat.Dense
	// Exact, if not nil, gives the entries, of which Dense is only a rounding.
	Exact func(i, j int) *big.Rat
}

// Count is the number of vectors.
func (x Vectors) Count() int {
	if x.Dense == nil {
		return 0
	}
	return x.RawMatrix().Cols
}

// Pick returns the listed vectors, in that order.
func (x Vectors) Pick(columns []int) Vectors {
	if x.Dense == nil {
		return x
	}
	length, _ := x.Dims()
	if isLeading(columns) {
		return Vectors{x.Slice(0, length, 0, len(columns)).(*mat.Dense), x.Exact}
	}
	picked := Vectors{Dense: mat.NewDense(length, len(columns), nil)}
	parallel.Each(length, len(columns), func(i int) {
		from, to := x.RawRowView(i), picked.RawRowView(i)
		for j, column := range columns {
			to[j] = from[column]
		}
	})
	if x.Exact != nil {
		picked.Exact = func(i, j int) *big.Rat { return x.Exact(i, columns[j]) }
	}
	return picked
}

func isLeading(columns []int) bool {
	for j, column := range columns {
		if column != j {
			return false
		}
	}
	return true
}

// Transposed takes the rows as the vectors.
func (x Vectors) Transposed() Vectors {
	const band = 8 // vectors, which share their cache lines
	length, count := x.Dims()
	t := Vectors{Dense: mat.NewDense(count, length, nil)}
	data := t.RawMatrix().Data
	parallel.Each((count+band-1)/band, 2*band*length, func(b int) {
		for i := range length {
			for k, entry := range x.RawRowView(i)[b*band : min(b*band+band, count)] {
				data[(b*band+k)*length+i] = entry
			}
		}
	})
	if x.Exact != nil {
		t.Exact = func(i, j int) *big.Rat { return x.Exact(j, i) }
	}
	return t
}

// Entry encloses entry i of vector j.
func (x Vectors) Entry(i, j, bits int) precision.Ball {
	if x.Exact == nil {
		return precision.FromFloat64(x.At(i, j))
	}
	return precision.FromRat(x.Exact(i, j), uint(bits))
}

// rows encloses the vectors as rows.
func (x Vectors) rows(bits int) *linalg.Matrix {
	if x.Exact == nil {
		return linalg.FromFloats(x.Transposed().Dense, bits) // a copy, so that each row lies together
	}
	length, count := x.Dims()
	return linalg.FromBalls(count, length, bits, func(j, i int) precision.Ball { return x.Entry(i, j, bits) })
}

// unitRows is rows, with each divided by 2^exp to about unit size.
func (x Vectors) unitRows(bits int) (rows *linalg.Matrix, exps []int) {
	const leastExp, mostExp = -12, 2 // of the largest entry of a vector that stays as it is
	length, count := x.Dims()
	largest := make([]float64, count)
	for i := range length {
		for j, v := range x.RawRowView(i) {
			largest[j] = max(largest[j], math.Abs(v))
		}
	}
	exps = make([]int, count)
	scaled := false
	for j, size := range largest {
		if _, exp := math.Frexp(size); exp > mostExp || exp < leastExp {
			exps[j] = exp
			scaled = true
		}
	}
	if !scaled {
		return x.rows(bits), exps
	}
	entry := func(j, i int) precision.Ball { return x.Entry(i, j, bits).Scale(-exps[j]) }
	return linalg.FromBalls(count, length, bits, entry), exps
}
