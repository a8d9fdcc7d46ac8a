package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// LeastSquaresOptions are the settings of [LeastSquares]. The zero value is the default.
type LeastSquaresOptions struct {
	Options
	// Intercept adds a first column of ones.
	Intercept bool
	// Poly, if positive, replaces the one column by its powers 1 to Poly, which
	// the reference forms exactly.
	Poly int
	// Ridge is ρ in the loss ‖Aa − y‖² + ρ‖a‖², which leaves out the intercept; nil means 0.
	Ridge *big.Rat
	// RCond makes the route "svd" drop the singular values up to RCond·σ₁. Nil
	// means NumPy's default, ε·max(rows, columns), or 0 with a ridge.
	RCond *float64
	// Result, if not nil, is audited as the route "result".
	Result *FitResult
}

// FitResult is a solution computed elsewhere.
type FitResult struct {
	// Coef has the coefficients in column order, the intercept first.
	Coef []float64
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// maxPoly keeps the exact powers of a float64 to about 10,000 bits.
const maxPoly = 200

// LeastSquares audits the regression of the column y on x, of any shape and rank.
// The reference is the least-squares solution of minimum norm, or the ridge
// solution. The usual routes are "qr", "svd" and "normal"; "svd-scaled" runs on request.
func LeastSquares(ctx context.Context, x, y mat.Matrix, o LeastSquaresOptions) (*Fit, error) {
	a, err := newFitAudit(x, y, o)
	if err != nil {
		return nil, err
	}
	f := &Fit{
		Header: newHeader("lstsq", a.data, a.Options), Intercept: o.Intercept, Poly: o.Poly,
		Ridge: Number(ratOrZero(o.Ridge)), RCond: Number(a.rcond), Names: a.names, Routes: []FitRoute{},
		Reference: FitReference{Proof: Proof{Digits: a.Digits}, DesignSpectrum: unprovedSpectrum(), Values: []Enclosure{}},
	}
	if err := a.prove(ctx); errors.Is(err, ErrNotProved) {
		f.Reference.Reason = err.Error()
		return f, err
	} else if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context, *Fit) error{a.describeReference, a.listCutoffs, a.measureRounding, a.prepareStability, a.compareRoutes, a.tryRemedies} {
		if err := step(ctx, f); err != nil {
			return nil, err
		}
	}
	a.Progress("done", 1)
	return f, nil
}

// fitAudit is one run of LeastSquares.
type fitAudit struct {
	LeastSquaresOptions
	data, targets Data
	// predictors is data, or its powers. It lacks the intercept's column.
	predictors Data
	names      []string
	routes     []string
	rcond      float64
	// machine is nil if no route runs.
	machine *machineFit

	problem fitProblem
	truth   *solution
	// cut is the solution under rcond; nil if that drops nothing.
	cut *solution
	// stability is nil if backward errors are not measured.
	stability *trajectory.Stability
}

func newFitAudit(x, y mat.Matrix, o LeastSquaresOptions) (*fitAudit, error) {
	var err error
	if o.Options, err = o.checked(); err != nil {
		return nil, err
	}
	a := &fitAudit{LeastSquaresOptions: o}
	if a.routes, err = o.pickRoutes([]string{"qr", "svd", "normal"}, "svd-scaled"); err != nil {
		return nil, err
	}
	if a.data, a.targets, err = asRegressionData(x, y); err != nil {
		return nil, err
	}
	if err := a.makePredictors(); err != nil {
		return nil, err
	}
	rows, _ := a.data.Dims()
	if o.RCond != nil {
		a.rcond = *o.RCond
	} else if !a.hasRidge() {
		a.rcond = min(usualCutoff(rows, len(a.names), o.Precision), 0.5)
	}
	switch {
	case o.Result != nil && len(o.Result.Coef) != len(a.names):
		return nil, fmt.Errorf("the result has %d coefficients, but the problem has %d%s", len(o.Result.Coef), len(a.names),
			map[bool]string{true: ", the intercept first", false: " and no intercept"}[o.Intercept])
	case o.MaxBackwardError > 0 && a.hasRidge() && len(a.names) > maxGramSide:
		return nil, fmt.Errorf("with a ridge, the backward error takes at most %d coefficients; use --min-digits", maxGramSide)
	}
	return a, cmp.Or(o.checkGates(a.routes, o.Result != nil), checkRegularization(o.Ridge, a.rcond), checkGramSide(rows, len(a.names)))
}

func (a *fitAudit) hasRidge() bool { return a.Ridge != nil && a.Ridge.Sign() != 0 }

func (a *fitAudit) makePredictors() error {
	_, cols := a.data.Dims()
	if a.Intercept {
		a.names = []string{"intercept"}
	}
	name := func(j int) string {
		if a.data.Columns != nil && a.data.Columns[j] != "" {
			return a.data.Columns[j]
		}
		return "x" + strconv.Itoa(j+1)
	}
	switch {
	case a.Poly < 0 || a.Poly > maxPoly:
		return fmt.Errorf("the polynomial's degree must be from 1 to %d, not %d", maxPoly, a.Poly)
	case a.Poly > 0 && cols != 1:
		return fmt.Errorf("a polynomial needs one predictor, but there are %d; drop the others", cols)
	}
	for j := range cols {
		a.names = append(a.names, name(j))
	}
	for k := 2; k <= a.Poly; k++ {
		a.names = append(a.names, name(0)+"^"+strconv.Itoa(k))
	}
	if a.predictors = a.data; a.Poly > 1 {
		a.predictors = powersOf(a.data, a.Poly)
	}
	return nil
}

// powersOf returns the powers of a column: exactly, and by repeated
// multiplication in float64 as NumPy's vander does.
func powersOf(x Data, degree int) Data {
	rows, _ := x.Dims()
	powers := Data{Dense: mat.NewDense(rows, degree, nil), Exact: make([]*big.Rat, 0, rows*degree), UseExact: true}
	for i := range rows {
		base := x.entry(i, 0)
		rounded, power := 1.0, big.NewRat(1, 1)
		for k := range degree {
			// Powers of a fraction in lowest terms stay so, and setting them in place saves a GCD.
			next := new(big.Rat).SetInt(new(big.Int).Mul(power.Num(), base.Num()))
			next.Denom().Mul(power.Denom(), base.Denom())
			rounded, power = rounded*x.At(i, 0), next
			powers.Set(i, k, rounded)
			powers.Exact = append(powers.Exact, power)
		}
	}
	return powers
}

// exactProblem returns the problem that the reference is about.
func (a *fitAudit) exactProblem() (p fitProblem, err error) {
	var x, y exact.Matrix
	if x, err = a.predictors.problem(); err == nil {
		y, err = a.targets.problem()
	}
	return fitProblem{x: x, y: y, ridge: a.Ridge, intercept: a.Intercept, centered: a.Intercept && a.hasRidge()}, err
}

var lstsqInfo = AuditInfo{
	Name: "lstsq", Summary: "least squares: the correct digits of each coefficient",
	Routes: []RouteInfo{
		{Name: "qr", Summary: "Householder QR with no pivoting, or LQ if there are more columns than rows"},
		{Name: "svd", Summary: "the SVD, cut off at --rcond as in NumPy's lstsq"},
		{Name: "normal", Summary: "the normal equations, by Cholesky"},
		{Name: "svd-scaled", Summary: "as svd, after scaling the columns alike", OnRequest: true},
	},
	Arrays: []ArrayInfo{
		{Name: "coef", Aliases: []string{"coef_", "coefficients", "params", "beta", "x"}, Required: true},
		{Name: "intercept", Aliases: []string{"intercept_"}},
	},
}
