// Package parallel spreads loops over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// grain is the work, in nanoseconds, that is worth handing to a goroutine.
const grain = 100_000

// Ranges calls body on disjoint ranges that cover [0, n), and waits for them.
// cost estimates the nanoseconds that one index takes. A panic in body comes
// out of Ranges, where the caller can recover from it.
func Ranges(n, cost int, body func(from, to int)) {
	step := max(1, grain/max(cost, 1))
	workers := min(runtime.GOMAXPROCS(0), n/step)
	if workers <= 1 {
		body(0, n)
		return
	}
	var next atomic.Int64
	work := func() {
		for {
			to := int(next.Add(int64(step)))
			if to-step >= n {
				return
			}
			body(to-step, min(to, n))
		}
	}
	var others sync.WaitGroup
	var panicked atomic.Pointer[any]
	for range workers - 1 {
		others.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					panicked.Store(&p)
				}
			}()
			work()
		})
	}
	work()
	others.Wait()
	if p := panicked.Load(); p != nil {
		panic(*p)
	}
}
