package verify

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// PCA audits the SVD of a with its columns centred, which the reference does
// exactly. The usual routes are "svd", "gram" and "gram-onepass"; "jacobi" runs
// when asked for. Standardising divides by the root mean square, as
// scikit-learn's StandardScaler does, and leaves a constant column at zero.
func PCA(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	data, found, err := prepareSpectrum("pca", a, &o)
	if err != nil {
		return nil, err
	}
	rows, _ := data.Dims()
	if rows < 2 {
		return nil, errors.New("there is only one sample, and nothing is left of it after centring; rows are samples")
	}
	found.Centered, found.Standardized = true, o.Standardize
	if j := firstConstantColumn(data); j >= 0 && o.Standardize {
		found.Warnings = append(found.Warnings, fmt.Sprintf("column %d is constant, so it was centred to zero and not scaled", j+1))
	}
	direct, gram, jacobi := singularRoutes(data)
	standardized := change{
		advice: "standardise the columns", flags: "--standardize",
		route: centring(direct, true), source: centeredSource(true),
	}
	gram.advice, direct.advice = "centre first, then form "+gramName(data), "centre first, and use the SVD"
	onePass := spectralRoute{
		name: "gram-onepass", algorithm: "gonum's eigendecomposition (Dsyev) of " + gramName(data) + ", centred after it is formed",
		run: plainRoute(func(f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
			return f.OnePassGram(x, o.Standardize)
		}),
	}
	return spectralProblem{
		data: data, guide: direct.name, scores: true, source: centeredSource(o.Standardize),
		usual:    []spectralRoute{centring(direct, o.Standardize), centring(gram, o.Standardize), onePass},
		optional: []spectralRoute{centring(jacobi, o.Standardize)},
		changes: func(*Spectrum) []change {
			if o.Standardize {
				return nil
			}
			return []change{standardized}
		},
		describe: func(found *Spectrum, t *truth.Decomposition) { explainVariance(found, t, o.workingDigits()) },
	}.run(ctx, o, found)
}

func firstConstantColumn(d Data) int {
	rows, cols := d.Dims()
	for j := range cols {
		i := 1
		for i < rows && d.At(i, j) == d.At(0, j) && (!d.isRounded() || d.Exact[i*cols+j].Cmp(d.Exact[j]) == 0) {
			i++
		}
		if i == rows {
			return j
		}
	}
	return -1
}

// centring makes a route centre its input first, and perhaps standardise it.
func centring(r spectralRoute, standardize bool) spectralRoute {
	run := r.run
	r.algorithm = "centring, then " + r.algorithm
	r.run = func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		if x = f.Center(x); standardize {
			x = f.Standardize(x)
		}
		d, err := run(ctx, f, x)
		if err == nil && d.Formed == nil {
			d.Formed = x
		}
		return d, err
	}
	return r
}

func centeredSource(standardize bool) func(context.Context, Data) (linalg.Source, error) {
	return func(ctx context.Context, d Data) (linalg.Source, error) {
		x, err := d.problem()
		if err != nil {
			return linalg.Source{}, err
		}
		centered := x.Centered(ctx)
		source := centered.Source()
		source.MinZeros = max(min(source.Rows, source.Cols)-(source.Rows-1), 0)
		if !standardize {
			return source, ctx.Err()
		}
		columns := centered.Numerators.T()
		squares, n := linalg.RowDots(columns, columns), precision.FromInt64(int64(source.Rows))
		source.Numerators, source.Denominator = nil, nil // of another matrix, with the same rank
		source.Enclose = func(_ context.Context, bits int) *linalg.Matrix {
			factors := make([]precision.Ball, len(squares))
			for j, square := range squares {
				if !square.IsZero() {
					factors[j] = n.Div(square, uint(bits+8)).Sqrt(uint(bits + 8))
				}
			}
			return columns.ScaleRows(factors, bits).T()
		}
		return source, ctx.Err()
	}
}

func explainVariance(found *Spectrum, t *truth.Decomposition, digits int) {
	bits, degrees := uint(t.Bits+16), precision.FromInt64(int64(t.Source.Rows-1))
	var total precision.Ball
	variances := make([]precision.Ball, len(t.Values))
	for j, sigma := range t.Values {
		variances[j] = sigma.Square(bits).Div(degrees, bits)
		total = total.Add(variances[j], bits)
	}
	r := &found.Reference
	r.ExplainedVariance = enclosuresOf(variances, digits)
	for _, variance := range variances {
		r.ExplainedRatio = append(r.ExplainedRatio, numberOf(variance.Div(total, errorBits)))
	}
}

var pcaInfo = AuditInfo{
	Name: "pca", Summary: "principal components of a data set",
	Routes: []RouteInfo{
		{Name: "svd", Summary: "centre the columns, then the SVD"},
		{Name: "gram", Summary: "centre the columns, then the eigendecomposition of XᵀX"},
		{Name: "gram-onepass", Summary: "eigendecomposition of XᵀX − n·μμᵀ"},
		{Name: "jacobi", Summary: "centre, then one-sided Jacobi", OnRequest: true},
	},
	Arrays: singularArrays,
}
