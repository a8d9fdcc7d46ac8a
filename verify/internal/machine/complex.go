package machine

// Complex decompositions, as LAPACK does them: reflections make the matrix real and
// bidiagonal or tridiagonal, and the real algorithm does the rest. A complex vector is
// returned as its real parts above its imaginary parts.

import (
	"cmp"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
)

// complexRows is a complex matrix.
type complexRows [][]complex128

func newComplexRows(rows, cols int, entry func(i, j int) complex128) complexRows {
	a, entries := make(complexRows, rows), make([]complex128, rows*cols)
	for i := range a {
		a[i] = entries[i*cols:][:cols]
		for j := range cols {
			a[i][j] = entry(i, j)
		}
	}
	return a
}

// unitScaled returns (re + i·im)·2^−exp with entries of at most about 1, so that nothing
// overflows; or its conjugate transpose.
func unitScaled(re, im *mat.Dense, adjoint bool) (a complexRows, exp int) {
	_, exp = math.Frexp(max(mat.Max(re), -mat.Min(re), mat.Max(im), -mat.Min(im)))
	entry := func(i, j int) complex128 {
		return complex(math.Ldexp(re.At(i, j), -exp), math.Ldexp(im.At(i, j), -exp))
	}
	rows, cols := re.Dims()
	if adjoint {
		return newComplexRows(cols, rows, func(i, j int) complex128 { return cmplx.Conj(entry(j, i)) }), exp
	}
	return newComplexRows(rows, cols, entry), exp
}

// reflector is I − τ·v·vᴴ, on the coordinates from the first on.
type reflector struct {
	first int
	tau   complex128
	v     []complex128
}

// newReflector returns the H for which Hᴴx is the real β in its first place, and 0 in the
// others. It overwrites x.
func newReflector(first int, x []complex128) (h reflector, beta float64) {
	const negligible = 0x1p-1000 // beside entries of about 1, and too small to divide by
	beta = -math.Copysign(cblas128.Nrm2(cblas128.Vector{N: len(x), Inc: 1, Data: x}), real(x[0]))
	if math.Abs(beta) < negligible {
		return reflector{first, 0, x}, 0
	}
	tau := 1 - x[0]/complex(beta, 0)
	cmplxs.Scale(1/(x[0]-complex(beta, 0)), x)
	x[0] = 1
	return reflector{first, tau, x}, beta
}

// columnReflector is for column j of a, from row first on.
func (a complexRows) columnReflector(first, j int) (h reflector, beta float64) {
	x := make([]complex128, len(a)-first)
	for i := range x {
		x[i] = a[first+i][j]
	}
	return newReflector(first, x)
}

// adjoint returns Hᴴ.
func (h reflector) adjoint() reflector { return reflector{h.first, cmplx.Conj(h.tau), h.v} }

// fromLeft multiplies the columns of a, from one on, by H.
func (h reflector) fromLeft(a complexRows, from int) {
	sums := make([]complex128, len(a[0])-from)
	for i, v := range h.v {
		cmplxs.AddScaled(sums, cmplx.Conj(v), a[h.first+i][from:])
	}
	for i, v := range h.v {
		cmplxs.AddScaled(a[h.first+i][from:], -h.tau*v, sums)
	}
}

// fromRight multiplies the rows of a by H.
func (h reflector) fromRight(a complexRows) {
	conjugate := conjugated(h.v)
	for _, row := range a {
		cmplxs.AddScaled(row[h.first:], -h.tau*cmplxs.Dot(conjugate, row[h.first:]), conjugate)
	}
}

func conjugated(x []complex128) []complex128 {
	z := make([]complex128, len(x))
	for i := range x {
		z[i] = cmplx.Conj(x[i])
	}
	return z
}

// reflected returns the product of the reflectors with real vectors, which are first
// filled with zeros to the given length.
func reflected(reflectors []reflector, vectors *mat.Dense, length int) *mat.Dense {
	rows, cols := vectors.Dims()
	z := newComplexRows(length, cols, func(i, j int) complex128 {
		if i >= rows {
			return 0
		}
		return complex(vectors.At(i, j), 0)
	})
	for k := range reflectors {
		reflectors[len(reflectors)-1-k].fromLeft(z, 0)
	}
	stacked := mat.NewDense(2*length, cols, nil)
	for i, row := range z {
		cmplxs.Real(stacked.RawRowView(i), row)
		cmplxs.Imag(stacked.RawRowView(length+i), row)
	}
	return stacked
}

func (f Format) finishScaled(d *Decomposition, exp int) (*Decomposition, error) {
	for j, value := range d.Values {
		d.Values[j] = math.Ldexp(value, exp)
	}
	return f.finish(d)
}

// ComplexSVD is the SVD of re + i·im.
func (f Format) ComplexSVD(re, im *mat.Dense) (*Decomposition, error) {
	if err := cmp.Or(f.CheckFinite(re, "the matrix"), f.CheckFinite(im, "the matrix")); err != nil {
		return nil, err
	}
	rows, cols := re.Dims()
	a, exp := unitScaled(re, im, rows < cols)
	n := len(a[0])
	bidiagonal := mat.NewDense(n, n, nil)
	var left, right []reflector
	for k := range n {
		h, beta := a.columnReflector(k, k)
		h.adjoint().fromLeft(a, k)
		bidiagonal.Set(k, k, beta)
		left = append(left, h)
		if k+1 < n {
			h, beta = newReflector(k+1, conjugated(a[k][k+1:]))
			h.fromRight(a[k+1:])
			bidiagonal.Set(k, k+1, beta)
			right = append(right, h)
		}
	}
	d, err := Float64.SVD(bidiagonal)
	if err != nil {
		return nil, err
	}
	d.Left, d.Right = reflected(left, d.Left, len(a)), reflected(right, d.Right, n)
	if rows < cols {
		d.Left, d.Right = d.Right, d.Left
	}
	return f.finishScaled(d, exp)
}

// HermitianEigen is the eigendecomposition of a Hermitian re + i·im.
func (f Format) HermitianEigen(re, im *mat.Dense) (*Decomposition, error) {
	if err := cmp.Or(f.CheckFinite(re, "the matrix"), f.CheckFinite(im, "the matrix")); err != nil {
		return nil, err
	}
	a, exp := unitScaled(re, im, false)
	n := len(a)
	tridiagonal := mat.NewDense(n, n, nil)
	var reflectors []reflector
	for k := range n {
		tridiagonal.Set(k, k, real(a[k][k]))
		if k+1 < n {
			h, beta := a.columnReflector(k+1, k)
			h.adjoint().fromLeft(a, k+1)
			h.fromRight(a[k+1:])
			tridiagonal.Set(k, k+1, beta)
			tridiagonal.Set(k+1, k, beta)
			reflectors = append(reflectors, h)
		}
	}
	d, err := Float64.Eigen(tridiagonal)
	if err != nil {
		return nil, err
	}
	d.Right = reflected(reflectors, d.Right, n)
	return f.finishScaled(d, exp)
}
