// Package comparison words the findings of every audit of named arrays.
package comparison

import (
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

type comparison struct {
	*verify.Comparison
	// measured lists the routes that gave arrays. shown are those that one screen is
	// about: the reader's own results, if there are any.
	measured, shown []verify.ComparisonRoute
	hasResult       bool
}

// Describe turns checked findings into a document.
func Describe(findings *verify.Comparison) *doc.Document {
	c := comparison{Comparison: findings, hasResult: len(verify.Judgements(findings)) > 0}
	d := &doc.Document{Proof: c.Reference.Proof, Setup: slices.Clone(c.Setup), Tidy: c.tidy()}
	if c.Kernel != nil {
		d.Setup = append(d.Setup, wording.KernelText(*c.Kernel))
	}
	if !c.Reference.Certified {
		return d
	}
	for _, r := range c.Routes {
		if len(r.Arrays) == 0 {
			continue
		}
		c.measured = append(c.measured, r)
		if r.Verdict != nil || !c.hasResult {
			c.shown = append(c.shown, r)
		}
	}
	d.Verdict = c.headline()
	d.Summary = c.summary(c.shown)
	d.Sample = c.sample()
	d.Figures = c.figures()
	d.Causes = c.causes()
	d.Remedies = c.remedies()
	d.Full = c.full()
	d.Proved = c.facts()
	for _, info := range verify.Audits() {
		if info.Name == c.Audit && !c.hasResult {
			d.OwnResult = ownResult(info, findings)
		}
	}
	return d
}

// ownResult tells how to save the first of the audit's arrays that this problem has.
func ownResult(info verify.AuditInfo, c *verify.Comparison) doc.Snippet {
	for _, array := range info.Arrays {
		if truthOf(c, array.Name).Entries != nil {
			return doc.Snippet{
				Intro: "To audit your own " + array.Name + ", add --result mine.npz from:",
				Code:  fmt.Sprintf(`np.savez("mine.npz", %s=%[1]s)`, array.Name),
			}
		}
	}
	return doc.Snippet{}
}

// Check refuses findings that Describe cannot show.
func Check(c *verify.Comparison) error {
	if c.Reference.Certified && len(c.Reference.Arrays) == 0 {
		return errors.New("the reference is certified, but reference.arrays is empty")
	}
	for i, truth := range c.Reference.Arrays {
		if len(truth.Entries) == 0 || len(truth.Shape) > 2 || slices.ContainsFunc(truth.Shape, func(n int) bool { return n < 1 }) {
			return fmt.Errorf("reference.arrays[%d] has no entries, or no usable shape", i)
		}
	}
	for i, r := range c.Routes {
		for k, a := range r.Arrays {
			listed := len(truthOf(c, a.Name).Entries)
			if len(a.Entries) != listed || a.Worst < 0 || a.Worst >= listed || !isRectangle(a.Grid) {
				return fmt.Errorf("routes[%d].arrays[%d] does not match reference.arrays", i, k)
			}
		}
	}
	return nil
}

func isRectangle(grid [][]verify.Number) bool {
	return len(grid) > 0 && !slices.ContainsFunc(grid, func(row []verify.Number) bool {
		return len(row) == 0 || len(row) != len(grid[0])
	})
}

// truthOf is empty if there is no such array.
func truthOf(c *verify.Comparison, name string) verify.TrueArray {
	for _, truth := range c.Reference.Arrays {
		if truth.Name == name {
			return truth
		}
	}
	return verify.TrueArray{}
}

// errorsOf is nil if the route lacks the array.
func errorsOf(r verify.ComparisonRoute, name string) *verify.ArrayErrors {
	for k, a := range r.Arrays {
		if a.Name == name {
			return &r.Arrays[k]
		}
	}
	return nil
}

func dimsOf(truth verify.TrueArray) (rows, cols int) {
	shape := append(slices.Clone(truth.Shape), 1, 1)
	return shape[0], shape[1]
}

// entryName is "logdet", "x[3]" or "C[3,7]", counted from 1.
func entryName(truth verify.TrueArray, k int) string {
	entry := truth.Entries[k]
	switch rows, cols := dimsOf(truth); {
	case rows == 1 && cols == 1:
		return truth.Name
	case cols == 1:
		return fmt.Sprintf("%s[%d]", truth.Name, entry.Row+1)
	}
	return fmt.Sprintf("%s[%d,%d]", truth.Name, entry.Row+1, entry.Col+1)
}
