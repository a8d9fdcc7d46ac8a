package audit

import (
	"math"
	"testing"
)

func TestASearchFindsTheNumberThatWasTyped(t *testing.T) {
	for _, typed := range []float64{0.5, 0.037, 1234, 7e-6} {
		found := Minimize(1e-8, 1e8, func(x float64) float64 { return math.Abs(math.Atan(x) - math.Atan(typed)) })
		if got := Snap(found, 1e-9); got != typed {
			t.Errorf("found %v, snapped to %v, want %v", found, got, typed)
		}
	}
	if got := Snap(1.0/3, 5e-4); got != 0.3333 {
		t.Errorf("a third snaps to %v", got)
	}
}

func TestASearchEndsWhateverItsLimits(t *testing.T) {
	found := Minimize(0, math.Inf(1), func(x float64) float64 { return math.Abs(math.Log(x / 3)) })
	if got := Snap(found, 1e-9); got != 3 {
		t.Errorf("found %v, want 3", found)
	}
}
