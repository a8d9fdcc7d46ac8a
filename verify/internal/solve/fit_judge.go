package solve

// Complex least squares: the routes, the backward error, and what may explain a result.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// realForm returns the real problem of twice the size, with a ridge as further rows.
func (p Fit) realForm() (a, b *mat.Dense) {
	a, b = p.design().Blocks(2), p.Y.Blocks(1)
	if p.ridge() == 0 {
		return a, b
	}
	rows, cols := a.Dims()
	a, b = mat.DenseCopyOf(a.Grow(cols, 0)), mat.DenseCopyOf(b.Grow(cols, 0))
	for j := 2 * p.spared(); j < cols; j++ {
		a.Set(rows+j, j, math.Sqrt(p.ridge()))
	}
	return a, b
}

// fitMethod solves a real problem that is already in its format.
type fitMethod func(f machine.Format, a, b *mat.Dense) (*mat.Dense, error)

func (p Fit) run(m fitMethod) func(context.Context, machine.Format) (arrays.Answer, error) {
	return func(_ context.Context, f machine.Format) (arrays.Answer, error) {
		a, b := p.realForm()
		a, b = f.Round(a), f.Round(b)
		if err := cmp.Or(f.CheckFinite(a, "the matrix"), f.CheckFinite(b, "a target")); err != nil {
			return nil, err
		}
		x, err := m(f, a, b)
		if err != nil {
			return nil, err
		}
		return arrays.Finite(arrays.Answer{Coef: input.FromBlocks(x, 1)})
	}
}

func (p Fit) routes() []arrays.Route {
	route := func(name, algorithm string, m fitMethod) arrays.Route {
		return arrays.Route{Name: name, Algorithm: audit.Described(algorithm + ", on the real form of twice the size"),
			Run: p.run(m)}
	}
	normal := route("normal", "the normal equations, by Cholesky", fitByNormalEquations)
	normal.Loss = audit.Loss{Cause: audit.Gram,
		Why: "it looks like it went through AᴴA, which squares the condition number"}
	return []arrays.Route{route(qrRoute, "Householder QR", fitByQR), route("svd", "the SVD with a cut-off", p.bySVD),
		normal}
}

func fitByQR(f machine.Format, a, b *mat.Dense) (*mat.Dense, error) {
	x, _, err := f.LeastSquares(a, b)
	return x, err
}

func fitByNormalEquations(f machine.Format, a, b *mat.Dense) (*mat.Dense, error) {
	if rows, cols := a.Dims(); rows < cols {
		l, err := f.Cholesky(f.Syrk(mat.DenseCopyOf(a.T())))
		if err != nil {
			return nil, err
		}
		return f.Mul(a.T(), f.SolveCholesky(l, b)), nil
	}
	l, err := f.Cholesky(f.Syrk(a))
	if err != nil {
		return nil, err
	}
	return f.SolveCholesky(l, f.Mul(a.T(), b)), nil
}

func (p Fit) bySVD(f machine.Format, a, b *mat.Dense) (*mat.Dense, error) {
	d, err := f.SVD(a)
	if err != nil {
		return nil, err
	}
	cut := f.Epsilon() * float64(max(p.dims()))
	if p.RCond != nil {
		cut = *p.RCond
	}
	y := f.Mul(d.Left.T(), b)
	y.Apply(func(i, _ int, x float64) float64 {
		// The two copies of a value go together.
		if d.Values[i|1] <= cut*d.Values[0] {
			return 0
		}
		return f.Nearest(x / d.Values[i])
	}, y)
	return f.Mul(d.Right, y), nil
}

// gradient returns the residual b − Ax, and Aᴴ times it less the ridge's pull ρx.
func (r *fitReference) gradient(ctx context.Context, x, b quotient) (residual, gradient quotient) {
	residual = b.minus(r.a.mul(ctx, x))
	if r.ridge() == 0 {
		return residual, r.a.adjoint().mul(ctx, residual)
	}
	return residual, r.a.adjoint().mul(ctx, b).minus(r.gram.mul(ctx, x))
}

// backwardError encloses Karlson and Waldén's ν over ‖A‖_F, for one column. With the gradient g
// and ξ² = ‖x‖² + ‖b‖²/‖A‖_F², it has ν² = gᴴ(ξ²AᴴA + ‖r‖²I)⁻¹g, and is within √2 of the least change
// of A and b that makes x a best fit. A ridge counts as further rows of A.
func (r *fitReference) backwardError(ctx context.Context, x, b quotient) audit.Range {
	const bits = audit.ErrorBits
	residual, g := r.gradient(ctx, x, b)
	if g.norm().High.IsZero() {
		return audit.Range{}
	}
	_, cols := r.dims()
	normSquare, residualSquare := r.a.square(), residual.square()
	if r.ridge() > 0 {
		ridge, penalised := precision.FromRat(r.Ridge, bits), x
		penalised.Complex = x.Each(func(m *linalg.Matrix) *linalg.Matrix { return m.Rows(r.spared(), cols) })
		normSquare = normSquare.Add(ridge.Mul(precision.FromInt64(int64(cols-r.spared())), bits), bits)
		residualSquare = residualSquare.Add(ridge.Mul(penalised.square(), bits), bits)
	}
	xi := x.square().Add(b.square().Div(normSquare, bits), bits)
	shift := residualSquare.Div(xi, bits)
	// For a wide A, gᴴ(AᴴA + sI)⁻¹g = (Ag)ᴴ(AAᴴ + sI)⁻¹r.
	left, right := g, g
	if r.wide {
		left, right = r.a.mul(ctx, g), residual
	}
	form := r.inverseForm(ctx, left, shift, right)
	return audit.RangeOf(form.Div(xi.Mul(normSquare, bits), bits).Sqrt(bits))
}

// inverseForm encloses leftᴴ(gram + shift·I)⁻¹right, which must be a sum of positive terms over
// the eigenvalues plus the shift. So it moves, relatively, by no more than the shift does.
func (r *fitReference) inverseForm(ctx context.Context, left quotient, shift precision.Ball,
	right quotient) precision.Ball {
	const firstDigits, mostDigits, sharpBits = 40, 3000, 20
	unknown := precision.Ball{}.Widen(precision.Infinite())
	if shift.Sign() <= 0 {
		return unknown
	}
	mid, _ := shift.Mid().Rat(nil)
	shifted := r.gram.plusDiagonal(mid, 0)
	proof, err := linalg.Factorize(ctx, shifted.Complex, linalg.Options{})
	for digits := firstDigits; err == nil && digits < mostDigits; digits *= 4 {
		var y *linalg.Entries
		bits := 4 * digits
		if y, err = proof.Solve(ctx, right.Complex, linalg.Options{Digits: digits, MaxBits: 2 * bits}); err != nil {
			break
		}
		form, _ := productEntries(ctx, left.H(), y, 1, bits)(0, 0)
		if form.Rad().Scale(sharpBits).Less(form.MinAbs()) {
			scale := new(big.Rat).SetFrac(shifted.denominator, new(big.Int).Mul(left.denominator, right.denominator))
			form = form.Mul(precision.FromRat(scale, audit.ErrorBits), audit.ErrorBits)
			return form.Widen(form.MaxAbs().Mul(shift.Rad().Div(shift.MinAbs())))
		}
	}
	return unknown
}

// Measure gives the backward error of the worst column.
func (r *fitReference) Measure(ctx context.Context, a arrays.Answer, f machine.Format) (*arrays.Measurement,
	audit.Evidence) {
	m, e := r.Compare(ctx, a)
	e.Part = "coefficient"
	worst := audit.Anything()
	if x, err := quotientOf(a[Coef]); err == nil {
		worst = audit.Range{}
		for j := range r.Y.RawMatrix().Cols {
			worst = worst.Max(r.backwardError(ctx, x.column(j), r.b.column(j)))
		}
	}
	e.SetBackward(worst.Over(audit.Exactly(f.Epsilon())))
	rows, cols := r.dims()
	e.StableLimit = audit.StableLimit(max(rows, cols), 1, f)
	e.Sensitivity = "the condition number is about " + roughly(r.condition)
	if r.rank < cols {
		e.Sensitivity = fmt.Sprintf("the rank is only %d, so many fits are as good, and the true one is the shortest", r.rank)
	}
	return m, e
}

// Guesses has a ridge, which the gradient shows as ρx, and a cut-off.
func (r *fitReference) Guesses(ctx context.Context, _ *arrays.Job, a *arrays.Attempt) iter.Seq[arrays.Guess] {
	return func(yield func(arrays.Guess) bool) {
		own := a.Answer[Coef].Blocks(1)
		if x, err := quotientOf(a.Answer[Coef]); err == nil && a.Unstable() {
			const aligned, shortly = 0.99, 1e-3
			_, g := r.gradient(ctx, x, r.b)
			pull, penalised := g.approx().Blocks(1), mat.DenseCopyOf(own)
			for i := range 2 * r.spared() {
				clear(penalised.RawRowView(i))
			}
			along, other := dot(pull, penalised), r.Fit
			ridge := audit.Snap(r.ridge()+along/dot(penalised, penalised), shortly)
			other.Ridge = new(big.Rat).SetFloat64(ridge)
			if math.Abs(along) > aligned*mat.Norm(pull, 2)*mat.Norm(penalised, 2) && other.ridge() > 0 {
				why := audit.Loss{Why: "it has a ridge of " + audit.Spell(ridge)}
				if !yield(arrays.Guess{Loss: why, Flags: []string{"--ridge", audit.Spell(ridge)}, Problem: other.Problem()}) {
					return
				}
			}
		}
		truth, err := r.Rounded()
		if err != nil {
			return
		}
		realA, realB := r.realForm()
		if loss, found := (truncation{a: realA, b: realB, x: own, truth: truth[Coef].Blocks(1), block: 2}).loss(ctx,
			a); found {
			yield(arrays.Guess{Loss: loss})
		}
	}
}

// Changes has the stable solvers.
func (r *fitReference) Changes(_ context.Context, _ *arrays.Job, patient *arrays.Attempt) iter.Seq[arrays.Change] {
	uncut := r.Fit
	uncut.RCond = new(0.0)
	changes := []arrays.Change{
		{Advice: "use np.linalg.lstsq", Flags: "--routes svd", Route: "svd"},
		{Advice: "cut nothing off (rcond=0)", Flags: "--routes svd --rcond 0", Run: uncut.run(uncut.bySVD)},
		{Advice: "solve by QR", Flags: "--routes qr", Route: qrRoute},
	}
	return slices.Values(append(changes, r.LastResorts(patient, "svd")...))
}
