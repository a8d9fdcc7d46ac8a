package verify

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/spectral"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// SpectrumOptions are the settings of SVD, Eig, PCA and KernelPCA. One that does not
// apply to the audit is ignored, with a warning.
type SpectrumOptions struct {
	Options
	// Result, if not nil, is audited as the route "result".
	Result *Result
	// Top, if positive, is a gate: Result must have at least this many values,
	// and the other gates and the verdict look at the first Top only.
	Top int
	// Which says which of the true values a partial Result has: "largest" (the default),
	// "smallest", "magnitude", "smallest-magnitude", or their places from 1: "3-5,8".
	Which string
	// ValuesAs says what Result has in place of singular values or eigenvalues; see
	// [ValueUnits].
	ValuesAs string
	// Whitened (PCA) says that the Scores of Result were scaled to unit variance.
	Whitened bool
	// Triangle (Eig) is "lower" or "upper" to read only that half of the matrix.
	// By default the lower is read, and the upper must agree with it to rounding.
	Triangle string
	// Mass (Eig), if not nil, is a positive definite B, and the problem is Av = λBv. Lengths
	// and angles of vectors are then those of the inner product uᴴBv.
	Mass mat.Matrix
	// Standardize (PCA) divides each centred column by its standard deviation.
	Standardize bool
	// Preparation (SVD, PCA), if not nil, says in full what is done to the columns.
	Preparation *Preparation
	// Kernel (KernelPCA) is the kernel, and NoCenter skips centring its matrix.
	Kernel   Kernel
	NoCenter bool
}

// Preparation is what is done to the columns of the data, exactly, before their SVD.
type Preparation struct {
	// Center takes off each column's mean.
	Center bool
	// Standardize divides each column by its standard deviation, taken over rows − Ddof:
	// 0 in scikit-learn, and 1 in R and MATLAB. It leaves alone the constant columns, and
	// the Unscaled ones, which count from 0.
	Standardize bool
	Ddof        int
	Unscaled    []int
}

// ValueUnits lists the choices of SpectrumOptions.ValuesAs for an audit, such as "pca".
//
// Singular values σ of n rows may be "plain", "squared", "variance" (σ²/(n − 1)),
// "variance-n" (σ²/n), "sdev" and "sdev-n" (the roots of those), or "share" (σ²/Σσ²).
// Eigenvalues λ may be "plain", "over-n", "over-n-1" or "root".
func ValueUnits(audit string) []string {
	var names []string
	for _, unit := range spectral.Units(spectral.Question{Audit: spectral.Audit(audit)}.Symmetric()) {
		names = append(names, string(unit))
	}
	return names
}

// Result is a decomposition computed elsewhere: thin, full or only k components. Any
// matrix may be a [Data] with UseExact, to give more digits than float64 has.
type Result struct {
	// Values are singular values, or eigenvalues in any order.
	Values []float64
	// ExactValues, if not nil, has Values with all their digits.
	ExactValues []*big.Rat
	// U has the left singular vectors or the eigenvectors as columns, or is nil.
	U mat.Matrix
	// Vh has the right singular vectors as rows, or is nil.
	Vh mat.Matrix
	// Variances, Deviations and Shares (PCA) are the values as scikit-learn's
	// explained_variance_, R's sdev and explained_variance_ratio_. Each that is not nil
	// is checked, and the first stands in for Values if there are none.
	Variances, Deviations, Shares []float64
	// Scores (PCA, KernelPCA) has the samples' projections on the components as columns,
	// or is nil.
	Scores mat.Matrix
	// Mean and Scale (PCA) are what was taken off each column and what that was divided
	// by, or are nil.
	Mean, Scale []float64
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// question returns what the options ask of the data, and a warning for each that does not apply.
func (o SpectrumOptions) question(audit spectral.Audit, data input.Matrix) (q spectral.Question, warnings []string) {
	q = spectral.Question{
		Audit: audit, Data: data, Top: o.Top, Which: spectral.Which(o.Which), Unit: spectral.Unit(o.ValuesAs),
	}
	uses := func(option string, given, applies bool) bool {
		if given && !applies {
			warnings = append(warnings, fmt.Sprintf("the option %s does not apply to %s, and was ignored", option, audit))
		}
		return given && applies
	}
	isPCA, isKernel := audit == spectral.PCA, audit == spectral.KernelPCA
	uses("Kernel", o.Kernel != Kernel{}, isKernel)
	q.Center = !uses("NoCenter", o.NoCenter, isKernel) && (isKernel || isPCA)
	q.Standardize = uses("Standardize", o.Standardize, isPCA)
	q.Whitened = uses("Whitened", o.Whitened, isPCA)
	if uses("Preparation", o.Preparation != nil, !q.Symmetric()) {
		q.Preparation = spectral.Preparation(*o.Preparation)
	}
	if uses("Mass", o.Mass != nil, audit == spectral.Eig) {
		q.Mass = matrixOf(o.Mass)
	}
	if uses("Triangle", o.Triangle != "", audit == spectral.Eig) {
		q.Triangle = o.Triangle
	}
	return q, warnings
}

// answer returns the result as the question takes it, with its shapes unchecked.
func (r Result) answer(q spectral.Question) (a spectral.Answer, err error) {
	hasPCAParts := r.Variances != nil || r.Deviations != nil || r.Shares != nil || r.Mean != nil || r.Scale != nil
	switch {
	case q.Symmetric() && r.Vh != nil:
		return a, errors.New("an eigendecomposition has no Vh; pass the eigenvectors as columns")
	case hasPCAParts && q.Audit != spectral.PCA:
		return a, fmt.Errorf("only a PCA has variances, means and scales, and this audit is %s", q.Audit)
	case r.Scores != nil && !q.HasScores():
		return a, fmt.Errorf("only a PCA or a kernel PCA has scores, and this audit is %s", q.Audit)
	}
	vectors := func(x input.Matrix) truth.Vectors {
		if x.Dense == nil || x.IsEmpty() {
			return truth.Vectors{}
		}
		if x.Imag != nil {
			err = errors.New("the result is complex, and the matrix is real")
		}
		if shapeErr := x.CheckShape(); shapeErr != nil {
			err = fmt.Errorf("the result: %w", shapeErr)
		}
		v := truth.Vectors{Dense: mat.DenseCopyOf(x.Dense)}
		if x.IsRounded() {
			v.Exact = x.Entry
		}
		return v
	}
	list := func(floats []float64, exact []*big.Rat, unit spectral.Unit) spectral.List {
		if len(floats) == 0 {
			return spectral.List{}
		}
		column := input.Matrix{Dense: mat.NewDense(len(floats), 1, floats), Exact: exact, UseExact: true}
		return spectral.List{Vectors: vectors(column), Unit: unit}
	}
	for _, values := range []spectral.List{
		list(r.Values, r.ExactValues, spectral.Plain), list(r.Variances, nil, spectral.Variance),
		list(r.Deviations, nil, spectral.Deviation), list(r.Shares, nil, spectral.Share),
	} {
		if values.Len() > 0 {
			a.Values = append(a.Values, values)
		}
	}
	a.Scores = vectors(matrixOf(r.Scores))
	a.Mean, a.Scale = list(r.Mean, nil, ""), list(r.Scale, nil, "")
	if q.Complex() {
		return a, cmp.Or(err, r.addComplexVectors(q, &a))
	}
	if q.Symmetric() {
		a.Vectors[truth.Right] = vectors(matrixOf(r.U))
		return a, err
	}
	a.Vectors[truth.Left] = vectors(matrixOf(r.U))
	if rows := vectors(matrixOf(r.Vh)); rows.Dense != nil {
		a.Vectors[truth.Right] = rows.Transposed()
	}
	return a, err
}
