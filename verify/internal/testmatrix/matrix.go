package testmatrix

import (
	"context"
	"math"
	"math/big"
	"runtime"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// A Shape is the size of a matrix, and whether to keep its exact entries.
type Shape struct {
	Rows, Cols int
	Exact      bool
}

// A Matrix holds the rounded entries and, if they were asked for, the exact
// ones row by row. Equal exact entries may share memory, so they are read-only.
type Matrix struct {
	Dense *mat.Dense
	Exact []*big.Rat
}

// An entry is a rounded value, with the exact one if the shape keeps it.
type entry struct {
	rounded float64
	exact   *big.Rat
}

func (s Shape) blank() Matrix {
	m := Matrix{Dense: mat.NewDense(s.Rows, s.Cols, nil)}
	if s.Exact {
		m.Exact = make([]*big.Rat, s.Rows*s.Cols)
	}
	return m
}

func (m Matrix) set(i, j int, e entry) {
	m.Dense.Set(i, j, e.rounded)
	if m.Exact != nil {
		m.Exact[i*m.Dense.RawMatrix().Cols+j] = e.exact
	}
}

// float returns the entry that is exactly x.
func (s Shape) float(x float64) entry {
	if !s.Exact {
		return entry{rounded: x}
	}
	return entry{x, new(big.Rat).SetFloat64(x)}
}

// fraction returns the entry num/den, for den > 0.
func (s Shape) fraction(num, den *big.Int) entry {
	e := entry{rounded: nearestQuotient(num, den)}
	if s.Exact {
		e.exact = new(big.Rat).SetFrac(num, den)
	}
	return e
}

// nearestQuotient rounds num/den to float64 without the GCD that a big.Rat takes.
func nearestQuotient(num, den *big.Int) float64 {
	// The quotient gets 60 or 61 bits, the last of which records a remainder.
	shift := 60 + den.BitLen() - num.BitLen()
	top, bottom := new(big.Int).Abs(num), den
	if shift >= 0 {
		top.Lsh(top, uint(shift))
	} else {
		bottom = new(big.Int).Lsh(den, uint(-shift))
	}
	quotient, remainder := top.QuoRem(top, bottom, new(big.Int))
	sticky := (quotient.Int64() | int64(remainder.Sign())) * int64(num.Sign())
	if shift < 1000 {
		return math.Ldexp(float64(sticky), -shift)
	}
	// Ldexp would round a subnormal result a second time.
	x := new(big.Float).SetInt64(sticky)
	nearest, _ := x.SetMantExp(x, -shift).Float64()
	return nearest
}

// fill returns the matrix of at(i, j), which it calls in row order.
func (s Shape) fill(ctx context.Context, at func(i, j int) entry) (Matrix, error) {
	m := s.blank()
	for i := range s.Rows {
		for j := range s.Cols {
			if j%pollEvery == 0 && ctx.Err() != nil {
				return Matrix{}, ctx.Err()
			}
			m.set(i, j, at(i, j))
		}
	}
	return m, nil
}

// pollEvery is how many cheap steps pass between looks at the context.
const pollEvery = 1024

// inParallel splits 0, …, n−1 into one range for each core.
func inParallel(n int, work func(from, to int) error) error {
	var group parallel.Group
	size := (n-1)/runtime.GOMAXPROCS(0) + 1
	for from := 0; from < n; from += size {
		group.Go(func() error { return work(from, min(from+size, n)) })
	}
	return group.Wait()
}
