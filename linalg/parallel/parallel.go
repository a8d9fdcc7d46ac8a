// Package parallel is how truedigits runs work on several goroutines. A panic in
// the work never ends the program from there: it comes out where the work is
// waited for.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group runs tasks side by side. The zero value has no limit.
type Group struct {
	// OnPanic, if not nil, is called at once, so that the other tasks can stop.
	OnPanic func()

	tasks    errgroup.Group
	panicked atomic.Pointer[any]
}

// SetLimit lets at most n tasks run at a time.
func (g *Group) SetLimit(n int) { g.tasks.SetLimit(n) }

// Go starts a task, once the limit allows.
func (g *Group) Go(task func() error) {
	g.tasks.Go(func() error {
		defer g.keepPanic()
		return task()
	})
}

func (g *Group) keepPanic() {
	p := recover()
	if p == nil {
		return
	}
	g.panicked.Store(&p)
	if g.OnPanic != nil {
		g.OnPanic()
	}
}

// Wait waits for all the tasks and returns the first error. If a task panicked,
// so does Wait.
func (g *Group) Wait() error {
	err := g.tasks.Wait()
	if p := g.panicked.Load(); p != nil {
		panic(*p)
	}
	return err
}

// grain is the work, in nanoseconds, that is worth handing to a goroutine.
const grain = 100_000

// Ranges calls body on disjoint ranges that cover [0, n), on all cores, and waits
// for them. cost estimates the nanoseconds that one index takes.
func Ranges(n, cost int, body func(from, to int)) {
	step := max(1, grain/max(cost, 1))
	workers := min(runtime.GOMAXPROCS(0), n/step)
	if workers <= 1 {
		body(0, n)
		return
	}
	var next atomic.Int64
	work := func() error {
		for {
			to := int(next.Add(int64(step)))
			if to-step >= n {
				return nil
			}
			body(to-step, min(to, n))
		}
	}
	var others Group
	for range workers - 1 {
		others.Go(work)
	}
	_ = work()
	_ = others.Wait() // no worker has an error to give
}

// Each is Ranges for a body that takes one index.
func Each(n, cost int, body func(i int)) {
	Ranges(n, cost, func(from, to int) {
		for i := from; i < to; i++ {
			body(i)
		}
	})
}

// Start starts work that cannot be interrupted, such as a gonum factorisation.
// It returns a function that waits for the work or for ctx, and may be called
// any number of times. A panic in the work comes back as an error.
func Start[T any](ctx context.Context, work func() (T, error)) (wait func() (T, error)) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("it broke down: %v", p)
			}
		}()
		result, err = work()
	}()
	return func() (T, error) {
		select {
		case <-done:
			return result, err
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		}
	}
}
