package trajectory

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Sample is a design with a column for each of its targets.
type Sample struct {
	X Design
	Y exact.Matrix
}

// Targets counts the columns of Y.
func (s Sample) Targets() int {
	_, count := s.Y.Numerators.Dims()
	return count
}

// Target returns the sample with only target k.
func (s Sample) Target(k int) Sample {
	s.Y.Numerators = columnOf(s.Y.Numerators, k)
	return s
}

func columnOf(m *linalg.Matrix, j int) *linalg.Matrix { return span{j, j + 1}.colsOf(m) }

// MeanSquare encloses the mean of the targets' squares.
func (s Sample) MeanSquare(prec uint) precision.Ball {
	var sum precision.Ball
	for _, squares := range linalg.RowDots(s.Y.Numerators.T(), s.Y.Numerators.T()) {
		sum = sum.Add(squares, prec)
	}
	return s.perRow(sum, prec).Div(precision.FromInt64(int64(s.Targets())), prec)
}

// LargestTarget estimates the largest |yᵢ|.
func (s Sample) LargestTarget() precision.Bound {
	var size entrySize
	size.add(s.Y.Numerators)
	return size.largest.Mul(reciprocal(s.Y.Denominator, roughBits).MaxAbs())
}

// perRow turns a sum of squares of the targets' numerators into a mean square.
func (s Sample) perRow(squares precision.Ball, prec uint) precision.Ball {
	scale := reciprocal(s.Y.Denominator, prec).Square(prec)
	return squares.Mul(scale, prec).Div(precision.FromInt64(int64(s.X.Rows)), prec)
}

// units are what the numerators N, Y and W are multiplied by to give the design, the
// targets and the weights.
type units struct{ x, y, w *big.Rat }

func unitOf(denominator *big.Int) *big.Rat { return new(big.Rat).SetFrac(big.NewInt(1), denominator) }

func product(factors ...*big.Rat) *big.Rat {
	z := big.NewRat(1, 1)
	for _, x := range factors {
		z.Mul(z, x)
	}
	return z
}

// The units of ΦᵀΦ, Φᵀy and yᵀy.
func (u units) gram() *big.Rat    { return product(u.w, u.x, u.x) }
func (u units) cross() *big.Rat   { return product(u.w, u.x, u.y) }
func (u units) squares() *big.Rat { return product(u.w, u.y, u.y) }

// System is a least-squares problem as its exact Gram matrix. With weights, Φ and y
// stand for the rows times the weights' roots, which never have to be formed.
type System struct {
	Rows, Cols int

	// gram is NᵀWN or, if wide, NNᵀ.
	gram    *linalg.Matrix
	wide    bool
	units   units
	targets []target
	// rows is Φ itself. It is nil in a system that was made from sums.
	rows *Design
	// zeros is how many eigenvalues an earlier decomposition proved zero.
	zeros int
}

// target is one right-hand side of a system.
type target struct {
	// rhs is NᵀWY or, if the system is wide, Y. squares is YᵀWY, as a 1×1 matrix.
	rhs, squares *linalg.Matrix
	// atRest says that Φᵀy = 0, so that the path never leaves 0.
	atRest bool
}

// Wide reports whether the Gram matrix is ΦΦᵀ.
func (s *System) Wide() bool { return s.wide }

// Targets counts the right-hand sides.
func (s *System) Targets() int { return len(s.targets) }

// gramBlockSide keeps the blocks of a wide design long enough for a fast product.
const gramBlockSide = 1024

// NewSystem forms the Gram matrix on the shorter side, and tells progress the fraction
// that is done.
func NewSystem(ctx context.Context, train Sample, progress func(float64)) (*System, error) {
	x, y := train.X, train.Y.Numerators
	s := &System{
		Rows: x.Rows, Cols: x.Cols, wide: x.Rows < x.Cols, rows: &x,
		units: units{x: unitOf(x.denominator), y: unitOf(train.Y.Denominator), w: big.NewRat(1, 1)},
	}
	var rhs *linalg.Matrix
	long, short := max(x.Rows, x.Cols), min(x.Rows, x.Cols)
	for part := range (span{0, long}).split(min(short, gramBlockSide)) {
		var tall *linalg.Matrix
		if s.wide {
			tall = x.block(x.allRows(), part).T()
			rhs = y
		} else {
			tall = x.block(part, x.allCols())
			rhs = accumulate(rhs, linalg.Mul(ctx, tall.T(), part.rowsOf(y), linalg.Exact))
		}
		s.gram = accumulate(s.gram, linalg.Gram(ctx, tall, linalg.Exact))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		progress(float64(part.to) / float64(long))
	}
	s.setTargets(ctx, rhs, linalg.Gram(ctx, y, linalg.Exact))
	return s, ctx.Err()
}

// setTargets takes a column of rhs and a diagonal entry of squares for each target.
func (s *System) setTargets(ctx context.Context, rhs, squares *linalg.Matrix) {
	_, count := rhs.Dims()
	for k := range count {
		t := target{rhs: columnOf(rhs, k), squares: columnOf(squares, k).Rows(k, k+1)}
		t.atRest = t.rhs.IsZero() || s.wide && linalg.Mul(ctx, s.gram, t.rhs, linalg.Exact).IsZero()
		s.targets = append(s.targets, t)
	}
}

// perRow turns a weighted sum of squares of the targets' numerators into a mean square.
func (s *System) perRow(squares precision.Ball, prec uint) precision.Ball {
	return squares.Mul(precision.FromRat(product(s.units.squares(), big.NewRat(1, int64(s.Rows))), prec), prec)
}

// ColumnNorms bounds the 2-norm of each column of Φ from above, closely.
func (s *System) ColumnNorms() []precision.Bound {
	norms := make([]precision.Bound, s.Cols)
	if s.wide {
		norms = s.rows.whole().T().RowNorms()
	}
	unit := precision.FromRat(s.units.gram(), roughBits).MaxAbs().Sqrt()
	for j := range norms {
		if !s.wide {
			norms[j] = s.gram.At(j, j).MaxAbs().Sqrt()
		}
		norms[j] = norms[j].Mul(unit)
	}
	return norms
}
