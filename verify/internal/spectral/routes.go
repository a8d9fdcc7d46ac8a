package spectral

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/sums"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// The names of the routes.
const (
	routeSVD         = "svd"
	routeEig         = "eig"
	routeGram        = "gram"
	routeOnePass     = "gram-onepass"
	routeDifferences = "gram-differences"
	routeJacobi      = "jacobi"
	routeWidened     = "widened"
)

// algorithm decomposes a matrix that is already in its format.
type algorithm func(context.Context, machine.Format, *mat.Dense) (*machine.Decomposition, error)

// plain adapts an algorithm that cannot be interrupted.
func plain(run func(machine.Format, *mat.Dense) (*machine.Decomposition, error)) algorithm {
	return func(_ context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		return run(f, x)
	}
}

// interruptible adapts a method of a format.
func interruptible(run func(machine.Format, context.Context, *mat.Dense) (*machine.Decomposition, error)) algorithm {
	return func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		return run(f, ctx, x)
	}
}

// routes lists the ways to answer the question in machine precision.
func (q Question) routes() []audit.Route[*Answer] {
	if q.General() {
		return q.generalRoutes()
	}
	switch q.Audit {
	case Eig:
		return []audit.Route[*Answer]{
			q.route(routeEig, eigenSolver(""), plain(machine.Format.Eigen)),
			onRequest(q.route(routeJacobi, audit.Described("two-sided Jacobi"), interruptible(machine.Format.JacobiEigen))),
			onRequest(q.route(routeWidened, widenedWords, inFloat64(machine.Format.Eigen))),
		}
	case KernelPCA:
		return q.kernelRoutes()
	}
	gramWords := eigenSolver(" of " + q.gramName() + ", σ = √max(λ, 0)")
	routes := []audit.Route[*Answer]{
		q.preparedRoute(routeSVD, svdSolver, plain(machine.Format.SVD)),
		q.preparedRoute(routeGram, gramWords, plain(machine.Format.Gram)),
	}
	if q.Audit == PCA && q.Center {
		onePass := func(f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
			return f.OnePassGram(x, q.scaling())
		}
		words := eigenSolver(" of " + q.gramName() + ", centred after it is formed")
		routes = append(routes, q.route(routeOnePass, words, plain(onePass)))
	}
	jacobiWords := audit.Described("pivoted QR, then one-sided Jacobi")
	return append(routes,
		onRequest(q.preparedRoute(routeJacobi, jacobiWords, interruptible(machine.Format.JacobiSVD))),
		onRequest(q.preparedRoute(routeWidened, widenedWords, inFloat64(machine.Format.SVD))))
}

// guide names the stable route that takes no more time than it must.
func (q Question) guide() string {
	switch {
	case q.Audit == Eig:
		return routeEig
	case q.Audit != KernelPCA:
		return routeSVD
	case q.Kernel.Euclidean():
		return routeDifferences
	}
	return routeGram
}

func (q Question) gramName() string {
	if q.shortSide() == truth.Left {
		return "XXᵀ"
	}
	return "XᵀX"
}

func svdSolver(f machine.Format) string {
	if f == machine.Float32 {
		return "SVD by QR iteration in float32"
	}
	return "gonum's SVD (Dgesvd: QR iteration)"
}

func eigenSolver(ofWhat string) func(machine.Format) string {
	return func(f machine.Format) string {
		if f == machine.Float32 {
			return "float32 eigendecomposition (QR iteration)" + ofWhat
		}
		return "gonum's eigendecomposition (Dsyev)" + ofWhat
	}
}

// inFloat64 is NumPy's way with a float32 matrix, which only the answer is rounded for.
func inFloat64(factor func(machine.Format, *mat.Dense) (*machine.Decomposition, error)) algorithm {
	return plain(func(f machine.Format, x *mat.Dense) (*machine.Decomposition, error) { return f.Widened(factor, x) })
}

var widenedWords = audit.Described("factored in float64 and then rounded, as NumPy does")

func onRequest(r audit.Route[*Answer]) audit.Route[*Answer] {
	r.OnRequest = true
	return r
}

func (q Question) route(name string, words func(machine.Format) string, run algorithm) audit.Route[*Answer] {
	return audit.Route[*Answer]{Name: name, Algorithm: words, Run: q.onInput(run)}
}

// onInput runs an algorithm on the input, rounded to the format.
func (q Question) onInput(run algorithm) func(context.Context, machine.Format) (*Answer, error) {
	return func(ctx context.Context, f machine.Format) (*Answer, error) {
		if q.Data.Sparse != nil {
			return nil, errors.New("the matrix is sparse, and too large for a dense route")
		}
		if q.Data.Sums != nil {
			return nil, sums.ErrNoRows
		}
		x := f.Round(q.Entries().Dense)
		if !machine.Finite(x) {
			return nil, fmt.Errorf("an entry overflows %s", f)
		}
		d, err := run(ctx, f, x)
		if err != nil {
			return nil, err
		}
		return answerOf(d), nil
	}
}

// preparedRoute centres and scales the columns first, if the question does.
func (q Question) preparedRoute(name string, words func(machine.Format) string, run algorithm) audit.Route[*Answer] {
	if !q.Center && !q.Standardize {
		return q.route(name, words, run)
	}
	first := "centring, then "
	if !q.Center {
		first = "scaling, then "
	}
	prepared := func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		x = q.prepare(f, x)
		d, err := run(ctx, f, x)
		if err == nil && d.Formed == nil {
			d.Formed = x
		}
		return d, err
	}
	return q.route(name, func(f machine.Format) string { return first + words(f) }, prepared)
}

// scaling is nil unless the columns are standardised.
func (p Preparation) scaling() *machine.Scaling {
	if !p.Standardize {
		return nil
	}
	return &machine.Scaling{Ddof: p.Ddof, Unscaled: p.Unscaled}
}

// prepare centres and scales the columns of x in machine precision.
func (p Preparation) prepare(f machine.Format, x *mat.Dense) *mat.Dense {
	if !p.Center && !p.Standardize {
		return x
	}
	centered := f.Center(x)
	if p.Center {
		x = centered
	}
	if p.Standardize {
		x = f.DivideColumns(x, f.Deviations(centered, *p.scaling()))
	}
	return x
}

func (q Question) kernelRoutes() []audit.Route[*Answer] {
	if !q.Kernel.Euclidean() {
		return []audit.Route[*Answer]{q.route(routeGram, eigenSolver(" of the kernel matrix"), q.byKernel(true))}
	}
	return []audit.Route[*Answer]{
		q.route(routeGram, eigenSolver(" of the kernel matrix, distances as ‖x‖² − 2x·y + ‖y‖²"), q.byKernel(true)),
		q.route(routeDifferences, eigenSolver(" of the kernel matrix, distances from differences"), q.byKernel(false)),
	}
}

// formKernel forms and centres the kernel matrix of the rows of x in machine precision.
func (q Question) formKernel(ctx context.Context, f machine.Format, x *mat.Dense, expanded bool) *mat.Dense {
	arithmetic := kernel.Arithmetic{Float32: f == machine.Float32, Expanded: expanded}
	if expanded && q.Kernel.Euclidean() { // scikit-learn forms the distances of float32 points in float64
		arithmetic.Float32 = false
	}
	k := f.Round(q.Kernel.Floats(ctx, x, nil, arithmetic))
	if q.Center {
		return f.CenterKernel(k)
	}
	return k
}

func (q Question) byKernel(expanded bool) algorithm {
	return func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		formed := q.formKernel(ctx, f, x, expanded)
		d, err := f.Eigen(formed)
		if err == nil {
			d.Formed = formed
		}
		return d, err
	}
}

// linearBySVD finds the nonzero eigenvalues of the linear kernel as squared singular values.
func (q Question) linearBySVD(f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
	x = q.prepare(f, x)
	if rows, cols := x.Dims(); cols < rows { // columns of zeros bring the null vectors
		padded := mat.NewDense(rows, rows, nil)
		padded.Copy(x)
		x = padded
	}
	d, err := f.SVD(x)
	if err != nil {
		return nil, err
	}
	for j, sigma := range d.Values {
		d.Values[j] = f.Nearest(sigma * sigma)
	}
	if !machine.AllFinite(d.Values) {
		return nil, errors.New("a value overflows")
	}
	return &machine.Decomposition{Values: d.Values, Right: d.Left}, nil
}
