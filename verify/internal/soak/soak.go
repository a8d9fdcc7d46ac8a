// Package soak runs the property tests below verify on seeded cases.
package soak

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
)

// Each runs a property on so many seeds, times TRUEDIGITS_SOAK if that is set. It stops
// at the first failure and names its seed. make soak adds up the counts that it logs.
func Each(t *testing.T, quick int, property func(*testing.T, *rand.Rand)) {
	t.Helper()
	factor, _ := strconv.Atoi(os.Getenv("TRUEDIGITS_SOAK"))
	count, seed := quick*max(factor, 1), 0
	defer func() {
		if t.Failed() {
			t.Logf("at seed %d", seed)
		}
	}()
	for ; seed < count; seed++ {
		property(t, rand.New(rand.NewPCG(uint64(seed), 5)))
		if t.Failed() {
			return
		}
	}
	t.Logf("%d cases", count)
}
