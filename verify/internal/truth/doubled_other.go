//go:build !amd64

package truth

// There is no assembly here, so it takes no entries and is never called.

func inLanes(int) int { return 0 }

func addMultipleInLanes(int, *float64, *float64, *float64, float64, float64) {}

func dotInLanes(int, *[lanes]float64, *[lanes]float64, *float64, *float64, *float64, float64) {}
