package lstsq

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// The types of package audit, for least squares.
type (
	Problem = audit.Problem[Answer, *Measurement]
	Outcome = audit.Outcome[Answer, *Measurement]
	Attempt = audit.Attempt[Answer, *Measurement]

	job    = audit.Job[Answer]
	guess  = audit.Guess[Answer, *Measurement]
	change = audit.Change[Answer, *Measurement]
)

// Model is a regression; verify.LeastSquaresOptions explains its settings.
type Model struct {
	// X has the predictors, and Y a column for each target.
	X, Y input.Matrix
	// Weights is a column, or has no Dense. They are raised to WeightPower.
	Weights     input.Matrix
	WeightPower float64

	Intercept     bool
	InterceptNorm string
	Poly          int
	Ridge         *big.Rat
	RCond         *float64
	Standardize   bool
	Ddof          int
	// Omit names the predictors whose coefficients are held at 0.
	Omit []string

	// The rest say how a result is to be read.
	Order, Variance, RSquared string
}

// The choices of a model. The empty string is the default of each.
const (
	Inside  = "inside"
	Outside = "outside"

	InterceptLast = "intercept-last"
	Reversed      = "reversed"
	Transposed    = "transposed"

	MaximumLikelihood = "ml"
	UnitVariance      = "unit"

	Centered   = "centered"
	Uncentered = "uncentered"
)

// MaxPoly keeps the exact powers of a float64 to about 10,000 bits.
const MaxPoly = 200

const interceptName = "intercept"

// Check says what is wrong with the model. X and Y must be checked already.
func (m Model) Check() error {
	rows, cols := m.X.Dims()
	switch {
	case m.Poly < 0 || m.Poly > MaxPoly:
		return fmt.Errorf("the polynomial's degree must be from 1 to %d, not %d", MaxPoly, m.Poly)
	case m.Poly > 0 && cols != 1:
		return fmt.Errorf("a polynomial needs one predictor, but there are %d; drop the others", cols)
	case m.Ddof < 0 || m.Ddof >= rows:
		return fmt.Errorf("ddof must be from 0 to %d, not %d", rows-1, m.Ddof)
	}
	coefficients := len(m.Names())
	if m.Weights.Dense != nil { // then only the columns have an exact Gram matrix
		rows = max(rows, coefficients)
	}
	return cmp.Or(
		checkChoice("the intercept's place in the norm", m.InterceptNorm, Inside, Outside),
		checkChoice("the result's order", m.Order, InterceptLast, Reversed, Transposed),
		checkChoice("the residual variance", m.Variance, MaximumLikelihood, UnitVariance),
		checkChoice("the kind of R²", m.RSquared, Centered, Uncentered),
		trajectory.CheckRegularization(m.Ridge, m.Cutoff(machine.Float64)),
		trajectory.CheckSide(rows, coefficients),
		m.checkOmitted(),
		m.checkWeights(),
	)
}

func checkChoice(what, choice string, choices ...string) error {
	if choice == "" || slices.Contains(choices, choice) {
		return nil
	}
	return fmt.Errorf("%s is one of %q, not %q", what, choices, choice)
}

func (m Model) checkOmitted() error {
	names := m.predictorNames()
	for _, name := range m.Omit {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no predictor %q to omit; the first is %q", name, names[0])
		}
	}
	if len(m.kept()) == 0 {
		return errors.New("every predictor is omitted; keep one")
	}
	return nil
}

func (m Model) checkWeights() error {
	if m.Weights.Dense == nil {
		return nil
	}
	want, _ := m.X.Dims()
	if rows, cols := m.Weights.Dims(); rows != want || cols != 1 {
		return fmt.Errorf("the weights are %d×%d; they must be one column of %d", rows, cols, want)
	}
	if !machine.IsFinite(m.WeightPower) {
		return fmt.Errorf("the weights' power must be finite, not %g", m.WeightPower)
	}
	raised := m.weights()
	positive := false
	for i := range want {
		switch w := m.Weights.At(i, 0); {
		case w < 0 || w == 0 && m.Weights.Entry(i, 0).Sign() < 0:
			return fmt.Errorf("the weight of row %d is %g; a weight must not be negative", i+1, w)
		case !machine.IsFinite(raised.At(i, 0)):
			return fmt.Errorf("the weight of row %d is %g, and its power %g is not finite", i+1, w, m.WeightPower)
		}
		positive = positive || raised.At(i, 0) > 0
	}
	if !positive {
		return errors.New("all the weights are zero; some must be positive")
	}
	return nil
}

func (m Model) predictorNames() []string {
	_, cols := m.X.Dims()
	names := make([]string, cols)
	for j := range names {
		names[j] = "x" + strconv.Itoa(j+1)
		if m.X.Columns != nil && m.X.Columns[j] != "" {
			names[j] = m.X.Columns[j]
		}
	}
	for k := 2; k <= m.Poly; k++ {
		names = append(names, names[0]+"^"+strconv.Itoa(k))
	}
	return names
}

// Names has a name for each coefficient of one target.
func (m Model) Names() []string {
	if m.Intercept {
		return append([]string{interceptName}, m.predictorNames()...)
	}
	return m.predictorNames()
}

// TargetNames has a name for each target.
func (m Model) TargetNames() []string {
	names := make([]string, m.targets())
	for t := range names {
		names[t] = "y" + strconv.Itoa(t+1)
		if m.Y.Columns != nil && m.Y.Columns[t] != "" {
			names[t] = m.Y.Columns[t]
		}
	}
	return names
}

// AllNames names the coefficients of all targets, one target after another.
func (m Model) AllNames() []string {
	var all []string
	names := m.Names()
	for _, target := range m.TargetNames() {
		for _, name := range names {
			if m.targets() > 1 {
				name = target + ": " + name
			}
			all = append(all, name)
		}
	}
	return all
}

func (m Model) targets() int {
	_, cols := m.Y.Dims()
	return cols
}

func (m Model) rows() int {
	rows, _ := m.X.Dims()
	return rows
}

// predictors counts the coefficients but the intercept.
func (m Model) predictors() int {
	_, cols := m.X.Dims()
	return max(cols, m.Poly)
}

// first is the index of the first predictor's coefficient.
func (m Model) first() int {
	if m.Intercept {
		return 1
	}
	return 0
}

// kept lists the predictors that are not omitted.
func (m Model) kept() []int {
	var kept []int
	for j, name := range m.predictorNames() {
		if !slices.Contains(m.Omit, name) {
			kept = append(kept, j)
		}
	}
	return kept
}

// HasRidge reports whether the ridge is positive.
func (m Model) HasRidge() bool { return m.Ridge != nil && m.Ridge.Sign() != 0 }

// IsCentered reports whether the model is solved for the centred columns, with the
// intercept taken from the means. Neither a ridge nor the least norm then touches it.
func (m Model) IsCentered() bool {
	return m.Intercept && (m.InterceptNorm == Outside || m.InterceptNorm == "" && m.HasRidge())
}

// Cutoff is the rcond of the route svd in a format.
func (m Model) Cutoff(f machine.Format) float64 {
	switch {
	case m.RCond != nil:
		return *m.RCond
	case m.HasRidge():
		return 0
	}
	return f.UsualCutoff(m.rows(), m.first()+m.predictors())
}

// Conventions lists the settings beside the intercept, the degree and the ridge that
// define the problem, as flags spell them.
func (m Model) Conventions() (list []string) {
	add := func(used bool, text string) {
		if used {
			list = append(list, text)
		}
	}
	add(m.Weights.Dense != nil, "weights")
	add(m.Weights.Dense != nil && m.WeightPower != 1, "weight-power "+audit.Spell(m.WeightPower))
	add(m.Intercept && m.InterceptNorm != "", "intercept-norm "+m.InterceptNorm)
	add(m.Standardize, "standardize")
	add(m.Standardize && m.Ddof > 0, "ddof "+strconv.Itoa(m.Ddof))
	for _, name := range m.Omit {
		add(true, "omit "+name)
	}
	add(m.Variance != "", "variance "+m.Variance)
	add(m.RSquared != "", "rsquared "+m.RSquared)
	return list
}

// Problem returns the checked model as the driver takes it.
func (m Model) Problem() *Problem { return newDesign(m).problem() }
