package memory

import (
	"math"

	"golang.org/x/sys/unix"
)

// free returns the bytes that this process can still take. macOS keeps few pages idle, so the measure is
// the share of memory that the kernel could hand out, which memory_pressure(1) prints as the free percentage.
func free() float64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.Inf(1)
	}
	percent, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil || percent == 0 {
		return max(float64(total)-inUse(), 0)
	}
	return float64(total) * float64(percent) / 100
}
