//go:build !linux && !darwin && !windows

package memory

import "math"

// free knows no bound here; --max-memory sets one.
func free() float64 { return math.Inf(1) }
