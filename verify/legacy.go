package verify

// What the audits that do not yet run on the driver share.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

const (
	// defaultDigits is also the least that a reference works to, because errors
	// near ε can only be measured against many more digits than float64 has.
	defaultDigits = 30
	maxDigits     = 100_000
)

// checked returns o with its defaults filled in, or says what is wrong with it.
func (o Options) checked() (Options, error) {
	o.Digits, o.TrustDigits, o.Precision = cmp.Or(o.Digits, defaultDigits), cmp.Or(o.TrustDigits, 3), cmp.Or(o.Precision, Float64)
	if o.Progress == nil {
		o.Progress = func(string, float64) {}
	}
	usable := func(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }
	switch {
	case o.Digits < 1 || o.Digits > maxDigits:
		return o, fmt.Errorf("digits must be from 1 to %d, not %d", maxDigits, o.Digits)
	case o.MaxBits < 0:
		return o, fmt.Errorf("the precision cap must be a positive number of bits, not %d", o.MaxBits)
	case o.Precision != Float64 && o.Precision != Float32:
		return o, fmt.Errorf("the routes work in float64 or float32, not %q", o.Precision)
	case !usable(o.TrustDigits) || !usable(o.MinDigits) || !usable(o.MaxBackwardError):
		return o, errors.New("the digits to trust and the limits of the gates must be positive and finite")
	}
	return o, nil
}

// workingDigits is the accuracy to which the reference is computed.
func (o Options) workingDigits() int { return max(o.Digits, defaultDigits) }

// pickRoutes returns the routes that were asked for, or else the usual ones.
func (o Options) pickRoutes(usual []string, optional ...string) ([]string, error) {
	if o.Routes == nil {
		return usual, nil
	}
	all := slices.Concat(usual, optional)
	var picked []string
	for _, name := range o.Routes {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no route %q; choose from %s", name, strings.Join(all, ", "))
		}
		if !slices.Contains(picked, name) {
			picked = append(picked, name)
		}
	}
	return picked, nil
}

func newHeader(audit string, d Data, o Options) Header {
	rows, cols := d.Dims()
	return Header{
		Schema: Schema, Audit: audit, Precision: o.Precision, TrustDigits: Number(o.TrustDigits),
		Input: Input{Rows: rows, Cols: cols, Columns: d.Columns, Exact: d.UseExact},
	}
}

// asData checks that a is a usable matrix.
func asData(a mat.Matrix) (Data, error) {
	var d Data
	switch a := a.(type) {
	case nil:
	case Data:
		d = a
	case *Data:
		d = *a
	case *mat.Dense:
		d.Dense = a
	default:
		if rows, cols := a.Dims(); rows > 0 && cols > 0 {
			d.Dense = mat.DenseCopyOf(a)
		}
	}
	if d.Dense == nil || d.IsEmpty() {
		return d, errors.New("the matrix is empty")
	}
	rows, cols := d.Dims()
	if d.Exact != nil && (len(d.Exact) != rows*cols || slices.Contains(d.Exact, nil)) || d.Columns != nil && len(d.Columns) != cols {
		return d, fmt.Errorf("the exact entries or the column names do not fit a %d×%d matrix", rows, cols)
	}
	if i, j, found := machine.FirstNonFinite(d.Dense); found {
		return d, fmt.Errorf("row %d, column %d is %v; every entry must be finite", i+1, j+1, d.At(i, j))
	}
	return d, nil
}

// isRounded reports whether Dense is only a rounding of the problem.
func (d Data) isRounded() bool { return d.UseExact && d.Exact != nil }

// entry returns entry (i, j) of the problem, which must not be changed.
func (d Data) entry(i, j int) *big.Rat {
	if d.isRounded() {
		return d.Exact[i*d.RawMatrix().Cols+j]
	}
	return new(big.Rat).SetFloat64(d.At(i, j))
}

// problem returns the matrix that the reference is about.
func (d Data) problem() (exact.Matrix, error) {
	if rows, cols := d.Dims(); d.isRounded() {
		return exact.FromRats(rows, cols, d.Exact)
	}
	return exact.FromFloats(d.Dense), nil
}

// source is problem for linalg. It does not hold floats of a wide range exactly
// unless that is needed.
func (d Data) source() (linalg.Source, error) {
	if !d.isRounded() {
		return linalg.FloatSource(d.Dense), nil
	}
	m, err := d.problem()
	if err != nil {
		return linalg.Source{}, err
	}
	return m.Source(), nil
}
