package fixed

import (
	"context"
	"math"
	"math/big"
	"sync"

	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// residues holds rows of a matrix modulo each prime of a basis. The rows are cut
// into panels of one height; a panel has a plane for each prime; and a plane is
// stored column by column, as the kernel wants it.
type residues struct {
	data   []float64
	terms  int // columns, padded with zeros so that a plane is a multiple of tile.Cols
	plane  int // entries in a plane
	planes int
}

func (r *residues) at(panel, prime int) []float64 { return r.data[(panel*r.planes+prime)*r.plane:] }

// buffers keeps the storage of residues between products.
var buffers = sync.Pool{New: func() any { return new(residues) }}

// grow returns a slice of length n, in buffer's storage if that is large enough.
func grow(buffer []float64, n int) []float64 {
	if cap(buffer) < n {
		return make([]float64, n, n+n/4)
	}
	return buffer[:n]
}

// set makes r the residues of m, by multiplying table (b.powers or b.weighted)
// with the slices of m's entries.
func (r *residues) set(ctx context.Context, m *Matrix, height int, b *basis, table []float64) {
	r.terms = panels(m.cols, 4) * 4
	r.plane, r.planes = r.terms*height, len(b.groups)*tile.Rows
	count := panels(m.rows, height)
	r.data = grow(r.data, count*r.planes*r.plane)
	slices := max(1, panels(m.size, sliceBits))
	parallel.Ranges(count, r.plane*(2*slices+b.count), func(from, to int) {
		const batch = 16 * tile.Cols
		cut := make([]float64, batch*slices)
		for panel := from; panel < to && ctx.Err() == nil; panel++ {
			for start := 0; start < r.plane; start += batch {
				n := min(batch, r.plane-start)
				cutEntries(cut[:n*slices], slices, m, panel*height, height, start)
				for g := range b.groups {
					powers, out := table[g*tile.Rows*b.slices:], r.at(panel, g*tile.Rows)[start:]
					for q := 0; q < n; q += tile.Cols {
						tile.Product(slices, powers, cut[q*slices:], out[q:], r.plane, &b.groups[g], &powers[0])
					}
				}
			}
		}
	})
}

// cutEntries cuts consecutive entries of the panel that begins at firstRow into
// slices, tile.Cols entries side by side. The top slice carries the sign.
func cutEntries(cut []float64, slices int, m *Matrix, firstRow, height, start int) {
	i, j := start%height, start/height
	for q := range len(cut) / slices {
		x := integer{0}
		if firstRow+i < m.rows && j < m.cols {
			x = m.at(firstRow+i, j)
		}
		out := cut[q/tile.Cols*tile.Cols*slices+q%tile.Cols:]
		s := 0
		for ; s+3 < slices; s += 3 {
			w := int64(x.window(s * sliceBits))
			out[s*tile.Cols] = float64(w & sliceMask)
			out[(s+1)*tile.Cols] = float64(w >> sliceBits & sliceMask)
			out[(s+2)*tile.Cols] = float64(w >> (2 * sliceBits) & sliceMask)
		}
		w := int64(x.window(s * sliceBits))
		for ; s < slices-1; s++ {
			out[s*tile.Cols] = float64(w & sliceMask)
			w >>= sliceBits
		}
		out[s*tile.Cols] = float64(w)
		if i++; i == height {
			i, j = 0, j+1
		}
	}
}

// rebuilder turns residues back into integers, tile.Cols at a time.
type rebuilder struct {
	*basis
	sums  []float64
	value integer
}

func newRebuilder(b *basis) rebuilder {
	sums := make([]float64, panels(b.slices+1, tile.Rows)*tile.Rows*tile.Cols)
	return rebuilder{b, sums, make(integer, wordsFor(b.slices*sliceBits))}
}

// load takes weighted residues rₚ, a row for each prime, and forms Σ rₚ/p and
// Σ rₚ·M/p, the latter slice by slice.
func (r rebuilder) load(weighted []float64) {
	var unreduced tile.Moduli
	for row := 0; row <= r.slices; row += tile.Rows {
		tile.Product(r.count, r.cofactors[row*r.count:], weighted, r.sums[row*tile.Cols:], tile.Cols, &unreduced, &weighted[0])
	}
}

// integer returns Σ rₚ·M/p − q·M for one column, where q is the integer nearest
// to Σ rₚ/p. That sum is the only one that rounds, by under 2⁻³⁰, and it lies
// within ¼ of q because the answer is at most M/4.
func (r rebuilder) integer(column int) integer {
	q := int64(math.RoundToEven(r.sums[column]))
	var carry int64
	var word uint64
	filled, k := uint(0), 0
	for s, m := range r.product {
		carry += int64(r.sums[(s+1)*tile.Cols+column]) - q*m
		slice := uint64(carry & sliceMask)
		carry >>= sliceBits
		word |= slice << (filled & 63)
		if filled += sliceBits; filled >= 64 {
			filled -= 64
			r.value[k], word = big.Word(word), slice>>((sliceBits-filled)&63)
			k++
		}
	}
	r.value[k] = big.Word(word | uint64(carry)<<(filled&63))
	return r.value
}
