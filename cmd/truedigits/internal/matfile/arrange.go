package matfile

// From the grid of a format's reader to the table that the options ask for.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// vector is a target or the weights.
type vector struct {
	parts
	name   string
	levels *levels // if not nil, the entries are its codes
}

// prepare settles the roles of the columns, unless the format's reader has.
func (r *reader) prepare(g *grid) error {
	if g.batch > 0 && r.DropMissing {
		return errors.New("--drop-missing would leave the matrices of a batch with different rows; " +
			"fill the gaps instead")
	}
	if g.places != nil && !r.staysSparse(g) {
		if err := r.densify(g); err != nil {
			return err
		}
	}
	if g.assigned {
		return nil
	}
	if err := r.Limits.Memory.Check("listing the columns", bytesPerColumn*float64(g.cols)); err != nil {
		return err
	}
	g.roles = make([]role, g.cols)
	return r.assignRoles(g)
}

// bytesPerColumn covers the lists of columns, which count for a very wide matrix.
const bytesPerColumn = 40

// arranged turns a prepared grid into a table, in place. The table is nil if no row is left.
func (r *reader) arranged(g *grid) (*Table, error) {
	if err := r.checkEntries(g); err != nil {
		return nil, err
	}
	for _, j := range g.targets {
		g.targetVectors = append(g.targetVectors, g.column(j))
	}
	for _, j := range g.with(weight) {
		g.weightVector = g.column(j)
	}
	g.keepColumns(g.features)
	if r.DropMissing {
		r.dropIncompleteRows(g)
	}
	if g.rows == 0 {
		return nil, nil
	}
	r.rowsKept += g.rows
	names, err := r.codeFactors(g)
	if err != nil {
		return nil, err
	}
	t := &Table{Names: names, RowNames: g.rowNames, Batch: g.batch, DType: g.dtype, OneD: g.oneD}
	if err := r.setMatrix(t, g); err != nil {
		return nil, err
	}
	for _, v := range g.targetVectors {
		target, err := r.finishVector(v)
		if err != nil {
			return nil, err
		}
		t.Targets = append(t.Targets, target)
		t.Target = t.Targets[0]
	}
	if g.weightVector == nil {
		return t, nil
	}
	if g.weightVector.isComplex() {
		return nil, errors.New("the weights are complex; choose real ones with --weights")
	}
	t.Weights, err = r.finishVector(g.weightVector)
	return t, err
}

// refuses says whether x can be no entry.
func (r *reader) refuses(x float64) bool {
	return !isFinite(x) && !r.AllowNonFinite && !(r.DropMissing && math.IsNaN(x))
}

// checkEntries refuses the first entry of a column in use that is not finite, or that is complex and may not be.
func (r *reader) checkEntries(g *grid) error {
	refusal := func(k int, cause error) error {
		i, j := g.place(k)
		switch {
		case g.roles[j] == ignored:
			return nil
		case g.batch > 0:
			each := g.rows / g.batch
			return fmt.Errorf("matrix %d, row %d, %s: %w", i/each+1, i%each+1, g.label(j), cause)
		}
		return fmt.Errorf("row %d, %s: %w", g.firstRow+i+1, g.label(j), cause)
	}
	for _, plane := range g.planes() {
		if allFinite(plane.values) {
			continue
		}
		for k, x := range plane.values {
			if isFinite(x) || !r.refuses(x) || g.ignores(k) {
				continue
			}
			return refusal(k, notFinite(x))
		}
	}
	for k, x := range g.imag.values {
		if x != 0 && !r.AllowComplex && !g.ignores(k) {
			return refusal(k, errComplex)
		}
	}
	return r.ctx.Err()
}

// allFinite runs at the speed of memory: only an exponent of all ones carries into the sign.
func allFinite(values []float64) bool {
	const exponent, lowestExponent = 0x7ff << 52, 1 << 52
	var carries uint64
	for _, x := range values {
		carries |= math.Float64bits(x)&exponent + lowestExponent
	}
	return carries>>63 == 0
}

var errComplex = errors.New("the entry is complex, and only real ones can be used here; " +
	"if the imaginary parts are only rounding errors, save the real parts")

// place returns the row of entry k, and its column in the file.
func (g *grid) place(k int) (i, j int) {
	if g.places != nil {
		return g.places.rows[k], g.places.cols[k]
	}
	if g.stored != nil {
		return k / g.cols, g.stored[k%g.cols]
	}
	return k / g.cols, k % g.cols
}

func (g *grid) ignores(k int) bool {
	_, j := g.place(k)
	return g.roles[j] == ignored
}

// position returns where a row of the grid has column j of the file.
func (g *grid) position(j int) int {
	if g.stored != nil {
		j, _ = slices.BinarySearch(g.stored, j)
	}
	return j
}

// column returns a copy of column j of the file.
func (g *grid) column(j int) *vector {
	v := &vector{parts: g.blank(g.rows), name: g.name(j), levels: g.levels[j]}
	if g.places != nil {
		for k, col := range g.places.cols {
			if col == j {
				v.copyEntry(g.places.rows[k], &g.parts, k)
			}
		}
		return v
	}
	position := g.position(j)
	for i := range g.rows {
		v.copyEntry(i, &g.parts, i*g.cols+position)
	}
	return v
}

// keepColumns leaves the grid with those columns of the file, in that order.
func (g *grid) keepColumns(js []int) {
	if len(js) == g.cols && slices.IsSorted(js) {
		return
	}
	if g.places != nil {
		g.keepSparseColumns(js)
		return
	}
	positions := make([]int, len(js))
	for k, j := range js {
		positions[k] = g.position(j)
	}
	for _, plane := range g.planes() {
		plane.values = pick(plane.values, g.cols, positions)
		plane.exact = pick(plane.exact, g.cols, positions)
	}
	g.cols = len(js)
}

// pick keeps the items at those positions of each row of that width, in place.
func pick[T any](items []T, width int, positions []int) []T {
	picked := make([]T, len(positions))
	kept := items[:0]
	for row := range slices.Chunk(items, width) {
		for k, position := range positions {
			picked[k] = row[position]
		}
		kept = append(kept, picked...)
	}
	return kept
}

// dropIncompleteRows applies --drop-missing to the matrix, the targets and the weights, where a gap is a NaN.
func (r *reader) dropIncompleteRows(g *grid) {
	planes := g.planes()
	for _, v := range append([]*vector{g.weightVector}, g.targetVectors...) {
		if v != nil {
			planes = append(planes, v.planes()...)
		}
	}
	incomplete := make([]bool, g.rows)
	for _, plane := range planes {
		width := len(plane.values) / g.rows
		for k, x := range plane.values {
			if math.IsNaN(x) {
				incomplete[k/width] = true
			}
		}
	}
	for _, plane := range planes {
		plane.values = withoutRows(plane.values, incomplete)
		plane.exact = withoutRows(plane.exact, incomplete)
	}
	g.rowNames = withoutRows(g.rowNames, incomplete)
	for i, drop := range incomplete {
		if drop {
			r.rowsDropped = append(r.rowsDropped, g.firstRow+i+1)
			g.rows--
		}
	}
}

func withoutRows[T any](items []T, drop []bool) []T {
	width := len(items) / len(drop)
	kept := items[:0]
	for i := range drop {
		if !drop[i] {
			kept = append(kept, items[i*width:(i+1)*width]...)
		}
	}
	return kept
}

func (r *reader) setMatrix(t *Table, g *grid) error {
	if g.places != nil {
		t.Sparse = g.compressedRows()
		return nil
	}
	a, err := r.finishParts(&g.parts)
	if err != nil {
		return err
	}
	t.Values = mat.NewDense(g.rows, g.cols, a.Data)
	t.Exact, t.ExactImag = a.Exact, a.ExactImag
	if a.Imag != nil {
		t.Imag = mat.NewDense(g.rows, g.cols, a.Imag)
	}
	return nil
}

// finishParts returns the numbers as an array without a name and a shape.
func (r *reader) finishParts(p *parts) (a Array, err error) {
	a.Data = p.values
	a.Exact, err = r.allExact(p.entries)
	if err != nil || !p.isComplex() {
		return a, err
	}
	a.Imag = p.imag.values
	a.ExactImag, err = r.allExact(p.imag)
	return a, err
}

func (r *reader) finishVector(v *vector) (*Target, error) {
	switch {
	case v.levels != nil && v.levels.hasWords:
		labels := make([]string, len(v.values))
		for i, code := range v.values {
			labels[i] = v.levels.labels[int(code)]
		}
		return &Target{Name: v.name, Labels: labels}, nil
	case v.levels != nil:
		for i, code := range v.values {
			v.set(i, v.levels.numbers[int(code)])
		}
	}
	a, err := r.finishParts(&v.parts)
	return &Target{Name: v.name, Values: a.Data, Imag: a.Imag, Exact: a.Exact, ExactImag: a.ExactImag}, err
}
