package svm

import (
	"context"
	"math"
)

// effort ends a proof that would take too long. It counts operations at an
// estimated price, so the outcome does not depend on the machine.
type effort struct{ secondsLeft float64 }

// usualSeconds is the effort allowed for up to 500 points at the default digits.
const usualSeconds = 40

// newEffort has no limit if the caller chose the precision cap.
func newEffort(points int, l Limits) *effort {
	if l.MaxBits > 0 {
		return &effort{math.Inf(1)}
	}
	size := max(float64(points)/500, 1)
	seconds := usualSeconds * size * size * max(multiplySeconds(l.firstBits())/multiplySeconds(firstSearchBits), 1)
	if l.Aside {
		seconds /= 8
	}
	return &effort{seconds}
}

func (e *effort) spent() bool { return e.secondsLeft <= 0 }

// afford spends the seconds if so many are left.
func (e *effort) afford(seconds float64) bool {
	if seconds >= e.secondsLeft {
		return false
	}
	e.secondsLeft -= seconds
	return true
}

// meter returns a function that charges for multiplications of so many bits, and
// a context that ends when the effort is spent.
func (e *effort) meter(ctx context.Context, bits int) (_ context.Context, charge func(count int), stop func()) {
	ctx, stop = context.WithCancel(ctx)
	price := multiplySeconds(bits)
	return ctx, func(count int) {
		if e.secondsLeft -= float64(count) * price; e.spent() {
			stop()
		}
	}, stop
}

// multiplySeconds is about the time of a multiplication and an addition.
func multiplySeconds(bits int) float64 { return 1e-9 * (150 + 2*math.Pow(float64(bits)/64, 1.8)) }

// ballSeconds is about the time of a certificate in balls. Its inverse takes a step
// for each 45 bits of the condition number, for which the search's precision stands.
func (p *prover) ballSeconds(support, unknowns, bits int) float64 {
	k, steps := float64(unknowns), float64(3+p.searchBits/45)
	return (4*float64(len(p.vars)*support) + 2*steps*k*k*(1+k/400)) * multiplySeconds(bits)
}
