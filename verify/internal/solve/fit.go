package solve

// Complex least squares: the problem, and its proof from the exact normal equations.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// Coef is the name of a fit's array.
const Coef = "coef"

// Fit asks for the shortest x that minimises ‖Ax − b‖² + ρ‖x‖², for each column b of Y.
type Fit struct {
	X, Y input.Matrix
	// Intercept gives A a first column of ones, which the ridge ρ spares.
	Intercept bool
	Ridge     *big.Rat
	// RCond is the cut-off of the route svd, or nil for NumPy's.
	RCond *float64
}

// Check says what is wrong with the problem.
func (p Fit) Check() error {
	rows, _ := p.X.Dims()
	if targets, _ := p.Y.Dims(); targets != rows {
		return fmt.Errorf("there are %d rows of predictors, but %d of targets", rows, targets)
	}
	if p.Ridge != nil && p.Ridge.Sign() < 0 || p.RCond != nil && !(*p.RCond >= 0) {
		return errors.New("the ridge and the cut-off must not be negative")
	}
	return nil
}

func (p Fit) ridge() float64 {
	if p.Ridge == nil {
		return 0
	}
	ridge, _ := p.Ridge.Float64()
	return ridge
}

// spared counts the first coefficients that the ridge leaves alone.
func (p Fit) spared() int {
	if p.Intercept {
		return 1
	}
	return 0
}

// dims is the shape of A.
func (p Fit) dims() (rows, cols int) {
	rows, cols = p.X.Dims()
	return rows, cols + p.spared()
}

// design returns A.
func (p Fit) design() input.Matrix {
	rows, cols := p.dims()
	a := input.Build(rows, cols, true, func(i, j int) complex128 {
		if j < p.spared() {
			return 1
		}
		return p.X.Complex(i, j-p.spared())
	})
	a.UseExact = p.X.IsRounded()
	for k := 0; a.UseExact && k < rows*cols; k++ {
		entry := big.NewRat(1, 1)
		if j := k%cols - p.spared(); j >= 0 {
			entry = p.X.Entry(k/cols, j)
		}
		a.Exact = append(a.Exact, entry)
	}
	return a
}

// Layout gives the shape of the coefficients.
func (p Fit) Layout() arrays.Layout {
	_, cols := p.dims()
	if _, targets := p.Y.Dims(); targets > 1 {
		return arrays.Layout{Coef: {cols, targets}}
	}
	return arrays.Layout{Coef: {cols}}
}

// Setup lists the settings in words.
func (p Fit) Setup() (words []string) {
	if p.Intercept {
		words = append(words, "intercept")
	}
	if p.ridge() > 0 {
		words = append(words, "ridge "+audit.Spell(p.ridge()))
	}
	return words
}

// Problem returns the fit as the driver takes it.
func (p Fit) Problem() *arrays.Problem {
	return &arrays.Problem{Subject: "fit", Input: p.X.Format, Routes: p.routes(), Entries: arrays.Entries, Prove: p.prove}
}

// fitReference is the proved fit.
type fitReference struct {
	arrays.Set
	Fit
	a, b quotient
	// gram is AᴴA plus the ridge or, if wide, AAᴴ.
	gram quotient
	wide bool
	rank int
	// condition estimates that of A, on its range.
	condition precision.Bound
}

func (p Fit) prove(ctx context.Context, job *arrays.Job) (_ arrays.Reference, err error) {
	job.Progress("forming the exact normal equations", 0)
	r := &fitReference{Fit: p}
	if r.a, err = quotientOf(p.design()); err != nil {
		return nil, err
	}
	if r.b, err = quotientOf(p.Y); err != nil {
		return nil, err
	}
	rows, cols := p.dims()
	r.wide = rows < cols && p.ridge() == 0
	if r.wide {
		r.gram = r.a.mul(ctx, r.a.adjoint())
	} else {
		r.gram = r.a.adjoint().mul(ctx, r.a)
	}
	if p.ridge() > 0 {
		r.gram = r.gram.plusDiagonal(p.Ridge, p.spared())
	}
	if err := cmp.Or(ctx.Err(),
		r.proveCoefficients(ctx, linalg.Options{Digits: job.Working, MaxBits: job.MaxBits})); err != nil {
		return nil, err
	}
	if p.ridge() == 0 { // a ridge gives the system full rank, whatever that of A is
		text := fmt.Sprintf("The rank is exactly %d, for %d coefficients.", r.rank, cols)
		r.Facts = append(r.Facts, arrays.Fact{Name: "rank", Value: float64(r.rank), Proved: true, Text: text})
	}
	text := "The condition number is about " + roughly(r.condition) + "."
	r.Facts = append(r.Facts, arrays.Fact{Name: "condition_number", Value: r.condition.Float64(), Text: text})
	return r, ctx.Err()
}

// proveCoefficients solves for x = Sy, where the columns of S are a basis of A's row space:
// the identity, Aᴴ, or as many combinations of Aᴴ's columns as the rank. Of all the best
// fits, the shortest is the one in that space. That the system for y is invertible proves
// the combinations independent.
func (r *fitReference) proveCoefficients(ctx context.Context, o linalg.Options) error {
	system, basis := exactSystem{r.gram, r.b}, r.a.adjoint()
	if !r.wide {
		system.b, basis = basis.mul(ctx, r.b), quotient{}
	}
	r.rank, _ = system.a.Re.Dims()
	proof, err := linalg.Factorize(ctx, system.a.Complex, o)
	var singular linalg.SingularError
	if errors.As(err, &singular) {
		r.rank = singular.Rank
		if r.rank == 0 {
			r.setCoefficients(func(_, _ int) (re, im precision.Ball) { return re, im })
			return nil
		}
		basis = r.a.adjoint().mul(ctx, r.combinations())
		image := r.a.mul(ctx, basis)
		system = exactSystem{image.adjoint().mul(ctx, image), image.adjoint().mul(ctx, r.b)}
		proof, err = linalg.Factorize(ctx, system.a.Complex, o)
	}
	if errors.As(err, &singular) {
		return fmt.Errorf("%w: no basis of the row space was found", linalg.ErrNotProved)
	}
	if err != nil {
		return err
	}
	r.condition = proof.EstimateConditions(ctx).Two.Sqrt()
	if singular.Rank > 0 { // the basis brings the condition number in once more
		r.condition = r.condition.Sqrt()
	}
	return r.refine(ctx, proof, system, basis, o)
}

// combinations has a column of random small integers for each dimension of the row space.
func (r *fitReference) combinations() quotient {
	const spread = 1 << 20
	rows, _ := r.dims()
	random, weights := rand.New(rand.NewPCG(1, 1)), mat.NewDense(rows, r.rank, nil)
	weights.Apply(func(_, _ int, _ float64) float64 { return float64(random.IntN(2*spread) - spread) }, weights)
	return quotient{linalg.Complex{Re: linalg.FromFloats(weights, linalg.Exact)}, big.NewInt(1)}
}

// refine raises the digits of y until no cancellation in Sy leaves a coefficient short.
func (r *fitReference) refine(ctx context.Context, proof *linalg.Factorization, system exactSystem, basis quotient,
	o linalg.Options) error {
	const doublings, guardDigits = 5, 2
	rows, targets := audit.Array{Shape: r.Layout()[Coef]}.Dims()
	tolerance := audit.TenToMinus(float64(o.Digits)).Low
	o.Digits += guardDigits
	for turn := 0; ; turn++ {
		y, err := proof.Solve(ctx, system.b.Complex, o)
		if err != nil {
			return err
		}
		r.Bits = y.Bits
		bits := uint(4*o.Digits + audit.ErrorBits)
		scale := new(big.Rat).SetFrac(system.a.denominator, system.b.denominator)
		x := y.At
		if basis.Re != nil {
			scale.Quo(scale, new(big.Rat).SetInt(basis.denominator))
			x = productEntries(ctx, basis.Complex, y, targets, int(bits))
		}
		factor := precision.FromRat(scale, bits)
		r.setCoefficients(func(i, j int) (re, im precision.Ball) {
			re, im = x(i, j)
			return re.Mul(factor, bits), im.Mul(factor, bits)
		})
		short := 0
		for k := range rows * targets {
			re, im := r.Truths[0].Entry(k/targets, k%targets), r.Truths[0].Imag(k/targets, k%targets)
			if re.MinAbs().Max(im.MinAbs()).MulDown(tolerance).Less(re.Rad().Max(im.Rad())) {
				short++
			}
		}
		if short > 0 && basis.Re != nil && turn < doublings && (o.MaxBits == 0 || 2*y.Bits < o.MaxBits) {
			o.Digits *= 2
			continue
		}
		if short > 0 {
			r.Warnings = []string{unresolvedWarning(short, Coef)}
		}
		return ctx.Err()
	}
}

func (r *fitReference) setCoefficients(entry func(i, j int) (re, im precision.Ball)) {
	t := arrays.OfEntries(Coef, r.Layout()[Coef], func(i, j int) precision.Ball {
		re, _ := entry(i, j)
		return re
	})
	t.Imag = func(i, j int) precision.Ball {
		_, im := entry(i, j)
		return im
	}
	r.Truths = []*arrays.Truth{t}
}

// productEntries encloses each entry of s·y, for an exact s, by the norm of its row of s.
func productEntries(ctx context.Context, s linalg.Complex, y *linalg.Entries, columns, bits int) func(i, j int) (re,
	im precision.Ball) {
	_, terms := s.Re.Dims()
	part := func(k int) *linalg.Matrix {
		return linalg.FromBalls(terms, columns, bits, func(i, j int) precision.Ball {
			re, im := y.At(i, j)
			return []precision.Ball{re, im}[k]
		})
	}
	balls := linalg.Complex{Re: part(0), Im: part(1)}
	mid, radius := s.Mul(ctx, balls.Each((*linalg.Matrix).Mid), linalg.Exact), balls.Re.Radius().Add(balls.Im.Radius())
	squares := s.H().ColumnSquares(audit.ErrorBits)
	return func(i, j int) (re, im precision.Ball) {
		reach := squares[i].MaxAbs().Sqrt().Mul(radius)
		return mid.Re.At(i, j).Widen(reach), mid.Im.At(i, j).Widen(reach)
	}
}
