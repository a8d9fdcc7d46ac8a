package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/sums"
)

// Sums are the exact sums over the rows of a tall table X, with targets Y or without:
// XᵀX, XᵀY, YᵀY, the sum of each column, and the number of rows. They take no more memory
// for more rows, and parts that are added in any order give the same sums. The zero value
// has no rows. A copy is independent of its original.
//
// [SVD], [PCA] and [LeastSquares] take a *Sums in place of their matrix, and the last of
// them then a nil y. They prove the same values, right vectors, coefficients and
// statistics as from the rows. Left vectors, scores and fitted values are not checked, no
// route or remedy is run, and there is no certificate.
type Sums struct{ held *sums.Sums }

// SumRows returns the sums of the float64 entries of x and of the targets y, which may be nil.
func SumRows(ctx context.Context, x, y mat.Matrix) (*Sums, error) {
	columns, err := summable(x)
	if err != nil {
		return nil, err
	}
	layout := sums.Layout{Names: columns.Columns, Format: columns.Format}
	layout.Rows, layout.Cols = columns.Dims()
	var targets input.Matrix
	if y != nil {
		if targets, err = summable(y); err != nil {
			return nil, fmt.Errorf("the targets: %w", err)
		}
		rows, cols := targets.Dims()
		if rows != layout.Rows {
			return nil, fmt.Errorf("there are %d rows of targets for %d rows", rows, layout.Rows)
		}
		layout.Targets = cols
		if slices.ContainsFunc(targets.Columns, func(name string) bool { return name != "" }) {
			layout.TargetNames = targets.Columns
		}
	}
	held, err := sums.Of(ctx, layout, columns.Dense, targets.Dense)
	if err != nil {
		return nil, err
	}
	return &Sums{held}, nil
}

func summable(a mat.Matrix) (input.Matrix, error) {
	m, err := realMatrix(a)
	if err == nil && m.IsRounded() {
		err = errors.New("sums are of float64 entries, and these have more digits")
	}
	return m, err
}

// Add adds the rows of t to those of s. If their columns differ it fails, and changes nothing.
func (s *Sums) Add(t *Sums) error {
	switch {
	case t.held == nil:
		return nil
	case s.held == nil:
		s.held = t.held
		return nil
	}
	both, err := s.held.Add(t.held)
	if err == nil {
		s.held = both
	}
	return err
}

// Dims returns the shape of X.
func (s *Sums) Dims() (rows, cols int) {
	if s == nil || s.held == nil {
		return 0, 0
	}
	return s.held.Rows, s.held.Cols
}

// At is NaN, since no entry is kept.
func (s *Sums) At(_, _ int) float64 { return math.NaN() }

// T returns the transpose of s, which no audit takes.
func (s *Sums) T() mat.Matrix { return mat.Transpose{Matrix: s} }

// MarshalText writes the sums with all their bits, and nothing for no rows. Equal sums have equal text.
func (s *Sums) MarshalText() ([]byte, error) {
	if s.held == nil {
		return nil, nil
	}
	return s.held.Text()
}

// UnmarshalText reads what MarshalText wrote. It cannot tell a changed digit, and what is
// proved from sums that no rows have means nothing: keep a checksum with the text.
func (s *Sums) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		s.held = nil
		return nil
	}
	held, err := sums.Parse(text)
	if err == nil {
		s.held = held
	}
	return err
}

// matrix returns X, as far as it is known.
func (s *Sums) matrix() input.Matrix {
	if s == nil || s.held == nil {
		return input.Matrix{}
	}
	return input.Matrix{Sums: s.held, Columns: s.held.Names, Format: s.held.Format}
}

// tall returns X as the input of an audit with the given options.
func (s *Sums) tall(o Options) (input.Matrix, error) {
	switch rows, cols := s.Dims(); {
	case rows == 0:
		return input.Matrix{}, errors.New("the sums have no rows")
	case rows <= cols:
		return input.Matrix{}, fmt.Errorf("one pass is for more rows than columns, and the matrix is %d×%d; "+
			"audit the rows themselves", rows, cols)
	case len(o.Routes) > 0:
		return input.Matrix{}, fmt.Errorf("the route %s cannot run: %w", o.Routes[0], sums.ErrNoRows)
	}
	return s.matrix(), nil
}

// on returns the options as they apply to an input. Sums have no routes.
func (o Options) on(data input.Matrix) Options {
	if data.Sums != nil {
		o.Routes = []string{}
	}
	return o
}

// regressionData returns X and Y as the input of least squares.
func (s *Sums) regressionData(y mat.Matrix, o LeastSquaresOptions) (columns, targets input.Matrix, err error) {
	switch columns, err = s.tall(o.Options); {
	case err != nil:
	case y != nil:
		err = errors.New("the sums have their own targets, so y must be nil")
	case s.held.Targets == 0:
		err = errors.New("the sums have no target; name one when you sum the rows")
	case o.Weights != nil || o.Poly > 1:
		err = fmt.Errorf("weights and powers cannot be applied: %w", sums.ErrNoRows)
	default:
		targets = (&Sums{s.held.OfTargets()}).matrix()
	}
	return columns, targets, err
}

// withoutRows returns the result without the arrays that have an entry for each row, and
// lists those as unused.
func (r Result) withoutRows() Result {
	r.Origin.Unused = slices.Clone(r.Origin.Unused)
	if r.U != nil {
		r.Origin.Unused = append(r.Origin.Unused, "U")
	}
	if r.Scores != nil {
		r.Origin.Unused = append(r.Origin.Unused, "scores")
	}
	r.U, r.Scores = nil, nil
	return r
}
