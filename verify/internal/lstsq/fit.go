package lstsq

// A result's errors in units that do not depend on the scale of any column: each column
// of A, with its row of the ridge, and y have the norm 1. All of this is estimated.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// fit is one target of a result. Its lists have an entry for each column of A.
type fit struct {
	// norms and targetNorm are the units.
	norms      []precision.Bound
	targetNorm precision.Bound
	// own is â, errors is â − a, and gradient is Aᵀ(y − Aâ) − ρâ.
	own, errors, gradient []float64
	// residual is ‖y − Aâ‖, least ‖y − Aa‖, and terms the size of the terms summed in them.
	residual, least, terms float64
	// spreads are the roots of the diagonal of (AᵀA)⁺, and their sum is the condition
	// number. With a ridge they are nil, and it is 1.
	spreads   []float64
	condition float64
	// epsilon is that of the result's format.
	epsilon float64
}

// newFits is nil if they cannot be worked out.
func (r *Reference) newFits(ctx context.Context, m *Measurement, epsilon float64) (fits []*fit) {
	const bits = audit.ErrorBits
	system, err := r.plainSystem(ctx)
	if err != nil {
		return nil
	}
	prec, ridge := r.prec(), precision.Ball{}
	if r.HasRidge() {
		ridge = precision.FromRat(r.Ridge, prec)
	}
	norms := system.ColumnNorms()
	for i, norm := range norms {
		if i >= r.spared() {
			norms[i] = norm.Mul(norm).Add(ridge.MaxAbs()).Sqrt()
		}
		if norms[i].IsZero() {
			norms[i] = precision.Pow2(0)
		}
	}
	for t := range r.Coef {
		coef, err := r.exactCoef(m, t)
		f := &fit{norms: norms, targetNorm: r.targetNorm(ctx, t).High, condition: 1, terms: 1, epsilon: epsilon}
		if err != nil || f.targetNorm.IsZero() {
			return nil
		}
		residual := system.Residual(ctx, t, coef, prec)
		squares := residual.Squares
		for i, j := range r.active {
			own := coef.Numerators.At(i, 0).Div(precision.FromInt(coef.Denominator, 0), prec)
			gradient := residual.Gradient(i, prec)
			if i >= r.spared() {
				gradient = gradient.Sub(ridge.Mul(own, prec), bits)
				squares = squares.Add(ridge.Mul(own.Square(bits), bits), bits)
			}
			unit := norms[i].Div(f.targetNorm)
			f.own = append(f.own, times(own, unit))
			f.errors = append(f.errors, times(own.Sub(r.Coef[t][j], bits), unit))
			f.gradient = append(f.gradient, times(gradient, precision.Pow2(0).Div(norms[i].Mul(f.targetNorm))))
			f.terms += math.Abs(f.own[i])
			if r.spread.diagonal != nil {
				f.spreads = append(f.spreads, r.spread.diagonal[j].MaxAbs().Sqrt().Mul(norms[i]).Float64())
			}
		}
		f.residual = squares.MaxAbs().Sqrt().Div(f.targetNorm).Float64()
		f.least = r.MeanSquares[t].MaxAbs().Mul(precision.BoundOf(float64(r.totals.Rows))).Sqrt().Div(f.targetNorm).Float64()
		f.condition = max(1, floats.Sum(f.spreads))
		fits = append(fits, f)
	}
	return fits
}

// times is x·unit in float64.
func times(x precision.Ball, unit precision.Bound) float64 {
	return x.Mul(precision.NewBall(unit.Big(), precision.Bound{}), audit.ErrorBits).Float64()
}

// longest returns the column of the largest norm, and that over the smallest.
func (f *fit) longest() (column int, ratio float64) {
	least := f.norms[0]
	for i, norm := range f.norms {
		least = least.Min(norm)
		if f.norms[column].Less(norm) {
			column = i
		}
	}
	return column, f.norms[column].Div(least).Float64()
}

// moved is ‖A(â − a)‖.
func (f *fit) moved() float64 { return math.Sqrt(math.Abs(floats.Dot(f.errors, f.gradient))) }

// backwardBound is about the least of what it takes to make â exact by changing A so that
// the residual vanishes, so that it is orthogonal to the columns, or so that Aâ is Aa.
func (f *fit) backwardBound() float64 {
	column, _ := f.longest()
	size := 1.0
	for i, norm := range f.norms {
		size = math.Hypot(size, f.own[i]/norm.Div(f.norms[column]).Float64())
	}
	if f.residual == 0 {
		return 0
	}
	return min(f.residual/size, f.plainGradient()/f.residual, f.moved()/size)
}

// isDense reports whether most coefficients share in the error, as rounding and iterations
// make them. One that was spoiled stands alone, among others that are right to rounding.
func (f *fit) isDense() bool {
	const apart, aboveRounding = 1e4, 1e3
	sizes := make([]float64, len(f.errors))
	for i, x := range f.errors {
		sizes[i] = math.Abs(x)
	}
	slices.Sort(sizes)
	median, rounding := sizes[(len(sizes)-1)/2], f.epsilon*f.condition*(f.terms+f.condition*f.least)
	return median*apart >= sizes[len(sizes)-1] || f.spreads != nil && median > aboveRounding*rounding
}

// isEven reports whether all coefficients have about the same relative error, as noise that
// is added afterwards gives them.
func (f *fit) isEven() bool {
	const apart = 30
	relative := make([]float64, len(f.errors))
	for i, x := range f.errors {
		relative[i] = math.Abs(x / f.own[i])
	}
	slices.Sort(relative)
	_, ratio := f.longest()
	return ratio >= badScaling && relative[len(relative)/4]*apart >= relative[len(relative)-1]
}

// isRescaled reports whether the error is just a common factor.
func (f *fit) isRescaled() bool {
	const parallel = 1 - 1e-8
	return math.Abs(cosine(f.errors, f.own)) > parallel
}

func cosine(x, y []float64) float64 { return floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2) }

// plainGradient is ‖Aᵀ(y − Aâ)‖ with the columns as they are, over ‖y‖ and the longest column.
func (f *fit) plainGradient() (size float64) {
	column, _ := f.longest()
	for i, norm := range f.norms {
		size = math.Hypot(size, f.gradient[i]*norm.Div(f.norms[column]).Float64())
	}
	return size
}

// within reports whether each coefficient's error is at most so many times its spread.
func (f *fit) within(size float64) bool {
	for i, spread := range f.spreads {
		if !(math.Abs(f.errors[i]) <= size*spread) {
			return false
		}
	}
	return f.spreads != nil
}

// statisticAllowance is how far some kind of algorithm may move (AᵀA)⁺, the residual's
// norm and the fitted values: the first two relatively, the last against ‖y‖, all in ε.
type statisticAllowance struct{ inverse, residual, fitted float64 }

func (f *fit) soundStatistics() statisticAllowance {
	return statisticAllowance{f.condition, f.terms / f.least, f.terms + f.condition*f.least}
}

func (f *fit) gramStatistics() statisticAllowance {
	sound := f.soundStatistics()
	return statisticAllowance{sound.inverse * sound.inverse, sound.residual * sound.residual, f.condition * f.terms}
}

// worstStatistic names the one whose error is largest beside its allowance, and returns that ratio.
func (r *Reference) worstStatistic(m *Measurement, f machine.Format, kind func(*fit) statisticAllowance) (name string, excess float64) {
	// The SVD of badly scaled columns may lose by their plain condition number, but so
	// seldom much that it is only allowed to up to this error.
	const mostBySVD = 1e-7
	for _, x := range m.statistics {
		fit, s := m.fits[x.target], r.Statistics[x.target]
		allowed := kind(fit)
		allowed.inverse = max(allowed.inverse, min(r.condition(), mostBySVD/f.Epsilon()))
		// The residual of â itself is longer than the least one.
		allowed.residual += (fit.residual - fit.least) / fit.least / f.Epsilon()
		size := allowed.inverse + allowed.residual
		switch x.array {
		case ArrayTValues:
			size += m.Coef[x.target*len(r.names)+x.coefficient].Error.High.Float64() / f.Epsilon()
			size += fit.terms * fit.condition * r.Statistics[x.target].StdErr[x.coefficient].MaxAbs().
				Div(r.Coef[x.target][x.coefficient].MinAbs()).Float64() / fit.least
		case ArraySigma:
			size = allowed.residual
		case ArrayRSquared:
			share := 1 - s.RSquared.Float64()
			spread := fit.targetNorm.Div(s.total.MinAbs().Sqrt()).Float64()
			size = (1 + spread*(allowed.fitted+1) + share*min(allowed.residual, 1/f.Epsilon())) / math.Abs(1-share)
		case ArrayFitted:
			size = (allowed.fitted + fit.moved()/f.Epsilon()) / math.Sqrt(math.Abs(1-fit.least*fit.least))
		}
		if ratio := x.Size.Low.Float64() / f.Epsilon() / size; ratio > excess || x.Size.Low.IsInf() && fit.least > 0 {
			name, excess = x.Name, ratio
		}
	}
	return name, excess
}

// inModes returns the components of the result's errors and of the result itself along
// the modes of on, as sums of squares over the targets and in units of ‖y‖/σ₁. The errors
// are those from on's solution.
func (r *Reference) inModes(ctx context.Context, on *Reference, m *Measurement) (errors, own []float64) {
	errors, own = make([]float64, on.Modes.Rank()), make([]float64, on.Modes.Rank())
	solved, modes := on.solved(), on.fineModes(ctx)
	for t, fit := range m.fits {
		values := m.Coef[t*len(r.names):]
		rows := linalg.FromBalls(2, len(solved), modes.Precision(), func(k, i int) precision.Ball {
			v := values[solved[i]]
			switch {
			case !v.Given && k == 0:
				return precision.Ball{}
			case !v.Given:
				return on.Coef[t][0]
			case k == 0:
				return v.Value.Sub(on.Coef[t][solved[i]], on.prec())
			}
			return v.Value
		})
		unit := on.Modes.Lambdas[0].MaxAbs().Sqrt().Div(fit.targetNorm)
		for k, coordinates := range modes.Coordinates(ctx, rows) {
			for i, c := range coordinates {
				[][]float64{errors, own}[k][i] += times(c, unit) * times(c, unit)
			}
		}
	}
	return errors, own
}
