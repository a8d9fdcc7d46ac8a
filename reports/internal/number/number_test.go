package number

import (
	"math"
	"testing"

	"github.com/truedigits/truedigits/verify"
)

func TestTruthShowsOnlyJustifiedDigits(t *testing.T) {
	for _, c := range []struct{ mid, rad, want string }{
		{"5.000000000000000000000000000000012e-01", "4e-35", "5.0000e-01"},
		{"-9.999999e+99", "0", "-1.0000e+100"},
		{"0.00123456", "1e-30", "1.2346e-03"},
		{"1234.56", "1e-30", "1.2346e+03"},
		{"1.23456e-123456", "1e-123500", "1.2346e-123456"},
		{"1.23456", "1e-3", "1.2e+00"},
		{"3.2e-40", "1e-40", "≈3e-40"},
		{"0", "0", "0"},
		{"0.0e+00", "4e-35", "0 ± 4.1e-35"},
		{"-6e-35", "6e-35", "0 ± 1.3e-34"},
		{"1e-900", "9.95e-35", "0 ± 1.0e-34"},
		{"", "", Absent},
	} {
		if got := Truth(verify.Enclosure{Mid: c.mid, Rad: c.rad}, ShownDigits); got != c.want {
			t.Errorf("%s ± %s is shown as %s, want %s", c.mid, c.rad, got, c.want)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Rough(0), "0"}, {Rough(0.354), "0.35"}, {Rough(20.4), "20"}, {Rough(7.14e7), "7.1e7"}, {Rough(2.22e-16), "2.2e-16"},
		{Rough(Undefined), Absent}, {Rough(verify.Number(math.Inf(1))), Absent},
		{DigitsText(2.96), "2.9"}, {DigitsText(DigitsOf(0)), "all"}, {DigitsText(DigitsOf(40)), "0.0"},
		{Power(5.3), "2.0e5"}, {Power(631.3), "2.0e631"}, {UpperBound(1.01e-32), "1.1e-32"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
