package trajectory

// What the audits of a path and of its end share in measuring an answer.

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// Undefined is a ball that is not finite: the error of what has overflowed.
var Undefined = precision.FromFloat64(math.NaN())

// EntryOf encloses an entry of an answer, to at least so many bits. It is exact for a float64.
func EntryOf(m input.Matrix, i, j int, bits uint) precision.Ball {
	if x := m.At(i, j); !m.IsRounded() || math.IsNaN(x) || math.IsInf(x, 0) {
		return precision.FromFloat64(x)
	}
	return precision.FromRat(m.Entry(i, j), bits)
}

// Nearest is the float64 nearest to x, where nil is 0.
func Nearest(x *big.Rat) float64 {
	if x == nil {
		return 0
	}
	nearest, _ := x.Float64()
	return nearest
}

// PowerOfTenAbove is the least power of ten that is at least x > 0, as a flag would spell it.
func PowerOfTenAbove(x float64) float64 {
	power, _ := strconv.ParseFloat(fmt.Sprintf("1e%.0f", math.Ceil(math.Log10(x))), 64)
	return power
}

// CheckRegularization refuses a ridge or a cut-off that makes no sense.
func CheckRegularization(ridge *big.Rat, rcond float64) error {
	switch nearest := Nearest(ridge); {
	case ridge != nil && ridge.Sign() < 0 || math.IsInf(nearest, 0):
		return fmt.Errorf("the ridge must be finite and not negative, not %g", nearest)
	case !(0 <= rcond && rcond < 1):
		return fmt.Errorf("rcond must be at least 0 and below 1, not %g", rcond)
	}
	return nil
}

// Mean encloses the mean of one or more balls. That of one is itself.
func Mean(values []precision.Ball, prec uint) precision.Ball {
	if len(values) == 1 {
		return values[0]
	}
	var sum precision.Ball
	for _, v := range values {
		sum = sum.Add(v, prec)
	}
	return sum.Div(precision.FromInt64(int64(len(values))), prec)
}
