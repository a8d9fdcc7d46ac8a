package twofold

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// centered is P·A or, after a transposition, A·P. The projector P takes the mean off a vector.
type centered struct {
	Operator
	onLeft bool
}

// Centered returns a with the mean of each column taken off. It centres the vectors
// instead, so a sparse a stays sparse, and its errors are relative to the size of a.
func Centered(a Operator) Operator { return centered{a, true} }

func (a centered) T() Operator { return centered{a.Operator.T(), !a.onLeft} }

// samples is the order of P.
func (a centered) samples() float64 {
	rows, cols := a.Dims()
	if a.onLeft {
		return float64(rows)
	}
	return float64(cols)
}

// Squares takes off the squares of the column sums, over the number of rows.
func (a centered) Squares(ctx context.Context) precision.Ball {
	if !a.onLeft {
		return a.T().Squares(ctx)
	}
	ones := dense.New(1, int(a.samples()))
	floats.AddConst(1, ones.Row(0))
	sums := a.Operator.Times(ctx, Matrix{High: ones}, MostLevels).Row(0)
	err := precision.BoundOf(dense.Up(a.Operator.Error(MostLevels) * math.Sqrt(a.samples())))
	means := sums.squares().Sqrt(ballBits).Widen(err).Square(ballBits).Div(precision.FromFloat64(a.samples()), ballBits)
	return a.Operator.Squares(ctx).Sub(means, ballBits)
}

func (a centered) Times(ctx context.Context, x Matrix, levels int) Matrix {
	if a.onLeft {
		return a.Operator.Times(ctx, center(x), levels)
	}
	return center(a.Operator.Times(ctx, x, levels))
}

// Error adds that of center: the mean of n entries errs by Roundoff times the sum of
// their magnitudes, and that is taken off n entries. Three more roundings follow.
func (a centered) Error(levels int) float64 {
	return dense.Up(a.Operator.Error(levels) + (a.samples()+6)*Roundoff*a.Size())
}

// center returns x·P.
func center(x Matrix) Matrix {
	z := New(x.High.Rows, x.High.Cols)
	n := float64(x.High.Cols)
	parallel.Each(z.High.Rows, 20*z.High.Cols, func(i int) {
		row := z.Row(i)
		row.Set(x.Row(i))
		var sum Number
		for k, high := range row.High {
			sum = sum.Plus(high).Plus(row.Low[k])
		}
		meanHigh := sum.High / n
		meanLow := (math.FMA(-meanHigh, n, sum.High) + sum.Low) / n
		for k := range row.High {
			entry := Number{row.High[k], row.Low[k]}.Plus(-meanHigh).Plus(-meanLow)
			row.High[k], row.Low[k] = entry.High, entry.Low
		}
	})
	return z
}

func (a centered) Gram(ctx context.Context) (dense.Matrix, float64) {
	gram, err := a.Operator.Gram(ctx)
	size := dense.Up(gram.Frobenius())
	if !a.onLeft { // P·AᵀA·P
		gram.MirrorLower()
		centerFloats(gram)
		centerFloats(gram.T())
		return gram, dense.Up(err + 4*centerFloatsError(a.samples())*size)
	}
	// AᵀA − s·sᵀ, where s = Aᵀe for the constant unit vector e.
	rows, _ := a.Dims()
	constant := dense.New(1, rows)
	floats.AddConst(1/math.Sqrt(a.samples()), constant.Row(0))
	s := a.Operator.Times(ctx, Matrix{High: constant}, 1).High
	dense.SubMul(ctx, gram, s.T(), s)
	apart := a.Operator.Error(1) + 2*dense.Roundoff*a.Size()
	rounding := dense.Gamma(1, 1) * (2*size + s.Frobenius()*s.Frobenius())
	return gram, dense.Up(err + apart*(2*a.Size()+apart) + rounding)
}

func (a centered) Floats() (dense.Matrix, float64) {
	m, err := a.Operator.Floats()
	size := m.Frobenius()
	if a.onLeft {
		centerFloats(m.T())
	} else {
		centerFloats(m)
	}
	return m, dense.Up(err + centerFloatsError(a.samples())*size)
}

// centerFloatsError bounds the Frobenius norm of the error of centerFloats, relative to the matrix's.
func centerFloatsError(cols float64) float64 { return (cols + 3) * dense.Roundoff }

// centerFloats takes the mean off each row of m.
func centerFloats(m dense.Matrix) {
	if !m.Transposed() {
		parallel.Each(m.Rows, 2*m.Cols, func(i int) {
			floats.AddConst(-floats.Sum(m.Row(i))/float64(m.Cols), m.Row(i))
		})
		return
	}
	m = m.T()
	sums := make([]float64, m.Cols)
	for i := range m.Rows {
		floats.Add(sums, m.Row(i))
	}
	parallel.Each(m.Rows, m.Cols, func(i int) { floats.AddScaled(m.Row(i), -1/float64(m.Rows), sums) })
}
