package trajectory

import (
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
)

// RoundedFeatures returns the design activate(j, xᵢ·bⱼ) for an activation whose values
// are not rational. It is the float64 numbers that evaluating that gives, as a file of
// the features would be. Each dot product is summed in one order, so that an entry is
// the same in whichever block it is made.
func RoundedFeatures(points, directions *mat.Dense, activate func(feature int, z float64) float64) Design {
	d := Design{Rows: points.RawMatrix().Rows, Cols: directions.RawMatrix().Rows, denominator: big.NewInt(1)}
	d.generate = func(rows, cols span) *linalg.Matrix {
		block := mat.NewDense(rows.size(), cols.size(), nil)
		block.Apply(func(i, j int, _ float64) float64 {
			var z float64
			direction := directions.RawRowView(cols.from + j)
			for k, x := range points.RawRowView(rows.from + i) {
				z += float64(x * direction[k])
			}
			return activate(cols.from+j, z)
		}, block)
		return linalg.FromFloats(block, linalg.Exact)
	}
	if d.Rows <= heldBlocks*blockEntries/d.Cols {
		d.held = d.whole()
	}
	return d
}
