package audit

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// StableLimit is the backward error, in ε, that a sound factorisation of a rows×cols
// matrix stays below: several times what LAPACK's drivers reach. Rounding a factor
// moves it by at most ε/2 of its Frobenius norm.
func StableLimit(rows, cols int, f machine.Format) float64 {
	algorithm := 100 + 10*math.Sqrt(float64(rows)*float64(cols))
	return LimitIn(f, algorithm, 2+math.Sqrt(float64(min(rows, cols))))
}

// LimitIn is the stable limit in a format, given that of the algorithm and that of
// only rounding its answer. A format of few digits is one of storage: the answer was
// computed more finely and then rounded, and the algorithm's limit would let almost
// anything pass there.
func LimitIn(f machine.Format, algorithm, storage float64) float64 {
	working := f.Working().Epsilon()
	if f.Epsilon() <= working {
		return algorithm
	}
	if f.Epsilon() > machine.Float32.Epsilon() { // so few printed digits may hide a float32
		working = machine.Float32.Epsilon()
	}
	return storage + algorithm*working/f.Epsilon()
}

// SetBackward gives the evidence a single proved backward error, in ε.
func (e *Evidence) SetBackward(size Range) {
	estimate := size.Estimate()
	e.Backward = estimate
	if size.Low.IsInf() {
		e.Backward = math.Inf(1)
	}
	describe := func() string { return fmt.Sprintf("the backward error is %.3g ε", estimate) }
	e.Defects = func(context.Context, float64) iter.Seq[Defect] {
		return slices.Values([]Defect{{Size: size, Estimate: estimate, Describe: describe}})
	}
}

// Stable reports whether the backward error is that of a sound algorithm.
func (e *Evidence) Stable() bool { return e.Backward <= e.StableLimit }

// Unstable reports whether it is known not to be.
func (e *Evidence) Unstable() bool { return e.Backward > e.StableLimit }

// judged lists the errors that a verdict is about.
func (e *Evidence) judged() []Error {
	return slices.DeleteFunc(slices.Clone(e.Errors), func(x Error) bool { return x.Use == GateOnly })
}

// Has decides whether every part has so many correct digits.
func (e *Evidence) Has(digits float64) Decision {
	limit := TenToMinus(digits)
	all := Yes
	for _, x := range e.judged() {
		all = all.And(x.Size.AtMost(limit))
	}
	return all
}

// Digits is the least that any part is proved to have, up to most.
func (e *Evidence) Digits(most int) float64 {
	var worst Range
	for _, x := range e.judged() {
		worst = worst.Max(x.Size)
	}
	return worst.Digits(most)
}

// worst is the first of the parts whose error is proved to be largest. All errors
// above 1 count alike, since none of them leaves a digit.
func (e *Evidence) worst() Error {
	var worst Error
	one := Exactly(1).Low
	for i, x := range e.judged() {
		if i == 0 || worst.Size.Low.Min(one).Less(x.Size.Low.Min(one)) {
			worst = x
		}
	}
	return worst
}

func (x Error) place() string { return cmp.Or(x.Entry, x.Name) }

// shared returns e with only the parts that other has too, so that a whole answer
// can be compared with one of a few components. If other has none, e stays whole.
func (e Evidence) shared(other Evidence) Evidence {
	if len(other.Errors) == 0 {
		return e
	}
	names := map[string]bool{}
	for _, x := range other.Errors {
		names[x.Name] = true
	}
	e.Errors = slices.DeleteFunc(slices.Clone(e.Errors), func(x Error) bool { return !names[x.Name] })
	return e
}

// score sums up how good an answer is.
type score struct {
	// trusted counts the parts that have their digits, of so many.
	trusted, parts int
	// least and typical are the digits of the worst part and of the median one.
	least, typical float64
}

func (e *Evidence) score(s Settings) score {
	limit := TenToMinus(s.TrustDigits)
	var sum score
	var digits []float64
	for _, x := range e.judged() {
		if x.Size.AtMost(limit) == Yes {
			sum.trusted++
		}
		digits = append(digits, x.Size.Digits(s.Working))
	}
	sum.parts = len(digits)
	if sum.parts > 0 {
		slices.Sort(digits)
		sum.least = digits[0]
		sum.typical = digits[sum.parts/2]
	}
	return sum
}

func (s score) whole() bool { return s.parts > 0 && s.trusted == s.parts }

// beats reports whether s is better than t by more than the luck of rounding: by a
// digit in the worst part, or by a tenth of the parts.
func (s score) beats(t score) bool {
	const luckyParts = 3
	gain := s.trusted - t.trusted
	return s.least >= t.least+1 || s.least >= t.least && gain > max(luckyParts, s.parts/10)
}
