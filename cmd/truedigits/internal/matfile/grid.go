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

func (x number) finite() bool { return x.value-x.value == 0 }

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
	if err := r.Limits.CheckMemory("reading the matrix", bytes); err != nil {
		return err
	}
	e.values = append(make([]float64, 0, room), e.values...)
	return nil
}

// projected estimates the total of a text's entries from those read so far, or returns 0.
func (r *reader) projected(e *entries) int {
	fraction := r.src.fraction()
	if fraction == 0 || r.src.stored.count < 4*sampleBytes {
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
	if err := r.Limits.CheckMemory("--exact-input", exactEntryBytes*float64(missing)); err != nil {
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

// grid is a matrix as a format's reader returns it.
type grid struct {
	entries    // row by row
	rows, cols int
	dtype      DType
	oneD       bool
	names      []string
	words      []string // in place of the entries, for an array of strings
	target     *Target  // if the format has it apart from the matrix
	selected   bool     // the reader has applied --drop and --target
	libsvm     libsvmShape
}

// zeros returns a grid of zeros, if its shape is within the limits.
func (r *reader) zeros(rows, cols int, dtype DType) (*grid, error) {
	count, err := r.Limits.checkShape(rows, cols)
	if err != nil {
		return nil, err
	}
	return &grid{entries: entries{values: make([]float64, count)}, rows: rows, cols: cols, dtype: dtype}, nil
}

// accumulate adds x to the entry at row i and column j, as sparse formats do with a repeated place.
func (r *reader) accumulate(g *grid, i, j int, x number) {
	k := i*g.cols + j
	switch old := g.at(k); {
	case old == number{}:
	case r.Exact && old.finite() && x.finite():
		x = rounded(new(big.Rat).Add(old.rat(), x.rat()), true)
	default:
		x = number{value: old.value + x.value}
	}
	g.set(k, x)
}

// fromColumns reorders entries that were stored column by column.
func (r *reader) fromColumns(g *grid) error {
	if g.rows <= 1 || g.cols <= 1 {
		return nil
	}
	ordered, err := r.zeros(g.rows, g.cols, g.dtype)
	if err != nil {
		return err
	}
	const band = 64 // rows whose cache lines stay loaded from one column to the next
	for top := 0; top < g.rows && r.ctx.Err() == nil; top += band {
		for j := range g.cols {
			for i := top; i < min(top+band, g.rows); i++ {
				ordered.set(i*g.cols+j, g.at(j*g.rows+i))
			}
		}
	}
	g.entries = ordered.entries
	return r.ctx.Err()
}

func notFinite(x float64) error {
	name := "NaN"
	if math.IsInf(x, 0) {
		name = fmt.Sprint(x)
	}
	return fmt.Errorf("the entry is %s, and only finite numbers can be audited; replace it, or remove its row or column", name)
}
