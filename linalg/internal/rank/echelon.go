package rank

import (
	"context"
	"math/big"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// A sum of maxTerms products of two residues fits in 128 bits.
const (
	primeBits = 56
	maxTerms  = 1 << (128 - 2*primeBits)
)

// primes returns the largest primes below 2^primeBits.
func primes(count int) []modulus {
	var list []modulus
	for p := uint64(1<<primeBits - 1); len(list) < count; p -= 2 {
		if new(big.Int).SetUint64(p).ProbablyPrime(0) { // exact below 2⁶⁴
			list = append(list, modulus(p))
		}
	}
	return list
}

type modulus uint64

func (p modulus) reduce(high, low uint64) uint64 { return bits.Rem64(high, low, uint64(p)) }
func (p modulus) mul(x, y uint64) uint64         { return p.reduce(bits.Mul64(x, y)) }

func (p modulus) sub(x, y uint64) uint64 {
	if x < y {
		x += uint64(p)
	}
	return x - y
}

func (p modulus) inverse(x uint64) uint64 {
	return new(big.Int).ModInverse(new(big.Int).SetUint64(x), new(big.Int).SetUint64(uint64(p))).Uint64()
}

func (p modulus) of(x *big.Int) uint64 {
	var r uint64
	words := x.Bits()
	for k := len(words) - 1; k >= 0; k-- {
		r = p.reduce(r, uint64(words[k]))
	}
	if x.Sign() < 0 {
		return p.sub(0, r)
	}
	return r
}

// dot returns Σ x[k]·y[k] over the length of x.
func (p modulus) dot(x, y []uint64) uint64 {
	var high, low, carry uint64
	y = y[:len(x)]
	for k, factor := range x {
		h, l := bits.Mul64(factor, y[k])
		low, carry = bits.Add64(low, l, 0)
		high, _ = bits.Add64(high, h, carry)
	}
	return p.reduce(high, low)
}

// echelon is a basis of a row space modulo p. Row k has a 1 in column pivots[k]
// and zeros in the columns of the earlier pivots.
type echelon struct {
	p       modulus
	pivots  []int
	free    []int      // the other columns
	columns [][]uint64 // of the basis; a pivot's column stops above its 1
}

func eliminate(ctx context.Context, m *fixed.Matrix, p modulus) *echelon {
	rows, cols := m.Dims()
	e := &echelon{p: p, free: make([]int, cols), columns: make([][]uint64, cols)}
	for j := range e.free {
		e.free[j] = j
	}
	var x big.Int
	row, factors := make([]uint64, cols), make([]uint64, cols)
	for i := 0; i < rows && len(e.free) > 0 && ctx.Err() == nil; i++ {
		for j := range row {
			row[j] = p.of(m.Int(&x, i, j))
		}
		for k, j := range e.pivots {
			factors[k] = p.sub(row[j], p.dot(e.columns[j], factors))
		}
		pivot := -1
		for k, j := range e.free {
			row[j] = p.sub(row[j], p.dot(e.columns[j], factors))
			if row[j] != 0 && pivot < 0 {
				pivot = k
			}
		}
		if pivot >= 0 {
			e.add(row, pivot)
		}
	}
	return e
}

// add appends a reduced row whose pivot is in the free column number k.
func (e *echelon) add(row []uint64, k int) {
	scale := e.p.inverse(row[e.free[k]])
	e.pivots = append(e.pivots, e.free[k])
	e.free = append(e.free[:k], e.free[k+1:]...)
	for _, j := range e.free {
		e.columns[j] = append(e.columns[j], e.p.mul(row[j], scale))
	}
}

// smallNullVectors lifts a basis of the null space modulo p to integer rows, or
// returns nil if its entries are not small fractions. The rows are independent,
// since each is the only one that is not zero in its free column.
func (e *echelon) smallNullVectors(ctx context.Context) *fixed.Matrix {
	cols := len(e.columns)
	vectors := make([]int64, len(e.free)*cols)
	for v, f := range e.free {
		solution := append([]uint64(nil), e.columns[f]...)
		for k := len(e.pivots) - 1; k >= 0; k-- {
			if solution[k] != 0 {
				for t, x := range e.columns[e.pivots[k]] {
					solution[t] = e.p.sub(solution[t], e.p.mul(x, solution[k]))
				}
			}
		}
		denominator := uint64(1)
		for _, x := range solution {
			d := e.p.denominator(e.p.mul(x, denominator))
			denominator *= d
			if d == 0 || denominator > smallBound || ctx.Err() != nil {
				return nil
			}
		}
		vectors[v*cols+f] = -int64(denominator)
		for k, x := range solution {
			numerator := int64(e.p.mul(x, denominator))
			if numerator > int64(e.p/2) {
				numerator -= int64(e.p)
			}
			vectors[v*cols+e.pivots[k]] = numerator
		}
	}
	return fixed.FromInts(len(e.free), cols, primeBits, 0, func(z *big.Int, _ *fixed.Scratch, i, j int) {
		z.SetInt64(vectors[i*cols+j])
	})
}

// smallBound is the largest numerator or denominator that a residue determines.
const smallBound = 1 << (primeBits/2 - 1)

// denominator returns a small d such that x·d is small modulo p, or 0.
func (p modulus) denominator(x uint64) uint64 {
	r0, r1 := uint64(p), x
	d0, d1 := uint64(0), uint64(1)
	for r1 > smallBound { // the cofactors alternate in sign, so their sizes add
		q := r0 / r1
		r0, r1 = r1, r0-q*r1
		d0, d1 = d1, d0+q*d1
	}
	if d1 > smallBound {
		return 0
	}
	return d1
}
