package main

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/precision"
)

func TestPick(t *testing.T) {
	rows := allRows(fullSize)
	picked, scaling, err := pick(rows, "product,200,kpca,kpca-rbf")
	var names []string
	for _, r := range picked {
		names = append(names, r.name)
	}
	if want := []string{"200", "product", "kpca-rbf", "kpca-flat"}; err != nil || scaling || !slices.Equal(names, want) {
		t.Errorf("picked %v, scaling %v, error %v; want %v", names, scaling, err, want)
	}
	if _, _, err := pick(rows, "50"); err == nil {
		t.Error("an unknown name was accepted")
	}
}

func TestVerdict(t *testing.T) {
	other := measurement{wall: 4, cpu: 5}
	for _, c := range []struct {
		target target
		ours   measurement
		want   string
	}{
		{target{faster: 2}, measurement{wall: 2}, "met"},
		{target{faster: 2}, measurement{wall: 2.1}, "**missed**: time"},
		{target{slower: 3}, measurement{wall: 12}, "met"},
		{target{slower: 3, bytes: 5}, measurement{wall: 13, bytes: 5}, "**missed**: time, memory"},
		{target{cpuTimes: 2, belowCap: true}, measurement{wall: 99, cpu: 10, unresolved: 1}, "met"},
		{target{cpuTimes: 2}, measurement{wall: 1, cpu: 11}, "**missed**: time"},
		{target{seconds: 1}, measurement{wall: 1}, "**missed**: time"},
		{target{seconds: 1}, measurement{wall: 0.5, unresolved: 1}, "**missed**: digits"},
		{target{bytes: 5}, measurement{wall: 1}, "memory not measured"},
	} {
		if got := c.target.verdict(c.ours, other); got != c.want {
			t.Errorf("%v with %+v: %q, want %q", c.target, c.ours, got, c.want)
		}
	}
}

func TestAgreeingDigits(t *testing.T) {
	for _, c := range []struct {
		peer, mid, rad string
		want           float64
	}{
		{"1.0001e-9", "1e-9", "1e-40", 4},
		{"1", "1", "1e-20", 20}, // no more than the enclosure has
		{"1." + strings.Repeat("0", 899) + "1", "1", "1e-1000", 900},
		{"-1", "1", "0", 0},
		{"0", "0", "1e-9", 0},
	} {
		m, err := parsePeer("1 1 " + c.peer + "\n")
		enclosure, ballErr := precision.ParseBall(c.mid, c.rad)
		if got := agreeingDigits(m.value, enclosure); err != nil || ballErr != nil || !(math.Abs(got-c.want) < 0.01) {
			t.Errorf("%.20s against %s ± %s: %g digits (%v, %v), want %g", c.peer, c.mid, c.rad, got, err, ballErr, c.want)
		}
	}
}

func TestBrokenOutputIsRefused(t *testing.T) {
	for _, printed := range []string{"", "1 1\n", "1 1 nan\n"} {
		if _, err := parsePeer(printed); err == nil {
			t.Errorf("accepted %q from a peer", printed)
		}
	}
	for _, reference := range []string{`{"certified": false, "rank": 2}`, `{"certified": true, "rank": null}`} {
		if _, err := parseReport([]byte(`{"reference": `+reference+`}`), 2); err == nil {
			t.Errorf("accepted %s as a proof of rank 2", reference)
		}
	}
}

func TestStatistics(t *testing.T) {
	m := summarize([]measurement{{wall: 9, cpu: 1, bytes: 1}, {wall: 1, cpu: 2, bytes: 7}, {wall: 3, cpu: 8, bytes: 2}})
	if m.wall != 3 || m.cpu != 2 || m.bytes != 7 {
		t.Errorf("summary %+v, want 3 s, 2 s and 7 bytes", m)
	}
	if p := exponent([]float64{2, 3, 10}, []float64{40, 135, 5000}); !(math.Abs(p-3) < 1e-12) {
		t.Errorf("exponent of 5n³: %g", p)
	}
}

func TestRefreshMakesOnlyWhatIsStale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "made")
	interrupted := errors.New("interrupted")
	for i, c := range []struct {
		stamp string
		err   error
		made  bool
	}{{"a", nil, true}, {"a", nil, false}, {"b", interrupted, true}, {"a", nil, true}} {
		made := false
		err := refresh(path, []byte(c.stamp), func() error {
			made = true
			return errors.Join(os.WriteFile(path, nil, 0o666), c.err)
		})
		if made != c.made || !errors.Is(err, c.err) {
			t.Errorf("step %d: made %v, error %v", i, made, err)
		}
	}
}

func TestMissingPeerNamesItsPackages(t *testing.T) {
	t.Chdir("../../../..")
	t.Setenv("PATH", t.TempDir())
	_, err := eigenQD.prepare(context.Background())
	if _, missing := errors.AsType[missingError](err); !missing || !strings.Contains(err.Error(), "libqd-dev") {
		t.Errorf("without a compiler: %v", err)
	}
}
