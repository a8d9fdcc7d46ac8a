package certificate

// Proofs that the values of a block are equal. They need the matrix exactly: it is
// then a multiple of a symmetric matrix Z of integers, whose eigenvalues the blocks
// enclose. There are two.
//
//   - By a polynomial. Let there be g blocks, and let p be any polynomial of degree g
//     with integer coefficients. If |p| < 1 on every block, then p(Z) is a matrix of
//     integers with a 2-norm below 1, and so is zero. Then Z has at most g distinct
//     eigenvalues: one in each block. It takes about g times the bits of an entry.
//   - By rank. If a block of k values holds an integer m, and Z − mI has rank n − k,
//     then all k are m. Any rational eigenvalue of Z is an integer.

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/rank"
	"github.com/truedigits/truedigits/precision"
)

// IsEqual reports whether a proved block's values are proved equal.
func (p *Prover) IsEqual(b *Block) bool {
	return b.Size() == 1 || b.equal || b.Value.IsExact() || p.IsZero(b)
}

// ProveEqual tries to prove the values of each block of c equal, with at most
// about maxWork multiply-adds for ranks.
func (p *Prover) ProveEqual(ctx context.Context, c *Certificate, maxWork float64) {
	var open []int
	for k := range c.Blocks {
		if !p.IsEqual(&c.Blocks[k]) {
			open = append(open, k)
		}
	}
	if !c.Proved || open == nil {
		return
	}
	z, values := p.integerProblem(c)
	if z == nil {
		return
	}
	all := oneValueEach(ctx, values)
	for _, k := range open {
		b := &c.Blocks[k]
		// Zero has its own count, and other integers are worth a try only if the block singles one out.
		worthRank := !b.HoldsZero() && values[k].Rad().Less(precision.Pow2(-singlingBits))
		b.equal = all || worthRank && p.isRepeated(ctx, z, values[k], b.Size(), maxWork/float64(len(open)))
	}
}

// singlingBits makes it unlikely that a block holds an integer by chance.
const singlingBits = 8

// integerProblem returns Z, and for each block a ball around its eigenvalues of Z.
// These balls hold no eigenvalue of another block. Z is nil if the matrix is not known exactly.
func (p *Prover) integerProblem(c *Certificate) (z *fixed.Matrix, values []precision.Ball) {
	var denominator *big.Int
	if p.problem.Quotient != nil {
		z, denominator = p.problem.Quotient()
	}
	if last := p.enclosures.last; z == nil && last.Rad.IsZero() {
		z, denominator = last.Mid, big.NewInt(1)
	}
	if z == nil {
		return nil, nil
	}
	factor := precision.FromInt(denominator, -z.Bottom())
	for _, b := range c.Blocks {
		value := b.Value.Mul(factor, c.ballBits()+uint(denominator.BitLen()))
		if len(values) > 0 && value.Overlaps(values[len(values)-1]) { // by the rounding of the radius
			return nil, nil
		}
		values = append(values, value)
	}
	return z.Scale(-z.Bottom()), values
}

// oneValueEach is the proof by a polynomial. It tries the integer polynomial that
// is nearest to the one with the midpoints as its roots.
func oneValueEach(ctx context.Context, values []precision.Ball) bool {
	var largest, widest precision.Bound
	for _, v := range values {
		largest = largest.Max(v.MaxAbs())
		widest = widest.Max(v.Rad())
	}
	// The terms of the polynomial reach about this size, which the radii must outweigh.
	reach := precision.Pow2(0)
	for _, v := range values[1:] {
		reach = reach.Mul(largest.Add(v.MaxAbs()).Add(precision.Pow2(0)))
	}
	if !reach.Mul(widest).Less(precision.Pow2(0)) {
		return false
	}
	prec := uint(reach.Exp() + max(largest.Exp(), 0) + 64)
	coefficients := nearestPolynomial(ctx, values, prec)
	for _, x := range values {
		sum := precision.FromInt64(1)
		for _, c := range coefficients {
			sum = sum.Mul(x, prec).Add(c, prec)
		}
		if !sum.MaxAbs().Less(precision.Pow2(0)) || ctx.Err() != nil {
			return false
		}
	}
	return true
}

// nearestPolynomial returns a coefficient for each root: the integers nearest to
// those of Π(x − root) after its leading 1.
func nearestPolynomial(ctx context.Context, roots []precision.Ball, prec uint) []precision.Ball {
	coefficients := make([]precision.Ball, len(roots)+1)
	coefficients[0] = precision.FromInt64(1)
	for degree, root := range roots {
		for k := degree + 1; k > 0 && ctx.Err() == nil; k-- {
			coefficients[k] = coefficients[k].Sub(coefficients[k-1].Mul(root, prec), prec)
		}
	}
	for k, c := range coefficients {
		coefficients[k] = precision.FromInt(nearestInteger(c), 0)
	}
	return coefficients[1:]
}

// nearestInteger rounds the midpoint.
func nearestInteger(x precision.Ball) *big.Int {
	twice, _ := x.Scale(1).Mid().Int(nil)
	twice.Add(twice, big.NewInt(int64(twice.Sign())))
	return twice.Quo(twice, big.NewInt(2))
}

// isRepeated is the proof by rank, that an integer in the ball is an eigenvalue of
// z so many times.
func (p *Prover) isRepeated(
	ctx context.Context, z *fixed.Matrix, value precision.Ball, times int, maxWork float64,
) bool {
	n := p.problem.N
	m := nearestInteger(value)
	if !value.Contains(precision.FromInt(m, 0)) || float64(n)*float64(n)*float64(n) > maxWork {
		return false
	}
	known := p.multiplicities[m.String()]
	if !known.proved && known.work < maxWork {
		shift := fixed.FromInts(n, n, m.BitLen(), 0, func(entry *big.Int, _ *fixed.Scratch, i, j int) {
			entry.SetInt64(0)
			if i == j {
				entry.Set(m)
			}
		})
		atLeast, proved := rank.Within(ctx, fixed.Sub(z, shift), n, maxWork)
		known = multiplicity{times: n - atLeast, proved: proved, work: maxWork}
		p.multiplicities[m.String()] = known
	}
	return known.proved && known.times == times
}

// multiplicity is what some amount of work found out about a possible eigenvalue.
type multiplicity struct {
	times  int // at most, unless proved
	proved bool
	work   float64
}
