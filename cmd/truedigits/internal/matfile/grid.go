package matfile

import (
	"fmt"
	"math"
	"math/big"
)

// number is one entry: its nearest float64 and, if that is not the entry and exact input is asked for, the entry.
type number struct {
	value float64
	exact *big.Rat
}

// rat returns the entry as a fraction, or nil if it is not finite.
func (x number) rat() *big.Rat {
	if x.exact != nil {
		return x.exact
	}
	return new(big.Rat).SetFloat64(x.value)
}

func (x number) negated() number {
	if x.exact != nil {
		return number{-x.value, new(big.Rat).Neg(x.exact)}
	}
	return number{value: 0 - x.value}
}

func (x number) finite() bool { return isFinite(x.value) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// rounded returns q as a number, which keeps q only if exact is set.
func rounded(q *big.Rat, exact bool) number {
	value, same := q.Float64()
	if same || !exact {
		return number{value: value}
	}
	return number{value, q}
}

// entries is a list of numbers that costs 8 bytes each until one of them is not a float64.
type entries struct {
	values []float64
	exact  []*big.Rat // nil, or as long as values
}

func (e *entries) at(i int) number {
	if e.exact == nil {
		return number{value: e.values[i]}
	}
	return number{e.values[i], e.exact[i]}
}

func (e *entries) set(i int, x number) {
	e.values[i] = x.value
	if x.exact != nil && e.exact == nil {
		e.exact = make([]*big.Rat, len(e.values))
	}
	if e.exact != nil {
		e.exact[i] = x.exact
	}
}

func (e *entries) add(x number) {
	if x.exact != nil && e.exact == nil {
		e.exact = make([]*big.Rat, len(e.values))
	}
	if e.values = append(e.values, x.value); e.exact != nil {
		e.exact = append(e.exact, x.exact)
	}
}

func (e *entries) truncate(n int) {
	if e.values = e.values[:n]; e.exact != nil {
		e.exact = e.exact[:n]
	}
}

// reserve makes room for more entries, within the limits. The expected total, if not 0, spares most of the copying.
func (r *reader) reserve(e *entries, more, expected int) error {
	need := len(e.values) + more
	if need > r.Limits.Entries {
		return r.Limits.tooManyEntries()
	}
	if need <= cap(e.values) {
		return nil
	}
	room := 2 * need
	if expected >= need {
		room = expected
	}
	room = min(room, r.Limits.Entries)
	bytes := 8 * float64(room)
	if e.exact != nil {
		bytes += exactEntryBytes * float64(room-len(e.values))
	}
	if err := r.Limits.Memory.Check("reading the matrix", bytes); err != nil {
		return err
	}
	e.values = append(make([]float64, 0, room), e.values...)
	return nil
}

// projected estimates the total of a text's entries from those read so far, or returns 0.
func (r *reader) projected(e *entries) int {
	fraction := r.src.fraction()
	if fraction == 0 || r.src.held != nil || r.src.stored.count < 4*sampleBytes {
		return 0
	}
	return int(min(float64(len(e.values))*(1.25/fraction), ceiling))
}

// allExact returns every entry as a fraction, or nil if all are float64 values.
func (r *reader) allExact(e entries) ([]*big.Rat, error) {
	inexact, missing := false, 0
	for i, q := range e.exact {
		inexact = inexact || q != nil
		if q == nil && e.values[i] != 0 {
			missing++
		}
	}
	if !inexact {
		return nil, nil
	}
	if err := r.Limits.Memory.Check("--exact-input", exactEntryBytes*float64(missing)); err != nil {
		return nil, err
	}
	zero := new(big.Rat)
	for i, q := range e.exact {
		if i%4096 == 0 && r.ctx.Err() != nil {
			return nil, r.ctx.Err()
		}
		if q == nil && e.values[i] == 0 {
			e.exact[i] = zero
		} else {
			e.exact[i] = e.at(i).rat()
		}
	}
	return e.exact, nil
}

// parts is a list of numbers that may be complex.
type parts struct {
	entries         // the real parts
	imag    entries // its values are nil for a real type
}

func (p *parts) planes() []*entries {
	if p.imag.values == nil {
		return []*entries{&p.entries}
	}
	return []*entries{&p.entries, &p.imag}
}

func (p *parts) isComplex() bool { return unlessZero(p.imag.values) != nil }

// blank returns n zeros of the same type.
func (p *parts) blank(n int) (zeros parts) {
	zeros.values = make([]float64, n)
	if p.imag.values != nil {
		zeros.imag.values = make([]float64, n)
	}
	return zeros
}

// copyEntry sets entry i to entry k of from, which has the same type.
func (p *parts) copyEntry(i int, from *parts, k int) {
	p.set(i, from.at(k))
	if p.imag.values != nil {
		p.imag.set(i, from.imag.at(k))
	}
}

// grid is a matrix as a format's reader returns it.
type grid struct {
	parts          // row by row
	places *places // of each entry, if the matrix is sparse
	// rows counts those of all matrices of a batch, and firstRow those that were handed on in blocks before.
	rows, cols, firstRow int
	batch                int // the number of matrices of a 3-D array
	dtype                DType
	oneD                 bool
	rowNames             []string
	words                []string // in place of the entries, for an array of strings

	columns       // of the file; a reader that knows their names assigns their roles
	stored  []int // the columns of the file that the grid holds, if not all
	// A reader sets these if the format has them apart from the matrix.
	targetVectors []*vector
	weightVector  *vector
}

// newGrid returns a grid without entries for an array of up to three dimensions, the batch first.
func newGrid(shape []int, dtype DType) *grid {
	g := &grid{rows: 1, cols: 1, dtype: dtype, oneD: len(shape) < 2}
	switch len(shape) {
	case 1:
		g.rows = shape[0]
	case 2:
		g.rows, g.cols = shape[0], shape[1]
	case 3:
		g.batch = shape[0]
		g.rows, g.cols = shape[0]*shape[1], shape[2]
	}
	return g
}

// strides are the steps between the stored entries of neighbouring matrices, rows and columns.
type strides struct{ matrix, row, col int }

// fromColumns reorders entries that were stored column by column, one matrix after the other.
func (r *reader) fromColumns(g *grid) error {
	rows := g.rows / max(g.batch, 1)
	return r.reorder(g, strides{matrix: rows * g.cols, row: 1, col: rows})
}

// reorder puts entries that were stored with those strides row by row.
func (r *reader) reorder(g *grid, s strides) error {
	if g.batch == 0 && min(g.rows, g.cols) <= 1 || len(g.values) == 0 {
		return nil
	}
	if err := r.Limits.Memory.Check("reordering the matrix", 8*float64(len(g.values)+len(g.imag.values))); err != nil {
		return err
	}
	const band = 64 // rows whose cache lines stay loaded from one column to the next
	ordered, rows := g.blank(len(g.values)), g.rows/max(g.batch, 1)
	for k := range max(g.batch, 1) {
		for top := 0; top < rows && r.ctx.Err() == nil; top += band {
			for j := range g.cols {
				for i := top; i < min(top+band, rows); i++ {
					ordered.copyEntry((k*rows+i)*g.cols+j, &g.parts, k*s.matrix+i*s.row+j*s.col)
				}
			}
		}
	}
	g.parts = ordered
	return r.ctx.Err()
}

func notFinite(x float64) error {
	name, remedy := "NaN", "replace it, or leave out such rows with --drop-missing"
	if math.IsInf(x, 0) {
		name, remedy = fmt.Sprint(x), "replace it, or remove its row or column"
	}
	return fmt.Errorf("the entry is %s, and only finite numbers can be audited; %s", name, remedy)
}
