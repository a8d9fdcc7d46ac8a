package spectral

// Remedies. A route is told of another route, and a result of its library's setting.

import (
	"context"
	"iter"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

type change = audit.Change[*Answer, *Measurement]

// maxSlowWork is the largest rows·cols·min(rows, cols) at which a slow route is tried unasked.
const maxSlowWork = 3e7

// Changes lists what may do better than an attempt, the likeliest first.
func (r *Reference) Changes(_ context.Context, job *Job, a *Attempt) iter.Seq[change] {
	var changes []change
	if r.Data.Sums != nil { // a remedy is advised only once it has run
		return slices.Values(changes)
	}
	if a.IsResult() {
		changes = r.libraryChanges(a.Verdict, a.Format)
	} else {
		changes = r.routeChanges()
	}
	if r.Audit == KernelPCA {
		changes = append(changes, r.kernelChanges()...)
	}
	if a.Format.Working() == machine.Float32 {
		changes = append(changes, change{
			Advice: "work in float64", Flags: "--precision float64 --routes " + r.guide(),
			Route: r.guide(), Format: machine.Float64,
		})
	}
	rows, cols := r.Dims()
	if r.Audit != KernelPCA && !r.Complex() && (float64(rows)*float64(cols)*float64(r.Count()) <= maxSlowWork || job.Runs(routeJacobi)) {
		advice := "use a Jacobi SVD (LAPACK's gejsv)"
		if r.Audit == Eig {
			advice = "use Jacobi's method"
		}
		jacobi := useRoute(routeJacobi, advice)
		jacobi.Slow = true
		changes = append(changes, jacobi)
	}
	return slices.Values(append(changes, r.otherProblems(a)...))
}

func useRoute(route, advice string) change {
	return change{Advice: advice, Flags: "--routes " + route, Route: route}
}

func (r *Reference) routeChanges() []change {
	switch {
	case r.Audit == PCA && r.Center:
		return []change{
			useRoute(routeSVD, "centre first, and use the SVD"),
			useRoute(routeGram, "centre first, then form "+r.gramName()),
		}
	case r.Symmetric():
		return nil
	}
	return []change{useRoute(routeSVD, "use the SVD")}
}

// libraryChanges is the stable dense solver, by the name that the result's library has for it.
// It is no remedy for a result that lost its digits before the solver.
func (r *Reference) libraryChanges(v *audit.Verdict, f machine.Format) []change {
	var c change
	switch {
	case v.Cause == audit.Precision:
		return []change{{Advice: "keep the input and every step in " + string(f.Working()), Route: r.guide()}}
	case v.Kind == audit.Limited && !r.Symmetric(): // on graded columns one stable solver can beat another
		c = useRoute(routeSVD, `use an SVD by QR iteration (scipy.linalg.svd with lapack_driver="gesvd")`)
	case v.Kind == audit.Limited, r.Audit == KernelPCA && (v.Cause == audit.Distances || v.Cause == audit.OnePass):
		return nil
	case r.Audit == Eig:
		c = useRoute(routeEig, "use a dense symmetric solver (numpy.linalg.eigh)")
		if r.HasMass() {
			c.Advice = "use a dense solver for definite pencils (scipy.linalg.eigh(A, B))"
		}
	case r.Audit == KernelPCA && v.Cause == audit.Cutoff:
		c = useRoute(routeGram, "factor the centred kernel matrix yourself (numpy.linalg.eigh)")
	case r.Audit == KernelPCA:
		c = useRoute(routeGram, `use the dense solver (eigen_solver="dense")`)
		c.Settings = map[string]any{"eigen_solver": "dense"}
	case r.Audit == PCA && r.Center:
		c = useRoute(routeSVD, `use the SVD of the centred data (svd_solver="full")`)
		c.Settings = map[string]any{"svd_solver": "full"}
	case v.Cause == audit.Tolerance:
		c = useRoute(routeSVD, `use a solver that converges (scipy.linalg.svd, or TruncatedSVD's algorithm="arpack" with tol=0)`)
		c.Settings = map[string]any{"algorithm": "arpack", "tol": 0}
	default:
		c = useRoute(routeSVD, `use LAPACK's SVD (scipy.linalg.svd with lapack_driver="gesvd")`)
	}
	return []change{c}
}

func (r *Reference) kernelChanges() []change {
	var changes []change
	name := r.Kernel.Name
	if r.Kernel.Euclidean() || name == kernel.Linear && r.Center { // moving the points changes nothing
		centered := func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
			return r.byKernel(true)(ctx, f, f.Center(x))
		}
		changes = append(changes, change{Advice: "centre the data first", Run: r.onInput(centered)})
	}
	switch {
	case r.Kernel.Euclidean():
		changes = append(changes, useRoute(routeDifferences, "form distances from differences"))
	case name == kernel.Linear:
		changes = append(changes, change{Advice: "use the SVD of the data", Run: r.onInput(plain(r.linearBySVD))})
	}
	return changes
}

// otherProblems lists the changes after which the true answer is another one.
func (r *Reference) otherProblems(a *Attempt) []change {
	const flatCondition, steeper = 8, 1024 // decades, and the factor on γ that is tried
	q := r.Question
	q.purpose = asRemedy
	c := change{Slow: true}
	switch {
	case r.Audit == PCA && !r.Standardize:
		q.Standardize = true
		c.Advice, c.Flags = "standardise the columns", "--standardize"
	case r.Audit != KernelPCA:
		return nil
	case r.Kernel.Stationary() && (r.Unresolved > 0 || r.Log10Condition() >= flatCondition):
		q.Kernel.Gamma = new(big.Rat).Mul(r.Kernel.Gamma, big.NewRat(steeper, 1))
		gamma, _ := q.Kernel.Gamma.Float64()
		if !machine.IsFinite(gamma) {
			return nil
		}
		c.Advice, c.Flags = "use a less flat kernel", "--gamma "+audit.Spell(gamma)
	case r.Kernel.Name == kernel.Sigmoid && r.overNorm(r.formed().uncentered) > math.Pow10(flatCondition):
		if q.Kernel.Gamma = kernel.ScaledGamma(r.Data.Dense); q.Kernel.Gamma.Sign() == 0 {
			return nil
		}
		c.Advice, c.Flags = "scale the data or γ, since tanh is ±1 for every pair of points", "--gamma scale"
	case r.indefinite() && r.Kernel.HasGamma():
		q.Kernel = kernel.Kernel{Name: kernel.RBF, Gamma: r.Kernel.Gamma}
		c.Advice, c.Flags = "use the RBF kernel, which is never indefinite", "--kernel rbf"
		c.Always = !a.IsResult()
	default:
		return nil
	}
	c.Problem, c.Route = q.Problem(), q.guide()
	return []change{c}
}

// TrustedIfRounded counts the leading components that keep their digits when the
// reference is rounded to float64. A unit vector always does; a value may leave the range.
func (r *Reference) TrustedIfRounded() int {
	limit := audit.TenToMinus(r.settings.TrustDigits)
	if audit.Exactly(machine.Float64.Epsilon()).AtMost(limit) != audit.Yes {
		return 0
	}
	for j, v := range r.Values {
		err := audit.RelativeError(precision.FromFloat64(v.Float64()), v, audit.RangeOf(r.Truth.Norm()))
		if !r.Resolved[j] || err.AtMost(limit) != audit.Yes {
			return j
		}
	}
	return len(r.Values)
}
