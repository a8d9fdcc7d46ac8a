package lstsq

// The solutions that users compute, in machine precision.

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/sums"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// The routes.
const (
	routeQR        = "qr"
	routeSVD       = "svd"
	routeNormal    = "normal"
	routeSVDScaled = "svd-scaled"
	routeInverse   = "inverse"
	routePinv      = "pinv"
)

// stored is a regression as the routes take it: in a format, centred if the model is,
// and with each row times the root of its weight.
type stored struct {
	machine.Stored
	format machine.Format
	y      *mat.Dense
	ridge  float64
	// If the columns were centred, these are the means that were taken off, and weight
	// is the sum of the weights.
	xMeans, yMeans *mat.Dense
	weight         float64
}

func (d *design) store(f machine.Format) *stored {
	s := &stored{format: f, ridge: f.Nearest(trajectory.Nearest(d.Ridge))}
	x, y := f.Round(d.columns().Dense), f.Round(d.Y.Dense)
	if d.Standardize {
		x = f.Center(x)
		deviations := f.Deviations(x, machine.Scaling{Ddof: d.Ddof})
		x = s.apply(x, func(_, j int, v float64) float64 { return v / deviations[j] })
	}
	weights := machine.Ones(d.rows())
	if d.Weights.Dense != nil {
		weights = f.Round(d.weights().Dense)
	}
	switch {
	case d.IsCentered():
		s.weight = f.Nearest(mat.Sum(weights))
		x, s.xMeans = s.center(x, weights)
		y, s.yMeans = s.center(y, weights)
	case d.Intercept:
		var augmented mat.Dense
		augmented.Augment(machine.Ones(d.rows()), x)
		x = &augmented
	}
	if d.Weights.Dense != nil {
		weigh := func(i, _ int, v float64) float64 { return v * f.Nearest(math.Sqrt(weights.At(i, 0))) }
		x, y = s.apply(x, weigh), s.apply(y, weigh)
	}
	s.Stored, s.y = f.Store(x), y
	return s
}

// apply returns a function of each entry, rounded.
func (s *stored) apply(x mat.Matrix, entry func(i, j int, v float64) float64) *mat.Dense {
	var z mat.Dense
	z.Apply(func(i, j int, v float64) float64 { return s.format.Nearest(entry(i, j, v)) }, x)
	return &z
}

func (s *stored) center(x, weights *mat.Dense) (centered, means *mat.Dense) {
	means = s.apply(s.format.Mul(weights.T(), x), func(_, _ int, sum float64) float64 { return sum / s.weight })
	return s.apply(x, func(_, j int, v float64) float64 { return v - means.At(0, j) }), means
}

// A solver returns a column of coefficients for each target. If it can, it also returns
// a root B of (AᵀA)⁺ = BBᵀ, with a column for each unit of rank.
type solver func(s *stored, rcond float64) (coef, root *mat.Dense, err error)

func (d *design) routes() []audit.Route[Answer] {
	qr, gram := "Householder QR with no pivoting", "AᵀA"
	if d.rows() < d.unknowns() {
		gram = "AAᵀ"
		if !d.HasRidge() {
			qr = "Householder LQ with no pivoting"
		}
	}
	cutting := func(algorithm string) func(machine.Format) string {
		return func(f machine.Format) string {
			if d.Cutoff(f) == 0 {
				return algorithm
			}
			return fmt.Sprintf("%s, cutting off σ ≤ %.2g·σ₁", algorithm, d.Cutoff(f))
		}
	}
	svd := func(ctx context.Context, f machine.Format) (Answer, error) {
		a, err := d.run(solveBySVD, d.Cutoff)(ctx, f)
		a.cut = true
		return a, err
	}
	return []audit.Route[Answer]{
		{Name: routeQR, Algorithm: audit.Described(qr), Run: d.run(solveByQR, d.Cutoff)},
		{Name: routeSVD, Algorithm: cutting("SVD"), Run: svd},
		{
			Name: routeNormal, Algorithm: audit.Described("Cholesky factorisation of " + gram),
			Run: d.run(solveByCholesky, d.Cutoff), Loss: normalEquations,
		},
		{
			Name: routeSVDScaled, Algorithm: cutting("SVD with the columns scaled by powers of two"),
			Run: d.run(solveScaled, d.Cutoff), OnRequest: true,
		},
		{
			Name: routeInverse, Algorithm: audit.Described("the inverse of " + gram + " by LU, and then a product"),
			Run: d.run(solveByInverse, d.Cutoff), OnRequest: true,
		},
		{
			Name: routePinv, Algorithm: cutting("the pseudo-inverse by the SVD, and then a product"),
			Run: d.run(solveByPseudoInverse, d.Cutoff), OnRequest: true, Loss: pseudoInverse,
		},
	}
}

// The known losses of routes.
var (
	normalEquations = audit.Loss{Cause: audit.Gram,
		Why: "it looks like it solved the normal equations, whose XᵀX squares the condition number"}
	invertedGram = audit.Loss{Cause: audit.Gram,
		Why: "it looks like it went through the inverse of XᵀX, which squares the condition number"}
	pseudoInverse = audit.Loss{Cause: audit.Solver,
		Why: "it looks like it multiplied by an explicit inverse or pseudo-inverse"}
)

// run makes a route of a solver. Its coefficients may have overflowed.
func (d *design) run(solve solver, rcond func(machine.Format) float64) func(context.Context, machine.Format) (Answer, error) {
	return func(_ context.Context, f machine.Format) (Answer, error) {
		if d.X.Sums != nil {
			return Answer{}, sums.ErrNoRows
		}
		s := d.stored[f]()
		if !machine.Finite(s.X) || !machine.Finite(s.y) {
			return Answer{}, fmt.Errorf("the data overflow %s", f)
		}
		coef, root, err := solve(s, rcond(f))
		if err != nil {
			return Answer{}, err
		}
		a := Answer{Arrays: map[string]input.Matrix{ArrayCoef: d.scatter(s.withIntercept(coef))}}
		if stderr := d.standardErrorsIn(s, coef, root); stderr != nil {
			a.Arrays[ArrayStdErr] = d.scatter(stderr)
		}
		return a, nil
	}
}

// scatter turns a row for each active coefficient into one for each of all.
func (d *design) scatter(active *mat.Dense) input.Matrix {
	all := mat.NewDense(len(d.names), d.targets(), nil)
	for i, j := range d.active {
		all.SetRow(j, active.RawRowView(i))
	}
	return input.Matrix{Dense: all}
}

// withIntercept puts that of a centred problem above its coefficients.
func (s *stored) withIntercept(coef *mat.Dense) *mat.Dense {
	if s.xMeans == nil {
		return coef
	}
	var all mat.Dense
	all.Stack(s.apply(s.format.Mul(s.xMeans, coef), func(_, t int, v float64) float64 { return s.yMeans.At(0, t) - v }), coef)
	return &all
}

// standardErrorsIn returns those of a solver that gave a root, or nil if there are none.
func (d *design) standardErrorsIn(s *stored, coef, root *mat.Dense) *mat.Dense {
	if root == nil || d.HasRidge() {
		return nil
	}
	rows := d.rows()
	for i := 0; i < d.rows() && d.Weights.Dense != nil; i++ {
		if d.WeightPower != 0 && d.Weights.At(i, 0) == 0 {
			rows--
		}
	}
	_, rank := root.Dims()
	freedom := rows - rank - len(d.active) + d.unknowns()
	if d.Variance == MaximumLikelihood {
		freedom = rows
	}
	if freedom <= 0 {
		return nil
	}
	residuals := s.apply(s.format.Mul(s.X, coef), func(i, t int, v float64) float64 { return s.y.At(i, t) - v })
	var ofMean float64
	if s.xMeans != nil {
		var all mat.Dense
		all.Stack(s.format.Mul(s.xMeans, root), root)
		root, ofMean = &all, 1/math.Sqrt(s.weight)
	}
	stderr := mat.NewDense(len(d.active), d.targets(), nil)
	for t := range d.targets() {
		sigma := s.format.Nearest(mat.Norm(residuals.ColView(t), 2) / math.Sqrt(float64(freedom)))
		if d.Variance == UnitVariance {
			sigma = 1
		}
		for i := range d.active {
			unit := mat.Norm(root.RowView(i), 2)
			if i == 0 {
				unit = math.Hypot(unit, ofMean)
			}
			stderr.Set(i, t, s.format.Nearest(sigma*unit))
		}
	}
	return stderr
}

// augmented returns the plain least-squares problem that has the ridge in its rows.
func (s *stored) augmented() (x, y *mat.Dense) {
	if s.ridge == 0 {
		return s.X, s.y
	}
	rows, cols := s.X.Dims()
	_, targets := s.y.Dims()
	x, y = mat.NewDense(rows+cols, cols, nil), mat.NewDense(rows+cols, targets, nil)
	x.Copy(s.X)
	y.Copy(s.y)
	for j := range cols {
		x.Set(rows+j, j, s.format.Nearest(math.Sqrt(s.ridge)))
	}
	return x, y
}

// hasErrors reports whether a solver that takes the rank to be full has standard errors.
func (s *stored) hasErrors() bool { return s.ridge == 0 && s.X.RawMatrix().Rows > s.X.RawMatrix().Cols }

func solveByQR(s *stored, _ float64) (coef, root *mat.Dense, err error) {
	coef, qr, err := s.format.LeastSquares(s.augmented())
	if err == nil && s.hasErrors() {
		root = s.format.SolveTriangular(qr.R, blas.NoTrans, machine.Identity(s.X.RawMatrix().Cols))
	}
	return coef, root, err
}

// filtered returns the singular vectors that the cut-off keeps, the right ones times
// σ/(σ² + ρ). Both are nil if it keeps none.
func (s *stored) filtered(rcond float64) (left mat.Matrix, right *mat.Dense, err error) {
	d, err := s.SVD()
	if err != nil {
		return nil, nil, err
	}
	rank := 0
	for rank < len(d.Values) && d.Values[rank] > rcond*d.Values[0] {
		rank++
	}
	if rank == 0 {
		return nil, nil, nil
	}
	rows, cols := s.X.Dims()
	return d.Left.Slice(0, rows, 0, rank), s.apply(d.Right.Slice(0, cols, 0, rank), func(_, i int, v float64) float64 {
		sigma := d.Values[i]
		return v / s.format.Nearest(sigma+s.format.Nearest(s.ridge/sigma))
	}), nil
}

func (s *stored) zeros() *mat.Dense {
	return mat.NewDense(s.X.RawMatrix().Cols, s.y.RawMatrix().Cols, nil)
}

func solveBySVD(s *stored, rcond float64) (coef, root *mat.Dense, err error) {
	left, right, err := s.filtered(rcond)
	if right == nil {
		return s.zeros(), nil, err
	}
	return s.format.Mul(right, s.format.Mul(left.T(), s.y)), right, nil
}

func solveByPseudoInverse(s *stored, rcond float64) (coef, root *mat.Dense, err error) {
	left, right, err := s.filtered(rcond)
	if right == nil {
		return s.zeros(), nil, err
	}
	return s.format.Mul(s.format.Mul(right, left.T()), s.y), right, nil
}

func solveScaled(s *stored, rcond float64) (coef, root *mat.Dense, err error) {
	x, y := s.augmented()
	exps := make([]int, x.RawMatrix().Cols)
	for j := range exps {
		_, exps[j] = math.Frexp(mat.Norm(x.ColView(j), math.Inf(1)))
	}
	x = s.apply(x, func(_, j int, v float64) float64 { return math.Ldexp(v, -exps[j]) })
	coef, root, err = solveBySVD(&stored{Stored: s.format.Store(x), format: s.format, y: y}, rcond)
	unscale := func(j, _ int, v float64) float64 { return math.Ldexp(v, -exps[j]) }
	if root != nil {
		root = s.apply(root, unscale)
	}
	return s.apply(coef, unscale), root, err
}

// throughGram solves with the Gram matrix of the shorter side, plus the ridge.
func (s *stored) throughGram(solve func(gram, b *mat.Dense) (*mat.Dense, error)) (*mat.Dense, error) {
	tall, b := s.X, s.y
	if s.Wide() {
		tall = mat.DenseCopyOf(s.X.T())
	} else {
		b = s.format.Mul(s.X.T(), s.y)
	}
	gram := s.format.Syrk(tall)
	for j := range gram.RawMatrix().Rows {
		gram.Set(j, j, s.format.Nearest(gram.At(j, j)+s.ridge))
	}
	if !machine.Finite(gram) || !machine.Finite(b) {
		return nil, fmt.Errorf("the normal equations overflow %s", s.format)
	}
	z, err := solve(gram, b)
	if err == nil && s.Wide() {
		z = s.format.Mul(tall, z)
	}
	return z, err
}

func solveByCholesky(s *stored, _ float64) (coef, root *mat.Dense, err error) {
	coef, err = s.throughGram(func(gram, b *mat.Dense) (*mat.Dense, error) {
		l, err := s.format.Cholesky(gram)
		if err != nil {
			return nil, fmt.Errorf("in the normal equations, %w", err)
		}
		if s.hasErrors() {
			lower := machine.Triangle{Matrix: l, Uplo: blas.Lower, Diag: blas.NonUnit}
			root = s.format.SolveTriangular(lower, blas.Trans, machine.Identity(l.RawMatrix().Rows))
		}
		return s.format.SolveCholesky(l, b), nil
	})
	return coef, root, err
}

func solveByInverse(s *stored, _ float64) (coef, root *mat.Dense, err error) {
	coef, err = s.throughGram(func(gram, b *mat.Dense) (*mat.Dense, error) {
		lu, err := s.format.LU(gram)
		if err != nil {
			return nil, err
		}
		return s.format.Mul(lu.Inverse(), b), nil
	})
	return coef, nil, err
}
