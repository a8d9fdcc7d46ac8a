package verify

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// SVD audits the singular value decomposition of a. The usual routes are "svd"
// and "gram"; "jacobi" runs when asked for.
func SVD(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	data, found, err := prepareSpectrum("svd", a, &o)
	if err != nil {
		return nil, err
	}
	direct, gram, jacobi := singularRoutes(data)
	return spectralProblem{
		data: data, guide: direct.name, usual: []spectralRoute{direct, gram}, optional: []spectralRoute{jacobi},
		source: func(_ context.Context, d Data) (linalg.Source, error) { return d.source() },
	}.run(ctx, o, found)
}

// singularRoutes returns the three ways to the SVD of a matrix of d's shape.
func singularRoutes(d Data) (direct, gram, jacobi spectralRoute) {
	direct = spectralRoute{
		name: "svd", algorithm: "gonum's SVD (Dgesvd: QR iteration)", advice: "use the SVD",
		run: plainRoute(machine.Format.SVD),
	}
	gram = spectralRoute{
		name: "gram", algorithm: "gonum's eigendecomposition (Dsyev) of " + gramName(d) + ", σ = √max(λ, 0)",
		run: plainRoute(machine.Format.Gram),
	}
	jacobi = spectralRoute{
		name: "jacobi", algorithm: "pivoted QR, then one-sided Jacobi", advice: "use a Jacobi SVD (LAPACK's gejsv)", slow: true,
		run: func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
			return f.JacobiSVD(ctx, x)
		},
	}
	return direct, gram, jacobi
}

func gramName(d Data) string {
	if rows, cols := d.Dims(); rows < cols {
		return "XXᵀ"
	}
	return "XᵀX"
}

var svdInfo = AuditInfo{
	Name: "svd", Summary: "singular values and vectors, by the SVD and through XᵀX",
	Routes: []RouteInfo{
		{Name: "svd", Summary: "bidiagonalisation and QR iteration, as LAPACK's dgesvd"},
		{Name: "gram", Summary: "eigendecomposition of XᵀX, or of XXᵀ if that is smaller"},
		{Name: "jacobi", Summary: "pivoted QR, then one-sided Jacobi", OnRequest: true},
	},
	Arrays: singularArrays,
}

var singularArrays = []ArrayInfo{
	{Name: "S", Aliases: []string{"singular_values_", "singular_values", "sigma", "values", "d"}, Required: true},
	{Name: "U"},
	{Name: "Vh", Aliases: []string{"Vt", "V_T", "components_", "components", "V", "coeff", "rotation"}},
}
