package verify

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// KernelPCA audits the eigendecomposition of the doubly centred kernel matrix of
// the rows of a, which the reference builds from the data and never from a
// rounded matrix. The route "gram" does as scikit-learn does. For the RBF kernel
// "gram-differences" also runs, which forms distances from differences.
func KernelPCA(ctx context.Context, a mat.Matrix, o SpectrumOptions) (*Spectrum, error) {
	data, found, err := prepareSpectrum("kpca", a, &o)
	if err != nil {
		return nil, err
	}
	rows, cols := data.Dims()
	if rows < 2 {
		return nil, errors.New("there is only one sample, and kernel PCA needs two or more; rows are samples")
	}
	k := kernelProblem{center: !o.NoCenter}
	if k.Kernel, found.Kernel, err = o.Kernel.resolve(cols, data.UseExact, 1); err != nil {
		return nil, err
	}
	found.Centered = k.center
	p := spectralProblem{
		data: data, symmetric: true, scores: true, source: k.source, guide: "gram",
		usual: []spectralRoute{k.route("gram", true)}, changes: k.changes,
		describe: func(found *Spectrum, t *truth.Decomposition) {
			found.Reference.Sigmas = enclosuresOf(rootsOf(t), o.workingDigits())
			if k.Name == kernel.RBF { // its matrix on distinct points is positive definite
				rank := rows - t.Source.MinZeros
				found.Reference.Rank = &rank
			}
		},
	}
	if k.Name == kernel.RBF {
		differences := k.route("gram-differences", false)
		differences.advice = "form distances from differences"
		p.usual, p.guide = append(p.usual, differences), differences.name
	}
	return p.run(ctx, o, found)
}

type kernelProblem struct {
	kernel.Kernel
	center bool
}

func (k kernelProblem) source(_ context.Context, d Data) (linalg.Source, error) {
	x, err := d.problem()
	if err != nil {
		return linalg.Source{}, err
	}
	n, _ := d.Dims()
	// centered returns the centred matrix times n², or else the matrix itself.
	centered := func(ctx context.Context, m *linalg.Matrix) *linalg.Matrix {
		if !k.center {
			return m
		}
		return exact.CenteredTimesRows(ctx, exact.CenteredTimesRows(ctx, m).T())
	}
	source := linalg.Source{Rows: n, Cols: n, MinZeros: k.structuralZeros(d), Semidefinite: k.Semidefinite()}
	scale := precision.FromInt64(1)
	if k.center {
		scale = precision.FromInt64(int64(n * n))
	}
	var finest struct { // evaluating the kernel is dear
		sync.Mutex
		matrix *linalg.Matrix
		bits   int
	}
	source.Enclose = func(ctx context.Context, bits int) *linalg.Matrix {
		if source.MinZeros == n {
			return linalg.FromFloats(mat.NewDense(n, n, nil), bits)
		}
		finest.Lock()
		defer finest.Unlock()
		if finest.bits < bits || finest.matrix.Radius().IsInf() {
			reciprocal := precision.FromInt64(1).Div(scale, uint(bits+8))
			finest.matrix = centered(ctx, k.Matrix(ctx, x, bits)).ScaleRows([]precision.Ball{reciprocal}, bits)
			finest.bits = bits
		}
		return finest.matrix
	}
	if k.Rational() {
		source.SameRank = func(ctx context.Context) *linalg.Matrix {
			if m, ok := k.Exact(ctx, x); ok {
				return centered(ctx, m.Numerators)
			}
			return nil
		}
	}
	if k.Name == kernel.ArcCos {
		source.SameRank = func(ctx context.Context) *linalg.Matrix { return k.arcCosFeatures(ctx, d) }
	}
	return source, nil
}

func (k kernelProblem) route(name string, expanded bool) spectralRoute {
	algorithm := "gonum's eigendecomposition (Dsyev) of the kernel matrix"
	if k.Name == kernel.RBF {
		algorithm += map[bool]string{true: ", distances as ‖x‖² − 2x·y + ‖y‖²", false: ", distances from differences"}[expanded]
	}
	return spectralRoute{name: name, algorithm: algorithm, run: func(ctx context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		formed := k.Floats(ctx, x, nil, kernel.Arithmetic{Float32: f == machine.Float32, Expanded: expanded})
		if k.center {
			formed = f.CenterKernel(formed)
		}
		d, err := f.Eigen(formed)
		if err == nil {
			d.Formed = formed
		}
		return d, err
	}}
}

// changes lists what may help with this kernel.
func (k kernelProblem) changes(found *Spectrum) (list []change) {
	other := func(advice, flags string, changed kernel.Kernel) {
		p := kernelProblem{changed, k.center}
		list = append(list, change{advice: advice, flags: flags, route: p.route("", false), source: p.source})
	}
	if k.Name == kernel.RBF || k.Name == kernel.Linear && k.center { // moving the points changes nothing
		list = append(list, change{advice: "centre the data first", route: centring(k.route("", true), false)})
	}
	switch {
	case k.Name == kernel.Linear:
		list = append(list, change{advice: "use the SVD of the data", route: spectralRoute{run: plainRoute(k.bySVD)}})
	case k.Name == kernel.RBF && found.Reference.Unresolved == 0 && found.Reference.Log10Condition < 8:
	case k.Name == kernel.RBF:
		steeper := k.Kernel
		steeper.Gamma = new(big.Rat).Mul(k.Gamma, big.NewRat(1024, 1))
		if gamma := nearestNumber(steeper.Gamma); gamma.Defined() {
			other("use a less flat kernel", fmt.Sprintf("--gamma %v", gamma), steeper)
		}
	case found.Reference.Definiteness == "indefinite":
		other("use the RBF kernel, which is never indefinite", "--kernel rbf", kernel.Kernel{Name: kernel.RBF, Gamma: k.Gamma})
	}
	return list
}

// bySVD finds the nonzero eigenvalues of the linear kernel as squared singular values.
func (k kernelProblem) bySVD(f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
	if k.center {
		x = f.Center(x)
	}
	if rows, cols := x.Dims(); cols < rows { // columns of zeros bring the null vectors
		padded := mat.NewDense(rows, rows, nil)
		padded.Copy(x)
		x = padded
	}
	d, err := f.SVD(x)
	if err != nil {
		return nil, err
	}
	squares := mat.NewDense(1, len(d.Values), d.Values)
	squares.MulElem(squares, squares)
	if squares = f.Round(squares); !machine.Finite(squares) {
		return nil, errors.New("a value overflows")
	}
	return &machine.Decomposition{Values: squares.RawRowView(0), Right: d.Left}, nil
}

var kpcaInfo = AuditInfo{
	Name: "kpca", Summary: "kernel principal components",
	Routes: []RouteInfo{
		{Name: "gram", Summary: "form and centre the kernel matrix as scikit-learn does, then its eigendecomposition"},
		{Name: "gram-differences", Summary: "rbf only: the same with distances from differences, not as ‖x‖² − 2x·y + ‖y‖²"},
	},
	Arrays: eigenArrays,
}
