package linalg

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// complete returns count rows that are nearly orthonormal and nearly orthogonal
// to the nearly orthonormal rows of u. It proves nothing.
func complete(ctx context.Context, u *Matrix, count, bits int) *Matrix {
	z := FromFloats(approxComplement(ctx, u, count), guessBits).mid
	for accurate := 36; accurate < bits; {
		accurate = min(2*accurate, bits)
		unit := -accurate - 8
		z = fixed.Sub(z, approxDots(ctx, approxDots(ctx, z, u.mid, unit), u.mid.T(), unit))
		defect := fixed.Sub(Identity(count).mid, approxDots(ctx, z, z, unit)).Scale(-1)
		z = fixed.Add(z, approxDots(ctx, defect, z.T(), unit))
	}
	return &Matrix{mid: z}
}

// approxComplement orthonormalises random rows against u and each other, twice.
func approxComplement(ctx context.Context, u *Matrix, count int) *mat.Dense {
	known, length := u.Dims()
	all := mat.NewDense(known+count, length, append(u.mid.Floats(0), make([]float64, count*length)...))
	random := rand.New(rand.NewPCG(1, 1))
	for i := known; i < known+count && ctx.Err() == nil; i++ {
		row := all.RawRowView(i)
		for k := range row {
			row[k] = random.Float64() - 0.5
		}
		for k := range 2 * i {
			other := all.RawRowView(k % i)
			floats.AddScaled(row, -floats.Dot(row, other), other)
		}
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	return all.Slice(known, known+count, 0, length).(*mat.Dense)
}
