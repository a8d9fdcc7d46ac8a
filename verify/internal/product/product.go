// Package product audits matrices whose entries each come from two vectors: products,
// covariances, correlations, distances and kernel matrices.
//
// # What is proved
//
// Sums of products of the entries are formed in integers, with no rounding. So all
// that can cancel is exact, every zero is proved, and a quotient, root or exponential
// that follows keeps the relative accuracy of each entry by itself.
package product

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// Name is that of the one array of an answer.
const Name = "C"

// Form is what an entry is made of its two vectors.
type Form string

// The forms.
const (
	Plain       Form = "product"
	Covariance  Form = "cov"
	Correlation Form = "corr"
	Distances   Form = "distances"
	Kernel      Form = "kernel"
)

// Divisor is what sums of n terms are divided by.
type Divisor string

// The divisors.
const (
	ByOne     Divisor = "1"
	ByN       Divisor = "n"
	ByNMinus1 Divisor = "n-1"
)

// Spec is a problem as it is posed; verify.ProductOptions explains the fields.
type Spec struct {
	// B has no Dense if there is only A.
	A, B                   input.Matrix
	Form                   Form
	Kernel                 kernel.Kernel
	Divisor                Divisor
	Squared                bool
	TransposeA, TransposeB bool
	NoConjugate            bool
}

// Product is a checked problem. Entry (i, j) comes from row i of left and row j of right.
type Product struct {
	Spec
	left, right input.Matrix
	// terms is the length of those rows.
	terms int
}

// New checks a problem.
func New(s Spec) (*Product, error) {
	s.Form = cmp.Or(s.Form, Plain)
	if err := s.checkOptions(); err != nil {
		return nil, err
	}
	p := &Product{Spec: s}
	if err := p.arrange(); err != nil {
		return nil, err
	}
	return p, p.checkVectors()
}

func (s Spec) single() bool    { return s.B.Dense == nil }
func (s Spec) centers() bool   { return s.Form == Covariance || s.Form == Correlation }
func (s Spec) complex() bool   { return s.A.Imag != nil || s.B.Imag != nil }
func (s Spec) divisible() bool { return s.Form == Plain || s.Form == Covariance }

func (s Spec) checkOptions() error {
	switch {
	case !s.divisible() && s.Form != Correlation && s.Form != Distances && s.Form != Kernel:
		return fmt.Errorf("there is no form %q; choose product, cov, corr, distances or kernel", s.Form)
	case s.Divisor != "" && s.Divisor != ByOne && s.Divisor != ByN && s.Divisor != ByNMinus1:
		return fmt.Errorf("the divisor is 1, n or n-1, not %q", s.Divisor)
	case s.Divisor != "" && !s.divisible():
		return fmt.Errorf("a divisor belongs to a product or a covariance, not to the form %s; leave it out", s.Form)
	case s.Squared && s.Form != Distances:
		return errors.New("only distances can be squared; choose that form, or leave it out")
	case s.TransposeB && s.single():
		return errors.New("there is no second matrix to transpose")
	case s.complex() && s.Form != Plain:
		return fmt.Errorf("the form %s takes real numbers; only a plain product may be complex", s.Form)
	}
	return nil
}

// arrange sets left and right.
func (p *Product) arrange() error {
	a, b := p.A, p.B
	if p.TransposeA {
		a = p.adjoint(a)
	}
	if p.TransposeB {
		b = p.adjoint(b)
	}
	if p.single() {
		b = a
	}
	switch {
	case p.Form == Distances || p.Form == Kernel:
		p.left, p.right = a, b
	case p.single() && !p.complex():
		p.left = a.Transposed()
		p.right = p.left
	case p.single() || p.centers():
		p.left, p.right = p.adjoint(a), b.Transposed()
	default:
		p.left, p.right = a, b.Transposed()
	}
	_, p.terms = p.left.Dims()
	if _, terms := p.right.Dims(); terms == p.terms {
		return nil
	}
	need := map[Form]string{Plain: "A needs as many columns as B has rows", Covariance: "both need the same rows",
		Correlation: "both need the same rows", Distances: "both need the same columns", Kernel: "both need the same columns"}
	return fmt.Errorf("the matrix A is %s and B is %s, but %s; check their order, or transpose one with --transpose",
		shapeOf(a), shapeOf(b), need[p.Form])
}

func shapeOf(m input.Matrix) string {
	rows, cols := m.Dims()
	return fmt.Sprintf("%d×%d", rows, cols)
}

// adjoint is the transpose, conjugated unless the problem says not to.
func (p *Product) adjoint(m input.Matrix) input.Matrix {
	t := m.Transposed()
	if t.Imag != nil && !p.NoConjugate {
		t.Imag.Scale(-1, t.Imag)
	}
	return t
}

func (p *Product) checkVectors() error {
	if p.divisor() == 0 {
		return errors.New("there is only one sample, so the divisor n − 1 is zero; rows are samples")
	}
	if p.Form != Correlation {
		return nil
	}
	for _, vectors := range []input.Matrix{p.left, p.right} {
		if i := firstConstantRow(vectors); i >= 0 {
			return fmt.Errorf("column %d is constant, so it has no correlation; leave it out with --drop %[1]d", i+1)
		}
	}
	return nil
}

func firstConstantRow(m input.Matrix) int {
	rows, cols := m.Dims()
	for i := range rows {
		j := 1
		for j < cols && m.At(i, j) == m.At(i, 0) && (!m.IsRounded() || m.Entry(i, j).Cmp(m.Entry(i, 0)) == 0) {
			j++
		}
		if j == cols {
			return i
		}
	}
	return -1
}

func (p *Product) divisor() int { return p.valueOf(p.Divisor) }

func (p *Product) valueOf(d Divisor) int {
	switch {
	case d == ByN:
		return p.terms
	case d == ByNMinus1, d == "" && p.Form == Covariance:
		return p.terms - 1
	}
	return 1
}

func (p *Product) dims() (rows, cols int) {
	return p.left.RawMatrix().Rows, p.right.RawMatrix().Rows
}

// Layout is the shape of an answer.
func (p *Product) Layout() arrays.Layout {
	rows, cols := p.dims()
	return arrays.Layout{Name: {rows, cols}}
}

// Problem returns p as the driver takes it.
func (p *Product) Problem() *arrays.Problem {
	subjects := map[Form]string{
		Plain: "product", Covariance: "covariance matrix", Correlation: "correlation matrix",
		Distances: "distance matrix", Kernel: "kernel matrix",
	}
	return &arrays.Problem{
		Subject: subjects[p.Form], Routes: p.routes(), Entries: arrays.Entries,
		Prove: func(ctx context.Context, job *arrays.Job) (arrays.Reference, error) { return p.prove(ctx, job) },
	}
}

// Setup says in a few words which matrix it is.
func (p *Product) Setup() []string {
	var setup []string
	switch {
	case p.Form == Plain:
		setup = append(setup, p.formula())
	case p.Squared:
		setup = append(setup, "squared distances")
	case p.Form != Kernel:
		setup = append(setup, string(p.Form))
	}
	if p.Form != Plain && (p.TransposeA || p.TransposeB) {
		setup = append(setup, "transposed")
	}
	if p.Divisor != "" {
		setup = append(setup, "over "+string(p.Divisor))
	}
	return setup
}

func (p *Product) formula() string {
	mark := "ᵀ"
	if p.complex() && !p.NoConjugate {
		mark = "ᴴ"
	}
	marked := func(name string, transposed bool) string {
		if transposed {
			return name + mark
		}
		return name
	}
	if p.single() {
		return marked("A", !p.TransposeA) + marked("A", p.TransposeA)
	}
	return marked("A", p.TransposeA) + marked("B", p.TransposeB)
}

// answerOf returns a matrix as an answer. imag may be nil.
func answerOf(real, imag *mat.Dense) (arrays.Answer, error) {
	return arrays.Finite(arrays.Answer{Name: {Dense: real, Imag: imag}})
}
