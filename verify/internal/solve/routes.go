package solve

// The algorithms that are audited. A complex system is solved in its real form, which has
// the block [[x, −y], [y, x]] for each entry x + iy.

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// The routes that other code names.
const (
	luRoute       = "lu"
	choleskyRoute = "cholesky"
	qrRoute       = "qr"
	refinedRoute  = "refined"
	scaledRoute   = "scaled"
)

// floatSystem is the real system that the routes solve.
type floatSystem struct {
	*System
	a, b *mat.Dense
	// block is 2 for a complex system, and else 1.
	block int
	// lu and cholesky factor a, once in each format.
	lu       func(machine.Format) (*machine.LU, error)
	cholesky func(machine.Format) (*mat.Dense, error)
}

func oncePerFormat[T any](a *mat.Dense, factor func(machine.Format, *mat.Dense) (T, error)) func(machine.Format) (T,
	error) {
	in := map[machine.Format]func() (T, error){}
	for _, f := range []machine.Format{machine.Float64, machine.Float32} {
		in[f] = sync.OnceValues(func() (T, error) { return factor(f, a) })
	}
	return func(f machine.Format) (T, error) { return in[f]() }
}

func (s *System) floatSystem() *floatSystem {
	fs := &floatSystem{System: s, block: 1}
	if s.isComplex {
		fs.block = 2
	}
	fs.a = fs.realForm(s.a)
	if s.jitter() != 0 {
		fs.a = mat.DenseCopyOf(fs.a)
		for i := range s.n * fs.block {
			fs.a.Set(i, i, fs.a.At(i, i)+s.jitter())
		}
	}
	b := s.B
	if !s.hasB() {
		b = input.Matrix{Dense: machine.Identity(s.n)}
	}
	fs.b = fs.columnsOf(b)
	fs.lu, fs.cholesky = oncePerFormat(fs.a, machine.Format.LU), oncePerFormat(fs.a, machine.Format.Cholesky)
	return fs
}

// realForm returns the blocks of m, and columnsOf their first columns.
func (s *floatSystem) realForm(m input.Matrix) *mat.Dense  { return s.blocks(m, s.block) }
func (s *floatSystem) columnsOf(m input.Matrix) *mat.Dense { return s.blocks(m, 1) }

func (s *floatSystem) blocks(m input.Matrix, width int) *mat.Dense {
	if !s.isComplex {
		return m.Dense
	}
	return m.Blocks(width)
}

// fromBlocks undoes blocks.
func (s *floatSystem) fromBlocks(z *mat.Dense, width int) input.Matrix {
	if !s.isComplex {
		return input.Matrix{Dense: z}
	}
	return input.FromBlocks(z, width)
}

// method is a route's algorithm.
type method func(*floatSystem, machine.Format) (arrays.Answer, error)

func (s *System) run(m method) func(context.Context, machine.Format) (arrays.Answer, error) {
	return func(_ context.Context, f machine.Format) (arrays.Answer, error) {
		fs := s.rounded()
		if err := cmp.Or(f.CheckFinite(f.Round(fs.a), "the matrix"),
			f.CheckFinite(f.Round(fs.b), "a right-hand side")); err != nil {
			return nil, err
		}
		answer, err := m(fs, f)
		if err != nil {
			return nil, err
		}
		return arrays.Finite(answer)
	}
}

func (s *System) routes() []arrays.Route {
	route := func(name, algorithm string, m method, usual bool, loss audit.Loss) arrays.Route {
		if s.isComplex {
			algorithm += ", on the real form of twice the size"
		}
		return arrays.Route{Name: name, Algorithm: audit.Described(algorithm), Run: s.run(m), OnRequest: !usual, Loss: loss}
	}
	var stable, multiplied audit.Loss
	if s.hasB() {
		multiplied = multipliedLoss
	}
	routes := []arrays.Route{
		route(luRoute, "LU with partial pivoting, as np.linalg.solve and inv", (*floatSystem).byLU, true, stable),
		route(choleskyRoute, "Cholesky, on the lower triangle", (*floatSystem).byCholesky, s.hermitian, stable),
		route(qrRoute, "Householder QR", (*floatSystem).byQR, true, stable),
		route("inverse", "multiplying by the inverse from LU", (*floatSystem).byInverse, s.hasB(), multiplied),
		route(refinedRoute, "LU and one step of refinement in the same precision", (*floatSystem).byRefining, false, stable),
		route(scaledRoute, "LU after scaling the rows and columns", (*floatSystem).byScaling, false, stable),
		route("no-pivoting", "elimination with no pivoting", (*floatSystem).byNoPivoting, false,
			audit.Loss{Cause: audit.Solver, Why: "it looks like elimination with no pivoting"}),
		route("normal", "the normal equations AᵀAx = Aᵀb", (*floatSystem).byNormalEquations, false,
			audit.Loss{Cause: audit.Gram, Why: "it looks like it went through AᵀA, which squares the condition number"}),
	}
	if s.Cholesky { // the gates judge the first route
		routes[0], routes[1] = routes[1], routes[0]
	}
	return routes
}

// answer has a solution, and the determinant from the diagonal of a triangular factor
// that appears so many times. The real form does not show a complex one's sign.
func (s *floatSystem) answer(f machine.Format, x, factor *mat.Dense, times, sign float64) arrays.Answer {
	a := arrays.Answer{s.solution(): s.fromBlocks(x, 1)}
	if factor == nil {
		return a
	}
	var sum float64
	for i := range s.n * s.block {
		sum = f.Nearest(sum + f.Nearest(math.Log(math.Abs(factor.At(i, i)))))
		sign *= math.Copysign(1, factor.At(i, i))
	}
	a[LogDet] = arrays.Scalar(sum * times / float64(s.block))
	if !s.isComplex {
		a[Sign] = arrays.Scalar(sign)
	}
	return a
}

func signOfSwaps(lu *machine.LU) float64 {
	sign := 1.0
	for i, other := range lu.Pivots {
		if other != i {
			sign = -sign
		}
	}
	return sign
}

func (s *floatSystem) byLU(f machine.Format) (arrays.Answer, error) {
	lu, err := s.lu(f)
	if err != nil {
		return nil, err
	}
	return s.answer(f, lu.Solve(s.b), lu.Packed, 1, signOfSwaps(lu)), nil
}

func (s *floatSystem) byCholesky(f machine.Format) (arrays.Answer, error) {
	if !s.hermitian {
		return nil, errors.New("the matrix is not " + s.symmetry())
	}
	l, err := s.cholesky(f)
	if err != nil {
		return nil, err
	}
	a := s.answer(f, f.SolveCholesky(l, s.b), l, 2, 1)
	switch {
	case s.Upper:
		a[Factor] = s.fromBlocks(l, s.block).Transposed().Conjugated()
	case s.Cholesky:
		a[Factor] = s.fromBlocks(l, s.block)
	}
	return a, nil
}

func (s *floatSystem) byQR(f machine.Format) (arrays.Answer, error) {
	x, _, err := f.LeastSquares(s.a, s.b)
	if err != nil {
		return nil, err
	}
	return s.answer(f, x, nil, 0, 0), nil
}

func (s *floatSystem) byInverse(f machine.Format) (arrays.Answer, error) {
	lu, err := s.lu(f)
	if err != nil {
		return nil, err
	}
	return s.answer(f, f.Mul(lu.Inverse(), s.b), nil, 0, 0), nil
}

// byLeftInverse multiplies by an inverse whose left residual is the small one, as LAPACK's getri.
func (s *floatSystem) byLeftInverse(f machine.Format) (arrays.Answer, error) {
	lu, err := f.LU(mat.DenseCopyOf(s.a.T()))
	if err != nil {
		return nil, err
	}
	return s.answer(f, f.Mul(lu.Inverse().T(), s.b), nil, 0, 0), nil
}

func (s *floatSystem) byRefining(f machine.Format) (arrays.Answer, error) {
	lu, err := s.lu(f)
	if err != nil {
		return nil, err
	}
	x := lu.Solve(s.b)
	var residual mat.Dense
	residual.Sub(f.Round(s.b), f.Mul(s.a, x))
	x.Add(x, lu.Solve(f.Round(&residual)))
	return s.answer(f, f.Round(x), lu.Packed, 1, signOfSwaps(lu)), nil
}

// byScaling divides the rows and then the columns by their largest entries, to the
// nearest power of two, as LAPACK's geequb.
func (s *floatSystem) byScaling(f machine.Format) (arrays.Answer, error) {
	a, b := mat.DenseCopyOf(s.a), mat.DenseCopyOf(s.b)
	var total int
	exps := func(m mat.Matrix) []int {
		list := make([]int, s.n*s.block)
		for i := range list {
			_, list[i] = math.Frexp(floats.Norm(mat.Row(nil, i, m), math.Inf(1)))
			total += list[i]
		}
		return list
	}
	divideRows := func(m *mat.Dense, by []int) {
		m.Apply(func(i, _ int, x float64) float64 { return math.Ldexp(x, -by[i]) }, m)
	}
	rows := exps(a)
	divideRows(a, rows)
	divideRows(b, rows)
	cols := exps(a.T())
	a.Apply(func(_, j int, x float64) float64 { return math.Ldexp(x, -cols[j]) }, a)
	lu, err := f.LU(a)
	if err != nil {
		return nil, err
	}
	x := lu.Solve(b)
	divideRows(x, cols)
	answer := s.answer(f, f.Round(x), lu.Packed, 1, signOfSwaps(lu))
	answer[LogDet] = arrays.Scalar(f.Nearest(answer[LogDet].At(0, 0) + float64(total)*math.Ln2/float64(s.block)))
	return answer, nil
}

func (s *floatSystem) byNoPivoting(f machine.Format) (arrays.Answer, error) {
	packed := mat.DenseCopyOf(f.Round(s.a))
	side := s.n * s.block
	for k := range side {
		top := packed.RawRowView(k)
		if top[k] == 0 {
			return nil, errors.New("a pivot is exactly zero")
		}
		for i := k + 1; i < side; i++ {
			row := packed.RawRowView(i)
			row[k] = f.Nearest(row[k] / top[k])
			for j := k + 1; j < side; j++ {
				row[j] = f.Nearest(row[j] - f.Nearest(row[k]*top[j]))
			}
		}
	}
	x := f.SolveTriangular(machine.Triangle{Matrix: packed, Uplo: blas.Lower, Diag: blas.Unit}, blas.NoTrans, s.b)
	x = f.SolveTriangular(machine.Triangle{Matrix: packed, Uplo: blas.Upper, Diag: blas.NonUnit}, blas.NoTrans, x)
	return s.answer(f, x, packed, 1, 1), nil
}

func (s *floatSystem) byNormalEquations(f machine.Format) (arrays.Answer, error) {
	lu, err := f.LU(f.Syrk(s.a))
	if err != nil {
		return nil, err
	}
	return s.answer(f, lu.Solve(f.Mul(s.a.T(), s.b)), nil, 0, 0), nil
}
