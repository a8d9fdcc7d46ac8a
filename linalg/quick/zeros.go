package quick

import (
	"math/big"

	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
)

// patternZeros returns how many values of a sparse matrix are zero for the reason that
// those of a graph Laplacian are. Columns that share a row are joined into components.
// If the rows of a component each sum to exactly zero, its indicator is a null vector,
// and those of different components are independent.
func patternZeros(c twofold.Compressed, cols int) int {
	rows := len(c.Starts) - 1
	parents := residual.Indices(0, cols)
	root := func(j int) int {
		for parents[j] != j {
			parents[j] = parents[parents[j]]
			j = parents[j]
		}
		return j
	}
	for i := range rows {
		for _, j := range c.Indices[c.Starts[i]:c.Starts[i+1]] {
			parents[root(j)] = root(c.Indices[c.Starts[i]])
		}
	}
	unbalanced := make([]bool, cols)
	for i := range rows {
		if !sumsToZero(c.Values[c.Starts[i]:c.Starts[i+1]]) {
			unbalanced[root(c.Indices[c.Starts[i]])] = true
		}
	}
	nullity := 0
	for j, parent := range parents {
		if parent == j && !unbalanced[j] {
			nullity++
		}
	}
	return max(nullity-max(cols-rows, 0), 0)
}

func sumsToZero(x []float64) bool {
	const exactBits = 2200 // the whole range of float64, and room for carries
	sum, term := new(big.Float).SetPrec(exactBits), new(big.Float)
	for _, entry := range x {
		sum.Add(sum, term.SetFloat64(entry))
	}
	return sum.Sign() == 0
}
