package pages

import "testing"

func TestAPoolLendsEachWorkspaceOnce(t *testing.T) {
	var pool Pool[int]
	first := pool.Get()
	pool.Put(first)
	pool.idle.Stop()
	if pool.Get() != first || pool.Get() == first {
		t.Error("a workspace was lost, or lent twice")
	}
	pool.Put(first)
	pool.empty()
	if pool.Get() == first {
		t.Error("an idle workspace was kept")
	}
}
