package crew

import "testing"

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
