package svm

import (
	"math"
	"math/big"

	"github.com/truedigits/truedigits/precision"
)

type ball = precision.Ball

const (
	// errorBits is the precision of a value that is only compared or reported.
	errorBits = 64
	// floatSumBits holds any sum of float64 values exactly.
	floatSumBits = 4096
	// unrounded is a precision at which no sum or product here is rounded.
	unrounded = 1 << 30
)

var (
	one     = precision.FromInt64(1)
	unknown = precision.FromFloat64(math.NaN())
)

func integer(n int) ball { return precision.FromInt64(int64(n)) }

// signed returns x or −x.
func signed(sign int, x ball) ball {
	if sign < 0 {
		return x.Neg()
	}
	return x
}

// compare returns the sign of x − y if it is proved, and else 0.
func compare(x, y ball) int { return x.Sub(y, errorBits).Sign() }

// larger encloses max(x, y), which moves no further than x or y does.
func larger(x, y ball) ball {
	rad := x.Rad().Max(y.Rad())
	switch order := compare(x, y); {
	case order > 0:
		return x
	case order < 0:
		return y
	case x.Mid().Cmp(y.Mid()) > 0:
		return precision.NewBall(x.Mid(), rad)
	}
	return precision.NewBall(y.Mid(), rad)
}

func smaller(x, y ball) ball { return larger(x.Neg(), y.Neg()).Neg() }

func positivePart(x ball) ball { return larger(x, ball{}) }

// mayBeZero reports whether x is enclosed around zero, but not proved zero.
func mayBeZero(x ball) bool { return x.Sign() == 0 && !x.IsZero() }

func differences(x, y []ball, prec uint) []ball {
	z := make([]ball, len(x))
	for i := range z {
		z[i] = x[i].Sub(y[i], prec)
	}
	return z
}

func sum(terms []ball, prec uint) (total ball) {
	for _, x := range terms {
		total = total.Add(x, prec)
	}
	return total
}

func dot(x, y []ball, prec uint) (total ball) {
	for i := range x {
		total = total.Add(x[i].Mul(y[i], prec), prec)
	}
	return total
}

func ballsOf(list []*big.Rat, prec uint) []ball {
	return mapped(list, func(x *big.Rat) ball { return precision.FromRat(x, prec) })
}

func mapped[S, T any](list []S, f func(S) T) []T {
	result := make([]T, len(list))
	for i, x := range list {
		result[i] = f(x)
	}
	return result
}

func picked[T any](list []T, indices []int) []T {
	return mapped(indices, func(i int) T { return list[i] })
}

// fold combines a list that is not empty.
func fold[T any](list []T, combine func(x, y T) T) T {
	result := list[0]
	for _, x := range list[1:] {
		result = combine(result, x)
	}
	return result
}
