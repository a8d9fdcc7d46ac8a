package main

// What check says of a certificate that holds.

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/check"
)

// describeCertificate lists the problem and the claims. reading says how INPUT was read, if there was one.
func describeCertificate(w io.Writer, c *check.Certificate, reading string) error {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	row := func(label, text string) { fmt.Fprintf(columns, "%s\t%s\n", label, printable(text)) }

	row("problem", describeProblem(c))
	row("input", "SHA-256 "+c.SHA256)
	row("", cmp.Or(reading, "not compared with a file; name one after the certificate"))
	for _, line := range c.Claims["rank"] {
		row("rank", line[0])
	}
	var yours [][2]string
	for _, name := range []string{"values", "x", "inverse", "coef", "alpha", "bias", "weights", "objective"} {
		if lines := c.Claims[name]; lines != nil {
			row(name, describeEnclosures(lines))
			yours = append(yours, [2]string{"your " + name, describeDigits(lines)})
		}
	}
	for _, side := range []string{"left", "right"} {
		label := "your " + side + " vectors"
		if c.Settings["problem"] == "eig" {
			label = "your vectors"
		}
		if lines := c.Claims[side]; lines != nil {
			clusters := "; values within " + c.Settings["cluster"] + " count as one"
			yours = append(yours, [2]string{label, describeDigits(lines) + clusters})
		}
	}
	for _, line := range yours {
		if line[1] != "" {
			row(line[0], line[1])
		}
	}
	for _, what := range c.Uncertified {
		row("left out", what)
	}
	columns.Flush()
	_, err := io.WriteString(w, "The certificate holds.\n\n"+table.String())
	return err
}

func describeProblem(c *check.Certificate) string {
	rows, cols := c.Matrices["input a"].Dims()
	parts := []string{fmt.Sprintf("%s, %d×%d", c.Settings["problem"], rows, cols)}
	for _, name := range slices.Sorted(maps.Keys(c.Settings)) {
		if name != "problem" && name != "cluster" {
			parts = append(parts, name+" "+shortNumber(c.Settings[name]))
		}
	}
	if _, weighted := c.Matrices["input weights"]; weighted {
		parts = append(parts, "weighted")
	}
	return strings.Join(parts, ", ")
}

// shortNumber spells a fraction as the float64 nearest to it, and leaves a word as it is.
func shortNumber(text string) string {
	x, err := precision.ParseExact(text)
	if err != nil {
		return text
	}
	nearest, _ := x.Float64()
	return strconv.FormatFloat(nearest, 'g', -1, 64)
}

// describeEnclosures counts the kinds of enclosure, and gives the digits of the widest.
func describeEnclosures(lines [][]string) string {
	var exact, aroundZero, enclosed int
	digits := math.Inf(1)
	for _, line := range lines {
		x, err := precision.ParseBall(line[0], line[1])
		switch {
		case line[1] == "0":
			exact++
		case err != nil || x.Sign() == 0:
			aroundZero++
		default:
			enclosed++
			digits = min(digits, precision.CorrectDigits(x.Rad().Div(x.MinAbs()), math.Inf(1)))
		}
	}
	var parts []string
	if enclosed > 0 {
		parts = append(parts, fmt.Sprintf("%d enclosed to at least %.0f digits", enclosed, math.Floor(digits)))
	}
	if exact > 0 {
		parts = append(parts, fmt.Sprintf("%d exact", exact))
	}
	if aroundZero > 0 {
		parts = append(parts, fmt.Sprintf("%d only bounded around 0", aroundZero))
	}
	return strings.Join(parts, ", ")
}

// describeDigits sums up the lines that end with a result's digits. It is "" if there are none.
func describeDigits(lines [][]string) string {
	const withResult = 4 // fields
	var digits []float64
	for _, line := range lines {
		if len(line) == withResult {
			d, _ := strconv.ParseFloat(line[withResult-1], 64) // which the check has read
			digits = append(digits, d)
		}
	}
	if digits == nil {
		return ""
	}
	least, most := slices.Min(digits), slices.Max(digits)
	if least == most {
		return fmt.Sprintf("%d with %.1f correct digits", len(digits), least)
	}
	return fmt.Sprintf("%d with %.1f to %.1f correct digits", len(digits), least, most)
}
