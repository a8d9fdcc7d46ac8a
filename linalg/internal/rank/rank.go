// Package rank finds the exact rank of a fixed-point matrix.
//
// The rank modulo an odd prime is a lower bound. The upper bound comes from
// exact null vectors if they are small, and otherwise from the ranks modulo so
// many primes that their product exceeds Hadamard's bound on the next minors.
package rank

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// MaxWork is the most multiply-adds that a proof by Hadamard's bound may take:
// about a minute of one core.
const MaxWork = 4e10

// A matrix that is this many times as long as it is wide is first replaced by
// its Gram matrix, which has the same rank.
const tallRatio = 4

// Of returns a lower bound on the rank of m, and whether it is proved to be the
// rank. The rank must be known to be at most limit.
func Of(ctx context.Context, m *fixed.Matrix, limit int) (atLeast int, proved bool) {
	return Within(ctx, m, limit, MaxWork)
}

// Within is Of with another bound on the work.
func Within(ctx context.Context, m *fixed.Matrix, limit int, maxWork float64) (atLeast int, proved bool) {
	if rows, cols := m.Dims(); rows < cols {
		m = m.T()
	}
	rows, cols := m.Dims()
	if rows > tallRatio*cols {
		t := m.T()
		m, _ = fixed.Dots(ctx, t, t, fixed.Exact)
	}
	if ctx.Err() != nil || cols > maxTerms {
		return 0, false
	}
	atLeast, proved = byNullVectors(ctx, m, limit)
	if !proved {
		atLeast, proved = byManyPrimes(ctx, m, atLeast, limit, maxWork)
	}
	return atLeast, proved && ctx.Err() == nil
}

func byNullVectors(ctx context.Context, m *fixed.Matrix, limit int) (atLeast int, proved bool) {
	p := primes(1)[0]
	for _, side := range []*fixed.Matrix{m, m.T()} {
		e := eliminate(ctx, side, p)
		atLeast = len(e.pivots)
		if atLeast >= limit {
			return atLeast, true
		}
		if null := e.smallNullVectors(ctx); null != nil {
			if product, _ := fixed.Dots(ctx, side, null, fixed.Exact); product.IsZero() {
				return atLeast, true
			}
		}
	}
	return atLeast, false
}

// byManyPrimes uses that a minor which is zero modulo primes whose product
// exceeds its bound is zero.
func byManyPrimes(ctx context.Context, m *fixed.Matrix, atLeast, limit int, maxWork float64) (int, bool) {
	rows, cols := m.Dims()
	for atLeast < limit && ctx.Err() == nil {
		count := int(min(minorBits(m, atLeast+1), minorBits(m.T(), atLeast+1))/(primeBits-1)) + 1
		// For each entry and prime: the elimination, and the entry's own reduction.
		work := float64(rows) * float64(cols) * (0.6*float64(atLeast) + 40 + float64(m.Top()-m.Unit())/4)
		if float64(count)*work > maxWork {
			return atLeast, false
		}
		moduli, ranks := primes(count), make([]int, count)
		parallel.Each(count, int(work), func(k int) {
			ranks[k] = len(eliminate(ctx, m, moduli[k]).pivots)
		})
		if slices.Max(ranks) <= atLeast {
			break
		}
		atLeast = slices.Max(ranks)
	}
	return atLeast, true
}

// minorBits bounds log₂ of any minor of the given order, once each row is
// divided by the power of two that it holds, which changes no rank.
func minorBits(m *fixed.Matrix, order int) float64 {
	rows, cols := m.Dims()
	logs := make([]float64, rows)
	var x big.Int
	for i := range logs {
		twos := math.MaxInt
		for j := range cols {
			if m.Int(&x, i, j).Sign() != 0 {
				twos = min(twos, int(x.TrailingZeroBits()))
			}
		}
		if f, exp := m.RowNorm(i); f > 0 {
			logs[i] = math.Log2(f) + float64(exp-m.Unit()-twos) + 0x1p-10 // above Log2's error
		}
	}
	slices.Sort(logs)
	var sum float64
	for _, l := range logs[max(rows-order, 0):] {
		sum += l
	}
	return sum
}
