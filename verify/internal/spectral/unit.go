package spectral

// What libraries give values as.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/precision"
)

// Unit names a function of a value that is given in its place. "" is Plain.
type Unit string

// The units of singular values, and then those of eigenvalues.
const (
	Plain      Unit = "plain"
	Squared    Unit = "squared"
	Variance   Unit = "variance"
	VarianceN  Unit = "variance-n"
	Deviation  Unit = "sdev"
	DeviationN Unit = "sdev-n"
	Share      Unit = "share"

	Root        Unit = "root"
	OverN       Unit = "over-n"
	OverDegrees Unit = "over-n-1"
)

// divisor is what the square of a singular value, or an eigenvalue, is divided by.
type divisor int

const (
	byOne divisor = iota
	byRows
	byDegrees // rows − 1
	byTotal   // the sum of the squares
)

// unitRule is (σ² or λ)/divisor, or the root of that.
type unitRule struct {
	name      Unit
	symmetric bool
	divisor   divisor
	root      bool
	// noun names one such value, and words say what they are.
	noun, words string
}

var unitRules = []unitRule{
	{Plain, false, byOne, true, "value", "singular values"},
	{Variance, false, byDegrees, false, "variance", "variances, σ²/(n − 1)"},
	{Deviation, false, byDegrees, true, "standard deviation", "standard deviations, σ/√(n − 1)"},
	{Squared, false, byOne, false, "value", "eigenvalues of the Gram matrix, σ²"},
	{VarianceN, false, byRows, false, "variance", "variances over n, σ²/n"},
	{DeviationN, false, byRows, true, "standard deviation", "standard deviations over n, σ/√n"},
	{Share, false, byTotal, false, "share of the variance", "shares of the total variance"},

	{Plain, true, byOne, false, "value", "eigenvalues"},
	{OverN, true, byRows, false, "value", "eigenvalues divided by the number of rows, λ/n"},
	{OverDegrees, true, byDegrees, false, "value", "eigenvalues divided by n − 1"},
	{Root, true, byOne, true, "value", "roots of the eigenvalues, √λ"},
}

// Units lists the units of eigenvalues, or of singular values, the likeliest first.
func Units(symmetric bool) []Unit {
	var units []Unit
	for _, rule := range unitRules {
		if rule.symmetric == symmetric {
			units = append(units, rule.name)
		}
	}
	return units
}

func (q Question) checkUnit(u Unit) error {
	units := Units(q.Symmetric())
	switch {
	case u != "" && !slices.Contains(units, u):
		names := strings.ReplaceAll(strings.Trim(fmt.Sprint(units), "[]"), " ", ", ")
		return fmt.Errorf("the values cannot be given as %.30q; choose from %s", u, names)
	case q.rule(u).divisor == byDegrees && q.samples() < 2:
		return fmt.Errorf("values given as %s are over n − 1, and there is only one row", u)
	}
	return nil
}

// rule is that of Plain for a unit that is not known.
func (q Question) rule(u Unit) unitRule {
	for _, rule := range unitRules {
		if rule.symmetric == q.Symmetric() && rule.name == u {
			return rule
		}
	}
	return q.rule(Plain)
}

// conversion goes between values and a unit.
type conversion struct {
	unitRule
	by   precision.Ball
	bits uint
}

func (r *Reference) conversion(ctx context.Context, u Unit) conversion {
	return r.conversionTo(u, r.bits(), func() precision.Ball { return r.Truth.SquaredSum(ctx, r.bits()) })
}

func (q Question) conversionTo(u Unit, bits int, squaredSum func() precision.Ball) conversion {
	c := conversion{unitRule: q.rule(u), bits: uint(bits)}
	switch c.divisor {
	case byOne:
		c.by = precision.FromInt64(1)
	case byRows:
		c.by = precision.FromInt64(int64(q.samples()))
	case byDegrees:
		c.by = precision.FromInt64(int64(q.samples() - 1))
	case byTotal:
		c.by = squaredSum()
	}
	return c
}

// bits is a precision that keeps all the digits of the reference.
func (r *Reference) bits() int { return 4*r.settings.Working + 16 }

// of returns a value in the unit.
func (c conversion) of(value precision.Ball) precision.Ball {
	if c.name == Plain || value.IsZero() {
		return value
	}
	if !c.symmetric {
		value = value.Square(c.bits)
	}
	value = value.Div(c.by, c.bits)
	if c.root {
		return c.rootOf(value)
	}
	return value
}

// value undoes of.
func (c conversion) value(given precision.Ball) precision.Ball {
	if c.name == Plain {
		return given
	}
	if c.root {
		given = given.Mul(given.Abs(), c.bits)
	}
	given = given.Mul(c.by, c.bits)
	if c.symmetric {
		return given
	}
	return c.rootOf(given)
}

// rootOf takes √max(x, 0), as whoever finds a negative variance does.
func (c conversion) rootOf(x precision.Ball) precision.Ball {
	if x.Sign() < 0 {
		return precision.Ball{}
	}
	return x.Sqrt(c.bits)
}
