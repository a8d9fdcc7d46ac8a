package matfile

// Columns of labels: the classes of a target, and factors in R's treatment coding.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// levels are the different labels of a column, whose entries are their codes: the indices into labels.
type levels struct {
	labels   []string
	numbers  []number // what each label is as a number, until one is a word
	hasWords bool
	codes    map[string]int
}

// code returns the code of a label, which it adds if it is new.
func (l *levels) code(label string, x number) number {
	code, known := l.codes[label]
	if !known {
		if l.codes == nil {
			l.codes = map[string]int{}
		}
		code = len(l.labels)
		l.codes[label] = code
		l.labels = append(l.labels, label)
		l.numbers = append(l.numbers, x)
	}
	return number{value: float64(code)}
}

// cellValue returns the number in a cell of text or, if its column has levels, the code of its label. A gap that
// --drop-missing will remove is NaN. Among words, a class may be called NA, but the level of a factor may not.
func (r *reader) cellValue(cell []byte, l *levels, role role) (number, error) {
	if l == nil {
		return r.numbers.finite(cell)
	}
	if code, known := l.codes[string(cell)]; known {
		return number{value: float64(code)}, nil
	}
	label := cleanName(cell)
	l.hasWords = l.hasWords || isLabelWord(label)
	mayBeGap := label == "" || strings.EqualFold(label, "nan") || role == factor || r.DropMissing
	if isLabelWord(label) || l.hasWords && !mayBeGap {
		return l.code(label, number{}), nil
	}
	x, err := r.numbers.finite(cell)
	if err != nil || math.IsNaN(x.value) {
		return x, err
	}
	return l.code(label, x), nil
}

// coding is what a training file settled, and a test file must follow.
type coding struct {
	leftOut []int            // by --numeric-only
	levels  map[int][]string // of each factor, in order
	libsvm  *libsvmShape
}

// indicators is the coding of one factor.
type indicators struct {
	names []string
	// column has, for each entry that the factor takes, the indicator that is 1, or −1 for the baseline.
	column map[float64]int
}

// codeFactors replaces each factor among the features by its indicators, and returns the names of all columns.
func (r *reader) codeFactors(g *grid) (names []string, err error) {
	factors := map[int]indicators{}
	hasFactors := slices.Contains(g.roles, factor)
	for k, j := range g.features {
		name := ""
		if g.names != nil {
			name = g.names[j]
		}
		if hasFactors {
			name = cmp.Or(name, fmt.Sprint("V", j+1)) // as R names them
		}
		switch {
		case g.roles[j] == factor:
			factors[k], err = r.indicatorsOf(g, k, name, r.NoIntercept && len(factors) == 0)
			if err != nil {
				return nil, fmt.Errorf("--factor: %s %w", g.label(j), err)
			}
			names = append(names, factors[k].names...)
		case g.names != nil || hasFactors:
			names = append(names, name)
		}
	}
	if !hasFactors {
		return names, nil
	}
	count, err := r.Limits.checkShape(g.rows, len(names))
	if err != nil {
		return nil, fmt.Errorf("--factor: %w", err)
	}
	coded, at := g.blank(count), 0
	for k, x := range g.values {
		f, isFactor := factors[k%g.cols]
		if !isFactor {
			coded.copyEntry(at, &g.parts, k)
			at++
			continue
		}
		if one := f.column[x]; one >= 0 {
			coded.values[at+one] = 1
		}
		at += len(f.names)
	}
	g.parts, g.cols = coded, len(names)
	return names, nil
}

// indicatorsOf codes feature k. Its first level gets no indicator, unless all are to have one.
func (r *reader) indicatorsOf(g *grid, k int, name string, all bool) (indicators, error) {
	j := g.features[k]
	labelOf, order := g.labelsInUse(k)
	if r.training != nil {
		order = r.training.levels[j]
	} else if baseline := g.baselines[j]; baseline != "" {
		i := slices.Index(order, baseline)
		if i < 0 {
			return indicators{}, fmt.Errorf("has no level %s; it has %s", quote(baseline), listedShort(order))
		}
		order = slices.Insert(slices.Delete(order, i, i+1), 0, baseline)
	}
	if len(order) < 2 {
		return indicators{}, fmt.Errorf("has fewer than two levels; leave it out with --drop %s", g.arguments(j))
	}
	r.coding.levels[j] = order
	first, against := 1, "against "+quote(order[0])
	if all {
		first, against = 0, "all coded, as there is no intercept"
	}
	r.note("factor %s with %d levels, %s", g.label(j), len(order), against)
	f := indicators{column: map[float64]int{}}
	columnOf := map[string]int{}
	for i, level := range order {
		columnOf[level] = i - first
		if i >= first {
			f.names = append(f.names, name+level)
		}
	}
	for i := range g.rows {
		x := g.values[i*g.cols+k]
		one, known := columnOf[labelOf[x]]
		if !known {
			return indicators{}, fmt.Errorf("has the level %s, which the training file lacks; remove those rows",
				quote(labelOf[x]))
		}
		f.column[x] = one
	}
	return f, nil
}

// labelsInUse returns the label of each entry that feature k takes, and the labels in R's order:
// numbers by size, and words as in a dictionary.
func (g *grid) labelsInUse(k int) (labelOf map[float64]string, order []string) {
	l := g.levels[g.features[k]]
	labelOf = map[float64]string{}
	size := map[string]float64{}
	for i := range g.rows {
		x := g.values[i*g.cols+k]
		if _, seen := labelOf[x]; seen {
			continue
		}
		label, value := "", x
		if l != nil {
			label, value = l.labels[int(x)], l.numbers[int(x)].value
		}
		if l == nil || !l.hasWords {
			label = numberAsLevel(value)
		}
		if _, seen := size[label]; !seen {
			order = append(order, label)
		}
		labelOf[x], size[label] = label, value
	}
	if l != nil && l.hasWords {
		slices.Sort(order) // for labels that collate alike
		slices.SortStableFunc(order, collate.New(language.Und).CompareString)
	} else {
		slices.SortFunc(order, func(a, b string) int { return cmp.Compare(size[a], size[b]) })
	}
	return labelOf, order
}

// numberAsLevel writes x as R's as.character does: to 15 digits, with an exponent only if that is shorter.
func numberAsLevel(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 14, 64), 64)
	if x == 0 {
		return "0"
	}
	fixed, scientific := strconv.FormatFloat(x, 'f', -1, 64), strconv.FormatFloat(x, 'e', -1, 64)
	if len(scientific) < len(fixed) {
		return scientific
	}
	return fixed
}
