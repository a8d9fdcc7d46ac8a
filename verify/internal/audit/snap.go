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
// logarithmic grid, and then by golden section around the grid's best point. The
// misfit should have a corner at its minimum, as an absolute difference has; then x
// is found to about float64's accuracy. It takes 80 calls and 4 for each decade.
func Minimize(low, high float64, misfit func(x float64) float64) float64 {
	const perDecade, sections = 4, 78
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
	for x := low; x <= high*step; x *= step {
		if y := at(x); y < least {
			best, least = x, y
		}
	}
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
