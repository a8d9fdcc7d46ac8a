//go:build !linux

package matfile

import "math"

// freeMemory knows no bound here; --max-memory sets one.
func freeMemory() float64 { return math.Inf(1) }
