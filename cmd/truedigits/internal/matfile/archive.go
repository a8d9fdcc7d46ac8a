package matfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// member is one named array of an .npz or .mat file, known by its header alone until it is loaded.
type member struct {
	name     string
	shape    []int
	stored   string // its type, for the echo
	unusable error  // why it is not a real matrix
	labels   bool   // though unusable, it loads as words
	load     func() (*grid, error)
}

// length returns the number of entries of a vector, or -1 for any other shape.
func (m *member) length() int {
	switch {
	case len(m.shape) == 1, len(m.shape) == 2 && m.shape[1] == 1:
		return m.shape[0]
	case len(m.shape) == 2 && m.shape[0] == 1:
		return m.shape[1]
	}
	return -1
}

func (m *member) read() (*grid, error) {
	g, err := m.load()
	if err != nil {
		return nil, m.failure(err)
	}
	return g, nil
}

func (m *member) failure(err error) error { return fmt.Errorf("array %s: %w", shorten(m.name), err) }

func (r *reader) members(format string) ([]*member, error) {
	file, err := r.src.randomAccess(r.Limits)
	if err != nil {
		return nil, err
	}
	if format == "npz" {
		return r.npzMembers(file)
	}
	return r.matMembers(file)
}

func (r *reader) arrays() ([]Array, error) {
	format, err := r.format()
	if err != nil {
		return nil, err
	}
	if format != "npz" && format != "mat" {
		return nil, fmt.Errorf("%w; write one with numpy.savez", ErrNotArchive)
	}
	members, err := r.members(format)
	if err != nil {
		return nil, err
	}
	var arrays []Array
	total := 0
	for _, m := range members {
		if m.unusable != nil {
			arrays = append(arrays, Array{Name: m.name, Shape: m.shape, Unusable: m.failure(m.unusable)})
			continue
		}
		g, err := m.read()
		if err != nil {
			return nil, err
		}
		if total += len(g.values); total > r.Limits.Entries {
			return nil, r.Limits.tooManyEntries()
		}
		arrays = append(arrays, Array{Name: m.name, Shape: m.shape, Data: g.values, DType: g.dtype})
	}
	return arrays, nil
}

// readArchive reads the array that --var means and, if there is one, the array that holds the target.
func (r *reader) readArchive(format string) (*grid, error) {
	members, err := r.members(format)
	if err != nil {
		return nil, err
	}
	var targetArray *member
	if r.TargetKind != NoTarget && r.Target != "" {
		targetArray = findMember(members, r.Target)
		if _, err := strconv.Atoi(r.Target); err != nil && targetArray == nil {
			return nil, fmt.Errorf("--target %s: no such array; give a column's number, or one of %s", quote(r.Target), describe(members))
		}
	}
	m, err := r.chooseMember(members, targetArray)
	if err != nil {
		return nil, err
	}
	r.note("array %s, %s", shorten(m.name), m.stored)
	g, err := m.read()
	if err != nil {
		return nil, err
	}
	if targetArray != nil {
		g.target, err = r.readTargetArray(targetArray, g.rows)
	} else if r.TargetKind != NoTarget && r.Target == "" {
		for _, other := range members {
			if other != m && other.length() == g.rows {
				r.warn("the target is the last column of %s; to use the array %s, give --target %[2]s", shorten(m.name), shorten(other.name))
			}
		}
	}
	return g, err
}

func usable(members []*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.unusable != nil })
}

// findMember returns the member with that name or else the only field of a struct with it, or nil.
func findMember(members []*member, name string) *member {
	var fields []*member
	for _, m := range members {
		if m.name == name {
			return m
		}
		if strings.HasSuffix(m.name, "."+name) {
			fields = append(fields, m)
		}
	}
	if len(fields) == 1 {
		return fields[0]
	}
	return nil
}

func describe(members []*member) string {
	items := make([]string, len(members))
	for i, m := range members {
		items[i] = fmt.Sprintf("%s (%s)", shorten(m.name), shapeText(m.shape))
	}
	return listed(items)
}

// chooseMember returns the member that --var names, SuiteSparse's Problem.A, or the only one that can be meant.
func (r *reader) chooseMember(members []*member, targetArray *member) (*member, error) {
	if len(members) == 0 {
		return nil, errors.New("the file holds no arrays; check the step that wrote it")
	}
	m := findMember(members, r.Var)
	if r.Var == "" || r.Var == "Problem" && m == nil {
		m = findMember(members, "Problem.A")
	}
	if r.Var != "" && m == nil {
		return nil, fmt.Errorf("--var %s: no such array; the file has %s", quote(r.Var), describe(members))
	}
	if m == nil {
		candidates := slices.DeleteFunc(usable(members), func(m *member) bool { return m == targetArray })
		switch len(candidates) {
		case 0:
			m = members[max(0, slices.IndexFunc(members, func(m *member) bool { return m != targetArray }))]
		case 1:
			m = candidates[0]
		default:
			return nil, fmt.Errorf("the file holds %d arrays: %s; choose one with --var NAME", len(candidates), describe(candidates))
		}
	}
	if m == targetArray {
		return nil, m.failure(errors.New("it cannot be both the matrix and the target; give --target a column's number or another array"))
	}
	if m.unusable != nil {
		return nil, m.failure(m.unusable)
	}
	if others := slices.DeleteFunc(slices.Clone(members), func(o *member) bool { return o == m || o == targetArray }); r.Var == "" && len(others) > 0 {
		r.note("%s not read", counted(len(others), "other array"))
	}
	return m, nil
}

func (r *reader) readTargetArray(m *member, rows int) (*Target, error) {
	if m.unusable != nil && !(m.labels && r.TargetKind == LabelTarget) {
		return nil, m.failure(m.unusable)
	}
	if m.length() != rows {
		return nil, m.failure(fmt.Errorf("its shape is %s, but --target needs a vector with one entry for each of the matrix's %d rows", shapeText(m.shape), rows))
	}
	g, err := m.read()
	if err != nil {
		return nil, err
	}
	r.note("target array %s", shorten(m.name))
	if g.words != nil {
		return &Target{Name: m.name, Labels: g.words}, nil
	}
	for i, x := range g.values {
		if !g.at(i).finite() && !r.AllowNonFinite {
			return nil, m.failure(fmt.Errorf("entry %d: %w", i+1, notFinite(x)))
		}
	}
	return r.numberTarget(m.name, g.entries)
}
