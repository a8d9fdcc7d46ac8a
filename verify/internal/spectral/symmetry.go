package spectral

// Symmetry and definiteness, and how far rounding can explain the lack of either.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// The triangles of a matrix.
const (
	Lower = "lower"
	Upper = "upper"
)

// formingSlack is the relative error that forming an entry of an n×n matrix can leave.
func formingSlack(n int, epsilon float64) float64 { return 8 * float64(n) * epsilon }

// storedEpsilon is float32's ε if the entries evidently were rounded to float32:
// all are float32 numbers, and most of those that are not zero use its last bits.
func storedEpsilon(a *mat.Dense) float64 {
	const lastBits = 0x1f
	nonzero, full := 0, 0
	for _, row := range machine.Rows(a) {
		if !machine.Float32.Holds(row) {
			return machine.Float64.Epsilon()
		}
		for _, x := range row {
			if x != 0 {
				nonzero++
			}
			if math.Float32bits(float32(x))&lastBits != 0 {
				full++
			}
		}
	}
	if 2*full > nonzero {
		return machine.Float32.Epsilon()
	}
	return machine.Float64.Epsilon()
}

// asymmetry finds the largest difference between aᵢⱼ and aⱼᵢ, relative to the geometric
// mean of the largest entries of rows i and j. The row is 0 if d is symmetric.
func asymmetry(d input.Matrix) (worst float64, row, col int) {
	n, _ := d.Dims()
	roots := make([]float64, n)
	for i := range roots {
		roots[i] = math.Sqrt(floats.Norm(d.RawRowView(i), math.Inf(1)))
	}
	for i := range n {
		for j := range i {
			difference := math.Abs(d.At(i, j) - d.At(j, i))
			if difference == 0 && (!d.IsRounded() || d.Entry(i, j).Cmp(d.Entry(j, i)) == 0) {
				continue
			}
			if relative := difference / roots[i] / roots[j]; !(relative <= worst) || row == 0 {
				worst = relative
				row, col = i, j
			}
		}
	}
	return worst, row, col
}

// checkSymmetry accepts the asymmetry that forming the entries can leave.
func (q Question) checkSymmetry() (warnings []string, err error) {
	if !slices.Contains([]string{"", Lower, Upper}, q.Triangle) {
		return nil, fmt.Errorf("the triangle is lower or upper, not %q", q.Triangle)
	}
	worst, i, j := asymmetry(q.Data)
	if i == 0 {
		return nil, nil
	}
	below, above := q.Data.At(i, j), q.Data.At(j, i)
	pair := fmt.Sprintf("entry (%d, %d) is %v but entry (%[2]d, %[1]d) is %[4]v", i+1, j+1, below, above)
	if below == above {
		pair = fmt.Sprintf("entries (%d, %d) and (%[2]d, %[1]d) differ beyond float64's digits", i+1, j+1)
	}
	switch {
	case q.Triangle != "":
		return []string{fmt.Sprintf("only the %s triangle was read; the other differs: %s", q.Triangle, pair)}, nil
	case worst <= formingSlack(q.Count(), storedEpsilon(q.Data.Dense)):
		const says = "the matrix is symmetric only to rounding (%s); the lower triangle was read, and --uplo chooses"
		return []string{fmt.Sprintf(says, pair)}, nil
	}
	return nil, fmt.Errorf("the matrix is not symmetric: %s. Eigenvalues of such a matrix are not supported; "+
		"svd takes any matrix", pair)
}

// mirrored returns the symmetric matrix that has one triangle of d.
func mirrored(d input.Matrix, upper bool) input.Matrix {
	if d.Exact == nil && d.Imag == nil && mat.Equal(d.Dense, d.T()) {
		return d
	}
	return d.Triangle(upper, true)
}

// Signs returns the proved sign of each eigenvalue: "+", "-", "0", or "?".
func (r *Reference) Signs() []string {
	var signs []string
	for _, v := range r.Values {
		sign := []string{"-", "?", "+"}[v.Sign()+1]
		if v.IsZero() {
			sign = "0"
		}
		signs = append(signs, sign)
	}
	return signs
}

func (r *Reference) indefinite() bool {
	return r.Values[0].Sign() > 0 && r.Values[len(r.Values)-1].Sign() < 0
}

// Definiteness says what the signs add up to.
func (r *Reference) Definiteness(ctx context.Context) string {
	signs := r.Signs()
	seen := func(sign string) bool { return slices.Contains(signs, sign) }
	switch {
	case r.indefinite() && r.Audit == Eig && r.Data.Sparse == nil && !r.General() && r.nearlySemidefinite(ctx):
		return "indefinite at rounding level"
	case r.indefinite():
		return "indefinite"
	case seen("?") && !r.semidefinite():
		return "undecided"
	}
	sign := "positive"
	if seen("-") {
		sign = "negative"
	}
	if seen("0") || seen("?") {
		return sign + " semidefinite"
	}
	return sign + " definite"
}

// semidefinite reports whether theory says that no value is negative.
func (q Question) semidefinite() bool {
	return !q.Symmetric() || q.Audit == KernelPCA && q.Kernel.Semidefinite()
}

// nearlySemidefinite estimates whether rounding the entries of a semidefinite matrix
// could have given this one. The eigenvalues of one sign must be negligible beside the
// norm, and also once the matrix is scaled to a unit diagonal, because small entries
// have small rounding errors.
func (r *Reference) nearlySemidefinite(ctx context.Context) bool {
	a, n := r.Entries().Dense, len(r.Values)
	sign, stray := 1.0, r.Values[n-1].MaxAbs()
	if top := r.Values[0].MaxAbs(); top.Less(stray) {
		sign, stray = -1, top
	}
	// Rounding each entry by ε/2 moves no eigenvalue by more than half of this.
	epsilon := storedEpsilon(r.Data.Dense)
	if reach := precision.BoundOf(mat.Norm(a, 2)).Mul(precision.BoundOf(epsilon)); reach.Less(stray) {
		return false
	}
	scaled := mat.NewSymDense(n, nil)
	for i := range n {
		for j, x := range a.RawRowView(i)[:i+1] {
			if x != 0 {
				scaled.SetSym(i, j, sign*x/math.Sqrt(math.Abs(a.At(i, i)))/math.Sqrt(math.Abs(a.At(j, j))))
			}
		}
		scaled.SetSym(i, i, scaled.At(i, i)+formingSlack(n, epsilon))
	}
	definite, _ := parallel.Start(ctx, func() (bool, error) {
		_, ok := lapack64.Potrf(scaled.RawSymmetric())
		return ok, nil
	})()
	return definite
}
