package input

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"
)

// Assemble returns the real rows×cols matrix whose entry (i, j) is entry (k, l) of the
// matrix that from names. A nil matrix gives NaN.
func Assemble(rows, cols int, from func(i, j int) (m *Matrix, k, l int)) Matrix {
	z := Matrix{Dense: mat.NewDense(rows, cols, nil)}
	for n := range rows * cols {
		m, k, l := from(n/cols, n%cols)
		if m == nil {
			z.RawMatrix().Data[n] = math.NaN()
			continue
		}
		z.RawMatrix().Data[n] = m.At(k, l)
		z.UseExact = z.UseExact || m.IsRounded()
	}
	for n := 0; n < rows*cols && z.UseExact; n++ {
		entry := new(big.Rat) // stands for what is not finite
		if x := z.RawMatrix().Data[n]; !math.IsNaN(x) && !math.IsInf(x, 0) {
			m, k, l := from(n/cols, n%cols)
			entry = m.Entry(k, l)
		}
		z.Exact = append(z.Exact, entry)
	}
	return z
}

// PickColumns returns the listed columns of a real matrix, without their names.
func (m Matrix) PickColumns(columns ...int) Matrix {
	rows, _ := m.Dims()
	return Assemble(rows, len(columns), func(i, j int) (*Matrix, int, int) { return &m, i, columns[j] })
}
