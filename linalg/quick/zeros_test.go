package quick

import "testing"

func TestRowsOfALaplacianSumExactly(t *testing.T) {
	if sumsToZero([]float64{0x1p1023, 0x1p-1074, -0x1p1023}) || !sumsToZero([]float64{0x1p1023, 5, -2, -0x1p1023, -3}) {
		t.Error("a sum was rounded")
	}
}
