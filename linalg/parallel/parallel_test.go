package parallel

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestAPanicReachesTheWaiter(t *testing.T) {
	defer func() {
		if p := recover(); p != "bug" {
			t.Errorf("recovered %v", p)
		}
	}()
	var g Group
	g.Go(func() error { panic("bug") })
	t.Errorf("Wait returned %v", g.Wait())
}

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	for _, cost := range []int{0, 7000, grain} {
		visits := make([]int, 1001)
		Each(len(visits), cost, func(i int) { visits[i]++ })
		if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
			t.Errorf("cost %d: from %d to %d visits", cost, slices.Min(visits), slices.Max(visits))
		}
	}
}

func TestStartTurnsAPanicIntoAnError(t *testing.T) {
	_, err := Start(t.Context(), func() (int, error) { panic("bug") })()
	if err == nil || !strings.Contains(err.Error(), "bug") {
		t.Errorf("got %v", err)
	}
}

func TestStartLeavesWorkBehindWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	wait := Start(ctx, func() (int, error) {
		<-release
		return 1, nil
	})
	cancel()
	if _, err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
