package fixed

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/tile"
)

func randomMatrix(rng *rand.Rand, rows, cols, size, unit int) *Matrix {
	ints := make([]*big.Int, rows*cols)
	for k := range ints {
		words := make([]big.Word, size/64+1)
		for i := range words {
			words[i] = big.Word(rng.Uint64())
		}
		x := new(big.Int).SetBits(words)
		if x.Rsh(x, uint(64*len(words)-size+rng.IntN(3)*rng.IntN(size+1)/2)); rng.IntN(2) == 0 {
			x.Neg(x)
		}
		ints[k] = x
	}
	return FromInts(rows, cols, size+unit, unit, func(z *big.Int, _ *Scratch, i, j int) { z.Set(ints[i*cols+j]) })
}

func constantMatrix(rows, cols int, x *big.Int) *Matrix {
	return FromInts(rows, cols, x.BitLen(), 0, func(z *big.Int, _ *Scratch, _, _ int) { z.Set(x) })
}

// checkEntry requires entry (i, j) of m to be want·2^exp, or within half of
// 2^unit of it if it was rounded.
func checkEntry(t *testing.T, m *Matrix, i, j int, want *big.Int, exp, unit int, rounded bool) {
	t.Helper()
	low := min(exp, m.Unit()) - 1
	diff := m.Int(new(big.Int), i, j)
	diff.Lsh(diff, uint(m.Unit()-low)).Sub(diff, new(big.Int).Lsh(want, uint(exp-low)))
	allowed := new(big.Int)
	if rounded && unit > low {
		allowed.SetBit(allowed, unit-1-low, 1)
	}
	if diff.CmpAbs(allowed) > 0 {
		t.Fatalf("entry (%d, %d) is off by %v·2^%d, allowed %v", i, j, diff, low, allowed)
	}
}

func dotOracle(x, y *Matrix, i, j int) *big.Int {
	var sum, a, b big.Int
	for k := range x.cols {
		sum.Add(&sum, a.Mul(x.Int(&a, i, k), y.Int(&b, j, k)))
	}
	return &sum
}

func checkDots(t *testing.T, x, y *Matrix, unit int) {
	t.Helper()
	z, rounded := Dots(t.Context(), x, y, unit)
	near, nearRounded := NearDots(t.Context(), x, y, unit)
	if (rounded || nearRounded) && unit == Exact {
		t.Fatal("an exact product was rounded")
	}
	for i := range x.rows {
		for j := range y.rows {
			want := dotOracle(x, y, i, j)
			checkEntry(t, z, i, j, want, x.exp+y.exp, unit, rounded)
			checkEntry(t, near, i, j, want, x.exp+y.exp, unit, nearRounded)
		}
	}
}

// checkCorner checks the last entry of a product by residues of constant matrices.
func checkCorner(t *testing.T, x, y *Matrix) {
	t.Helper()
	if (product{x: x, y: y}).isThin() {
		t.Fatal("the product would not go by residues")
	}
	i, j := x.rows-1, y.rows-1
	checkEntry(t, wholeDots(t.Context(), x, y, Exact, false), i, j, dotOracle(x, y, i, j), x.exp+y.exp, 0, false)
}

func onEachKernel(t *testing.T, test func(t *testing.T)) {
	defer tile.Kernels()[0].Use()
	for _, kernel := range tile.Kernels() {
		kernel.Use()
		t.Run(kernel.Name, test)
	}
}

func TestDotsMatchBigInt(t *testing.T) {
	onEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		sizes := []int{1, 2, 20, 21, 22, 42, 53, 62, 63, 64, 65, 126, 127, 128, 300, 1500}
		for range 120 {
			rows, cols, inner := 1+rng.IntN(55), 1+rng.IntN(55), 1+rng.IntN(20)
			x := randomMatrix(rng, rows, inner, sizes[rng.IntN(len(sizes))], rng.IntN(200)-100)
			y := randomMatrix(rng, inner, cols, sizes[rng.IntN(len(sizes))], rng.IntN(200)-100).T()
			if rng.IntN(4) == 0 {
				y = x
			}
			unit := []int{Exact, x.Top() + y.Top() + 20 - rng.IntN(200)}[rng.IntN(2)]
			checkDots(t, x, y, unit)
		}
	})
}

// A product skips the columns in which a panel of rows is zero, and must not read what an earlier one left there.
func TestDotsMatchBigIntOnBands(t *testing.T) {
	onEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		band := func(inner int) *Matrix {
			rows, below, above := 6+rng.IntN(40), rng.IntN(2*inner), rng.IntN(2*inner)-inner/2
			return randomMatrix(rng, rows, inner, 1+rng.IntN(150), 0).Gather(rows, inner, func(i, j int) Term {
				if diagonal := i * inner / rows; j < diagonal-below || j > diagonal+above {
					return Term{}
				}
				return Term{Row: i, Col: j, Sign: 1}
			})
		}
		for trial := range 30 {
			inner := 6 + rng.IntN(60)
			if trial == 0 {
				inner += runTerms
			}
			x := band(inner)
			checkDots(t, x, []*Matrix{band(inner), x}[trial%2], Exact)
		}
	})
}

// The sums are largest when every slice is at its maximum, or every residue is,
// over the longest run of terms that is summed in float64.
func TestDotsAtTheEdgeOfOverflow(t *testing.T) {
	onEachKernel(t, func(t *testing.T) {
		one := big.NewInt(1)
		for _, size := range []int{21, 63, 64, 210, 1000} {
			if size > 64 && testing.Short() {
				break
			}
			power := new(big.Int).Lsh(one, uint(size))
			modulus := big.NewInt(1)
			for _, p := range primes()[:moduliFor(size)] {
				modulus.Mul(modulus, big.NewInt(p))
			}
			extremes := []*big.Int{
				new(big.Int).Sub(power, one), new(big.Int).Sub(one, power),
				modulus.Rsh(modulus, 1), // (p−1)/2 modulo each of these primes
			}
			for _, inner := range []int{maxTerms - 1, maxTerms, 4 * maxTerms} {
				if size > 210 && inner != maxTerms {
					continue
				}
				for _, a := range extremes {
					for _, b := range extremes {
						checkCorner(t, constantMatrix(6, inner, a), constantMatrix(6, inner, b))
					}
				}
			}
		}
	})
}

// One size in each run of 22 leaves the moduli no room to spare.
func TestDotsFillTheirModuli(t *testing.T) {
	for size := 1; size <= 22; size++ {
		full := big.NewInt(1<<size - 1)
		checkCorner(t, constantMatrix(6, maxTerms-1, full), constantMatrix(6, maxTerms-1, big.NewInt(7)))
	}
}

func TestModuliHaveTablesNoLargerThanASlice(t *testing.T) {
	b := newBasis(40)
	for _, x := range slices.Concat(b.powers, b.weighted, b.cofactors) {
		if math.Abs(x) > 1<<sliceBits {
			t.Fatalf("a table holds %g", x)
		}
	}
}

func TestDotsOfTheLongestEntries(t *testing.T) {
	for _, size := range []int{40_000, 45_000} { // either side of the largest basis
		full := new(big.Int).Lsh(big.NewInt(1), uint(size))
		full.Sub(full, big.NewInt(1))
		checkCorner(t, constantMatrix(7, 7, full), constantMatrix(7, 7, big.NewInt(-3)))
	}
}

// unevenMatrix has rows and columns of very different sizes, and perhaps a few
// long entries, or a long number added to a whole row.
func unevenMatrix(rng *rand.Rand, rows, cols int) *Matrix {
	shifts := func(n int) []int {
		list, most := make([]int, n), 1+rng.IntN(2)*rng.IntN(900)
		for k := range list {
			list[k] = rng.IntN(most)
		}
		return list
	}
	m := randomMatrix(rng, rows, cols, 1+rng.IntN(130), -rng.IntN(99))
	m = m.ShiftRows(shifts(rows), Exact).T().ShiftRows(shifts(cols), Exact).T()
	for range rng.IntN(3) {
		row, col := rng.IntN(rows), rng.IntN(2*cols)
		long := big.NewInt([]int64{-1, 1, math.MinInt64, rng.Int64()}[rng.IntN(4)])
		long.Lsh(long, uint(64*rng.IntN(20)))
		m = Add(m, FromInts(rows, cols, long.BitLen()+m.exp, m.exp, func(z *big.Int, _ *Scratch, i, j int) {
			z.SetInt64(0)
			if i == row && (j == col || col >= cols) {
				z.Set(long)
			}
		}))
	}
	return m
}

func TestDotsMatchBigIntOnUnevenMatrices(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	cut := 0
	for range 300 {
		inner := 1 + rng.IntN(9)
		x, y := unevenMatrix(rng, 1+rng.IntN(14), inner), unevenMatrix(rng, 1+rng.IntN(14), inner)
		if rng.IntN(4) == 0 {
			y = x
		}
		if !x.IsZero() && !cutRows(x).whole() {
			cut++
		}
		unit := []int{Exact, x.Top() + y.Top() + 20 - rng.IntN(1500)}[rng.IntN(2)]
		checkDots(t, x, y, unit)
	}
	if cut < 50 {
		t.Errorf("only %d matrices were cut", cut)
	}
}

// With equal terms, the errors of the dropped bits all add up.
func TestDotsAtTheEdgeOfWhatIsDropped(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	const inner = 15
	shifts := make([]int, inner)
	shifts[0] = 300
	for range 500 {
		constant := func() *Matrix { // just below a power of two
			return constantMatrix(inner, 1, big.NewInt(1<<40-1-rng.Int64N(1<<36)))
		}
		x := constant().ShiftRows(shifts, Exact).T()
		shifts[0] = -shifts[0]
		y := constant().ShiftRows(shifts, Exact).T()
		unit := 60 + rng.IntN(10)
		checkDots(t, x, y, unit)
	}
}

func TestDotsInSectionsAndOnAnyNumberOfThreads(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow under emulation")
	}
	rng := rand.New(rand.NewPCG(3, 4))
	x := randomMatrix(rng, 150, maxTerms+5, 330, 0)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		for _, y := range []*Matrix{x, x.Scale(0)} {
			z, rounded := Dots(t.Context(), x, y, 100)
			for i := range x.rows {
				j := rng.IntN(x.rows)
				checkEntry(t, z, i, j, dotOracle(x, y, i, j), 0, 100, rounded)
			}
		}
	}
}

func TestModuliCoverTheirSize(t *testing.T) {
	product := big.NewInt(1)
	covered := []int{0}
	for _, p := range primes() {
		if !big.NewInt(p).ProbablyPrime(0) || p > largestModulus {
			t.Fatalf("%d cannot be a modulus", p)
		}
		covered = append(covered, product.Mul(product, big.NewInt(p)).BitLen()-1)
	}
	if slices := panels(product.BitLen(), limbBits) * slicesPerWord; slices > maxTerms {
		t.Fatalf("%d slices overflow a sum", slices)
	}
	for size := 0; moduliFor(size) <= maxModuli; size++ {
		if got := covered[moduliFor(size)]; got < size+2 {
			t.Fatalf("size %d gets moduli of only %d bits", size, got)
		}
	}
}

func BenchmarkDots(b *testing.B) {
	for _, c := range []struct{ n, size int }{{500, 128}, {500, 256}, {256, 2100}, {100, 3400}, {2000, 128}} {
		b.Run(fmt.Sprintf("n=%d/bits=%d", c.n, c.size), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			x, y := randomMatrix(rng, c.n, c.n, c.size, 0), randomMatrix(rng, c.n, c.n, c.size, 0)
			for b.Loop() {
				Dots(context.Background(), x, y, c.size)
			}
		})
	}
}
