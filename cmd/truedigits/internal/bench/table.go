package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// printRows prints each row as it finishes, and returns the names of those that failed.
func printRows(ctx context.Context, r *runner, rows []row, judge bool) (failed []string) {
	if len(rows) == 0 {
		return nil
	}
	printHeader("row", "work", "wall", "CPU", "memory", "against", "wall", "CPU", "memory", "digits that agree", "ratio", "target", "result")
	for _, row := range rows {
		l, err := measureRow(ctx, r, row, judge)
		if ctx.Err() != nil {
			break
		}
		if _, missing := errors.AsType[missingError](err); missing {
			l.result = "skipped: " + err.Error()
		} else if err != nil {
			l.result, failed = "**failed**: "+err.Error(), append(failed, row.name)
		}
		printCells(slices.Concat([]string{row.name, row.ours.label}, l.ours[:], []string{l.against}, l.other[:],
			[]string{l.digits, l.ratio, row.target.String(), l.result})...)
	}
	return failed
}

// A line holds the cells of a row that depend on measuring it.
type line struct {
	ours, other                    [3]string
	against, digits, ratio, result string
}

// measureRow fills as many cells as it can.
func measureRow(ctx context.Context, r *runner, row row, judge bool) (l line, err error) {
	jobs := []job{row.ours}
	if row.against != nil {
		jobs, l.against = append(jobs, *row.against), row.against.label
	}
	measured, err := r.measure(ctx, jobs...)
	if err != nil {
		return l, err
	}
	ours, other := measured[0], measurement{}
	l.ours = costs(ours)
	if row.against != nil {
		other = measured[1]
		l.other, l.ratio = costs(other), row.target.ratio(ours, other)
	}
	peerIsWrong := false
	if row.against != nil && row.against.program != nil {
		digits := agreeingDigits(other.value, ours.value)
		l.digits = fmt.Sprintf("%.1f", digits)
		// At full size a peer may well be wrong: that is a finding. At small size it is misbuilt.
		if peerIsWrong = digits < fewestDigits; peerIsWrong && !judge {
			return l, fmt.Errorf("the peer has %g for %g", other.value.Float64(), ours.value.Float64())
		}
	}
	if judge && row.target != (target{}) {
		l.result = row.target.verdict(ours, other)
	}
	if peerIsWrong {
		l.result += fmt.Sprintf(" (the peer has %.3g for %.3g)", other.value.Float64(), ours.value.Float64())
	}
	if ours.unresolved > 0 {
		l.result = strings.TrimSpace(fmt.Sprintf("%s (%d values only bounded)", l.result, ours.unresolved))
	}
	return l, nil
}

// printScaling shows how the svd audit grows. Fixed costs flatten the fit over
// all sizes, so that over the last two is shown too.
func printScaling(ctx context.Context, r *runner, size sizing) (ok bool) {
	printHeader("svd relu n×n", "wall", "CPU", "memory")
	var sizes, wall, cpu, bytes []float64
	for _, n := range []int{size(200), size(500), size(1000), size(2000)} {
		measured, err := r.measure(ctx, svd(input{"relu", n, n}, 30))
		if err != nil {
			printCells(strconv.Itoa(n), "**failed**: "+err.Error(), "", "")
			return false
		}
		m := measured[0]
		c := costs(m)
		printCells(strconv.Itoa(n), c[0], c[1], c[2])
		sizes, wall, cpu, bytes = append(sizes, float64(n)), append(wall, m.wall), append(cpu, m.cpu), append(bytes, m.bytes)
	}
	for _, from := range []int{0, len(sizes) - 2} {
		fit := func(y []float64) string { return fmt.Sprintf("%.2f", exponent(sizes[from:], y[from:])) }
		printCells(fmt.Sprintf("exponent, %g to %g", sizes[from], sizes[len(sizes)-1]), fit(wall), fit(cpu), fit(bytes))
	}
	return true
}

func printHeader(names ...string) {
	fmt.Println()
	printCells(names...)
	fmt.Println(strings.Repeat("|---", len(names)) + "|")
}

func printCells(cells ...string) {
	var b strings.Builder
	for _, c := range cells {
		b.WriteString("| " + strings.ReplaceAll(c, "|", `\|`) + " ")
	}
	fmt.Println(b.String() + "|")
}

func costs(m measurement) [3]string {
	return [3]string{seconds(m.wall), seconds(m.cpu), megabytes(m.bytes)}
}

func seconds(s float64) string {
	if s == 0 {
		return ""
	}
	return threeDigits(s) + " s"
}

func megabytes(bytes float64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MB", bytes/1e6)
}

// threeDigits writes a positive number to at least three significant digits, without an exponent.
func threeDigits(x float64) string {
	return strconv.FormatFloat(x, 'f', int(min(9, max(0, 2-math.Floor(math.Log10(x))))), 64)
}
