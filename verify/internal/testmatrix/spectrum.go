package testmatrix

import (
	"context"
	"math"
	"math/big"
	"math/bits"

	"github.com/truedigits/truedigits/precision"
)

// Halving returns Martin's graded singular values 2⁻¹, …, 2⁻ⁿ.
func Halving(n int) []*big.Float {
	values := make([]*big.Float, n)
	for j := range values {
		values[j] = precision.Pow2(-1 - j).Big()
	}
	return values
}

// Geometric returns n values that fall evenly, on a log scale, from 1 to
// 10^−decades, each rounded to 53 bits.
func Geometric(n int, decades float64) []*big.Float {
	const prec = 192
	step := precision.Log(precision.FromInt64(10), prec).Mul(precision.FromFloat64(-decades), prec)
	step = step.Div(precision.FromInt64(int64(max(n-1, 1))), prec)
	values := make([]*big.Float, n)
	for j := range values {
		values[j] = precision.Exp(step.Mul(precision.FromInt64(int64(j)), prec), prec).Round(53).Mid()
	}
	return values
}

// Spectrum returns U·diag(values)·Vᵀ for random U and V that are exactly
// orthogonal. So the exact matrix has exactly these singular values, of which
// there may be up to min(rows, cols), and zeros for the rest.
func Spectrum(ctx context.Context, shape Shape, values []*big.Float, stream *Stream) (Matrix, error) {
	// Build the tall form, a column at a time: only the short factor is stored.
	long, short := max(shape.Rows, shape.Cols), min(shape.Rows, shape.Cols)
	v, err := newOrthogonal(ctx, short, stream)
	if err != nil {
		return Matrix{}, err
	}
	u, err := newOrthogonal(ctx, long, stream)
	if err != nil {
		return Matrix{}, err
	}
	units, den := commonDenominator(values)
	den.Mul(den, u.denominator()).Mul(den, v.denominator())
	m := shape.blank()
	err = inParallel(short, func(from, to int) error {
		column := make([]big.Int, long)
		for j := from; j < to; j++ {
			if err := spectrumColumn(ctx, column, j, u, units, v); err != nil {
				return err
			}
			for i := range column {
				if i%pollEvery == 0 && ctx.Err() != nil {
					return ctx.Err()
				}
				if e := shape.fraction(&column[i], den); shape.Rows < shape.Cols {
					m.set(j, i, e)
				} else {
					m.set(i, j, e)
				}
			}
		}
		return nil
	})
	if err != nil {
		return Matrix{}, err
	}
	return m, nil
}

// spectrumColumn sets column to the numerators of U·diag(units)·Vᵀ·eⱼ.
func spectrumColumn(ctx context.Context, column []big.Int, j int, u orthogonal, units []*big.Int, vT orthogonal) error {
	for i := range column {
		column[i].SetInt64(0)
	}
	column[j].SetInt64(1)
	if err := vT.apply(ctx, column); err != nil {
		return err
	}
	for i := range column {
		if i < len(units) {
			column[i].Mul(&column[i], units[i])
		} else {
			column[i].SetInt64(0)
		}
	}
	return u.apply(ctx, column)
}

// commonDenominator writes values as integers over one power of two.
func commonDenominator(values []*big.Float) (units []*big.Int, den *big.Int) {
	shift := 0
	for _, x := range values {
		shift = max(shift, int(x.MinPrec())-x.MantExp(nil))
	}
	for _, x := range values {
		n, _ := new(big.Float).SetMantExp(x, shift).Int(nil)
		units = append(units, n)
	}
	return units, new(big.Int).Lsh(big.NewInt(1), uint(shift))
}

// hypotenuse is the denominator of every sine and cosine: 5·13·17, whose circle
// passes through 108 integer points.
const hypotenuse = 1105

// angles lists those points as (cos, sin).
var angles = func() (points [][2]*big.Int) {
	for c := int64(-hypotenuse); c <= hypotenuse; c++ {
		square := hypotenuse*hypotenuse - c*c
		if s := int64(math.Sqrt(float64(square))); s*s == square {
			points = append(points, [2]*big.Int{big.NewInt(c), big.NewInt(s)})
			if s != 0 {
				points = append(points, [2]*big.Int{big.NewInt(c), big.NewInt(-s)})
			}
		}
	}
	return points
}()

// An orthogonal is a random rational orthogonal matrix, as a product of layers.
// A layer pairs the coordinates at random and turns each pair by a random angle
// (Kac's walk). It shrinks the expected Σxᵢ⁴ of a concentrated unit vector by ¾,
// so 2.5·log₂ n layers spread it about as evenly as a uniformly random rotation
// would, in n·log n operations.
type orthogonal []layer

type layer struct {
	order []int32 // pairs are neighbours in this list; an odd one out stays put
	angle []uint8 // for each pair, an index into angles
}

func newOrthogonal(ctx context.Context, n int, stream *Stream) (orthogonal, error) {
	layers := make(orthogonal, 5*bits.Len(uint(n))/2+2)
	for k := range layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l := layer{make([]int32, n), make([]uint8, n/2)}
		for i, place := range stream.Perm(n) {
			l.order[i] = int32(place)
		}
		for i := range l.angle {
			l.angle[i] = uint8(stream.IntN(len(angles)))
		}
		layers[k] = l
	}
	return layers, nil
}

func (q orthogonal) denominator() *big.Int {
	return new(big.Int).Exp(big.NewInt(hypotenuse), big.NewInt(int64(len(q))), nil)
}

// apply multiplies the leading part of x by q times its denominator.
func (q orthogonal) apply(ctx context.Context, x []big.Int) error {
	var cosA, sinA, cosB, sinB big.Int
	unturned := big.NewInt(hypotenuse)
	for _, l := range q {
		for pair, angle := range l.angle {
			if pair%pollEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			a, b := &x[l.order[2*pair]], &x[l.order[2*pair+1]]
			if a.Sign() == 0 && b.Sign() == 0 {
				continue
			}
			cos, sin := angles[angle][0], angles[angle][1]
			sinA.Mul(a, sin)
			a.Sub(cosA.Mul(a, cos), sinB.Mul(b, sin))
			b.Add(cosB.Mul(b, cos), &sinA)
		}
		if n := len(l.order); n%2 == 1 {
			x[l.order[n-1]].Mul(&x[l.order[n-1]], unturned)
		}
	}
	return nil
}
