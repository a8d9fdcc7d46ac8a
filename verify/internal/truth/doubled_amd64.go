package truth

import "golang.org/x/sys/cpu"

// inLanes is how many leading entries of a row the assembly takes. Short rows are left
// alone, so that small problems have the same bits on every processor.
func inLanes(n int) int {
	if n <= 4*lanes || !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return 0
	}
	return n - n%lanes
}

//go:noescape
func addMultipleInLanes(n int, high, low, row *float64, xHigh, xLow float64)

// dotInLanes sums every lanes-th term, from the offset on.
//
//go:noescape
func dotInLanes(n int, highs, lows *[lanes]float64, row, xHigh, xLow *float64, offset float64)
