package verify

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
)

// classes are the two classes of a problem.
type classes struct {
	names [2]string // of −1 and +1
	// chosen says that rows of other classes are left out, not refused.
	chosen bool
}

// labelOrder compares two labels as numbers if both are, so that 1, +1 and 1.0
// are one class. Otherwise it compares their text, with numbers first.
func labelOrder(a, b string) int {
	if a == b {
		return 0
	}
	x, y := labelValue(a), labelValue(b)
	switch {
	case x != nil && y != nil:
		return x.Cmp(y)
	case x != nil:
		return -1
	case y != nil:
		return 1
	}
	return strings.Compare(strings.TrimSpace(a), strings.TrimSpace(b))
}

func labelValue(label string) *big.Rat {
	if x, err := precision.ParseExact(label); err == nil && !strings.Contains(label, "/") {
		return x
	}
	return nil
}

// findClasses returns the two classes of the labels, or the two that were chosen.
func findClasses(labels, chosen []string) (classes, error) {
	if i := slices.IndexFunc(labels, func(label string) bool { return strings.TrimSpace(label) == "" }); i >= 0 {
		return classes{}, fmt.Errorf("row %d has no label", i+1)
	}
	same := func(a, b string) bool { return labelOrder(a, b) == 0 }
	names := slices.Compact(slices.Sorted(slices.Values(labels)))
	slices.SortStableFunc(names, labelOrder)
	names = slices.CompactFunc(names, same)
	if chosen != nil {
		if len(chosen) != 2 || same(chosen[0], chosen[1]) {
			return classes{}, fmt.Errorf("--classes takes two different classes, out of %s", listClasses(names))
		}
		for _, name := range chosen {
			if _, found := slices.BinarySearchFunc(names, name, labelOrder); !found {
				return classes{}, fmt.Errorf("no row has the class %q; there are %s", name, listClasses(names))
			}
		}
		names = slices.DeleteFunc(names, func(name string) bool { return !same(name, chosen[0]) && !same(name, chosen[1]) })
	}
	switch len(names) {
	case 0:
		return classes{}, errors.New("there are no labels")
	case 1:
		return classes{}, fmt.Errorf("every row has the one class %q, but an SVM needs two classes; check which column holds the labels (--target)", names[0])
	case 2:
		return classes{[2]string(names), chosen != nil}, nil
	}
	return classes{}, fmt.Errorf("there are %d classes (%s), but an SVM has two; choose them, as in --classes %s,%s",
		len(names), listClasses(names), names[0], names[1])
}

func listClasses(names []string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.30q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// sign is ±1 for a label of one of the classes, and else 0.
func (c classes) sign(label string) int {
	switch {
	case label != c.names[1] && labelOrder(label, c.names[0]) == 0:
		return -1
	case labelOrder(label, c.names[1]) == 0:
		return 1
	}
	return 0
}

// keep returns the rows of d that belong to the classes, and their signs.
func (c classes) keep(d Data, labels []string) (kept Data, signs []int, err error) {
	rows, cols := d.Dims()
	if len(labels) != rows {
		return d, nil, fmt.Errorf("there are %d labels for %d rows", len(labels), rows)
	}
	kept = Data{Columns: d.Columns, UseExact: d.UseExact}
	var entries []float64
	for i, label := range labels {
		switch sign := c.sign(label); {
		case sign != 0:
			signs, entries = append(signs, sign), append(entries, d.RawRowView(i)...)
			if d.Exact != nil {
				kept.Exact = append(kept.Exact, d.Exact[i*cols:(i+1)*cols]...)
			}
		case !c.chosen:
			return d, nil, fmt.Errorf("row %d has the label %.30q, but the classes are %s", i+1, label, listClasses(c.names[:]))
		}
	}
	if signs == nil {
		return d, nil, fmt.Errorf("no row has one of the classes %s", listClasses(c.names[:]))
	}
	kept.Dense = mat.NewDense(len(signs), cols, entries)
	return kept, signs, nil
}
