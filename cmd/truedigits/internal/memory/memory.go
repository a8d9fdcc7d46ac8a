// Package memory keeps the program within the memory that it may use. Check refuses work whose size is known
// in advance, Watch ends work that grows past the limit, and Guard words the end of work that meets a hard limit.
package memory

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Limit is the gigabytes that the program may use. The zero Limit stands for the memory that is free.
type Limit float64

const (
	gigabyte = 1e9
	// trifle is a request so small that asking the system would cost more than the work.
	trifle = 1 << 24
	// largeHeap is where collecting often begins to pay: matrices hold no pointers, so it costs little.
	largeHeap = 200e6
	// watchInterval is short enough that the heap seldom grows by an eighth between two looks.
	watchInterval = 50 * time.Millisecond
)

// Check refuses work that needs more bytes than the limit allows.
// The message begins with what, such as "the audit of a 9000×9000 matrix".
func (l Limit) Check(what string, bytes float64) error {
	allowed, source := float64(l)*gigabyte, "the limit of"
	if l == 0 {
		if bytes < trifle {
			return nil
		}
		allowed, source = free(), "the limit set by the free memory,"
	}
	if bytes <= allowed {
		return nil
	}
	return fmt.Errorf("%s needs about %.3g GB of memory, past %s %.3g GB; "+
		"use a smaller input, or raise the limit with --max-memory GB", what, bytes/gigabyte, source, allowed/gigabyte)
}

// Watch returns an error, which begins with what, once the program outgrows the limit or is about to use up
// the free memory. It returns nil when the context ends. No estimate can know how far a precision will rise.
func (l Limit) Watch(ctx context.Context, what string) error {
	if l > 0 {
		debug.SetMemoryLimit(int64(min(0.9*gigabyte*l, 1<<62)))
	}
	mayTune := os.Getenv("GOGC") == ""
	ticks := time.Tick(watchInterval)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if mayTune && inUse() > largeHeap {
			debug.SetGCPercent(25)
			mayTune = false
		}
		if l.fits() {
			continue
		}
		debug.FreeOSMemory()
		if !l.fits() {
			return fmt.Errorf("%s ran out of memory at %.3g GB; %s, or raise the limit with --max-memory GB",
				what, inUse()/gigabyte, askForLess)
		}
	}
}

const askForLess = "ask for less (a smaller input, fewer digits or fewer jobs)"

// fits says whether the program may go on until the next look.
func (l Limit) fits() bool {
	if l > 0 {
		return inUse() <= float64(l)*gigabyte
	}
	if l.Check("", inUse()) == nil { // the heap may double
		return true
	}
	debug.SetGCPercent(10)
	return l.Check("", inUse()/8) == nil
}

// inUse is the bytes that the program has taken from the system and not given back.
func inUse() float64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
