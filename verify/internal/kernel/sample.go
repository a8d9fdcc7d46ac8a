package kernel

// A kernel on a training set and a test set, as regressions take it.

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Sample is Amplitude times a kernel, with the points that it is evaluated on.
type Sample struct {
	Kernel
	Amplitude *big.Rat
	// Test has no Dense if there is no test set.
	Train, Test input.Matrix

	train, test exact.Matrix
}

// NewSample takes the data as they were given. A nil amplitude is 1.
func NewSample(k Kernel, amplitude *big.Rat, train, test input.Matrix) (s Sample, err error) {
	if amplitude == nil {
		amplitude = big.NewRat(1, 1)
	}
	if size := rounded[float64](amplitude); size <= 0 || !machine.IsFinite(size) {
		return s, fmt.Errorf("the amplitude must be positive and within float64's range, not %g", size)
	}
	s = Sample{Kernel: k, Amplitude: amplitude, Train: k.Points(train)}
	s.train, err = s.Train.Problem()
	if err != nil || test.Dense == nil {
		return s, err
	}
	if k.Name != Precomputed {
		err = train.CheckSameColumns(test)
	}
	if err == nil {
		s.Kernel, s.Test, err = k.WithTest(test)
	}
	if err == nil {
		s.test, err = s.Test.Problem()
	}
	return s, err
}

// Sizes counts the training points and the test points.
func (s Sample) Sizes() (train, test int) {
	if s.Test.Dense != nil {
		test, _ = s.Test.Dims()
	}
	train, _ = s.Train.Dims()
	return train, test
}

// TrainMatrix encloses the matrix of the training points.
func (s Sample) TrainMatrix(ctx context.Context, bits int) *linalg.Matrix {
	k := s.Matrix(ctx, s.train, bits)
	if s.Amplitude.Cmp(big.NewRat(1, 1)) == 0 {
		return k
	}
	return k.ScaleRows([]precision.Ball{precision.FromRat(s.Amplitude, uint(bits+guardBits))}, bits+2)
}

// Cross is the matrix of the test points against the training points. Row i of it is
// Scales[i] times that of Rows, whose largest entry is about 1: a test point far from
// the data keeps as many digits as a near one.
type Cross struct {
	Rows   *linalg.Matrix
	Scales []precision.Ball
}

// Cross encloses that matrix.
func (s Sample) Cross(ctx context.Context, bits int) Cross {
	n, m := s.Sizes()
	entry := until(ctx, s.Pairs(ctx, s.test, s.train).Entries(bits))
	amplitude := precision.FromRat(s.Amplitude, uint(bits+guardBits))
	rows, scales := make([][]precision.Ball, m), make([]precision.Ball, m)
	const entryCost = 3000
	parallel.Each(m, entryCost*n, func(i int) {
		var largest precision.Bound
		for j := range n {
			rows[i] = append(rows[i], entry(i, j))
			largest = largest.Max(rows[i][j].MaxAbs())
		}
		if largest.IsZero() {
			return
		}
		exp := 0
		if !largest.IsInf() {
			exp = largest.Exp()
		}
		scales[i] = amplitude.Scale(exp)
		for j, x := range rows[i] {
			rows[i][j] = x.Scale(-exp)
		}
	})
	return Cross{linalg.FromBalls(m, n, bits, func(i, j int) precision.Ball { return rows[i][j] }), scales}
}

// Own encloses the value of each test point with itself. A precomputed kernel has none.
func (s Sample) Own(ctx context.Context, bits int) []precision.Ball {
	_, m := s.Sizes()
	amplitude := precision.FromRat(s.Amplitude, uint(bits+guardBits))
	values := make([]precision.Ball, m)
	for i := range values {
		values[i] = amplitude
		if !s.Stationary() {
			point := exact.Matrix{Numerators: s.test.Numerators.Rows(i, i+1), Denominator: s.test.Denominator}
			values[i] = s.Pairs(ctx, point, point).Entries(bits)(0, 0).Mul(amplitude, uint(bits))
		}
	}
	return values
}

// Approx returns the matrix of some points against the training points, in machine precision.
func (s Sample) Approx(ctx context.Context, points *mat.Dense, f machine.Format, expanded bool) *mat.Dense {
	return s.amplified(s.Floats(ctx, points, s.Train.Dense, Arithmetic{Float32: f == machine.Float32, Expanded: expanded}), f)
}

// CrossTerms estimates, for each test point, the norm of the [Kernel.Terms] of its values
// against the training points. It is nil for a kernel whose values do not cancel.
func (s Sample) CrossTerms(ctx context.Context) []float64 {
	if s.Stationary() || s.Name == Precomputed {
		return nil
	}
	values, terms := s.Floats(ctx, s.Test.Dense, s.Train.Dense, Arithmetic{}), s.Terms()
	test, train := points[float64](s.Test.Dense), points[float64](s.Train.Dense)
	norms := make([]float64, len(test))
	parallel.Each(len(test), len(train)*(100+len(test[0].at)), func(i int) {
		p, row := test[i], values.RawRowView(i)
		for j, q := range train {
			var absoluteDot float64
			for k, x := range p.at {
				absoluteDot += math.Abs(x * q.at[k])
			}
			row[j] = terms(math.Abs(row[j]), absoluteDot, math.Sqrt(p.square), math.Sqrt(q.square))
		}
		norms[i] = rounded[float64](s.Amplitude) * floats.Norm(row, 2)
	})
	return norms
}

// ApproxOwn is Own in machine precision, as a column.
func (s Sample) ApproxOwn(ctx context.Context, f machine.Format) *mat.Dense {
	m, features := s.Test.Dims()
	values := mat.NewDense(m, 1, nil)
	for i := range m {
		point := s.Test.Slice(i, i+1, 0, features).(*mat.Dense)
		values.Set(i, 0, s.Floats(ctx, point, nil, Arithmetic{Float32: f == machine.Float32}).At(0, 0))
	}
	return s.amplified(values, f)
}

func (s Sample) amplified(k *mat.Dense, f machine.Format) *mat.Dense {
	amplitude := f.Nearest(rounded[float64](s.Amplitude))
	k.Apply(func(_, _ int, x float64) float64 { return f.Nearest(amplitude * x) }, k)
	return k
}
