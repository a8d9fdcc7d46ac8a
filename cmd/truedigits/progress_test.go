package main

import (
	"strings"
	"testing"
	"time"
)

func TestTimeLeft(t *testing.T) {
	var state workState
	start := time.Unix(1, 0)
	after := func(seconds time.Duration) time.Time { return start.Add(seconds * time.Second) }
	state.restart(start)
	for _, step := range []struct {
		done    float64
		seconds time.Duration
		want    string
	}{
		{0, 2, "0% 2s so far"},
		{0.25, 10, "25% about 30s left"},
		{0.25, 15, "25% about 25s left"},
		{0.1, 20, "25% about 20s left"},
		{0.25, 70, "25% 1m10s so far"},
	} {
		state.advance("reading a\x1b", step.done, after(step.seconds))
		if got := strings.Join(strings.Fields(state.describe(after(step.seconds))), " "); got != step.want+` reading a\x1b` {
			t.Errorf("after %d s: got %q, want %q", step.seconds, got, step.want)
		}
	}
}
