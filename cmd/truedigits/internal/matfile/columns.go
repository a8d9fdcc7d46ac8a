package matfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// role is what becomes of a column of the file.
type role uint8

const (
	feature role = iota
	ignored
	target
	weight
	factor // a feature that is coded by indicators
)

// columns says what becomes of each column of the file.
type columns struct {
	names []string // nil, or one for each role
	roles []role
	// text has a cell of each column that is known to hold text.
	text map[int]string
	// levels has the labels of each column whose entries are codes for them.
	levels map[int]*levels

	// assignRoles fills the rest.
	assigned  bool
	features  []int // and factors, in the order of the matrix
	targets   []int
	baselines map[int]string // the first level of a factor, where the flag names it
	claims    map[int]string // the flag that gave a column its role
}

// label names column j for the user.
func (c *columns) label(j int) string {
	if c.names != nil && c.names[j] != "" {
		return fmt.Sprintf("column %d (%s)", j+1, shorten(c.names[j]))
	}
	return fmt.Sprintf("column %d", j+1)
}

func (c *columns) labels(js []int) string {
	labels := make([]string, len(js))
	for k, j := range js {
		labels[k] = c.label(j)
	}
	return listedUpTo(mostReported, labels)
}

// name returns the name of column j, or else its label.
func (c *columns) name(j int) string {
	if c.names != nil && c.names[j] != "" {
		return c.names[j]
	}
	return c.label(j)
}

// arguments returns the columns as a flag takes them: by name where that can be typed as it is.
func (c *columns) arguments(js ...int) string {
	words := make([]string, len(js))
	for k, j := range js {
		words[k] = strconv.Itoa(j + 1)
		if c.names != nil && shellSafe().MatchString(c.names[j]) && len(c.named(c.names[j], equal)) == 1 {
			words[k] = c.names[j]
		}
	}
	return strings.Join(words, ",")
}

var shellSafe = pattern(`^[A-Za-z_][\w.]{0,39}$`)

func equal(a, b string) bool { return a == b }

// named returns the columns whose name is the same as name.
func (c *columns) named(name string, same func(a, b string) bool) (found []int) {
	for j, have := range c.names {
		if have != "" && same(have, name) {
			found = append(found, j)
		}
	}
	return found
}

// with returns the columns that have one of the roles.
func (c *columns) with(roles ...role) (found []int) {
	for j, role := range c.roles {
		if slices.Contains(roles, role) {
			found = append(found, j)
		}
	}
	return found
}

// findColumn returns the column that a flag's value means: a name, a number, or a name in another case.
func (r *reader) findColumn(c *columns, flag, value string) (int, error) {
	value = strings.TrimSpace(value)
	n, err := strconv.Atoi(value)
	isNumber := err == nil && 1 <= n && n <= len(c.roles)
	found := c.named(value, equal)
	if found == nil && isNumber {
		return n - 1, nil
	}
	if found == nil {
		found = c.named(value, strings.EqualFold)
	}
	switch {
	case len(found) == 1:
		if isNumber && found[0] != n-1 {
			r.warn("%s %s is taken as a name, and so means %s", flag, value, c.label(found[0]))
		}
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("%s %s: columns %d and %d both have that name; give the number",
			flag, quote(value), found[0]+1, found[1]+1)
	case c.names == nil:
		return 0, fmt.Errorf("%s %s: no such column; they have no names, so give a number from 1 to %d "+
			"(or, for text, --header yes)", flag, quote(value), len(c.roles))
	}
	var names []string
	for _, name := range c.names {
		if name != "" {
			names = append(names, shorten(name))
		}
	}
	return 0, fmt.Errorf("%s %s: no such column; give a number from 1 to %d, or one of %s",
		flag, quote(value), len(c.roles), listed(names))
}

// split returns what a flag's values list between commas. A column's name is never split.
func (c *columns) split(values ...string) (parts []string) {
	for _, value := range values {
		if c.named(value, strings.EqualFold) != nil {
			parts = append(parts, value)
		} else {
			parts = append(parts, strings.Split(value, ",")...)
		}
	}
	return parts
}
