// Package solve is the audit of a square linear system: its solution or the inverse, the
// determinant, and the Cholesky factor. It also has complex least squares, which is such a
// system once the normal equations are formed exactly.
//
// docs/solve.md has the definitions and theorems.
package solve

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// The names of the arrays.
const (
	X       = "x"
	Inverse = "inverse"
	LogDet  = "logdet"
	Sign    = "sign"
	Factor  = "L"
)

// Spec poses the problem; verify.SolveOptions explains its fields. B is empty for the inverse.
type Spec struct {
	A, B                 input.Matrix
	Transpose, Conjugate bool
	// Uplo and Triangular are "", "lower" or "upper".
	Uplo, Triangular string
	Jitter           *big.Rat
	Cholesky, Upper  bool
}

// System is a checked problem.
type System struct {
	Spec
	// Warnings are about how the matrix was read.
	Warnings []string

	n, columns int
	isComplex  bool
	// a is the matrix as it is posed, but for the jitter. hermitian says that it is so, at
	// least to rounding.
	a         input.Matrix
	hermitian bool
	// exact returns the matrix with its jitter, and the right-hand sides.
	exact   func() (exactSystem, error)
	rounded func() *floatSystem
	// moduli are those of the rounded matrix's entries.
	moduli func() *mat.Dense
	// norm encloses ‖A‖_F, once exact has succeeded.
	norm func() audit.Range
}

// exactSystem is AX = B. For the inverse, B is the identity.
type exactSystem struct{ a, b quotient }

// New checks a problem.
func New(spec Spec) (*System, error) {
	rows, cols := spec.A.Dims()
	s := &System{Spec: spec, n: rows, columns: rows, isComplex: spec.A.Imag != nil || spec.B.Imag != nil}
	switch {
	case cols == rows+1 && !s.hasB():
		return nil, fmt.Errorf("the matrix is %d×%d, not square; if its last column is the right-hand side, "+
			"give that as a second file, or use lstsq", rows, cols)
	case cols != rows:
		return nil, fmt.Errorf("the matrix is %d×%d, not square; for least squares, use lstsq", rows, cols)
	case spec.Triangular != "" && (spec.Uplo != "" || spec.Cholesky):
		return nil, errors.New("a triangular matrix is not symmetric, so --triangular goes with neither --uplo nor " +
			"--cholesky")
	case spec.Upper && !spec.Cholesky:
		return nil, errors.New("--upper is about the Cholesky factor; add --cholesky, or use --triangular upper")
	}
	if err := s.arrangeB(); err != nil {
		return nil, err
	}
	if err := s.arrangeA(); err != nil {
		return nil, err
	}
	s.exact = sync.OnceValues(s.exactSystem)
	s.norm = sync.OnceValue(func() audit.Range {
		system, _ := s.exact()
		return system.a.norm()
	})
	s.rounded = sync.OnceValue(s.floatSystem)
	s.moduli = sync.OnceValue(func() *mat.Dense {
		fs := s.rounded()
		return moduliOf(fs.fromBlocks(fs.a, fs.block))
	})
	return s, nil
}

func (s *System) hasB() bool { return s.B.Dense != nil }

// arrangeB takes one row for a column.
func (s *System) arrangeB() error {
	if !s.hasB() {
		return nil
	}
	rows, cols := s.B.Dims()
	if rows == 1 && cols == s.n && s.n > 1 {
		s.B = s.B.Transposed()
		rows, cols = cols, rows
	}
	if rows != s.n {
		return fmt.Errorf("the matrix is %d×%[1]d, but the right-hand sides are %d×%d; they need %[1]d rows, and a "+
			"column each",
			s.n, rows, cols)
	}
	s.columns = cols
	return nil
}

func (s *System) arrangeA() error {
	for _, triangle := range []string{s.Uplo, s.Triangular} {
		if triangle != "" && triangle != "lower" && triangle != "upper" {
			return fmt.Errorf("the triangle is lower or upper, not %q", triangle)
		}
	}
	s.a = s.A
	if s.Uplo != "" || s.Triangular != "" {
		s.a = s.a.Triangle(s.Uplo == "upper" || s.Triangular == "upper", s.Uplo != "")
	}
	var where string
	where, s.hermitian = s.a.Asymmetry()
	switch {
	case !s.Cholesky || where == "":
	case s.hermitian:
		s.Warnings = append(s.Warnings,
			fmt.Sprintf("the matrix is %s only to rounding (%s); the lower triangle was read, and --uplo chooses",
				s.symmetry(), where))
		s.a = s.a.Triangle(false, true)
	default:
		return fmt.Errorf("the matrix is not %s, so it has no Cholesky factor: %s; to read one triangle only, add --uplo",
			s.symmetry(), where)
	}
	if s.Transpose {
		s.a = s.a.Transposed()
	}
	if s.Conjugate {
		s.a = s.a.Conjugated()
	}
	return nil
}

func (s *System) symmetry() string {
	if s.A.Imag != nil {
		return "Hermitian"
	}
	return "symmetric"
}

func (s *System) jitter() float64 {
	if s.Jitter == nil {
		return 0
	}
	x, _ := s.Jitter.Float64()
	return x
}

func (s *System) exactSystem() (e exactSystem, err error) {
	if e.a, err = quotientOf(s.a); err != nil {
		return e, err
	}
	if s.jitter() != 0 {
		e.a = e.a.plusDiagonal(s.Jitter, 0)
	}
	if s.isComplex {
		e.a.Complex = e.a.WithIm()
	}
	e.b = quotient{linalg.Complex{Re: linalg.Identity(s.n)}, big.NewInt(1)}
	if s.hasB() {
		e.b, err = quotientOf(s.B)
	}
	return e, err
}

// solution names the array that solves the system.
func (s *System) solution() string {
	if s.hasB() {
		return X
	}
	return Inverse
}

// Layout gives the shapes of the arrays.
func (s *System) Layout() arrays.Layout {
	l := arrays.Layout{s.solution(): {s.n, s.columns}, LogDet: {}, Sign: {}}
	if s.hasB() && s.columns == 1 {
		l[X] = []int{s.n}
	}
	if s.Cholesky {
		l[Factor] = []int{s.n, s.n}
	}
	return l
}

// Setup lists the settings in words.
func (s *System) Setup() (words []string) {
	add := func(applies bool, text string) {
		if applies {
			words = append(words, text)
		}
	}
	add(!s.hasB(), "the inverse")
	add(s.hasB() && s.columns == 1, "1 right-hand side")
	add(s.hasB() && s.columns > 1, fmt.Sprintf("%d right-hand sides", s.columns))
	add(s.isComplex, "complex")
	add(s.Uplo != "", s.symmetry()+" from its "+s.Uplo+" triangle")
	add(s.Triangular != "", "its "+s.Triangular+" triangle alone")
	add(s.Transpose, "transposed")
	add(s.Conjugate, "conjugated")
	add(s.jitter() != 0, "jitter "+audit.Spell(s.jitter()))
	add(s.Cholesky && !s.Upper, "the Cholesky factor")
	add(s.Upper, "the upper Cholesky factor")
	return words
}

// Problem returns the system as the driver takes it.
func (s *System) Problem() *arrays.Problem {
	subject := map[string]string{X: "solution", Inverse: "result"}[s.solution()]
	return &arrays.Problem{
		Subject: subject, Input: s.A.Format, Routes: s.routes(), Entries: arrays.Entries,
		Prove: func(ctx context.Context, job *arrays.Job) (arrays.Reference, error) {
			r, err := s.prove(ctx, job)
			if err != nil {
				return nil, err
			}
			return r, nil
		},
	}
}
