package spectral

// What complex matrices and pencils share: each is proved through a real, ordinary problem.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// General reports whether the matrix is complex, or is part of a pencil.
func (q Question) General() bool { return q.Complex() || q.HasMass() }

// checkGeneral checks all but that a mass matrix is positive definite, which takes a proof.
func (q Question) checkGeneral() (warnings []string, err error) {
	if q.Center || q.Standardize {
		return nil, errors.New("a complex matrix cannot be centred or scaled here; do that before saving it")
	}
	if q.Audit != Eig {
		return nil, nil
	}
	warnings, err = q.checkSymmetry()
	if err != nil || !q.HasMass() {
		return warnings, err
	}
	if rows, cols := q.Mass.Dims(); rows != q.Count() || cols != rows {
		return nil, fmt.Errorf("the mass matrix is %d×%d, but must be %d×%[3]d like the matrix", rows, cols, q.Count())
	}
	more, err := q.checkHermitian("the mass matrix", q.Mass)
	return append(warnings, more...), err
}

// checkHermitian accepts the asymmetry that forming the entries can leave.
func (q Question) checkHermitian(name string, m input.Matrix) (warnings []string, err error) {
	symmetric := "symmetric"
	if m.Imag != nil {
		symmetric = "Hermitian"
	}
	where, withinRounding := m.Asymmetry()
	switch {
	case where == "":
		return nil, nil
	case q.Triangle != "":
		return []string{fmt.Sprintf("only the %s triangle of %s was read; the other differs: %s", q.Triangle, name,
			where)}, nil
	case withinRounding:
		const says = "%s is %s only to rounding (%s); the lower triangle was read, and --uplo chooses"
		return []string{fmt.Sprintf(says, name, symmetric, where)}, nil
	}
	return nil, fmt.Errorf("%s is not %s: %s. Such an eigenproblem is not supported; svd takes any matrix", name,
		symmetric, where)
}

// reduction is the proof of the real, ordinary problem. pencil is nil without a mass matrix.
type reduction struct {
	*truth.Decomposition
	pencil *pencil
}

func (q Question) reduce(ctx context.Context, o linalg.Options) (r reduction, err error) {
	var source linalg.Source
	if q.HasMass() {
		if r.pencil, err = q.newPencil(ctx, o); err != nil {
			return r, err
		}
		source = r.pencil.reduced()
	} else if source, err = q.Entries().RealForm(true); err != nil {
		return r, err
	}
	r.Decomposition, err = truth.Prove(ctx, source, q.Symmetric(), o)
	return r, err
}

func (q Question) proveGeneral(ctx context.Context, job *Job) (audit.Reference[*Answer, *Measurement], error) {
	o := q.proofOptions(ctx, job)
	if guide := o.Guess; q.HasMass() { // its vectors are not those of C
		o.Guess = nil
	} else if guide != nil {
		o.Guess = func() mat.Matrix {
			if vectors, _ := guide().(*mat.Dense); vectors != nil {
				return paired(truth.Vectors{Dense: vectors}).Dense
			}
			return nil
		}
	}
	reduced, err := q.reduce(ctx, o)
	if err != nil {
		return nil, err
	}
	var t Truth = reduced.Decomposition
	if q.HasMass() {
		if t, err = reduced.pencil.truth(ctx, t, job.Working); err != nil {
			return nil, err
		}
	}
	if q.Complex() {
		t = &complexTruth{t, halve(t.Proved())}
	}
	return NewReference(q, t, job.Settings), nil
}

// explainGeneral adds to what a verdict may say of the result that was given.
func (r *Reference) explainGeneral(ctx context.Context, given *Answer, m *Measurement, e *audit.Evidence) {
	const illConditioned = 100
	if r.Complex() && e.Unstable() {
		e.Flaw = cmp.Or(r.conjugated(ctx, given, m), e.Flaw)
	}
	p := r.pencilTruth()
	if p == nil {
		return
	}
	if condition := p.condition.Float64(); condition > illConditioned {
		e.Sensitivity = "the mass matrix has the condition number " + audit.Roughly(condition) + ", which magnifies rounding"
	}
	switch x := given.Vectors[truth.Right]; {
	case x.Dense == nil:
	case hasUnitVectors(x):
		e.Notes = append(e.Notes, "Its vectors have the length 1, so they were scaled to vᵀBv = 1 first.")
	case e.Unstable():
		e.Notes = append(e.Notes, "Lengths and dot products are those of the mass matrix, uᵀBv.")
	}
}

// generalAlgorithm decomposes matrices that are already in their format. The mass may be empty.
type generalAlgorithm func(ctx context.Context, f machine.Format, a, mass input.Matrix) (*machine.Decomposition, error)

func (q Question) generalRoutes() []audit.Route[*Answer] {
	route := func(name, words string, run generalAlgorithm) audit.Route[*Answer] {
		if q.HasMass() {
			words, run = "Cholesky of the mass matrix, as LAPACK's sygv, then "+words, byCholesky(run)
		}
		return audit.Route[*Answer]{Name: name, Algorithm: audit.Described(words), Run: q.onGeneralInput(run)}
	}
	if q.Audit == SVD {
		gram := route(routeGram, "the eigendecomposition of XᴴX, or of XXᴴ if that is smaller", complexGram)
		return []audit.Route[*Answer]{route(routeSVD, "reflections to a real bidiagonal matrix, and its SVD", complexSVD),
			gram}
	}
	if q.Complex() {
		return []audit.Route[*Answer]{route(routeEig, "reflections to a real tridiagonal matrix, and its eigenvalues",
			hermitianEigen)}
	}
	ofRealParts := func(run algorithm) generalAlgorithm {
		return func(ctx context.Context, f machine.Format, a, _ input.Matrix) (*machine.Decomposition, error) {
			return run(ctx, f, a.Dense)
		}
	}
	return []audit.Route[*Answer]{
		route(routeEig, "tridiagonalisation and QR iteration", ofRealParts(plain(machine.Format.Eigen))),
		onRequest(route(routeJacobi, "two-sided Jacobi", ofRealParts(interruptible(machine.Format.JacobiEigen)))),
	}
}

func (q Question) onGeneralInput(run generalAlgorithm) func(context.Context, machine.Format) (*Answer, error) {
	return func(ctx context.Context, f machine.Format) (*Answer, error) {
		matrices := []input.Matrix{q.Entries(), {}}
		if q.HasMass() {
			matrices[1] = q.massEntries()
		}
		for k, m := range matrices {
			if m.Dense == nil {
				continue
			}
			rows, cols := m.Dims()
			matrices[k] = input.Build(rows, cols, q.Complex(), func(i, j int) complex128 {
				return complex(f.Nearest(m.At(i, j)), f.Nearest(imag(m.Complex(i, j))))
			})
			if matrices[k].CheckFinite() != nil {
				return nil, fmt.Errorf("an entry overflows %s", f)
			}
		}
		d, err := run(ctx, f, matrices[0], matrices[1])
		if err != nil {
			return nil, err
		}
		return answerOf(d), nil
	}
}

func complexSVD(_ context.Context, f machine.Format, a, _ input.Matrix) (*machine.Decomposition, error) {
	return f.ComplexSVD(a.Dense, a.Imag)
}

func hermitianEigen(_ context.Context, f machine.Format, a, _ input.Matrix) (*machine.Decomposition, error) {
	return f.HermitianEigen(a.Dense, a.Imag)
}

// complexGram takes σ = √max(λ, 0) and u = Xv/σ, or Xv where σ is 0.
func complexGram(ctx context.Context, f machine.Format, a, _ input.Matrix) (*machine.Decomposition, error) {
	rows, cols := a.Dims()
	if rows < cols {
		a = a.Transposed().Conjugated()
	}
	form := a.Embedded()
	gram := input.Unstacked(f.Mul(form.T(), a.Stacked().Dense)).Triangle(false, true)
	d, err := hermitianEigen(ctx, f, gram, gram)
	if err != nil {
		return nil, err
	}
	d.Squares, d.Values = d.Values, nil
	for _, square := range d.Squares {
		d.Values = append(d.Values, f.Nearest(math.Sqrt(max(square, 0))))
	}
	d.Left = f.Mul(form, d.Right)
	d.Left.Apply(func(_, j int, x float64) float64 { return f.Nearest(x / cmp.Or(d.Values[j], 1)) }, d.Left)
	if rows < cols {
		d.Left, d.Right = d.Right, d.Left
	}
	return d, cmp.Or(f.CheckFinite(d.Left, "a vector"), f.CheckFinite(d.Right, "a vector"))
}

// byCholesky runs an algorithm on L⁻¹AL⁻ᴴ, and takes its vectors back.
func byCholesky(run generalAlgorithm) generalAlgorithm {
	return func(ctx context.Context, f machine.Format, a, mass input.Matrix) (*machine.Decomposition, error) {
		isComplex := a.Imag != nil
		realA, realMass := a.Dense, mass.Dense
		if isComplex {
			realA, realMass = a.Blocks(2), mass.Blocks(2)
		}
		l, err := f.Cholesky(realMass)
		if err != nil {
			return nil, errors.New("rounding makes the Cholesky factorisation of the mass matrix fail")
		}
		factor := machine.Triangle{Matrix: l, Uplo: blas.Lower, Diag: blas.NonUnit}
		reduced := input.Matrix{Dense: f.SolveTriangular(factor, blas.NoTrans,
			f.SolveTriangular(factor, blas.NoTrans, realA).T())}
		if isComplex {
			reduced = input.FromBlocks(reduced.Dense, 2)
		}
		d, err := run(ctx, f, reduced.Triangle(false, true), mass)
		if err != nil {
			return nil, err
		}
		back := func(y *mat.Dense) *mat.Dense { return f.SolveTriangular(factor, blas.Trans, y) }
		if isComplex {
			d.Right = input.FromBlocks(back(input.Unstacked(d.Right).Blocks(1)), 1).Stacked().Dense
		} else {
			d.Right = back(d.Right)
		}
		return d, f.CheckFinite(d.Right, "a vector")
	}
}
