package audit

// Guessing the number that a user typed.

import (
	"math"
	"strconv"
)

// Snap returns the decimal of the fewest digits within a relative tolerance of x.
func Snap(x, tolerance float64) float64 {
	const float64Digits = 17
	for digits := 1; digits < float64Digits; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
		if math.Abs(short-x) <= tolerance*math.Abs(x) {
			return short
		}
	}
	return x
}

// Spell prints x as a flag's value that reads back unchanged.
func Spell(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// Minimize looks for the x in [low, high], both positive, with the least misfit: on a
// logarithmic grid, on a finer one around its best point, and then by golden section. The
// misfit should have a corner at its minimum, as an absolute difference has; then x
// is found to about float64's accuracy. It takes 108 calls and 4 for each decade.
func Minimize(low, high float64, misfit func(x float64) float64) float64 {
	const perDecade, finer, sections = 4, 8, 74
	at := func(x float64) float64 {
		if y := misfit(x); !math.IsNaN(y) {
			return y
		}
		return math.Inf(1)
	}
	step := math.Pow(10, 1.0/perDecade)
	// A limit that has underflowed or overflowed would never be left or reached.
	const leastNormal, largest = 0x1p-1022, 0x1p1022
	low, high = max(low, leastNormal), min(high, largest)
	best, least := low, math.Inf(1)
	scan := func(from, to float64) {
		for x := from; x <= to; x *= step {
			if y := at(x); y < least {
				best, least = x, y
			}
		}
	}
	scan(low, high*step)
	// A valley may have several dips, and golden section finds any one of them.
	around := step * step
	step = math.Pow(step, 1.0/finer)
	scan(max(best/around, low), min(best*around, high*step))
	left, right := best/step, best*step
	for range sections {
		// Probe the longer side, at the golden ratio.
		const part = 2 - math.Phi
		probe := best + part*(right-best)
		if best-left > right-best {
			probe = best - part*(best-left)
		}
		y := at(probe)
		if y < least {
			best, probe, least = probe, best, y
		}
		if probe < best {
			left = probe
		} else {
			right = probe
		}
	}
	return best
}
