package input

// Complex entries, and the triangles of a square matrix.

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Complex returns entry (i, j) in float64, with its imaginary part.
func (m Matrix) Complex(i, j int) complex128 {
	if m.Imag == nil {
		return complex(m.At(i, j), 0)
	}
	return complex(m.At(i, j), m.Imag.At(i, j))
}

// Build returns the matrix of the given entries. Unless isComplex, it keeps their real parts.
func Build(rows, cols int, isComplex bool, entry func(i, j int) complex128) Matrix {
	m := Matrix{Dense: mat.NewDense(rows, cols, nil)}
	if isComplex {
		m.Imag = mat.NewDense(rows, cols, nil)
	}
	for i := range rows {
		for j := range cols {
			x := entry(i, j)
			m.Set(i, j, real(x))
			if isComplex {
				m.Imag.Set(i, j, imag(x))
			}
		}
	}
	return m
}

// Numerators returns the problem as a quotient, with its imaginary parts.
func (m Matrix) Numerators() (numerators linalg.Complex, denominator *big.Int, err error) {
	x, err := m.Problem()
	if err != nil {
		return numerators, nil, err
	}
	numerators.Re = x.Numerators
	if m.Imag != nil {
		numerators.Im = exact.Times(linalg.FromFloats(m.Imag, linalg.Exact), x.Denominator)
	}
	return numerators, x.Denominator, nil
}

// Conjugated returns the complex conjugate of m.
func (m Matrix) Conjugated() Matrix {
	if m.Imag != nil {
		negated := new(mat.Dense)
		negated.Scale(-1, m.Imag)
		m.Imag = negated
	}
	return m
}

// Triangle returns one triangle of a square m. The other is zero or, with mirror, what
// makes the matrix Hermitian; the diagonal is then real, as LAPACK takes it.
func (m Matrix) Triangle(upper, mirror bool) Matrix {
	n, _ := m.Dims()
	inside := func(i, j int) bool { return i == j || i < j == upper }
	z := Build(n, n, m.Imag != nil, func(i, j int) complex128 {
		switch {
		case i == j && mirror:
			return complex(m.At(i, i), 0)
		case inside(i, j):
			return m.Complex(i, j)
		case mirror:
			return cmplx.Conj(m.Complex(j, i))
		}
		return 0
	})
	z.Columns, z.UseExact, z.Format = m.Columns, m.UseExact, m.Format
	for k, x := range m.Exact {
		switch i, j := k/n, k%n; {
		case inside(i, j):
		case mirror:
			x = m.Exact[j*n+i]
		default:
			x = new(big.Rat)
		}
		z.Exact = append(z.Exact, x)
	}
	return z
}

// IsPlainSymmetric reports whether a square m is real, has no entries beyond float64's, and equals its transpose.
func (m Matrix) IsPlainSymmetric() bool {
	if m.Exact != nil || m.Imag != nil {
		return false
	}
	const band = 8 // rows, which share the cache lines of their mirror images
	raw := m.RawMatrix()
	for top := 0; top < raw.Rows; top += band {
		bottom := min(top+band, raw.Rows)
		for j := range bottom {
			for k, x := range raw.Data[j*raw.Stride+top : j*raw.Stride+bottom] {
				if x != raw.Data[(top+k)*raw.Stride+j] {
					return false
				}
			}
		}
	}
	return true
}

// Asymmetry finds where a square m differs most from its conjugate transpose, and is ""
// if it does not. withinRounding allows a difference of 8n·ε times the geometric mean of
// the largest entries of the two rows, which forming either entry can leave.
func (m Matrix) Asymmetry() (where string, withinRounding bool) {
	if m.IsPlainSymmetric() {
		return "", true
	}
	n, _ := m.Dims()
	roots := make([]float64, n)
	for i := range roots {
		largest := floats.Norm(m.RawRowView(i), math.Inf(1))
		if m.Imag != nil {
			largest = max(largest, floats.Norm(m.Imag.RawRowView(i), math.Inf(1)))
		}
		roots[i] = math.Sqrt(largest)
	}
	worst, row, col := 0.0, -1, -1
	for i := range n {
		for j := range i + 1 {
			difference := math.Abs(m.At(i, j) - m.At(j, i))
			if m.Imag != nil {
				difference = math.Hypot(difference, m.Imag.At(i, j)+m.Imag.At(j, i))
			}
			if difference == 0 && (!m.IsRounded() || m.Entry(i, j).Cmp(m.Entry(j, i)) == 0) {
				continue
			}
			if relative := difference / roots[i] / roots[j]; !(relative <= worst) || row < 0 {
				worst, row, col = relative, i, j
			}
		}
	}
	if row < 0 {
		return "", true
	}
	return m.describePair(row, col), worst <= 8*float64(n)*m.StoredEpsilon()
}

func (m Matrix) describePair(i, j int) string {
	entry := func(i, j int) any {
		if m.Imag == nil {
			return m.At(i, j)
		}
		return m.Complex(i, j)
	}
	switch {
	case i == j:
		return fmt.Sprintf("entry (%d, %[1]d) is %v, which is not real", i+1, entry(i, i))
	case m.Complex(i, j) == cmplx.Conj(m.Complex(j, i)):
		return fmt.Sprintf("entries (%d, %d) and (%[2]d, %[1]d) differ beyond float64's digits", i+1, j+1)
	}
	return fmt.Sprintf("entry (%d, %d) is %v but entry (%[2]d, %[1]d) is %[4]v", i+1, j+1, entry(i, j), entry(j, i))
}

// StoredEpsilon is that of the matrix's format, or float32's if the entries evidently
// were rounded to that: all are float32 numbers, and most of those that are not zero use
// its last bits.
func (m Matrix) StoredEpsilon() float64 {
	const lastBits = 0x1f
	nonzero, full := 0, 0
	for _, row := range machine.Rows(m.Dense, m.Imag) {
		if !machine.Float32.Holds(row) {
			return m.Format.Epsilon()
		}
		for _, x := range row {
			if x != 0 {
				nonzero++
				full += int(min(math.Float32bits(float32(x))&lastBits, 1))
			}
		}
	}
	if 2*full > nonzero {
		return max(machine.Float32.Epsilon(), m.Format.Epsilon())
	}
	return m.Format.Epsilon()
}

// Blocks returns the real form that has the block [[x, −y], [y, x]] for each entry x + iy
// or, with a width of 1, only the first column of that. Unlike [Matrix.Embedded], it keeps
// a triangular matrix triangular.
func (m Matrix) Blocks(width int) *mat.Dense {
	rows, cols := m.Dims()
	z := mat.NewDense(2*rows, width*cols, nil)
	z.Apply(func(i, j int, _ float64) float64 {
		x := m.Complex(i/2, j/width)
		return [2][2]float64{{real(x), -imag(x)}, {imag(x), real(x)}}[i%2][j%width]
	}, z)
	return z
}

// FromBlocks undoes [Matrix.Blocks].
func FromBlocks(z *mat.Dense, width int) Matrix {
	rows, cols := z.Dims()
	return Build(rows/2, cols/width, true, func(i, j int) complex128 {
		return complex(z.At(2*i, width*j), z.At(2*i+1, width*j))
	})
}

// Stacked returns the real parts above the imaginary parts, which may be missing. It is
// what [Matrix.Embedded] multiplies.
func (m Matrix) Stacked() Matrix {
	rows, cols := m.Dims()
	z := Matrix{Dense: mat.NewDense(2*rows, cols, nil), UseExact: m.UseExact, Format: m.Format}
	z.Apply(func(i, j int, _ float64) float64 {
		if i < rows {
			return m.At(i, j)
		}
		return imag(m.Complex(i-rows, j))
	}, z.Dense)
	z.Exact = slices.Clone(m.Exact)
	for k := range m.Exact {
		z.Exact = append(z.Exact, new(big.Rat).SetFloat64(z.At(rows+k/cols, k%cols)))
	}
	return z
}

// Unstacked undoes [Matrix.Stacked], without copying.
func Unstacked(z *mat.Dense) Matrix {
	rows, cols := z.Dims()
	return Matrix{Dense: z.Slice(0, rows/2, 0, cols).(*mat.Dense), Imag: z.Slice(rows/2, rows, 0, cols).(*mat.Dense)}
}

// RealForm is Source for [Matrix.Embedded]. A real m gets that form too, if isComplex.
func (m Matrix) RealForm(isComplex bool) (linalg.Source, error) {
	numerators, denominator, err := m.Numerators()
	if err != nil {
		return linalg.Source{}, err
	}
	if isComplex {
		numerators = numerators.WithIm()
	}
	return linalg.RationalSource(numerators.RealForm(), denominator), nil
}
