package verify

// Comparing one number with the truth, and judging the outcome.

import (
	"cmp"
	"math"
	"slices"

	"github.com/truedigits/truedigits/precision"
)

// errorBits is the precision in which errors are worked out.
const errorBits = 64

// errorOver encloses |value − truth| / |scale|. Its radius is infinite if value
// is not finite or scale may be zero, except that no error at all is 0.
func errorOver(value float64, truth, scale precision.Ball) precision.Ball {
	difference := precision.FromFloat64(value).Sub(truth, errorBits)
	if difference.IsZero() {
		return difference
	}
	return difference.Div(scale, errorBits).Abs()
}

// digitsOf returns the correct digits that an enclosed relative error proves,
// up to most.
func digitsOf(relError precision.Ball, most int) Number {
	return Number(precision.CorrectDigits(relError.MaxAbs(), float64(most)))
}

// judge compares an error that lies in [low, high] with a limit that lies in a ball.
func judge(low, high precision.Bound, limit precision.Ball) Verdict {
	switch {
	case !high.IsInf() && limit.IsFinite() && !limit.MinAbs().Less(high):
		return Pass
	case limit.MaxAbs().Less(low):
		return Fail
	}
	return Undecided
}

// tenToMinus encloses 10^−digits, the relative error that leaves so many digits.
func tenToMinus(digits float64) precision.Ball {
	const bits = 128
	logTen := precision.Log(precision.FromInt64(10), bits)
	return precision.Exp(logTen.Mul(precision.FromFloat64(-digits), bits), bits)
}

// record folds one check into a gate that starts with no verdict. The first
// failure wins, and then the first check that is undecided.
func (g *Gate) record(v Verdict, detail func() string) {
	rank := map[Verdict]int{Pass: 1, Undecided: 2, Fail: 3}
	if rank[v] > rank[g.Verdict] {
		g.Verdict, g.Detail = v, detail()
	}
}

// sortedIndices lists 0 to count−1 by rising key.
func sortedIndices(count int, key func(int) float64) []int {
	order := make([]int, count)
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(key(i), key(j)) })
	return order
}

func (o Options) countTrusted(digits []Number) (count int) {
	for _, d := range digits {
		if float64(d) >= o.TrustDigits {
			count++
		}
	}
	return count
}

// stableLimit is the backward error, in ε, that a sound algorithm stays below.
func stableLimit(rows, cols int) Number {
	return Number(100 + 10*math.Sqrt(float64(rows)*float64(cols)))
}
