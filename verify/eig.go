package verify

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Eig audits the eigendecomposition of a symmetric matrix. The usual route is
// "eig"; "jacobi" runs when asked for.
func Eig(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	data, found, err := prepareSpectrum("eig", a, &o)
	if err != nil {
		return nil, err
	}
	epsilon := storedEpsilon(data.Dense)
	if err := checkSymmetry(data, o.Triangle, epsilon, found); err != nil {
		return nil, err
	}
	data = mirrored(data, o.Triangle == "upper")
	return spectralProblem{
		data: data, symmetric: true, guide: "eig",
		source: func(_ context.Context, d Data) (linalg.Source, error) { return d.source() },
		usual:  []spectralRoute{{name: "eig", algorithm: "gonum's eigendecomposition (Dsyev: QR iteration)", run: plainRoute(machine.Format.Eigen)}},
		optional: []spectralRoute{{
			name: "jacobi", algorithm: "two-sided Jacobi", advice: "use Jacobi's method", slow: true,
			run: func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
				return f.JacobiEigen(ctx, x)
			},
		}},
		describe: func(found *Spectrum, t *truth.Decomposition) {
			if found.Reference.Definiteness == "indefinite" && nearlySemidefinite(ctx, data.Dense, t.Values, epsilon) {
				found.Reference.Definiteness = "indefinite at rounding level"
			}
		},
	}.run(ctx, o, found)
}

// nearlySemidefinite estimates whether rounding the entries of a semidefinite matrix
// could have given a, whose eigenvalues are values. Those of one sign must be
// negligible beside the norm, and also once a is scaled to a unit diagonal,
// because small entries have small rounding errors.
func nearlySemidefinite(ctx context.Context, a *mat.Dense, values []precision.Ball, epsilon float64) bool {
	n, sign, stray := len(values), 1.0, values[len(values)-1].MaxAbs()
	if top := values[0].MaxAbs(); top.Less(stray) {
		sign, stray = -1, top
	}
	// Rounding each entry by ε/2 moves no eigenvalue by more than half of this.
	if reach := linalg.FromFloats(a, errorBits).Norm().Mul(precision.BoundOf(epsilon)); reach.Less(stray) {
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

// formingSlack is the relative error that forming an entry of an n×n matrix can leave.
func formingSlack(n int, epsilon float64) float64 { return 8 * float64(n) * epsilon }

// storedEpsilon is float32's ε if the entries evidently were rounded to float32:
// all are float32 numbers, and most of those that are not zero use its last bits.
func storedEpsilon(a *mat.Dense) float64 {
	nonzero, full := 0, 0
	for i := range a.RawMatrix().Rows {
		for _, x := range a.RawRowView(i) {
			if float64(float32(x)) != x {
				return Float64.Epsilon()
			}
			if x != 0 {
				nonzero++
				full += int(min(math.Float32bits(float32(x))&0x1f, 1))
			}
		}
	}
	if 2*full > nonzero {
		return Float32.Epsilon()
	}
	return Float64.Epsilon()
}

// checkSymmetry accepts a difference between aᵢⱼ and aⱼᵢ of 8n·ε times the geometric
// mean of the largest entries of rows i and j, which forming either can leave.
func checkSymmetry(d Data, triangle string, epsilon float64, found *Spectrum) error {
	n, cols := d.Dims()
	switch {
	case n != cols:
		return fmt.Errorf("the matrix is %d×%d, not square and symmetric; for data, use svd, pca or kpca", n, cols)
	case triangle != "" && triangle != "lower" && triangle != "upper":
		return fmt.Errorf("the triangle is lower or upper, not %q", triangle)
	}
	roots := make([]float64, n)
	for i := range roots {
		roots[i] = math.Sqrt(floats.Norm(d.RawRowView(i), math.Inf(1)))
	}
	worst, row, col := 0.0, 0, 0
	for i := range n {
		for j := range i {
			difference := math.Abs(d.At(i, j) - d.At(j, i))
			if difference == 0 && (!d.isRounded() || d.Exact[i*n+j].Cmp(d.Exact[j*n+i]) == 0) {
				continue
			}
			if relative := difference / roots[i] / roots[j]; !(relative <= worst) || row == 0 {
				worst, row, col = relative, i, j
			}
		}
	}
	if row == 0 {
		return nil
	}
	pair := fmt.Sprintf("entry (%d, %d) is %v but entry (%d, %d) is %v", row+1, col+1, d.At(row, col), col+1, row+1, d.At(col, row))
	if d.At(row, col) == d.At(col, row) {
		pair = fmt.Sprintf("entries (%d, %d) and (%d, %d) differ beyond float64's digits", row+1, col+1, col+1, row+1)
	}
	switch {
	case triangle != "":
		found.Warnings = append(found.Warnings, fmt.Sprintf("only the %s triangle was read; the other differs: %s", triangle, pair))
	case worst <= formingSlack(n, epsilon):
		found.Warnings = append(found.Warnings, "the matrix is symmetric only to rounding ("+pair+"); the lower triangle was read, and --uplo chooses")
	default:
		return fmt.Errorf("the matrix is not symmetric: %s; use svd, or choose a triangle with --uplo", pair)
	}
	return nil
}

// mirrored returns the symmetric matrix that has one triangle of d.
func mirrored(d Data, upper bool) Data {
	n, _ := d.Dims()
	z := d
	if z.Dense = mat.NewDense(n, n, nil); d.Exact != nil {
		z.Exact = make([]*big.Rat, n*n)
	}
	for k := range n * n {
		i, j := max(k/n, k%n), min(k/n, k%n)
		if upper {
			i, j = j, i
		}
		if z.Set(k/n, k%n, d.At(i, j)); d.Exact != nil {
			z.Exact[k] = d.Exact[i*n+j]
		}
	}
	return z
}

var eigInfo = AuditInfo{
	Name: "eig", Summary: "eigenvalues and vectors of a symmetric matrix",
	Routes: []RouteInfo{
		{Name: "eig", Summary: "tridiagonalisation and QR iteration, as LAPACK's dsyev"},
		{Name: "jacobi", Summary: "two-sided Jacobi", OnRequest: true},
	},
	Arrays: eigenArrays,
}

var eigenArrays = []ArrayInfo{
	{Name: "eigenvalues", Aliases: []string{"eigenvalues_", "eigvals", "evals", "values", "w", "lambda", "D", "L"}, Required: true},
	{Name: "eigenvectors", Aliases: []string{"eigenvectors_", "eigvecs", "evecs", "vectors", "v", "Q"}},
}
