package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// places are the row and the column, from 0, of each entry of a sparse matrix.
type places struct{ rows, cols []int }

func (p *places) add(i, j int) {
	p.rows = append(p.rows, i)
	p.cols = append(p.cols, j)
}

// rising says whether the places go row by row, and none is repeated.
func (p *places) rising() bool {
	for k := 1; k < len(p.rows); k++ {
		if p.rows[k] < p.rows[k-1] || p.rows[k] == p.rows[k-1] && p.cols[k] <= p.cols[k-1] {
			return false
		}
	}
	return true
}

// rowStarts returns, for each row and for the end, how many places lie in the rows above it.
func (p *places) rowStarts(rows int) []int {
	starts := make([]int, rows+1)
	for _, i := range p.rows {
		starts[i+1]++
	}
	for i := range rows {
		starts[i+1] += starts[i]
	}
	return starts
}

var errSparseIndices = damaged("sparse matrix", errors.New("its indices do not fit its size"))

// bytesPerSparseEntry covers an entry and its place while they are sorted.
const bytesPerSparseEntry = 56

// checkSparseShape refuses the declared shape of a sparse matrix, which counts in full if it will be made dense.
func (r *reader) checkSparseShape(rows, cols int) (err error) {
	if r.KeepSparse {
		_, err = r.Limits.checkShape(max(rows, cols), 1)
	} else {
		_, err = r.Limits.checkShape(rows, cols)
	}
	return err
}

// uncompress returns the line, a row or a column, of each entry: line k has those from starts[k] up to starts[k+1].
func uncompress(starts []int, lines, entries int) ([]int, error) {
	if len(starts) != lines+1 || starts[0] != 0 || !slices.IsSorted(starts) || starts[lines] > entries {
		return nil, errSparseIndices
	}
	lineOf := make([]int, starts[lines])
	for line := range lines {
		for k := starts[line]; k < starts[line+1]; k++ {
			lineOf[k] = line
		}
	}
	return lineOf, nil
}

// compressedGrid returns the matrix that is stored in compressed rows or columns. Room to spare may follow the entries.
func (r *reader) compressedGrid(g *grid, starts, indices []int, byColumn bool) (*grid, error) {
	lines := g.rows
	if byColumn {
		lines = g.cols
	}
	lineOf, err := uncompress(starts, lines, min(len(indices), len(g.values)))
	if err != nil {
		return nil, err
	}
	for _, plane := range g.planes() {
		plane.truncate(len(lineOf))
	}
	if byColumn {
		return r.sparseGrid(g, places{indices[:len(lineOf)], lineOf})
	}
	return r.sparseGrid(g, places{lineOf, indices[:len(lineOf)]})
}

// sparseGrid gives the entries of g their places, which are not trusted. It sorts them row by row,
// and adds those at the same place.
func (r *reader) sparseGrid(g *grid, p places) (*grid, error) {
	if err := r.checkSparseShape(g.rows, g.cols); err != nil {
		return nil, err
	}
	within := func(indices []int, size int) bool {
		return len(indices) == len(g.values) &&
			every(indices, func(index int) bool { return 0 <= index && index < size })
	}
	if !within(p.rows, g.rows) || !within(p.cols, g.cols) || g.imag.values != nil &&
		len(g.imag.values) != len(g.values) {
		return nil, errSparseIndices
	}
	g.places = &p
	if p.rising() {
		return g, nil
	}
	if err := r.Limits.Memory.Check("sorting the entries", bytesPerSparseEntry*float64(len(g.values))); err != nil {
		return nil, err
	}
	sorted := g.blank(len(g.values))
	g.places = &places{make([]int, 0, len(g.values)), make([]int, 0, len(g.values))}
	for _, k := range p.order(g.rows) {
		i, j := p.rows[k], p.cols[k]
		last := len(g.places.rows) - 1
		if last < 0 || g.places.rows[last] != i || g.places.cols[last] != j {
			g.places.add(i, j)
			sorted.copyEntry(last+1, &g.parts, k)
			continue
		}
		r.warn("some places are given more than once, first row %d, column %d: "+
			"their entries were added, as SciPy and MATLAB do", i+1, j+1)
		sorted.set(last, r.sum(sorted.at(last), g.at(k)))
		if g.imag.values != nil {
			sorted.imag.set(last, r.sum(sorted.imag.at(last), g.imag.at(k)))
		}
	}
	for _, plane := range sorted.planes() {
		plane.truncate(len(g.places.rows))
	}
	g.parts = sorted
	return g, r.ctx.Err()
}

// order returns the indices of the places row by row. Equal places keep their order.
func (p *places) order(rows int) []int {
	next, order := p.rowStarts(rows), make([]int, len(p.rows))
	for k, i := range p.rows {
		order[next[i]] = k
		next[i]++
	}
	start := 0
	for _, end := range next[:rows] {
		slices.SortStableFunc(order[start:end], func(a, b int) int { return cmp.Compare(p.cols[a], p.cols[b]) })
		start = end
	}
	return order
}

func (r *reader) sum(x, y number) number {
	if r.Exact && x.finite() && y.finite() {
		return rounded(new(big.Rat).Add(x.rat(), y.rat()), true)
	}
	return number{value: x.value + y.value}
}

// staysSparse says whether Table.Sparse can hold what the options ask of g.
func (r *reader) staysSparse(g *grid) bool {
	return r.KeepSparse && g.exact == nil && !g.isComplex() && !r.DropMissing && len(r.Keep)+len(r.Factors) == 0
}

// densify writes out the zeros of a sparse grid.
func (r *reader) densify(g *grid) error {
	count, err := r.Limits.checkShape(g.rows, g.cols)
	if err != nil {
		return err
	}
	dense := g.blank(count)
	for k, i := range g.places.rows {
		dense.copyEntry(i*g.cols+g.places.cols[k], &g.parts, k)
	}
	g.parts, g.places = dense, nil
	return nil
}

// keepSparseColumns is keepColumns for a sparse grid, whose js must rise.
func (g *grid) keepSparseColumns(js []int) {
	kept := places{g.places.rows[:0], g.places.cols[:0]}
	for k, j := range g.places.cols {
		if position, found := slices.BinarySearch(js, j); found {
			g.copyEntry(len(kept.rows), &g.parts, k)
			kept.add(g.places.rows[k], position)
		}
	}
	for _, plane := range g.planes() {
		plane.truncate(len(kept.rows))
	}
	g.places, g.cols = &kept, len(js)
}

func (g *grid) compressedRows() *Sparse {
	return &Sparse{Rows: g.rows, Cols: g.cols, Starts: g.places.rowStarts(g.rows), Columns: g.places.cols,
		Values: g.values}
}

// asIndices converts stored numbers that count from base to indices from 0; whatever cannot be one becomes -1.
func asIndices(values []float64, base int) []int {
	indices := make([]int, len(values))
	for i, x := range values {
		indices[i] = -1
		if float64(base) <= x && x <= ceiling && float64(int(x)) == x {
			indices[i] = int(x) - base
		}
	}
	return indices
}

// sciPyIndices are the two arrays of indices that each layout of scipy.sparse.save_npz has.
var sciPyIndices = map[string][2]string{"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"},
	"coo": {"row", "col"}}

// joinSciPySparse replaces the members that scipy.sparse.save_npz writes by the one matrix that they describe.
func (r *reader) joinSciPySparse(members []*member) ([]*member, error) {
	format, shape, data := findMember(members, "format"), findMember(members, "shape"), findMember(members, "data")
	if format == nil || !format.labels || len(format.shape) != 0 || shape == nil || data == nil {
		return members, nil
	}
	name, err := format.read()
	if err != nil {
		return nil, err
	}
	layout := name.words[0]
	parts, known := sciPyIndices[layout]
	if !known {
		return nil, fmt.Errorf("SciPy's sparse format %s is not supported; %s", quote(layout), fromSparseLayout)
	}
	size, err := readIndices(shape)
	if err != nil || len(size) != 2 || min(size[0], size[1]) < 0 {
		return nil, damaged("sparse matrix", errors.New("its shape is not that of a matrix"))
	}
	m := &member{name: "data", shape: size, stored: "SciPy sparse " + layout + " " + data.stored,
		unusable: data.unusable}
	m.load = func() (*grid, error) {
		if err := r.checkSparseShape(size[0], size[1]); err != nil {
			return nil, err
		}
		var indices [2][]int
		for i, part := range parts {
			if indices[i], err = readIndices(findMember(members, part)); err != nil {
				return nil, err
			}
		}
		stored, err := data.load()
		if err != nil {
			return nil, err
		}
		g := &grid{parts: stored.parts, rows: size[0], cols: size[1], dtype: stored.dtype}
		if layout == "coo" {
			return r.sparseGrid(g, places{indices[0], indices[1]})
		}
		return r.compressedGrid(g, indices[0], indices[1], layout == "csc")
	}
	return []*member{m}, nil
}

func readIndices(m *member) ([]int, error) {
	if m == nil || m.unusable != nil {
		return nil, errSparseIndices
	}
	g, err := m.read()
	if err != nil {
		return nil, err
	}
	return asIndices(g.values, 0), nil
}
