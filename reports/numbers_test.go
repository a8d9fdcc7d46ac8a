package reports

import (
	"math"
	"os/exec"
	"strings"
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
		{"", "", absent},
	} {
		if got := truth(verify.Enclosure{Mid: c.mid, Rad: c.rad}, shownDigits); got != c.want {
			t.Errorf("%s ± %s is shown as %s, want %s", c.mid, c.rad, got, c.want)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{rough(0), "0"}, {rough(0.354), "0.35"}, {rough(20.4), "20"}, {rough(7.14e7), "7.1e7"}, {rough(2.22e-16), "2.2e-16"},
		{rough(undefined), absent}, {rough(verify.Number(math.Inf(1))), absent},
		{digitsText(2.96), "2.9"}, {digitsText(digitsOf(0)), "all"}, {digitsText(digitsOf(40)), "0.0"},
		{power(5.3), "2.0e5"}, {power(631.3), "2.0e631"}, {upperBound(1.01e-32), "1.1e-32"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestShellReadsTheWrappedCommand(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no sh on PATH")
	}
	s := madeUp(1)
	words := []string{"my data.csv", "", "$HOME", strings.Repeat("it's ", 50), strings.Repeat("x", 170), `a\`}
	s.Run.Command = append([]string{"printf", "%s,"}, words...)
	_, command, _ := strings.Cut(report(t, s, Text, Options{All: true}), "\nprintf")
	command, _, _ = strings.Cut(command, "\n\n")
	got, err := exec.Command(shell, "-c", "printf"+command).Output()
	if want := strings.Join(words, ",") + ","; err != nil || string(got) != want {
		t.Errorf("the shell read %q (%v) from\nprintf%s", got, err, command)
	}
}
