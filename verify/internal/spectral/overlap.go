package spectral

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// findOverlaps sets the Overlap of the vectors that share a cluster. Between clusters the
// sines already bound it.
func (q Question) findOverlaps(angles []Angle, x truth.Vectors, clusters []truth.Subspace) {
	length, _ := x.Dims()
	// More than the error of a cosine in float64, so that what is left is proved.
	slack := float64(2*length+16) * machine.Float64.Epsilon()
	for from := 0; from < len(angles); {
		to := from + 1
		for to < len(angles) && clusters[to] == clusters[from] {
			to++
		}
		if to-from > 1 {
			cosines := q.cosinesOf(x.Slice(0, length, from, to))
			for j := from + 1; j < to; j++ {
				partner, cosine := largestBefore(cosines, j-from)
				angles[j].Partner = from + partner
				angles[j].Overlap = max(math.Abs(cosine)-slack, 0)
			}
		}
		from = to
	}
}

// cosinesOf returns the cosines of the angles between the columns of x; 0 for a zero column.
// Those of complex vectors are moduli.
func (q Question) cosinesOf(x mat.Matrix) *mat.SymDense {
	rows := mat.DenseCopyOf(x.T())
	for _, row := range machine.Rows(rows) {
		normalize(row)
	}
	var cosines mat.SymDense
	cosines.SymOuterK(1, rows)
	if !q.Complex() {
		return &cosines
	}
	// The imaginary part of uᴴv is Re(u)·Im(v) − Im(u)·Re(v).
	parts := input.Unstacked(mat.DenseCopyOf(rows.T()))
	mixed := machine.Float64.Mul(parts.Dense.T(), parts.Imag)
	for j := range cosines.SymmetricDim() {
		for i := range j {
			cosines.SetSym(i, j, math.Hypot(cosines.At(i, j), mixed.At(i, j)-mixed.At(j, i)))
		}
	}
	return &cosines
}

// normalize scales x to unit length, unless it is zero. Nothing overflows on the way.
func normalize(x []float64) {
	for _, norm := range []float64{math.Inf(1), 2} {
		size := floats.Norm(x, norm)
		for k := 0; k < len(x) && size > 0; k++ {
			x[k] /= size
		}
	}
}

// largestBefore finds the entry of row j, left of the diagonal, that is largest in size.
func largestBefore(a mat.Matrix, j int) (column int, entry float64) {
	for i := range j {
		if x := a.At(j, i); math.Abs(x) > math.Abs(entry) {
			column, entry = i, x
		}
	}
	return column, entry
}
