package certificate

// These tests work at a few bits, with the true matrix on the edge of its ball and
// candidates on the edge of what is accepted, so that every term of a bound counts.
// The oracle is big.Rat.

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/soak"
	"github.com/truedigits/truedigits/precision"
)

func exactly(a mat.Matrix) *fixed.Matrix {
	m, _ := fixed.FromDense(a, 1<<20)
	return m
}

func ratOf(x *big.Float) *big.Rat {
	r, _ := x.Rat(nil)
	return r
}

func rowOf(m *fixed.Matrix, i int) []*big.Rat {
	_, cols := m.Dims()
	row := make([]*big.Rat, cols)
	for j := range row {
		row[j] = ratOf(m.Ball(i, j).Mid())
	}
	return row
}

func dot(x, y []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for k := range x {
		sum.Add(sum, new(big.Rat).Mul(x[k], y[k]))
	}
	return sum
}

func nearest(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

// requireAtLeast allows only for the rounding of what is needed to float64.
func requireAtLeast(t *testing.T, what string, bound precision.Bound, needed float64) {
	t.Helper()
	if bound.Float64() < needed*(1-0x1p-40) {
		t.Fatalf("UNSOUND: %s is %.17g, but must be at least %.17g", what, bound.Float64(), needed)
	}
}

// edgeCase is a true matrix that lies exactly the radius from the midpoint, and its candidates.
type edgeCase struct {
	truth    *mat.SymDense
	diagonal bool
	prover   *Prover
	*Certificate
}

func randomEdgeCase(t *testing.T, rng *rand.Rand) edgeCase {
	n := 1 + rng.IntN(3)
	c := edgeCase{truth: mat.NewSymDense(n, nil), diagonal: rng.IntN(2) == 0}
	for i := range n {
		c.truth.SetSym(i, i, 1+float64(rng.IntN(64))/float64(int(1)<<rng.IntN(8)))
		for j := 0; j < i && !c.diagonal; j++ {
			c.truth.SetSym(i, j, float64(rng.IntN(9)-4)/16)
		}
	}
	radius := float64(rng.IntN(2)) * math.Ldexp(1, -rng.IntN(14))
	mid := mat.DenseCopyOf(c.truth)
	for i := range n {
		mid.Set(i, i, mid.At(i, i)+radius*float64(2*rng.IntN(2)-1))
	}
	ball := Ball{exactly(mid), precision.BoundOf(radius)}
	c.prover = NewProver(Problem{N: n, Enclose: func(context.Context, int) Ball { return ball }}, 1)

	var eigen mat.EigenSym
	var v mat.Dense
	eigen.Factorize(c.truth, true)
	eigen.VectorsTo(&v)
	angle := float64(rng.IntN(3)) * math.Ldexp(rng.Float64(), -rng.IntN(12))
	for j := range n {
		x, y := v.At(j, 0), v.At(j, n-1)
		if n > 1 {
			v.Set(j, 0, x*math.Cos(angle)-y*math.Sin(angle))
			v.Set(j, n-1, x*math.Sin(angle)+y*math.Cos(angle))
		}
	}
	skew := float64(rng.IntN(3)) * 0x1p-21
	v.Apply(func(_, _ int, x float64) float64 { return x + skew*(rng.Float64()-0.5) }, &v)
	effort := Effort{Bits: []int{3 + rng.IntN(14), 150}[rng.IntN(2)]}
	var err error
	if c.Certificate, err = c.prover.Examine(t.Context(), exactly(v.T()), effort); err != nil {
		t.Fatal(err)
	}
	return c
}

// residual returns ‖rⱼ‖ and d for the true matrix.
func (c edgeCase) residual(j int) (norm, drift float64) {
	v, mu := rowOf(c.V, j), rowOf(c.Mu, j)[0]
	truth := exactly(c.truth)
	r := make([]*big.Rat, len(v))
	for i := range r {
		r[i] = new(big.Rat).Sub(dot(rowOf(truth, i), v), new(big.Rat).Mul(mu, v[i]))
	}
	return math.Sqrt(nearest(dot(r, r))), math.Abs(nearest(dot(r, v)) / nearest(dot(v, v)))
}

// trueSkew returns ‖V·Vᵀ − I‖₂.
func trueSkew(v *fixed.Matrix) float64 {
	k, _ := v.Dims()
	defect := mat.NewSymDense(k, nil)
	for i := range k {
		for j := range i {
			defect.SetSym(i, j, nearest(dot(rowOf(v, i), rowOf(v, j))))
		}
		defect.SetSym(i, i, nearest(new(big.Rat).Sub(dot(rowOf(v, i), rowOf(v, i)), big.NewRat(1, 1))))
	}
	var eigen mat.EigenSym
	eigen.Factorize(defect, false)
	return max(-eigen.Values(nil)[0], eigen.Values(nil)[k-1])
}

// valuesBelow counts the eigenvalues of the truth below x, by Descartes' rule of
// signs on its characteristic polynomial, and those at x.
func (c edgeCase) valuesBelow(x *big.Rat) (below, at int) {
	n := c.truth.SymmetricDim()
	entry := func(i, j int) *big.Rat {
		z := new(big.Rat).SetFloat64(c.truth.At(i, j))
		if i == j {
			z.Sub(z, x)
		}
		return z
	}
	var minor func(rows, cols []int) *big.Rat
	minor = func(rows, cols []int) *big.Rat {
		sum := big.NewRat(int64(1-min(len(rows), 1)), 1)
		for k, j := range cols {
			term := minor(rows[1:], append(append([]int{}, cols[:k]...), cols[k+1:]...))
			sum.Add(sum, term.Mul(term, entry(rows[0], j)).Mul(term, big.NewRat(int64(1-k%2*2), 1)))
		}
		return sum
	}
	sums := make([]big.Rat, n+1) // of the principal minors of each order
	for subset := range 1 << n {
		var indices []int
		for i := range n {
			if subset>>i&1 == 1 {
				indices = append(indices, i)
			}
		}
		sums[len(indices)].Add(&sums[len(indices)], minor(indices, indices))
	}
	sign := 1
	for order := range sums {
		if s := sums[order].Sign(); s != 0 {
			if s != sign {
				below++
			}
			sign, at = s, n-order
		}
	}
	return below, at
}

func TestPropertyValuesOnTheEdgeAreEnclosed(t *testing.T) {
	soak.Each(t, 1000, func(t *testing.T, rng *rand.Rand) {
		c := randomEdgeCase(t, rng)
		n := len(c.Norms)
		for _, b := range c.Blocks {
			low, _ := c.valuesBelow(ratOf(b.Value.Lower(500)))
			high, at := c.valuesBelow(ratOf(b.Value.Upper(500)))
			if c.Proved && (low > n-b.To || high+at < n-b.From) {
				t.Fatalf("UNSOUND: %v does not hold values %d to %d of %v", b.Value, b.From, b.To, c.truth)
			}
		}
	})
}

// Some terms are needed by the proofs, but by no example. So each quantity is held
// against its definition, and each bound against its theorem.
func TestPropertyBoundsAreAtLeastWhatTheTheoremsNeed(t *testing.T) {
	soak.Each(t, 3000, func(t *testing.T, rng *rand.Rand) {
		c := randomEdgeCase(t, rng)
		for _, b := range c.Blocks {
			alpha := trueSkew(c.V.Slice(b.From, b.To))
			requireAtLeast(t, "α", b.Skew, alpha)
			if c.Proved && alpha > 0x1p-20 {
				t.Fatalf("UNSOUND: α is %g", alpha)
			}
		}
		for k := 0; c.Proved && k < len(c.Blocks); k++ {
			c.checkBlock(t, k)
		}
	})
}

func (c edgeCase) checkBlock(t *testing.T, k int) {
	b := &c.Blocks[k]
	var rho, h float64
	for j := b.From; j < b.To; j++ {
		norm, drift := c.residual(j)
		requireAtLeast(t, "‖r‖", c.Norms[j], norm)
		requireAtLeast(t, "d", c.Drift, drift)
		rho = math.Hypot(rho, c.Norms[j].Float64())
		h = max(h, math.Abs(nearest(new(big.Rat).Sub(rowOf(c.Mu, j)[0], ratOf(b.Interval.Mid())))))
	}
	requireAtLeast(t, "ρ", b.Residual, rho)
	alpha := b.Skew.Float64()
	radius := (h*math.Sqrt(1+alpha) + rho) / math.Sqrt(1-alpha)
	requireAtLeast(t, "the interval", b.Interval.Rad(), radius)

	gap, f := math.Inf(1), 0.0
	for other, o := range c.Blocks {
		if other == k {
			continue
		}
		ends := [2]*big.Float{o.Interval.Lower(500), b.Interval.Upper(500)}
		if other > k {
			ends = [2]*big.Float{b.Interval.Lower(500), o.Interval.Upper(500)}
		}
		distance := nearest(new(big.Rat).Sub(ratOf(ends[0]), ratOf(ends[1])))
		if distance <= 0 {
			t.Fatalf("UNSOUND: %v meets %v", b.Interval, o.Interval)
		}
		gap = min(gap, distance)
		f = max(f, math.Sqrt(max(nearest(ratOf(ends[map[bool]int{true: 1}[other > k]])), 0))/distance)
	}
	s := rho / gap
	requireAtLeast(t, "the vectors' error", b.VectorError(), alpha+2*s)
	if b.Size() == 1 && s <= 0.5 {
		radius = min(radius, 2*(c.Drift.Float64()+rho*s))
	}
	requireAtLeast(t, "the value's radius", b.Value.Rad(), radius)
	if least := b.Value.MinAbs().Float64(); b.Value.Sign() > 0 {
		w := b.Value.Rad().Float64() / least
		requireAtLeast(t, "the images' error", b.ImageError(), rho*f/math.Sqrt(least)+(1+w)*(alpha+s)+w)
	}
}

func TestPropertySkewCoversItsRoundings(t *testing.T) {
	soak.Each(t, 2000, func(t *testing.T, rng *rand.Rand) {
		v := mat.NewDense(2, 1+rng.IntN(2), nil)
		scale := math.Ldexp(1, rng.IntN(3))
		v.Apply(func(_, _ int, _ float64) float64 { return scale * float64(rng.IntN(33)) / 16 }, v)
		requireAtLeast(t, "α", Skew(t.Context(), exactly(v), rng.IntN(6)), trueSkew(exactly(v)))
	})
	lost := exactly(mat.NewDense(2, 64, slices.Repeat([]float64{0.49}, 128))) // all of it is rounded away
	requireAtLeast(t, "α", Skew(t.Context(), lost, 0), trueSkew(lost))
}

func TestALoneValueNeedsALeakOfAtMostAHalf(t *testing.T) {
	m := &Residuals{Squares: fixed.Identity(1)}
	wide := precision.NewBall(big.NewFloat(9), precision.Pow2(2))
	gap := precision.Pow2(0)
	blocks := []Block{{To: 1, Value: wide, Residual: precision.BoundOf(0.6), GapAbove: gap, GapBelow: gap}}
	m.certify(t.Context(), blocks, 30)
	if blocks[0].Value.Rad() != wide.Rad() {
		t.Errorf("with s = 0.6 the value was narrowed to %v", blocks[0].Value)
	}
}
