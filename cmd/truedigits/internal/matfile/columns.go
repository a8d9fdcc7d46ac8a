package matfile

import (
	"errors"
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
)

// columns says what becomes of each column of the file.
type columns struct {
	names []string // nil, or one for each role
	roles []role
}

// label names column j for the user.
func (c *columns) label(j int) string {
	if c.names != nil && c.names[j] != "" {
		return fmt.Sprintf("column %d (%s)", j+1, shorten(c.names[j]))
	}
	return fmt.Sprintf("column %d", j+1)
}

// targetName returns the name of the target's column.
func (c *columns) targetName() string {
	j := slices.Index(c.roles, target)
	if c.names != nil && c.names[j] != "" {
		return c.names[j]
	}
	return c.label(j)
}

// features returns how many columns stay in the matrix, and their names.
func (c *columns) features() (count int, names []string) {
	for j, role := range c.roles {
		if role == feature {
			if count++; c.names != nil {
				names = append(names, c.names[j])
			}
		}
	}
	return count, names
}

// named returns the columns whose name is the same as name.
func (c *columns) named(name string, same func(a, b string) bool) (found []int) {
	for j, have := range c.names {
		if have != "" && same(have, name) {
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
	found := c.named(value, func(a, b string) bool { return a == b })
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
		return 0, fmt.Errorf("%s %s: columns %d and %d both have that name; give the number", flag, quote(value), found[0]+1, found[1]+1)
	case c.names == nil:
		return 0, fmt.Errorf("%s %s: no such column; they have no names, so give a number from 1 to %d (or, for text, --header yes)", flag, quote(value), len(c.roles))
	}
	var names []string
	for _, name := range c.names {
		if name != "" {
			names = append(names, shorten(name))
		}
	}
	return 0, fmt.Errorf("%s %s: no such column; give a number from 1 to %d, or one of %s", flag, quote(value), len(c.roles), listed(names))
}

// assignRoles applies --drop and, if a target is wanted among the columns, --target.
func (r *reader) assignRoles(c *columns, wantTarget bool) error {
	dropped, err := r.dropColumns(c)
	if err != nil {
		return err
	}
	if wantTarget {
		j := len(c.roles) - 1
		for j > 0 && c.roles[j] != feature {
			j--
		}
		if r.Target != "" {
			if j, err = r.findColumn(c, "--target", r.Target); err != nil {
				return err
			}
			if slices.Contains(dropped, j) {
				return fmt.Errorf("--target and --drop both name %s; leave out one of them", c.label(j))
			}
		}
		c.roles[j] = target
		r.note("target %s", c.label(j))
	}
	switch {
	case slices.Contains(c.roles, feature):
		return nil
	case len(dropped) > 0:
		return errors.New("no column is left for the matrix; --drop fewer of them")
	case wantTarget:
		return errors.New("there is only one column, and this audit needs features and a target; put them side by side")
	}
	return errors.New("there is no column but the index; use --index-column no to read it")
}

func (r *reader) dropColumns(c *columns) (dropped []int, err error) {
	var labels []string
	for _, value := range r.Drop {
		parts := []string{value}
		if c.named(value, strings.EqualFold) == nil {
			parts = strings.Split(value, ",")
		}
		for _, part := range parts {
			j, err := r.findColumn(c, "--drop", part)
			if err != nil {
				return nil, err
			}
			if slices.Contains(dropped, j) {
				continue
			}
			if c.roles[j] == ignored {
				r.warn("--drop %s names a column that is left out anyway: numbers count every column of the file, the index too", part)
			}
			c.roles[j] = ignored
			dropped, labels = append(dropped, j), append(labels, c.label(j))
		}
	}
	if dropped != nil {
		r.note("dropped %s", listed(labels))
	}
	return dropped, nil
}

// selectColumns applies --drop and --target to a whole grid, in place, and refuses what is left if it is not finite.
func (r *reader) selectColumns(g *grid) error {
	if g.selected {
		return nil
	}
	c := &columns{roles: make([]role, g.cols)}
	wantTarget := r.TargetKind != NoTarget && g.target == nil
	if err := r.assignRoles(c, wantTarget); err != nil {
		return err
	}
	var targets entries
	kept := 0
	for i := range g.rows {
		if i%64 == 0 && r.ctx.Err() != nil {
			return r.ctx.Err()
		}
		for j, role := range c.roles {
			switch x := g.at(i*g.cols + j); {
			case role == ignored:
			case !x.finite() && !r.AllowNonFinite:
				return fmt.Errorf("row %d, column %d: %w", i+1, j+1, notFinite(x.value))
			case role == target:
				targets.add(x)
			default:
				if kept != i*g.cols+j {
					g.set(kept, x)
				}
				kept++
			}
		}
	}
	g.truncate(kept)
	g.cols = kept / g.rows
	if !wantTarget {
		return nil
	}
	var err error
	g.target, err = r.numberTarget(c.targetName(), targets)
	return err
}

func (r *reader) numberTarget(name string, e entries) (*Target, error) {
	exact, err := r.allExact(e)
	return &Target{Name: name, Values: e.values, Exact: exact}, err
}

// targetCells collects a target from text, where labels may turn out to be words.
type targetCells struct {
	numbers  entries
	labels   []string
	interned map[string]string
	hasWords bool
}

func (r *reader) addTarget(t *targetCells, cell []byte) error {
	if r.TargetKind == LabelTarget {
		label, known := t.interned[string(cell)]
		if !known {
			label = cleanName(cell)
			if t.interned == nil {
				t.interned = map[string]string{}
			}
			if len(t.interned) < 1024 {
				t.interned[string(cell)] = label
			}
			t.hasWords = t.hasWords || isLabelWord(label)
		}
		t.labels = append(t.labels, label)
		if t.hasWords && label != "" && !strings.EqualFold(label, "nan") {
			return nil
		}
	}
	x, err := r.numbers.finite(cell)
	t.numbers.add(x)
	return err
}

func (r *reader) finishTarget(name string, t *targetCells) (*Target, error) {
	if t.hasWords {
		return &Target{Name: name, Labels: t.labels}, nil
	}
	return r.numberTarget(name, t.numbers)
}
