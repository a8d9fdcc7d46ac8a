package verify

// The audits svd, eig, pca and kpca. Their mathematics is package spectral's.

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/spectral"
)

// SVD audits the singular value decomposition a = U·diag(S)·Vh. It proves all
// min(rows, cols) values and their vectors, and measures against them the routes and
// the Result of o. The usual routes are "svd" and "gram"; "jacobi" runs when asked for.
//
// An error that wraps [ErrNotProved] comes with findings that claim nothing.
func SVD(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	return o.run(ctx, spectral.SVD, a)
}

// Eig audits the eigendecomposition of a symmetric or Hermitian matrix or, with a Mass, of
// a definite pencil. The usual route is "eig"; "jacobi" runs on a real one when asked for.
func Eig(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	return o.run(ctx, spectral.Eig, a)
}

// PCA audits the SVD of a with its columns centred, which the reference does
// exactly. The usual routes are "svd", "gram" and "gram-onepass"; "jacobi" runs
// when asked for. Standardising divides by the root mean square, as
// scikit-learn's StandardScaler does, and leaves a constant column at zero.
func PCA(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	return o.run(ctx, spectral.PCA, a)
}

// KernelPCA audits the eigendecomposition of the doubly centred kernel matrix of
// the rows of a, which the reference builds from the data and never from a
// rounded matrix. The route "gram" does as scikit-learn does. For the RBF kernel
// "gram-differences" also runs, which forms distances from differences.
func KernelPCA(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	return o.run(ctx, spectral.KernelPCA, a)
}

func (o SpectrumOptions) run(ctx context.Context, name spectral.Audit, a mat.Matrix) (*Spectrum, error) {
	data, err := o.generalMatrix(name, a)
	if err != nil {
		return nil, err
	}
	q, ignored := o.question(name, data)
	warnings, err := q.Check()
	if err != nil {
		return nil, err
	}
	var kernel *KernelInfo
	if name == spectral.KernelPCA {
		if q.Kernel, kernel, err = o.Kernel.on(data, spectral.DefaultCoef0); err != nil {
			return nil, err
		}
	}
	o.Options = o.on(data)
	if o.Top > 0 && o.Result == nil && o.Routes != nil && len(o.Routes) == 0 {
		return nil, audit.ErrNothingToGate
	}
	return binding[*spectral.Answer, *spectral.Measurement, Result, *Spectrum]{
		name: string(name), data: data, warnings: append(ignored, warnings...), problem: q.Problem(),
		accept: func(r Result) (audit.Result[*spectral.Answer], error) { return r.accept(q) },
		describe: func(ctx context.Context, outcome *spectral.Outcome) *Spectrum {
			found := describeSpectrum(ctx, q, outcome)
			found.Kernel = kernel
			return found
		},
		certify: spectral.Certify,
	}.run(ctx, o.Options, o.Result)
}

func (r Result) accept(q spectral.Question) (audit.Result[*spectral.Answer], error) {
	if q.Data.Sums != nil {
		r = r.withoutRows()
	}
	result := resultOf[*spectral.Answer](nil, r.Precision, r.Origin)
	given, err := r.answer(q)
	if err == nil {
		result.Answer, result.Failure, err = q.Accept(given)
	}
	return result, err
}

var svdInfo = AuditInfo{
	Name: "svd", Summary: "singular values and vectors, by the SVD and through XᵀX",
	Routes: []RouteInfo{
		{Name: "svd", Summary: "bidiagonalisation and QR iteration, as LAPACK's dgesvd"},
		{Name: "gram", Summary: "eigendecomposition of XᵀX, or of XXᵀ if that is smaller"},
		{Name: "jacobi", Summary: "pivoted QR, then one-sided Jacobi", OnRequest: true},
		widenedRoute,
	},
	Arrays: singularArrays,
}

var widenedRoute = RouteInfo{
	Name: "widened", Summary: "with --precision float32, factor in float64 and round, as NumPy does", OnRequest: true,
}

var singularArrays = []ArrayInfo{
	{Name: "S", Aliases: []string{"singular_values_", "singular_values", "sigma", "values", "d"}, Required: true},
	{Name: "U"},
	{Name: "Vh", Aliases: []string{"Vt", "V_T", "components_", "components", "V", "coeff", "rotation"}},
}

var eigInfo = AuditInfo{
	Name: "eig", Summary: "eigenvalues and vectors of a symmetric matrix",
	Routes: []RouteInfo{
		{Name: "eig", Summary: "tridiagonalisation and QR iteration, as LAPACK's dsyev"},
		{Name: "jacobi", Summary: "two-sided Jacobi", OnRequest: true},
		widenedRoute,
	},
	Arrays: eigenArrays,
}

var eigenArrays = []ArrayInfo{
	{Name: "eigenvalues", Aliases: []string{"eigenvalues_", "eigvals", "evals", "values", "w", "lambda", "D", "L", "lambdas_"}, Required: true},
	{Name: "eigenvectors", Aliases: []string{"eigenvectors_", "eigvecs", "evecs", "vectors", "v", "Q", "alphas_"}},
}

var pcaInfo = AuditInfo{
	Name: "pca", Summary: "principal components of a data set",
	Routes: []RouteInfo{
		{Name: "svd", Summary: "centre the columns, then the SVD"},
		{Name: "gram", Summary: "centre the columns, then the eigendecomposition of XᵀX"},
		{Name: "gram-onepass", Summary: "eigendecomposition of XᵀX − n·μμᵀ"},
		{Name: "jacobi", Summary: "centre, then one-sided Jacobi", OnRequest: true},
		widenedRoute,
	},
	Arrays: []ArrayInfo{
		{Name: "S", Aliases: singularArrays[0].Aliases},
		singularArrays[1],
		{Name: "Vh", Aliases: slices.Concat(singularArrays[2].Aliases, []string{"loadings", "eigenvectors"})},
		{Name: "explained_variance", Aliases: []string{"explained_variance_", "variances", "latent", "eigenvalues"}},
		{Name: "sdev"},
		{Name: "explained_variance_ratio", Aliases: []string{"explained_variance_ratio_"}},
		{Name: "scores", Aliases: append([]string{"x"}, scoreAliases...)},
		{Name: "mean", Aliases: []string{"mean_", "center", "mu"}},
		{Name: "scale", Aliases: []string{"scale_"}},
	},
}

var scoreAliases = []string{"score", "projections", "transformed", "X_transformed", "X_new", "Xt"}

var kpcaInfo = AuditInfo{
	Name: "kpca", Summary: "kernel principal components",
	Routes: []RouteInfo{
		{Name: "gram", Summary: "form and centre the kernel matrix as scikit-learn does, then its eigendecomposition"},
		{Name: "gram-differences", Summary: "rbf only: the same with distances from differences, not as ‖x‖² − 2x·y + ‖y‖²"},
	},
	Arrays: append(slices.Clone(eigenArrays), ArrayInfo{Name: "scores", Aliases: scoreAliases}),
}
