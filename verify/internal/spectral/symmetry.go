package spectral

// Symmetry and definiteness, and how far rounding can explain the lack of either.

import (
	"context"
	"fmt"
	"math"
	"slices"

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

func (q Question) checkSymmetry() (warnings []string, err error) {
	if !slices.Contains([]string{"", Lower, Upper}, q.Triangle) {
		return nil, fmt.Errorf("the triangle is lower or upper, not %q", q.Triangle)
	}
	return q.checkHermitian("the matrix", q.Data)
}

// mirrored returns the symmetric matrix that has one triangle of d; d itself if it can.
func mirrored(d input.Matrix, upper bool) input.Matrix {
	if d.IsPlainSymmetric() {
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
	epsilon := r.Data.StoredEpsilon()
	if reach := precision.BoundOf(machine.Frobenius(a)).Mul(precision.BoundOf(epsilon)); reach.Less(stray) {
		return false
	}
	scaled := mat.NewSymDense(n, nil)
	for i := range n {
		for j, x := range a.RawRowView(i)[:i+1] {
			if x != 0 {
				scaled.SetSym(i, j, sign*x/math.Sqrt(math.Abs(a.At(i, i)))/math.Sqrt(math.Abs(a.At(j, j))))
			}
		}
		scaled.SetSym(i, i, scaled.At(i, i)+8*float64(n)*epsilon) // what forming an entry can leave
	}
	definite, _ := parallel.Start(ctx, func() (bool, error) {
		_, ok := lapack64.Potrf(scaled.RawSymmetric())
		return ok, nil
	})()
	return definite
}
