package svm

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// effort ends a proof that would take too long. It counts operations at an
// estimated price, so the outcome does not depend on the machine.
type effort struct{ secondsLeft float64 }

const (
	// usualSeconds is the effort allowed for up to usualPoints at the default digits.
	// It grows with the square of the points, up to densePoints.
	usualSeconds = 40
	usualPoints  = 500
	// optionalShare divides the effort of a proof that the caller can do without.
	optionalShare = 8
)

// newEffort has no limit if the caller chose the precision cap.
func newEffort(points int, l Limits) *effort {
	if l.MaxBits > 0 {
		return &effort{math.Inf(1)}
	}
	size := max(float64(min(points, densePoints))/usualPoints, 1)
	seconds := usualSeconds * size * size * max(multiplySeconds(l.firstBits())/multiplySeconds(firstSearchBits), 1)
	if l.Optional {
		seconds /= optionalShare
	}
	return &effort{seconds}
}

func (e *effort) spend(seconds float64) { e.secondsLeft -= seconds }
func (e *effort) spent() bool           { return e.secondsLeft <= 0 }

// afford spends the seconds if so many are left.
func (e *effort) afford(seconds float64) bool {
	if seconds >= e.secondsLeft {
		return false
	}
	e.spend(seconds)
	return true
}

// meter returns a function that charges for multiplications of so many bits, and
// a context that ends when the effort is spent.
func (e *effort) meter(ctx context.Context, bits int) (_ context.Context, charge func(count int), stop func()) {
	ctx, stop = context.WithCancel(ctx)
	price := multiplySeconds(bits)
	charge = func(count int) {
		e.spend(float64(count) * price)
		if e.spent() {
			stop()
		}
	}
	return ctx, charge, stop
}

// The prices below are rough fits to timings of math/big, in nanoseconds.

// digitsNanos is the part of a product's time that grows with its length.
func digitsNanos(bits float64) float64 { return 2 * math.Pow(bits/64, 1.8) }

// multiplySeconds is about the time of a multiplication and an addition.
func multiplySeconds(bits int) float64 { return 1e-9 * (150 + digitsNanos(float64(bits))) }

// ballSeconds is about the time of a certificate in balls. Its inverse takes a step
// for each 45 bits of the condition number, for which the search's precision stands.
func (p *prover) ballSeconds(support, unknowns, bits int) float64 {
	k := float64(unknowns)
	steps := float64(3 + p.searchBits/45)
	kernelRows := 4 * float64(len(p.vars)*support)
	inverse := 2 * steps * k * k * (1 + k/400)
	return (kernelRows + inverse) * multiplySeconds(bits)
}

// exactSeconds is about the time that the surrogate takes to solve for some unknowns
// and to combine some rows.
func (d *dual) exactSeconds(unknowns, rows int) float64 {
	product := func(bits float64) float64 { return 50 + digitsNanos(bits) }
	k, n := float64(unknowns+1), float64(len(d.vars))
	if d.kernel.Name == kernel.Linear { // more rows than a block are combined through the features
		rows = min(rows, blockRows)
	}
	elimination := k * k * k * product(k*d.exactBits/3)
	kernelRows := n * float64(rows) * (1000 + 20*d.exactBits + product(d.exactBits))
	fractions := 30 * n * product(k*d.exactBits)
	return 1e-9 * (elimination + kernelRows + fractions)
}
