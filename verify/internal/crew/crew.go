// Package crew runs work on several goroutines. A panic in the work comes out
// where it is waited for, so that the caller can recover from it.
package crew

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group is an errgroup.Group that hands on panics.
type Group struct {
	errgroup.Group
	// OnPanic, if not nil, is called at once, so that the other work can stop.
	OnPanic  func()
	panicked atomic.Pointer[any]
}

// Go starts work, once the limit allows.
func (g *Group) Go(work func() error) {
	g.Group.Go(func() error {
		defer func() {
			if p := recover(); p != nil {
				if g.panicked.Store(&p); g.OnPanic != nil {
					g.OnPanic()
				}
			}
		}()
		return work()
	})
}

// Wait waits for all the work, and returns the first error.
func (g *Group) Wait() error {
	err := g.Group.Wait()
	if p := g.panicked.Load(); p != nil {
		panic(*p)
	}
	return err
}

// EachRow calls body for each i below n, on all cores, and waits.
func EachRow(n int, body func(i int)) {
	var next atomic.Int64
	work := func() error {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			body(i - 1)
		}
		return nil
	}
	var others Group
	for range min(runtime.GOMAXPROCS(0), n/16) - 1 {
		others.Go(work)
	}
	_, _ = work(), others.Wait() // neither has an error to give
}
