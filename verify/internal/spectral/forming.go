package spectral

// What rounding does before the factorisation. Centring takes off most of the norm of
// some matrices, and none of the rounding errors of their entries. No algorithm is at
// fault for those, so a verdict excuses them. These are estimates.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// forming has the sizes that rounding errors scale with. They are 0 where nothing is formed.
type forming struct {
	// uncentered is the Frobenius norm of the scaled data, or of the kernel matrix,
	// before centring.
	uncentered float64
	// reach is the largest γ‖x‖² of a point.
	reach float64
}

func (q Question) forming() forming {
	if s := q.Data.Sparse; s != nil && q.Center {
		return forming{uncentered: floats.Norm(s.Values, 2)}
	}
	if q.Audit != KernelPCA && !q.Center && !q.Standardize {
		return forming{}
	}
	if q.Data.Sums != nil {
		return q.summedForming()
	}
	x := q.Entries().Dense
	if q.Audit == KernelPCA {
		var f forming
		q.Center = false
		f.uncentered = mat.Norm(q.formKernel(context.Background(), machine.Float64, x, false), 2)
		if q.Kernel.Gamma != nil {
			gamma, _ := q.Kernel.Gamma.Float64()
			for _, row := range machine.Rows(x) {
				f.reach = max(f.reach, gamma*floats.Dot(row, row))
			}
		}
		return f
	}
	q.Center = false
	return forming{uncentered: mat.Norm(q.prepare(machine.Float64, x), 2)}
}

// excuses are errors over ‖A‖.
type excuses struct {
	// entries is what rounding each entry leaves.
	entries float64
	// means is what the errors of the column means leave: a matrix with equal rows,
	// which is orthogonal to the centred columns. Only left vectors feel it in full.
	means float64
}

// workingEpsilon is that of the arithmetic behind an answer in a format.
func workingEpsilon(f machine.Format) float64 {
	if f.PrintedDigits() > 0 {
		return min(f.Epsilon(), machine.Float64.Epsilon())
	}
	return f.Epsilon()
}

func (r *Reference) excuses(f machine.Format) excuses {
	// A sum of n terms in one order is off by a fraction of √n·ε, and each other step by ε/2.
	const steps = 4
	sums := steps + math.Sqrt(float64(r.samples()))
	unit := workingEpsilon(f) * r.overNorm(r.formed().uncentered)
	e := excuses{entries: r.relative(precision.BoundOf(f.Smallest()))}
	switch {
	case r.Audit != KernelPCA:
		e.entries += steps * unit
		e.means = sums * unit
	case r.Kernel.Name != kernel.Linear: // which can be formed from centred points
		e.entries += unit * (2*sums + float64(steps*r.Kernel.Degree) + r.pointSensitivity(f))
	case r.roundsInput(f):
		e.entries += steps * workingEpsilon(f) * math.Sqrt(r.overNorm(r.formed().uncentered))
	}
	return e
}

// overNorm returns a size over ‖A‖, and 0 for one that overflowed.
func (r *Reference) overNorm(size float64) float64 {
	if !machine.IsFinite(size) {
		return 0
	}
	return r.relative(precision.BoundOf(size))
}

// pointSensitivity is how many ε an entry of the kernel matrix moves by, for the
// rounding errors in its points that cannot be avoided.
func (r *Reference) pointSensitivity(f machine.Format) float64 {
	if r.Kernel.Stationary() && r.roundsInput(f) {
		return 2 * math.Sqrt(r.formed().reach)
	}
	return 0
}

// roundsInput reports whether arithmetic in a format has to round the input first.
func (q Question) roundsInput(f machine.Format) bool {
	changes := func(row []float64) bool { return !f.Holds(row) }
	return q.Data.IsRounded() || slices.ContainsFunc(machine.Rows(q.Data.Dense), changes)
}

// value is what is excused of the error of a value of the given size.
func (e excuses) value(size float64) float64 {
	if e.means >= size {
		return e.entries + e.means
	}
	return e.entries + e.means*e.means/size
}

func (e excuses) defect(d truth.Defect) float64 {
	switch {
	case d.Kind == truth.Orthogonality:
		return 0
	case d.Kind == truth.GramResidual && d.Side == truth.Right:
		return e.value(1)
	}
	return e.entries + e.means
}
