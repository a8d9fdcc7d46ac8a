// Package soak runs the property tests below linalg on seeded cases.
package soak

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
)

// Each runs a property on quick seeds, times TRUEDIGITS_SOAK if that is set. It logs
// the count, which make soak adds up, and the seed at which a fatal failure stopped it.
func Each(t *testing.T, quick int, property func(t *testing.T, rng *rand.Rand)) {
	factor, _ := strconv.Atoi(os.Getenv("TRUEDIGITS_SOAK"))
	count := quick * max(factor, 1)
	seed := 0
	defer func() { t.Logf("%d cases; the last had seed %d", min(seed+1, count), min(seed, count-1)) }()
	for ; seed < count; seed++ {
		property(t, rand.New(rand.NewPCG(uint64(seed), 7)))
	}
}
