package solve

// The known ways of losing digits that no route stands for, and the remedies.

import (
	"context"
	"iter"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// suspect is a result's solution beside the true one, in the real form.
type suspect struct {
	*floatSystem
	*arrays.Attempt
	x, truth *mat.Dense
	// distance is that between the two.
	distance float64
	// condition estimates the condition number.
	condition float64
}

func distance(x, y mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(x, y)
	return mat.Norm(&difference, 2)
}

// knownLoss tests the likenesses of a result.
func (r *reference) knownLoss(ctx context.Context, job *arrays.Job, a *arrays.Attempt) (audit.Loss, bool) {
	fs := r.rounded()
	if a.Unstable() && r.grew(ctx, job, a) {
		return audit.Loss{Cause: audit.Solver,
			Why: "partial pivoting lets the entries of this matrix grow, so LU is not stable on it"}, true
	}
	x, has := a.Answer[r.solution()]
	truths, err := r.Rounded()
	if !has || err != nil || !machine.Finite(fs.a) {
		return audit.Loss{}, false
	}
	s := suspect{floatSystem: fs, Attempt: a, x: fs.columnsOf(x), truth: fs.columnsOf(truths[r.solution()])}
	s.distance, s.condition = distance(s.x, s.truth), r.conditions.Two.Float64()
	if loss, found := (truncation{fs.a, fs.b, s.x, s.truth, fs.block, !r.hasB()}).loss(ctx, a); found {
		return loss, true
	}
	if !a.Unstable() || !r.onlySolutionFails(ctx, a) {
		return audit.Loss{}, false
	}
	switch {
	case r.hasB() && s.stoppedEarly(ctx):
		return audit.Loss{Cause: audit.Tolerance,
			Why: "it looks like an iteration such as CG or GMRES that was stopped early"}, true
	case r.hasB() && r.isLike(ctx, a, (*floatSystem).byLeftInverse):
		return multipliedLoss, true
	case !r.hasB() && s.symmetrised():
		return audit.Loss{Cause: audit.Solver,
			Why: "it looks like an inverse that was made symmetric, which spoils both of its residuals"}, true
	}
	return audit.Loss{}, false
}

// onlySolutionFails reports whether the other arrays of a result are stable.
func (r *reference) onlySolutionFails(ctx context.Context, a *arrays.Attempt) bool {
	others := maps.Clone(a.Answer)
	delete(others, r.solution())
	if len(others) == 0 {
		return true
	}
	_, e := r.Measure(ctx, others, a.Format)
	return e.Stable()
}

// alike is the factor by which two runs of one algorithm may differ.
const alike = 30

func within(x, y, factor float64) bool { return x <= factor*y && y <= factor*x }

// isLike reports whether a method's solution has the result's forward and backward errors.
func (r *reference) isLike(ctx context.Context, a *arrays.Attempt, m method) bool {
	answer, err := parallel.Start(ctx, func() (arrays.Answer, error) { return r.run(m)(ctx, a.Format.Working()) })()
	if err != nil {
		return false
	}
	measured, e := r.Measure(ctx, answer, a.Format)
	return within(a.Backward, e.Backward, alike) &&
		within(a.Measurement.Of(X).Normwise(), measured.Of(X).Normwise(), alike)
}

// grew reports whether LU is itself unstable here, about as much as the result.
func (r *reference) grew(ctx context.Context, job *arrays.Job, a *arrays.Attempt) bool {
	answer, err := job.Answer(ctx, luRoute, a.Format.Working())
	if err != nil {
		return false
	}
	_, e := r.Measure(ctx, answer, a.Format)
	return e.Backward > e.StableLimit/2 && within(a.Backward, e.Backward, alike)
}

// symmetrised recognises the mean of a sound inverse and its transpose, or one triangle of
// it: exactly symmetric, and no further from the truth than LU's.
func (s suspect) symmetrised() bool {
	where, _ := s.Answer[Inverse].Asymmetry()
	answer, err := s.byLU(s.Format.Working())
	return where == "" && s.hermitian && err == nil && s.distance <= alike*distance(s.columnsOf(answer[Inverse]), s.truth)
}

var multipliedLoss = audit.Loss{Cause: audit.Solver,
	Why: "it looks like it was multiplied by the inverse, not solved for"}

// Changes lists the stable solvers in the user's words, the plainest first.
func (r *reference) Changes(_ context.Context, _ *arrays.Job, patient *arrays.Attempt) iter.Seq[arrays.Change] {
	change := func(route, advice string) arrays.Change {
		return arrays.Change{Advice: advice, Flags: "--routes " + route, Route: route}
	}
	plain := change(luRoute, "use np.linalg.inv")
	if r.hasB() {
		plain.Advice = "solve by LU, as scipy.linalg.solve does"
	}
	changes := []arrays.Change{
		plain,
		change(scaledRoute, "scale the rows and columns first, as scipy.linalg.lapack.dgesvx does"),
		change(refinedRoute, "add a step of refinement, x += solve(A, b − A @ x)"),
		change(qrRoute, "solve by QR"),
	}
	// Only Cholesky gives the factor, and only LU the determinant of any matrix.
	_, hasSolution := patient.Answer[r.solution()]
	if _, hasFactor := patient.Answer[Factor]; hasFactor {
		changes = []arrays.Change{change(choleskyRoute, "use a library's Cholesky factorisation")}
	} else if patient.IsResult() && patient.Failure == nil && !hasSolution {
		changes = []arrays.Change{change(luRoute, "use np.linalg.slogdet"), changes[1]}
	}
	return slices.Values(append(changes, r.LastResorts(patient, changes[0].Route)...))
}
