package machine

import (
	"math"
	"testing"
)

func TestNearest(t *testing.T) {
	for _, c := range []struct {
		format  Format
		x, want float64
	}{
		{Float16, 1 + 0x1p-11, 1}, // a tie goes to the even neighbour
		{Float16, 1 + 0x3p-11, 1 + 0x1p-9},
		{Float16, 65519, 65504},
		{Float16, -65520, math.Inf(-1)},
		{Float16, 0x3p-26, 0x1p-24},
		{TF32, 65520, 65536},
		{BFloat16, math.Pi, 3.140625},
		{BFloat16, 0x1p-133, 0x1p-133},
		{Float32, 0.1, float64(float32(0.1))},
		{Printed(4), 0.123456, 0.123456},
	} {
		if got := c.format.Nearest(c.x); got != c.want {
			t.Errorf("%s: %v rounds to %v, want %v", c.format, c.x, got, c.want)
		}
	}
}

func TestEpsilon(t *testing.T) {
	for format, want := range map[Format]float64{
		Float64: 0x1p-52, Float32: 0x1p-23, Float16: 0x1p-10, BFloat16: 0x1p-7, LongDouble: 0x1p-63, Printed(6): 1e-5,
	} {
		if got := format.Epsilon(); got != want || !format.Known() {
			t.Errorf("%s: ε is %v, want %v", format, got, want)
		}
	}
	for _, format := range []Format{"", "float8", "0 digits", "many digits", Printed(MaxPrinted + 1)} {
		if format.Known() {
			t.Errorf("%q passes for a format", format)
		}
	}
}
