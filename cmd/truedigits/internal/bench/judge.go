package main

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/precision"
)

// A target holds limits on a row. Those that are 0 do not apply.
type target struct {
	faster   float64 // at least this many times as fast as the other job, in wall time
	slower   float64 // at most this many times its wall time
	cpuTimes float64 // at most this many times its CPU time
	seconds  float64
	bytes    float64
	// belowCap says that some values lie below the precision cap, and need only be bounded.
	belowCap bool
}

func (t target) String() string {
	var parts []string
	add := func(limit float64, text string) {
		if limit > 0 {
			parts = append(parts, text)
		}
	}
	add(t.faster, fmt.Sprintf("≥ %g× as fast", t.faster))
	add(t.slower, fmt.Sprintf("≤ %g× the time", t.slower))
	add(t.cpuTimes, fmt.Sprintf("≤ %g× the CPU time", t.cpuTimes))
	add(t.seconds, fmt.Sprintf("< %g s", t.seconds))
	add(t.bytes, "< "+megabytes(t.bytes))
	return strings.Join(parts, ", ")
}

// ratio is stated the way that the target is.
func (t target) ratio(ours, other measurement) string {
	if t.cpuTimes > 0 {
		return threeDigits(ours.cpu/other.cpu) + "× the CPU time"
	}
	if t.slower > 0 {
		return threeDigits(ours.wall/other.wall) + "× the time"
	}
	return threeDigits(other.wall/ours.wall) + "× as fast"
}

// verdict names what was missed. An audit that left values unresolved has not done the work.
func (t target) verdict(ours, other measurement) string {
	var missed []string
	if t.faster > 0 && other.wall < t.faster*ours.wall ||
		t.slower > 0 && ours.wall > t.slower*other.wall ||
		t.cpuTimes > 0 && ours.cpu > t.cpuTimes*other.cpu ||
		t.seconds > 0 && ours.wall >= t.seconds {
		missed = append(missed, "time")
	}
	if t.bytes > 0 && ours.bytes >= t.bytes {
		missed = append(missed, "memory")
	}
	if ours.unresolved > 0 && !t.belowCap {
		missed = append(missed, "digits")
	}
	switch {
	case missed != nil:
		return "**missed**: " + strings.Join(missed, ", ")
	case t.bytes > 0 && ours.bytes == 0:
		return "memory not measured"
	}
	return "met"
}

// A peer with fewer agreeing digits than this has not solved the problem.
const fewestDigits = 2

// agreeingDigits returns the digits to which value matches every number in the enclosure.
func agreeingDigits(value, enclosure precision.Ball) float64 {
	if enclosure.MinAbs().IsZero() {
		return 0
	}
	prec := max(value.Mid().Prec(), enclosure.Mid().Prec()) + 64
	return precision.CorrectDigits(value.Sub(enclosure, prec).MaxAbs().Div(enclosure.MinAbs()), math.Inf(1))
}

// exponent fits y = c·nᵖ by least squares on the logarithms, and returns p.
func exponent(n, y []float64) float64 {
	logs := func(x []float64) (l []float64) {
		for _, v := range x {
			l = append(l, math.Log(v))
		}
		return l
	}
	_, slope := stat.LinearRegression(logs(n), logs(y), nil, false)
	return slope
}
