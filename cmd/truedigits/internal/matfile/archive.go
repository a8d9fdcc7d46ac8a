package matfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// member is one named array of an .npz, .mat or safetensors file, known by its header alone until it is loaded.
type member struct {
	name     string
	shape    []int
	stored   string // its type, for the echo
	unusable error  // why it cannot be read as numbers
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
	switch format {
	case "npz":
		return r.npzMembers(file)
	case "safetensors":
		return r.tensorMembers(file)
	}
	return r.matMembers(file)
}

func (r *reader) arrays() ([]Array, error) {
	format, err := r.format()
	if err != nil {
		return nil, err
	}
	if !holdsArrays(format) {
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
		g, err := r.readDense(m)
		if err != nil {
			return nil, err
		}
		if total += len(g.values); total > r.Limits.Entries {
			return nil, r.Limits.tooManyEntries()
		}
		a, err := r.finishParts(&g.parts)
		if err != nil {
			return nil, err
		}
		if a.Imag != nil && !r.AllowComplex {
			a = Array{Unusable: m.failure(errComplex)}
		}
		a.Name, a.Shape = m.name, m.shape
		a.DType = g.dtype
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func (r *reader) readDense(m *member) (*grid, error) {
	g, err := m.read()
	if err != nil || g.places == nil {
		return g, err
	}
	if err := r.densify(g); err != nil {
		return nil, m.failure(err)
	}
	return g, nil
}

// readArchive reads the array that --var means, and any arrays that hold the targets and the weights.
func (r *reader) readArchive(format string) (*grid, error) {
	members, err := r.members(format)
	if err != nil {
		return nil, err
	}
	var targets, weights []*member
	if r.TargetKind != NoTarget {
		targets, err = namedArrays(members, "--target", r.Target)
	}
	if err == nil {
		weights, err = namedArrays(members, "--weights", r.Weights)
	}
	if err != nil {
		return nil, err
	}
	m, err := r.chooseMember(members, slices.Concat(targets, weights))
	if err != nil {
		return nil, err
	}
	r.note("array %s, %s", shorten(m.name), m.stored)
	g, err := m.read()
	if err != nil {
		return nil, err
	}
	if g.targetVectors, err = r.readVectors(targets, g, target); err != nil {
		return nil, err
	}
	if len(g.targetVectors) > 1 && !r.ManyTargets {
		return nil, r.oneTargetOnly()
	}
	vectors, err := r.readVectors(weights, g, weight)
	if len(vectors) > 1 {
		return nil, fmt.Errorf("--weights %s: give one weight for each row", quote(r.Weights))
	} else if len(vectors) == 1 {
		g.weightVector = vectors[0]
	}
	if r.TargetKind != NoTarget && r.Target == "" {
		for _, other := range members {
			if other != m && other.length() == g.rows && !slices.Contains(weights, other) {
				r.warn("the target is the last column of %s; to use the array %s, give --target %[2]s",
					shorten(m.name), shorten(other.name))
			}
		}
	}
	return g, err
}

// namedArrays returns the members that a flag lists, or nil if it lists the numbers of columns or nothing.
func namedArrays(members []*member, flag, value string) (found []*member, err error) {
	if value == "" {
		return nil, nil
	}
	if m := findMember(members, value); m != nil {
		return []*member{m}, nil
	}
	names := strings.Split(value, ",")
	if every(names, func(name string) bool { return isWhole([]byte(name)) }) {
		return nil, nil
	}
	for _, name := range names {
		m := findMember(members, name)
		if m == nil {
			return nil, fmt.Errorf("%s %s: no such array; give a column's number, or one of %s",
				flag, quote(name), describe(members))
		}
		found = append(found, m)
	}
	return found, nil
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
func (r *reader) chooseMember(members, taken []*member) (*member, error) {
	if len(members) == 0 {
		return nil, errors.New("the file holds no arrays; check the step that wrote it")
	}
	isTaken := func(m *member) bool { return slices.Contains(taken, m) }
	m := findMember(members, r.Var)
	if r.Var == "" || r.Var == "Problem" && m == nil {
		m = findMember(members, "Problem.A")
	}
	if r.Var != "" && m == nil {
		return nil, fmt.Errorf("--var %s: no such array; the file has %s", quote(r.Var), describe(members))
	}
	if m == nil {
		candidates := slices.DeleteFunc(usable(members), isTaken)
		switch len(candidates) {
		case 0:
			m = members[max(0, slices.IndexFunc(members, func(m *member) bool { return !isTaken(m) }))]
		case 1:
			m = candidates[0]
		default:
			return nil, fmt.Errorf("the file holds %d arrays: %s; choose one with --var NAME", len(candidates),
				describe(candidates))
		}
	}
	if isTaken(m) {
		return nil, m.failure(errors.New("it cannot be both the matrix and the target or weights; " +
			"give those a column's number or another array"))
	}
	if m.unusable != nil {
		return nil, m.failure(m.unusable)
	}
	others := slices.DeleteFunc(slices.Clone(members), func(o *member) bool { return o == m || isTaken(o) })
	if r.Var == "" && len(others) > 0 {
		r.note("%s not read", counted(len(others), "other array"))
	}
	return m, nil
}

// readVectors reads arrays that have a target or a weight for each row of the matrix. A 2-D one has several.
func (r *reader) readVectors(members []*member, matrix *grid, role role) (vectors []*vector, err error) {
	for _, m := range members {
		if m.unusable != nil && !(m.labels && role == target && r.TargetKind == LabelTarget) {
			return nil, m.failure(m.unusable)
		}
		width := m.entriesPerRow(matrix)
		if width == 0 || m.labels && width > 1 {
			return nil, m.failure(fmt.Errorf("its shape is %s, but it needs an entry for each of the matrix's %d rows",
				shapeText(m.shape), matrix.rows))
		}
		g, err := r.readDense(m)
		if err != nil {
			return nil, err
		}
		if role == target {
			r.note("target array %s", shorten(m.name))
		} else {
			r.note("weights array %s", shorten(m.name))
		}
		if m.labels {
			vectors = append(vectors, wordVector(m.name, g.words))
			continue
		}
		for _, plane := range g.planes() {
			if k := slices.IndexFunc(plane.values, r.refuses); k >= 0 {
				return nil, m.failure(fmt.Errorf("entry %d: %w", k+1, notFinite(plane.values[k])))
			}
		}
		if g.isComplex() && !r.AllowComplex {
			return nil, m.failure(errComplex)
		}
		g.rows, g.cols = matrix.rows, width
		for j := range width {
			v := g.column(j)
			v.name = m.name
			if width > 1 {
				v.name = fmt.Sprintf("%s, column %d", m.name, j+1)
			}
			vectors = append(vectors, v)
		}
	}
	return vectors, nil
}

// entriesPerRow returns how many entries the array has for each row of the matrix, or 0 if it does not fit.
func (m *member) entriesPerRow(matrix *grid) int {
	rows := []int{matrix.rows}
	if matrix.batch > 0 {
		rows = []int{matrix.batch, matrix.rows / matrix.batch}
	}
	switch {
	case m.length() == matrix.rows, slices.Equal(m.shape, rows):
		return 1
	case len(m.shape) == len(rows)+1 && slices.Equal(m.shape[:len(rows)], rows):
		return m.shape[len(rows)]
	}
	return 0
}

func wordVector(name string, words []string) *vector {
	v := &vector{name: name, levels: &levels{hasWords: true}}
	for _, word := range words {
		v.add(v.levels.code(word, number{}))
	}
	return v
}
