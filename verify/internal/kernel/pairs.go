package kernel

import (
	"context"
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

const (
	// unrounded is a precision at which no sum or product here is rounded.
	unrounded = 1 << 30
	// guardBits covers the size of an exponential's argument.
	guardBits = 32
)

// Pairs gives single entries of the matrix k(xᵢ, zⱼ). Everything that can cancel
// (dot products, distances, γ x·y + c₀, the sine of an angle) is formed exactly.
type Pairs struct {
	kernel Kernel
	// x and z are the points' numerators, over the root of the denominator.
	x, z       *linalg.Matrix
	rows, cols int
	// The next three are over the denominator.
	dots               *linalg.Matrix
	xSquares, zSquares []precision.Ball
	denominator        *big.Int
	// γ x·y + c₀ is (slope·dots + offset)/baseDenominator.
	slope, offset   precision.Ball
	baseDenominator *big.Int
}

// Pairs prepares k for the rows of x and z.
func (k Kernel) Pairs(ctx context.Context, x, z exact.Matrix) *Pairs {
	if k.Name == Precomputed {
		return k.table.pairs(x, z)
	}
	a, b, common := x.Numerators, z.Numerators, x.Denominator
	if x.Denominator.Cmp(z.Denominator) != 0 {
		a, b, common = exact.Times(a, z.Denominator), exact.Times(b, x.Denominator), product(x.Denominator, z.Denominator)
	}
	p := &Pairs{kernel: k, x: a, z: b, xSquares: linalg.RowDots(a, a), denominator: product(common, common)}
	if a == b {
		p.dots, p.zSquares = linalg.Gram(ctx, a.T(), linalg.Exact), p.xSquares
	} else {
		p.dots, p.zSquares = linalg.Mul(ctx, a, b.T(), linalg.Exact), linalg.RowDots(b, b)
	}
	p.rows, p.cols = p.dots.Dims()
	switch k.Name {
	case Poly, Sigmoid:
		p.slope = precision.FromInt(product(k.Gamma.Num(), k.Coef0.Denom()), 0)
		p.offset = precision.FromInt(product(k.Coef0.Num(), k.Gamma.Denom(), p.denominator), 0)
		p.baseDenominator = product(k.Gamma.Denom(), k.Coef0.Denom(), p.denominator)
	default:
		p.slope, p.baseDenominator, p.kernel.Degree = precision.FromInt64(1), p.denominator, 1
	}
	return p
}

func product(factors ...*big.Int) *big.Int {
	z := big.NewInt(1)
	for _, factor := range factors {
		z.Mul(z, factor)
	}
	return z
}

func quotient(a, b *big.Int, prec uint) precision.Ball {
	return precision.FromInt(a, 0).Div(precision.FromInt(b, 0), prec)
}

func (p *Pairs) linear(ctx context.Context, bits int) *linalg.Matrix {
	return linalg.RationalSource(p.dots, p.denominator).Enclose(ctx, bits)
}

// Entries returns a function, safe for concurrent use, that encloses entry (i, j)
// to about the given bits of its own size, unless it is an exponential that underflows a ball.
func (p *Pairs) Entries(bits int) func(i, j int) precision.Ball {
	prec, work := uint(bits+2), uint(bits+guardBits)
	one := big.NewInt(1)
	switch k := p.kernel; k.Name {
	case RBF, Matern:
		squares, gamma := p.SquaredDistances(int(work)), precision.FromRat(k.Gamma, work)
		return func(i, j int) precision.Ball { return k.radial(squares(i, j).Mul(gamma, work), prec, work) }
	case Laplacian:
		distances := p.cityBlock(work)
		rate := precision.FromRat(k.Gamma, work).Neg()
		return func(i, j int) precision.Ball { return precision.Exp(distances(i, j).Mul(rate, work), prec) }
	case Cosine:
		return func(i, j int) precision.Ball {
			return cosine(p.dots.At(i, j), p.xSquares[i].Mul(p.zSquares[j], unrounded), prec)
		}
	case Linear:
		if p.denominator.Cmp(one) == 0 {
			return func(i, j int) precision.Ball { return p.dots.At(i, j).Round(prec) }
		}
		factor := quotient(one, p.denominator, work)
		return func(i, j int) precision.Ball { return p.dots.At(i, j).Mul(factor, prec) }
	case ArcCos, Tangent:
		factor, pi := quotient(one, p.denominator, work), precision.Pi(work)
		return func(i, j int) precision.Ball {
			squares := p.xSquares[i].Mul(p.zSquares[j], unrounded)
			value := k.ofReLU(p.dots.At(i, j), squares, pi, work)
			// The terms cancel for nearly opposite vectors. They leave a transcendental number, so never 0.
			for more := 2 * work; value.IsFinite() && value.MinAbs().Scale(-int(prec)).Less(value.Rad()); more *= 2 {
				value = k.ofReLU(p.dots.At(i, j), squares, precision.Pi(more), more)
			}
			return value.Mul(factor, prec)
		}
	default:
		factor := quotient(one, p.baseDenominator, work)
		return func(i, j int) precision.Ball {
			base := p.base(i, j).Mul(factor, work)
			if k.Name == Sigmoid {
				return precision.Tanh(base, prec)
			}
			return base.PowInt(int64(k.Degree), prec)
		}
	}
}

// SquaredDistances encloses ‖xᵢ − zⱼ‖² to the given bits of its own size.
func (p *Pairs) SquaredDistances(bits int) func(i, j int) precision.Ball {
	prec := uint(bits + 2)
	factor := quotient(big.NewInt(1), p.denominator, prec)
	return func(i, j int) precision.Ball {
		squares := p.xSquares[i].Add(p.zSquares[j], unrounded)
		return squares.Sub(p.dots.At(i, j).Scale(1), prec).Mul(factor, prec)
	}
}

// radial is a Euclidean kernel, given γ‖x − y‖².
func (k Kernel) radial(scaled precision.Ball, prec, work uint) precision.Ball {
	if k.Name == RBF {
		return precision.Exp(scaled.Neg(), prec)
	}
	square := scaled.Mul(precision.FromFloat64(4*k.Nu), work)
	r := square.Sqrt(work)
	factor := precision.FromInt64(1)
	if k.Nu > 1 {
		factor = factor.Add(r, work)
	}
	if k.Nu > 2 {
		factor = factor.Add(square.Div(precision.FromInt64(3), work), work)
	}
	return factor.Mul(precision.Exp(r.Neg(), work), prec)
}

// cityBlock encloses ‖xᵢ − zⱼ‖₁. No product of matrices gives it, so it is summed for each pair.
func (p *Pairs) cityBlock(prec uint) func(i, j int) precision.Ball {
	x, z := ballRows(p.x), ballRows(p.z)
	factor := quotient(big.NewInt(1), new(big.Int).Sqrt(p.denominator), prec)
	return func(i, j int) precision.Ball {
		var sum, difference big.Float
		sum.SetPrec(unrounded)
		difference.SetPrec(unrounded)
		for k, entry := range x[i] {
			difference.Sub(entry.Mid(), z[j][k].Mid())
			sum.Add(&sum, difference.Abs(&difference))
		}
		return precision.NewBall(&sum, precision.Bound{}).Mul(factor, prec)
	}
}

func ballRows(m *linalg.Matrix) [][]precision.Ball {
	count, length := m.Dims()
	rows := make([][]precision.Ball, count)
	for i := range rows {
		for k := range length {
			rows[i] = append(rows[i], m.At(i, k))
		}
	}
	return rows
}

// cosine is that of the angle between two vectors, given their exact dot product and
// the exact product of their squared norms.
func cosine(dot, squares precision.Ball, prec uint) precision.Ball {
	if dot.IsZero() || squares.Sub(dot.Mul(dot, unrounded), prec).IsZero() {
		return precision.FromInt64(int64(dot.Sign()))
	}
	return dot.Div(squares.Sqrt(prec+2), prec)
}

// base is the numerator of γ x·y + c₀.
func (p *Pairs) base(i, j int) precision.Ball {
	return p.dots.At(i, j).Mul(p.slope, unrounded).Add(p.offset, unrounded)
}

// ofReLU is the arc-cosine or the tangent kernel of two vectors, given their dot
// product and the product of their squared norms. The angle comes from the smaller
// of its sine and cosine, where the arccosine is well-conditioned.
func (k Kernel) ofReLU(dot, squares, pi precision.Ball, prec uint) precision.Ball {
	weighted := dot
	if k.Name == Tangent {
		weighted = dot.Scale(1)
	}
	cross := squares.Sub(dot.Mul(dot, unrounded), prec).Sqrt(prec) // ‖x‖‖y‖ sin θ
	if cross.IsZero() {
		return weighted.Add(weighted.Abs(), prec).Scale(-1)
	}
	norms := squares.Sqrt(prec)
	var rest precision.Ball // π − θ
	switch {
	case dot.MaxAbs().Less(cross.MaxAbs()):
		rest = precision.Acos(dot.Neg().Div(norms, prec), prec)
	case dot.Sign() > 0:
		rest = pi.Scale(-1).Add(precision.Acos(cross.Div(norms, prec), prec), prec)
	default:
		rest = pi.Scale(-1).Sub(precision.Acos(cross.Div(norms, prec), prec), prec)
	}
	return cross.Add(rest.Mul(weighted, prec), prec).Div(pi, prec)
}

// Numerator returns entry (i, j) of a rational kernel times Denominator: a binary
// fraction with radius 0. See ExactBits first.
func (p *Pairs) Numerator(i, j int) precision.Ball {
	if p.kernel.Name == Linear {
		return p.dots.At(i, j)
	}
	return p.base(i, j).PowInt(int64(p.kernel.Degree), unrounded)
}

// Denominator returns the common denominator of a rational kernel's entries.
func (p *Pairs) Denominator() *big.Int {
	return new(big.Int).Exp(p.baseDenominator, big.NewInt(int64(p.kernel.Degree)), nil)
}

// ExactBits estimates how many bits the exact entries of a rational kernel span;
// for another kernel, those of its argument.
func (p *Pairs) ExactBits() float64 {
	top, bottom := 0, 0
	for _, square := range append(p.xSquares[:p.rows:p.rows], p.zSquares...) {
		if mid := square.Mul(p.slope, unrounded).Mid(); mid.Sign() != 0 {
			exp := mid.MantExp(nil)
			top, bottom = max(top, exp), min(bottom, exp-int(mid.MinPrec()))
		}
	}
	top = max(top, p.offset.MaxAbs().Exp(), p.baseDenominator.BitLen())
	return math.Ceil(float64(top-bottom+1) * float64(max(p.kernel.Degree, 1)))
}
