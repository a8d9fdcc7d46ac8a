package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
)

// watchMemory ends the call if it outgrows --max-memory, or is about to use up
// the free memory. No estimate can know how far the precision will have to rise.
func watchMemory(ctx context.Context, c *call, limits matfile.Limits) {
	var thrifty sync.Once
	if limits.MemoryGB > 0 {
		debug.SetMemoryLimit(int64(min(0.9e9*limits.MemoryGB, 1<<62)))
	}
	fits := func() bool {
		if memoryInUse() > 200e6 && os.Getenv("GOGC") == "" { // matrices hold no pointers, so collecting often costs little
			thrifty.Do(func() { debug.SetGCPercent(25) })
		}
		if limits.MemoryGB > 0 {
			return memoryInUse() <= 1e9*limits.MemoryGB
		}
		if limits.CheckMemory("", memoryInUse()) == nil { // the heap may double
			return true
		}
		debug.SetGCPercent(10)
		return limits.CheckMemory("", memoryInUse()/8) == nil // room to grow until the next look
	}
	ticks := time.Tick(50 * time.Millisecond)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if fits() {
			continue
		}
		if debug.FreeOSMemory(); !fits() {
			c.abort <- fmt.Errorf("%s ran out of memory at %.3g GB; ask for less (a smaller input, fewer digits or fewer jobs), or raise the limit with --max-memory GB",
				c.command.name, memoryInUse()/1e9)
			return
		}
	}
}

// memoryInUse is the bytes that the program has taken from the system and not given back.
func memoryInUse() float64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
