package refine

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// Complete returns count rows that are nearly orthonormal and nearly orthogonal
// to the nearly orthonormal rows of u, to about the given bits. Each step takes off
// their part along u, and doubles their orthogonality by Newton and Schulz.
func Complete(ctx context.Context, u *fixed.Matrix, count, bits int) *fixed.Matrix {
	const floatAccuracy, guardBits = 36, 8
	z, _ := fixed.FromDense(approxComplement(ctx, u, count), guessBits)
	for accurate := floatAccuracy; accurate < bits; {
		accurate = min(2*accurate, bits)
		unit := -accurate - guardBits
		z = fixed.Sub(z, approxDots(ctx, approxDots(ctx, z, u, unit), u.T(), unit))
		defect := fixed.Sub(fixed.Identity(count), approxDots(ctx, z, z, unit)).Scale(-1)
		z = fixed.Add(z, approxDots(ctx, defect, z.T(), unit))
	}
	return z
}

// approxComplement orthonormalises random rows against u and each other, twice.
func approxComplement(ctx context.Context, u *fixed.Matrix, count int) *mat.Dense {
	known, length := u.Dims()
	all := mat.NewDense(known+count, length, append(u.Floats(0), make([]float64, count*length)...))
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
