package fixed

import (
	"context"
	"math"
	"math/big"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/tile"
)

// residues holds the rows of a matrix modulo each prime of a basis. The rows are cut
// into panels of one height; a panel has a plane for each prime; and a plane is
// stored column by column, as the kernel wants it.
type residues struct {
	of             *Matrix
	basis          *basis
	height, panels int
	plane          int // entries in a plane, padded with zeros to a multiple of tile.Cols
	data           []float64
	// used has for each panel the columns outside which it is zero, as half of a triangle is.
	// Only they have residues.
	used []columns
}

// columns are those from ≤ k < to.
type columns struct{ from, to int }

// usedColumns finds those of some rows.
func (m *Matrix) usedColumns(fromRow, toRow int) columns {
	isZero := func(j int) bool {
		for i := fromRow; i < toRow; i++ {
			if _, nonzero := m.EntryBottom(i, j); nonzero {
				return false
			}
		}
		return true
	}
	used := columns{0, m.cols}
	for used.from < used.to && isZero(used.to-1) {
		used.to--
	}
	for used.from < used.to && isZero(used.from) {
		used.from++
	}
	return used
}

func (r *residues) at(panel, prime int) []float64 {
	return r.data[(panel*r.basis.planes()+prime)*r.plane:]
}

// grow returns a slice of length n, in buffer's storage if that is large enough.
func grow(buffer []float64, n int) []float64 {
	if cap(buffer) < n {
		const plenty = 1 << 22 // the spare pages are not touched until they are used
		return make([]float64, n, n+min(3*n/2, max(n/2, plenty)))
	}
	return buffer[:n]
}

// reserve makes room for the residues of m.
func (r *residues) reserve(m *Matrix, height int, b *basis) {
	r.of, r.basis = m, b
	r.height, r.panels = height, panels(m.rows, height)
	r.plane = panels(m.cols*height, tile.Cols) * tile.Cols
	r.data = grow(r.data, r.panels*b.planes()*r.plane)
	r.used = make([]columns, r.panels)
}

func (r *residues) slices() int { return max(1, panels(r.of.size, sliceBits)) }

// cost estimates the nanoseconds that filling a panel takes.
func (r *residues) cost() int { return r.plane * (2*r.slices() + r.basis.count) }

// fill computes some panels, by multiplying a table (powers or weighted) with the
// slices of the entries.
func (r *residues) fill(ctx context.Context, table []float64, from, to int) {
	b, slices := r.basis, r.slices()
	c := newCutter(r.of, slices)
	for panel := from; panel < to && ctx.Err() == nil; panel++ {
		used := r.of.usedColumns(panel*r.height, min((panel+1)*r.height, r.of.rows))
		r.used[panel] = used
		end := panels(used.to*r.height, tile.Cols) * tile.Cols
		for start := used.from * r.height / tile.Cols * tile.Cols; start < end; start += batch {
			n := min(batch, end-start)
			c.gather(panel*r.height, r.height, start, n)
			cut := c.cut(n)
			for g := range b.groups {
				powers := table[g*tile.Rows*b.slices:]
				out := r.at(panel, b.firstOf(g))[start:]
				for q := 0; q < n; q += tile.Cols {
					tile.Product(slices, powers, cut[q*slices:], out[q:], r.plane, &b.groups[g], &powers[0])
				}
			}
		}
	}
}

// batch is how many entries are cut at a time, a multiple of tile.Cols.
const batch = 16 * tile.Cols

// A cutter cuts entries into slices.
type cutter struct {
	m      *Matrix
	slices int
	// words has word k of each entry of a batch, for each k that a slice begins in,
	// and then one more.
	words [][batch]uint64
	out   []float64
}

func newCutter(m *Matrix, slices int) *cutter {
	words := make([][batch]uint64, (slices-1)*sliceBits/64+2)
	return &cutter{m, slices, words, make([]float64, batch*slices)}
}

// gather takes n consecutive entries of the panel that begins at firstRow.
func (c *cutter) gather(firstRow, height, start, n int) {
	m, words := c.m, c.words
	rows := min(height, m.rows-firstRow)
	stored := min(m.width, len(words))
	for q := 0; q < n; {
		i, j := (start+q)%height, (start+q)/height
		end := min(q+height-i, n)
		present := 0 // the rest of this column of the panel is padding
		if j < m.cols {
			present = max(min(rows-i, end-q), 0)
		}
		first := (firstRow+i)*m.rowStep + j*m.colStep
		for k := range stored {
			to := words[k][q:end]
			for e := range to[:present] {
				to[e] = uint64(m.words[first+k+e*m.rowStep])
			}
			clear(to[present:])
		}
		q = end
	}
	for k := stored; k < len(words); k++ {
		for q, below := range words[k-1][:n] {
			words[k][q] = uint64(int64(below) >> 63)
		}
	}
}

// cut returns the slices of the gathered entries, tile.Cols entries side by side.
// The top slice carries the sign.
func (c *cutter) cut(n int) []float64 {
	for s := 0; s < c.slices; s += slicesPerWord {
		k, b := s*sliceBits/64, uint(s*sliceBits%64)
		for q := 0; q < n; q += tile.Cols {
			low := (*[tile.Cols]uint64)(c.words[k][q:])
			high := (*[tile.Cols]uint64)(c.words[k+1][q:])
			cutWords(c.out[q*c.slices+s*tile.Cols:(q+tile.Cols)*c.slices], low, high, b)
		}
	}
	return c.out
}

// cutWords fills up to slicesPerWord rows of out, from the 64 bits that begin at bit b
// of low. If that takes it to the end of out, the last row keeps all that is left.
func cutWords(out []float64, low, high *[tile.Cols]uint64, b uint) {
	const cols = tile.Cols
	b &= 63
	if len(out) < slicesPerWord*cols {
		for e := range cols {
			w := int64(low[e]>>b | high[e]<<1<<(63-b))
			if len(out) > cols {
				out[e] = float64(w & sliceMask)
				w >>= sliceBits
			}
			out[len(out)-cols+e] = float64(w)
		}
		return
	}
	lastMask := int64(sliceMask)
	if len(out) == slicesPerWord*cols {
		lastMask = -1
	}
	rows := (*[slicesPerWord * cols]float64)(out)
	for e := range cols {
		w := int64(low[e]>>b | high[e]<<1<<(63-b))
		rows[e] = float64(w & sliceMask)
		rows[cols+e] = float64(w >> sliceBits & sliceMask)
		rows[2*cols+e] = float64(w >> (2 * sliceBits) & lastMask)
	}
}

// rebuilder turns residues back into integers, tile.Cols at a time.
type rebuilder struct {
	*basis
	skipped int // low limbs
	sums    []float64
	// limbs has, for each slicesPerWord slices, their bits in each of the integers.
	limbs [][tile.Cols]uint64
}

// limbBits is the size of a limb.
const limbBits = slicesPerWord * sliceBits

func newRebuilder(b *basis, skipped int) *rebuilder {
	skipped = min(skipped, b.slices/slicesPerWord-1)
	limbs := b.slices/slicesPerWord - skipped
	return &rebuilder{
		basis:   b,
		skipped: skipped,
		sums:    make([]float64, panels(b.slices+1, tile.Rows)*tile.Rows*tile.Cols),
		limbs:   make([][tile.Cols]uint64, limbs+1),
	}
}

// load takes weighted residues rₚ, a row for each prime, and forms Σ rₚ·M/p − q·M
// for each column, where q is the integer nearest to Σ rₚ/p. That sum is the only one
// that rounds, by under 2⁻³⁰, and it lies within ¼ of q because the answer is at most M/4.
func (r *rebuilder) load(weighted []float64) {
	const cols = tile.Cols
	for row := 0; row <= r.slices; row += tile.Rows {
		if row == 0 || row+tile.Rows > r.skipped*slicesPerWord+1 {
			cofactors := r.cofactors[row*r.count:]
			tile.Product(r.count, cofactors, weighted, r.sums[row*cols:], cols, &unreduced, &weighted[0])
		}
	}
	var q, carries [cols]int64
	for e, sum := range r.sums[:cols] {
		q[e] = int64(math.RoundToEven(sum))
	}
	last := len(r.limbs) - 1
	for t := range last {
		s := (r.skipped + t) * slicesPerWord
		m := (*[slicesPerWord]int64)(r.product[s:])
		sums := (*[slicesPerWord * cols]float64)(r.sums[(s+1)*cols:])
		limb := &r.limbs[t]
		for e := range cols {
			low := int64(sums[e]) - q[e]*m[0] + carries[e]
			middle := int64(sums[cols+e]) - q[e]*m[1] + low>>sliceBits
			high := int64(sums[2*cols+e]) - q[e]*m[2] + middle>>sliceBits
			limb[e] = uint64(low&sliceMask | middle&sliceMask<<sliceBits | high&sliceMask<<(2*sliceBits))
			carries[e] = high >> sliceBits
		}
	}
	for e, sign := range carries { // 0 or −1
		r.limbs[last][e] = uint64(sign) >> 1
	}
}

var unreduced tile.Moduli

// addTo adds the integer of one column, over 2^shift and rounded to nearest, to z.
// The shift must leave out the skipped limbs.
func (r *rebuilder) addTo(z integer, column, shift int) {
	shift -= r.skipped * limbBits
	last := len(r.limbs) - 1 // it only repeats the sign
	var carry uint
	if shift > 0 {
		carry = uint(r.limbs[min((shift-1)/limbBits, last)][column] >> ((shift - 1) % limbBits) & 1)
	}
	t, b := shift/limbBits, uint(shift%limbBits) // the next word begins at bit b of limb t
	for k := range z {
		low, high := r.limbs[min(t, last)][column], r.limbs[min(t+1, last)][column]
		var sum uint
		sum, carry = bits.Add(uint(z[k]), uint(low>>(b&63)|high<<((limbBits-b)&63)), carry)
		z[k] = big.Word(sum)
		t++
		b++
		if b == limbBits {
			t, b = t+1, 0
		}
	}
}
