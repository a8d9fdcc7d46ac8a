package certificate

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// maxSkewBits is −log₂ of the largest α that the theorems accept.
const maxSkewBits = 20

var (
	maxSkew = precision.Pow2(-maxSkewBits)
	// skewFactor is at least √(1+α)/√(1−α), and 1/(1−α), for such an α.
	skewFactor = precision.BoundOf(1 + 0x1p-19)
)

// Residuals describes candidate vectors, sorted by falling μ. Its bounds hold if
// every ‖vⱼ‖² is within maxSkew of 1.
type Residuals struct {
	V       *fixed.Matrix     // the candidates, as rows
	Squares *fixed.Matrix     // ‖vⱼ‖², exactly
	Mu      *fixed.Matrix     // μⱼ: the Rayleigh quotient, rounded
	R       *fixed.Matrix     // rⱼ, rounded
	Norms   []precision.Bound // at least ‖rⱼ‖
	Drift   precision.Bound   // at least every d
	Unit    int               // of the roundings
}

// measure computes the residuals of the rows of v to the unit.
func measure(ctx context.Context, a Ball, v *fixed.Matrix, unit int) *Residuals {
	n, _ := v.Dims()
	images, imagesRounded := fixed.NearDots(ctx, v, a.Mid, unit)
	squares := fixed.RowDots(v, v)
	mu := quotients(fixed.RowDots(v, images), squares, unit)
	multiples, multiplesRounded := v.ScaleRows(mu, unit)
	m := &Residuals{V: v, Squares: squares, Mu: mu, R: fixed.Sub(images, multiples), Unit: unit}
	m.sort()

	// slack bounds how far a row of R is from the true residual.
	slack := a.Rad.Mul(skewFactor)
	if imagesRounded || multiplesRounded { // by half a unit each
		slack = slack.Add(fixed.RoundingError(1, n, unit+1))
	}
	m.Norms = m.R.RowNorms()
	for j, norm := range m.Norms {
		m.Norms[j] = norm.Add(slack)
	}
	// The quotient inherits the slack, over ‖v‖, and is then cut to the unit.
	m.Drift = slack.Mul(skewFactor).Add(precision.Pow2(unit))
	return m
}

// quotients divides two columns to within one unit. A zero divisor gives 0.
func quotients(x, y *fixed.Matrix, unit int) *fixed.Matrix {
	n, _ := x.Dims()
	shift := x.Unit() - y.Unit() - unit
	results := make([]big.Int, n)
	top := unit
	for i := range results {
		dividend := x.Int(new(big.Int), i, 0)
		divisor := y.Int(new(big.Int), i, 0)
		if divisor.Sign() != 0 {
			dividend.Lsh(dividend, uint(max(shift, 0)))
			divisor.Lsh(divisor, uint(max(-shift, 0)))
			results[i].Quo(dividend, divisor)
		}
		top = max(top, unit+results[i].BitLen())
	}
	return fixed.FromInts(n, 1, top, unit, func(z *big.Int, _ *fixed.Scratch, i, _ int) { z.Set(&results[i]) })
}

// sort puts the candidates in the order of falling μ.
func (m *Residuals) sort() {
	n, _ := m.V.Dims()
	order := make([]int, n)
	for j := range order {
		order[j] = j
	}
	var x, y big.Int
	slices.SortStableFunc(order, func(i, j int) int { return m.Mu.Int(&y, j, 0).Cmp(m.Mu.Int(&x, i, 0)) })
	if slices.IsSorted(order) {
		return
	}
	m.V = m.V.Rows(order)
	m.Squares = m.Squares.Rows(order)
	m.Mu = m.Mu.Rows(order)
	m.R = m.R.Rows(order)
}

// skew bounds α for a block.
func (m *Residuals) skew(ctx context.Context, b *Block, bits int) precision.Bound {
	if b.Size() == 1 {
		return m.Squares.Ball(b.From, 0).Sub(precision.FromInt64(1), 64).MaxAbs()
	}
	return Skew(ctx, m.V.Slice(b.From, b.To), bits)
}

// Skew bounds ‖V·Vᵀ − I‖₂, from a product of the given bits.
func Skew(ctx context.Context, v *fixed.Matrix, bits int) precision.Bound {
	rows, _ := v.Dims()
	short := Ball{Mid: v}.RoundTo(-bits)
	gram, rounded := fixed.Dots(ctx, short.Mid, short.Mid, -bits)
	if ctx.Err() != nil {
		return precision.Infinite()
	}
	skew := fixed.Sub(gram, fixed.Identity(rows)).Frobenius()
	if rounded {
		skew = skew.Add(fixed.RoundingError(rows, rows, -bits))
	}
	// With V = M + E: V·Vᵀ − M·Mᵀ = M·Eᵀ + E·Mᵀ + E·Eᵀ, and ‖M‖₂² ≤ 1 + skew.
	norm := skew.Add(precision.Pow2(0)).Sqrt()
	return skew.Add(norm.Scale(1).Add(short.Rad).Mul(short.Rad))
}
