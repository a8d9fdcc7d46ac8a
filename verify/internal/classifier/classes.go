package classifier

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/precision"
)

// mostClasses keeps the pairs to about 5000. More are seldom classes at all.
const mostClasses = 100

// Classes names the classes, in rising order.
type Classes []string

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

func sortedClasses(labels []string) Classes {
	names := slices.Compact(slices.Sorted(slices.Values(labels)))
	slices.SortStableFunc(names, labelOrder)
	return slices.CompactFunc(names, func(a, b string) bool { return labelOrder(a, b) == 0 })
}

// findClasses returns the classes of the labels, or those of them that were chosen.
func findClasses(labels, chosen []string) (Classes, error) {
	const checkTarget = "check which column holds the labels (--target)"
	if i := slices.IndexFunc(labels, func(label string) bool { return strings.TrimSpace(label) == "" }); i >= 0 {
		return nil, fmt.Errorf("row %d has no label", i+1)
	}
	classes := sortedClasses(labels)
	if chosen != nil {
		return classes.only(chosen)
	}
	fraction := slices.IndexFunc(classes, func(name string) bool {
		x := labelValue(name)
		return x != nil && !x.IsInt()
	})
	switch {
	case len(classes) == 0:
		return nil, errors.New("there are no labels")
	case len(classes) == 1:
		return nil, fmt.Errorf("every row has the one class %q, but an SVM needs two classes; %s",
			classes[0], checkTarget)
	case len(classes) > mostClasses:
		return nil, fmt.Errorf("there are %d classes (%s), and at most %d can be audited; %s",
			len(classes), classes, mostClasses, checkTarget)
	case len(classes) > 2 && fraction >= 0:
		return nil, fmt.Errorf("the %d labels look like measurements, as %.30s does; %s, or name them with --classes",
			len(classes), classes[fraction], checkTarget)
	}
	return classes, nil
}

func (c Classes) only(chosen []string) (Classes, error) {
	wanted := sortedClasses(chosen)
	if len(wanted) < 2 || len(wanted) > mostClasses {
		return nil, fmt.Errorf("--classes takes two different classes, or up to %d, out of %s", mostClasses, c)
	}
	for k, name := range wanted {
		class, err := c.find(name)
		if err != nil {
			return nil, err
		}
		wanted[k] = c[class]
	}
	return wanted, nil
}

// index is the number of a label's class, or −1.
func (c Classes) index(label string) int {
	if class := slices.Index(c, label); class >= 0 {
		return class
	}
	return slices.IndexFunc(c, func(name string) bool { return labelOrder(name, label) == 0 })
}

func (c Classes) find(name string) (int, error) {
	if class := c.index(name); class >= 0 {
		return class, nil
	}
	return 0, fmt.Errorf("no row has the class %.30q; there are %s", name, c)
}

// String lists the first few classes.
func (c Classes) String() string {
	const most = 8
	var quoted []string
	for _, name := range c[:min(len(c), most)] {
		quoted = append(quoted, fmt.Sprintf("%.30q", name))
	}
	if len(c) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// pairs lists the pairs in LIBSVM's order: the first class with each later one, then
// the second, and so on.
func (c Classes) pairs() (pairs [][2]int) {
	for a := range c {
		for b := a + 1; b < len(c); b++ {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	return pairs
}

// rowsOf lists the rows that belong to the classes, and their classes. Other labels are
// refused, unless the classes were chosen.
func (c Classes) rowsOf(labels []string, chosen bool) (rows, classOf []int, err error) {
	for i, label := range labels {
		switch class := c.index(label); {
		case class >= 0:
			rows = append(rows, i)
			classOf = append(classOf, class)
		case !chosen:
			return nil, nil, fmt.Errorf("row %d has the label %.30q, but the classes are %s", i+1, label, c)
		}
	}
	if rows == nil {
		return nil, nil, fmt.Errorf("no row has one of the classes %s", c)
	}
	return rows, classOf, nil
}
