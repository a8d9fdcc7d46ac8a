package linalg

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// checkBits is the precision in which tests compare, far beyond any bound.
const checkBits = 2000

// rotation is an exactly orthogonal matrix: integer rows over a denominator.
type rotation struct {
	rows        [][]*big.Int
	denominator *big.Int
}

// randomRotation multiplies reflections in small integer vectors, in big.Int.
func randomRotation(rng *rand.Rand, n int) rotation {
	q := rotation{denominator: big.NewInt(1)}
	for i := range n {
		q.rows = append(q.rows, make([]*big.Int, n))
		for j := range n {
			q.rows[i][j] = new(big.Int)
		}
		q.rows[i][i].SetInt64(1)
	}
	for range rng.IntN(4) {
		w, square := make([]*big.Int, n), new(big.Int)
		for j := range w {
			w[j] = big.NewInt(rng.Int64N(19) - 9)
			square.Add(square, new(big.Int).Mul(w[j], w[j]))
		}
		if square.Sign() == 0 {
			continue
		}
		for _, row := range q.rows {
			dot := new(big.Int)
			for j := range row {
				dot.Add(dot, new(big.Int).Mul(row[j], w[j]))
			}
			dot.Lsh(dot, 1)
			for j := range row {
				row[j].Mul(row[j], square).Sub(row[j], new(big.Int).Mul(dot, w[j]))
			}
		}
		q.denominator.Mul(q.denominator, square)
	}
	return q
}

func (q rotation) row(i int) []precision.Ball {
	row := make([]precision.Ball, len(q.rows))
	for j := range row {
		row[j] = precision.FromRat(new(big.Rat).SetFrac(q.rows[i][j], q.denominator), checkBits)
	}
	return row
}

// known is the matrix Σ values[k]·2^exp·left[k]·right[k]ᵀ.
type known struct {
	name        string
	values      []*big.Int // falling
	exp         int
	left, right rotation
}

func (k known) source() Source {
	top := 0
	for _, v := range k.values {
		top = max(top, v.BitLen())
	}
	denominator := new(big.Int).Mul(k.left.denominator, k.right.denominator)
	numerators := fixed.FromInts(len(k.left.rows), len(k.right.rows), top+denominator.BitLen()+k.exp+1, k.exp,
		func(z *big.Int, s *fixed.Scratch, i, j int) {
			z.SetInt64(0)
			for t, v := range k.values {
				z.Add(z, s[1].Mul(s[0].Mul(k.left.rows[t][i], k.right.rows[t][j]), v))
			}
		})
	return RationalSource(&Matrix{mid: numerators}, denominator)
}

// families give value number j.
var families = []struct {
	name  string
	value func(rng *rand.Rand, j int) *big.Int
}{
	{"random", func(rng *rand.Rand, _ int) *big.Int { return big.NewInt(rng.Int64()) }},
	{"graded", func(rng *rand.Rand, j int) *big.Int { return shifted(1+rng.Int64N(9), 13*j) }},
	{"chasms", func(rng *rand.Rand, _ int) *big.Int { return shifted(1+rng.Int64N(999), 150*rng.IntN(4)) }},
	{"repeated", func(rng *rand.Rand, _ int) *big.Int { return big.NewInt(1 + rng.Int64N(3)) }},
	{"deficient", func(rng *rand.Rand, _ int) *big.Int { return shifted(rng.Int64N(2)*rng.Int64N(99), rng.IntN(90)) }},
	{"clustered", func(rng *rand.Rand, _ int) *big.Int {
		x := shifted(1+rng.Int64N(2), 180)
		return x.Add(x, shifted(rng.Int64N(9), rng.IntN(170)))
	}},
}

func shifted(x int64, bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(x), uint(bits)) }

// randomKnown crosses shapes with families and scales. If symmetric, the values have signs.
func randomKnown(rng *rand.Rand, symmetric bool) known {
	side := func() int { return 1 + rng.IntN(1+rng.IntN(14)) }
	rows, cols := side(), side()
	family := families[rng.IntN(len(families))]
	k := known{exp: []int{0, -1074, 900, -40}[rng.IntN(4)], left: randomRotation(rng, rows)}
	if k.right = randomRotation(rng, cols); symmetric {
		k.right, cols = k.left, rows
	}
	for j := range min(rows, cols) {
		v := family.value(rng, j)
		if symmetric && rng.IntN(3) == 0 {
			v.Neg(v)
		}
		k.values = append(k.values, v)
	}
	slices.SortFunc(k.values, func(x, y *big.Int) int { return y.Cmp(x) })
	k.name = fmt.Sprintf("%s %d×%d·2^%d", family.name, rows, cols, k.exp)
	return k
}

// checkValues requires each enclosure to hold its true value, and values that are called equal to be so.
func (k known) checkValues(t *testing.T, s Spectrum) {
	t.Helper()
	rank := 0
	for j, v := range k.values {
		if truth := precision.FromInt(v, k.exp); !s.Values[j].Contains(truth) {
			t.Fatalf("%s: UNSOUND: value %d is %v, not in %v", k.name, j, truth, s.Values[j])
		}
		rank += v.Sign() * v.Sign()
	}
	for _, g := range s.Groups {
		if slices.Contains(s.Equal[g.From:g.To], true) && k.values[g.From].Cmp(k.values[g.To-1]) != 0 {
			t.Fatalf("%s: UNSOUND: the values %v are called equal", k.name, k.values[g.From:g.To])
		}
	}
	if s.Rank >= 0 && s.Rank != rank {
		t.Fatalf("%s: UNSOUND: rank %d, not %d", k.name, rank, s.Rank)
	}
}

// checkVectors requires each vector to be within its bound of the unit sphere of
// its group's true subspace. Rows of q beyond the values belong to zero.
func (k known) checkVectors(t *testing.T, s Spectrum, b Basis, q rotation) {
	t.Helper()
	truths := make([][]precision.Ball, len(q.rows))
	for i := range truths {
		truths[i] = q.row(i)
	}
	for _, g := range s.Groups {
		for j := g.From; j < g.To; j++ {
			var inside, outside precision.Ball
			for i, truth := range truths {
				var dot precision.Ball
				for c, x := range truth {
					dot = dot.Add(x.Mul(b.Vectors.Mid().At(c, j), checkBits), checkBits)
				}
				if g.From <= i && i < g.To || i >= len(k.values) && s.Values[j].IsZero() {
					inside = inside.Add(dot.Square(checkBits), checkBits)
				} else {
					outside = outside.Add(dot.Square(checkBits), checkBits)
				}
			}
			short := inside.Sqrt(checkBits).Sub(precision.FromInt64(1), checkBits)
			distance := short.Square(64).Add(outside, 64).MinAbs().SqrtDown()
			if b.Errors[j].Less(distance) || b.Vectors.Radius().Less(distance) {
				t.Fatalf("%s: UNSOUND: vector %d is %v away, bounded by %v", k.name, j, distance, b.Errors[j])
			}
		}
	}
}

// checkNarrow requires the digits of every value and vector.
func (k known) checkNarrow(t *testing.T, s Spectrum, digits int, bases ...Basis) {
	t.Helper()
	tolerance := precision.FromInt64(1).Div(precision.FromInt64(10).PowInt(int64(digits), 64), 64).MinAbs()
	if s.Unresolved > 0 || s.Rank < 0 {
		t.Fatalf("%s: %d unresolved, rank %d", k.name, s.Unresolved, s.Rank)
	}
	for j, v := range s.Values {
		if v.MinAbs().MulDown(tolerance).Less(v.Rad()) {
			t.Fatalf("%s: value %d, %v, lacks %d digits", k.name, j, v, digits)
		}
		for _, b := range bases {
			if tolerance.Less(b.Errors[j]) {
				t.Fatalf("%s: vector %d has the bound %v, not %d digits", k.name, j, b.Errors[j], digits)
			}
		}
	}
}

// checkSeparated requires single vectors, if they were asked for.
func (k known) checkSeparated(t *testing.T, s Spectrum, o Options) {
	t.Helper()
	if o.Separate && !allTrue(s.Equal) {
		t.Fatalf("%s: not separated at %d bits: %v", k.name, s.Bits, s.Equal)
	}
}

func bothSides(ctx context.Context, d *Singular) (left, right Basis) {
	return d.Left(ctx, len(d.Values)), d.Right(ctx, len(d.Values))
}
