package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
)

// gaussian is a complex fraction. The oracles of this file use nothing else.
type gaussian struct{ re, im *big.Rat }

func gaussianOf(x complex128) gaussian {
	return gaussian{new(big.Rat).SetFloat64(real(x)), new(big.Rat).SetFloat64(imag(x))}
}

func (x gaussian) isZero() bool   { return x.re.Sign() == 0 && x.im.Sign() == 0 }
func (x gaussian) conj() gaussian { return gaussian{x.re, new(big.Rat).Neg(x.im)} }

func (x gaussian) minus(y gaussian) gaussian {
	return gaussian{new(big.Rat).Sub(x.re, y.re), new(big.Rat).Sub(x.im, y.im)}
}

func (x gaussian) times(y gaussian) gaussian {
	product := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
	re, im := product(x.re, y.re), product(x.re, y.im)
	return gaussian{re.Sub(re, product(x.im, y.im)), im.Add(im, product(x.im, y.re))}
}

func (x gaussian) over(y gaussian) gaussian {
	size := y.times(y.conj()).re
	return x.times(y.conj()).times(gaussian{size.Inv(size), new(big.Rat)})
}

// floatGrid is a real or complex test matrix.
type floatGrid [][]complex128

func gridOf(rows, cols int, entry func(i, j int) complex128) floatGrid {
	g := make(floatGrid, rows)
	for i := range g {
		for j := range cols {
			g[i] = append(g[i], entry(i, j))
		}
	}
	return g
}

func (g floatGrid) exactly(isComplex bool) Complex {
	part := func(of func(complex128) float64) *Matrix {
		m := mat.NewDense(len(g), len(g[0]), nil)
		m.Apply(func(i, j int, _ float64) float64 { return of(g[i][j]) }, m)
		return FromFloats(m, Exact)
	}
	c := Complex{Re: part(func(x complex128) float64 { return real(x) })}
	if isComplex {
		c.Im = part(func(x complex128) float64 { return imag(x) })
	}
	return c
}

// gaussJordan reduces [a b], and returns its rows, the rank of a and its determinant.
func gaussJordan(a, b floatGrid) (rows [][]gaussian, rank int, det gaussian) {
	for i := range a {
		rows = append(rows, nil)
		for _, x := range append(a[i][:len(a):len(a)], b[i]...) {
			rows[i] = append(rows[i], gaussianOf(x))
		}
	}
	det = gaussianOf(1)
	for col := range a {
		p := rank
		for p < len(a) && rows[p][col].isZero() {
			p++
		}
		if p == len(a) {
			continue
		}
		if p != rank {
			rows[p], rows[rank] = rows[rank], rows[p]
			det = det.times(gaussianOf(-1))
		}
		pivot := rows[rank][col]
		det = det.times(pivot)
		for j := range rows[rank] {
			rows[rank][j] = rows[rank][j].over(pivot)
		}
		for i, row := range rows {
			for j, factor := 0, row[col]; i != rank && !factor.isZero() && j < len(row); j++ {
				row[j] = row[j].minus(factor.times(rows[rank][j]))
			}
		}
		rank++
	}
	return rows, rank, det
}

func ballHolds(x precision.Ball, truth *big.Rat) bool {
	mid, _ := x.Mid().Rat(nil)
	rad, _ := x.Rad().Big().Rat(nil)
	return rad != nil && mid.Abs(mid.Sub(mid, truth)).Cmp(rad) <= 0
}

// checkNarrow wants so many digits of an entry, or a proof that it is zero.
func checkNarrow(re, im precision.Ball, isZero bool, digits int) error {
	size := re.MaxAbs().Add(im.MaxAbs()).Mul(precision.BoundOf(math.Pow10(-digits)))
	if isZero && !size.IsZero() || size.Less(re.Rad().Max(im.Rad())) {
		return fmt.Errorf("%v + i·%v lacks %d digits", re, im, digits)
	}
	return nil
}

// squareCase draws one of the kinds of matrix that take different paths.
type squareCase struct {
	*rand.Rand
	n         int
	isComplex bool
}

func (c squareCase) number(draw func() float64) complex128 {
	if c.isComplex {
		return complex(draw(), draw())
	}
	return complex(draw(), 0)
}

func (c squareCase) normal() complex128 { return c.number(c.NormFloat64) }

func (c squareCase) small() complex128 {
	return c.number(func() float64 { return float64(c.IntN(5) - 2) })
}

func (c squareCase) scales(spread int) []complex128 {
	return gridOf(1, c.n, func(_, _ int) complex128 { return complex(math.Ldexp(1, c.IntN(2*spread+1)-spread), 0) })[0]
}

func (c squareCase) matrix(kind int) floatGrid {
	u, v, w := c.scales(60), c.scales(60), gridOf(2, c.n, func(_, _ int) complex128 { return c.normal() })
	a := gridOf(c.n, c.n, func(i, j int) complex128 {
		switch kind {
		case 0:
			return c.normal()
		case 1:
			return c.small()
		case 2:
			return u[i] * c.normal() * v[j]
		case 3: // singular but for rounding
			return w[0][i] * w[1][j]
		case 4: // sparse
			if i != j && c.IntN(3) > 0 {
				return 0
			}
			return c.normal() * c.scales(30)[0]
		case 5: // skew, so that the inverse has zeros that no pattern shows
			return w[0][i]*w[1][j]*w[0][max(i, j)] - w[0][j]*w[1][i]*w[0][max(i, j)]
		}
		return w[0][i] / complex(float64(i+j+1)*1e3+1e5, 0)
	})
	if kind != 5 {
		c.Shuffle(c.n, func(i, j int) { a[i], a[j] = a[j], a[i] })
	}
	return a
}

func (c squareCase) rightSides(a floatGrid) floatGrid {
	kind, scales := c.IntN(4), c.scales(100)
	return gridOf(c.n, 1+c.IntN(c.n), func(i, j int) complex128 {
		switch {
		case kind == 0:
			return c.normal() * scales[j]
		case kind == 1:
			return a[i][j]
		case kind == 2:
			return c.small()
		case i == j:
			return 1
		}
		return 0
	})
}

func eachSquareCase(t *testing.T, count int, check func(c squareCase, kind int) error) {
	if soak, _ := strconv.Atoi(os.Getenv("TRUEDIGITS_SOAK")); soak > 0 {
		count *= soak
	}
	for seed := range count {
		random := rand.New(rand.NewPCG(17, uint64(seed)))
		c := squareCase{random, 1 + random.IntN(6), seed%3 == 0}
		if err := check(c, seed%7); err != nil {
			t.Fatalf("seed %d, %d×%[2]d: %v", seed, c.n, err)
		}
	}
	t.Logf("%d cases", count)
}

func TestPropertySquareSolve(t *testing.T) {
	ctx := context.Background()
	eachSquareCase(t, 400, func(c squareCase, kind int) error {
		a := c.matrix(kind)
		b := c.rightSides(a)
		rows, rank, det := gaussJordan(a, b)
		f, err := Factorize(ctx, a.exactly(c.isComplex), Options{})
		if rank < c.n {
			if err != (SingularError{rank, c.n}) {
				return fmt.Errorf("got %v for the rank %d", err, rank)
			}
			return nil
		}
		if err != nil {
			return err
		}
		for _, bits := range []int{4, 60 + c.IntN(250), 1500} {
			re, im := f.Det(ctx, bits)
			if !ballHolds(re, det.re) || !ballHolds(im, det.im) || checkNarrow(re, im, false, min(bits*3/10, 300)) != nil {
				return fmt.Errorf("the determinant to %d bits is %v + i·%v, want %v", bits, re, im, det)
			}
		}
		o := Options{Digits: []int{1, 30, 90}[c.IntN(3)]}
		x, err := f.Solve(ctx, b.exactly(c.isComplex), o)
		if err != nil {
			return err
		}
		whole := x.Whole()
		for k := range c.n * len(b[0]) {
			i, j := k%c.n, k/c.n
			truth := rows[i][c.n+j]
			re, im := x.At(i, j)
			if !ballHolds(re, truth.re) || !ballHolds(im, truth.im) || whole.Re != nil &&
				!ballHolds(whole.Re.At(i, j), truth.re) {
				return fmt.Errorf("entry (%d, %d) is %v + i·%v, want %v", i, j, re, im, truth)
			}
			if err := checkNarrow(re, im, truth.isZero(), o.Digits); err != nil {
				return err
			}
		}
		return checkInverse(ctx, f, b.exactly(c.isComplex), rows)
	})
}

// checkInverse solves again, by the inverse from the factors and from a candidate that is no good.
// The truth is in the last columns of solved.
func checkInverse(ctx context.Context, f *Factorization, b Complex, solved [][]gaussian) error {
	inverse, err := f.Invert(ctx, 10_000)
	if (err != nil) != (b.Im != nil) {
		return fmt.Errorf("inverting gave the error %v", err)
	}
	if err != nil {
		return nil
	}
	z := inverse.SolveFrom(ctx, b.Re, b.Re, 100)
	for i, row := range solved {
		for j, truth := range row[len(solved):] {
			if !ballHolds(z.At(i, j), truth.re) {
				return fmt.Errorf("by the inverse, entry (%d, %d) is %v, want %v", i, j, z.At(i, j), truth)
			}
		}
	}
	return nil
}

// hermitian returns a Gram matrix as float64 forms it, which may be indefinite.
func (c squareCase) hermitian(kind int) floatGrid {
	x := c.matrix(kind)
	a := gridOf(c.n, c.n, func(i, j int) (sum complex128) {
		for k := range c.n {
			sum += x[i][k] * complex(real(x[j][k]), -imag(x[j][k]))
		}
		return sum
	})
	shift := []float64{0, 0, 0x1p-51, -0.3}[c.IntN(4)]
	for i := range a {
		a[i][i] = complex(real(a[i][i])*(1+shift), 0)
		for j := range i {
			a[j][i] = complex(real(a[i][j]), -imag(a[i][j]))
		}
	}
	return a
}

// ldl returns the lower triangle of L·D for a = L·D·Lᴴ, or nil if a pivot is not positive.
func ldl(a floatGrid) (ld [][]gaussian) {
	for i := range a {
		ld = append(ld, nil)
		for j := range i + 1 {
			x := gaussianOf(a[i][j])
			for k := range j {
				x = x.minus(ld[i][k].times(ld[j][k].conj()).over(ld[k][k]))
			}
			ld[i] = append(ld[i], x)
		}
		if ld[i][i].re.Sign() <= 0 {
			return nil
		}
	}
	return ld
}

func TestPropertySquareCholesky(t *testing.T) {
	const oracleBits = 1 << 14
	ctx := context.Background()
	eachSquareCase(t, 400, func(c squareCase, kind int) error {
		a := c.hermitian(kind)
		ld := ldl(a)
		proof, err := ProveDefinite(ctx, a.exactly(c.isComplex), Options{})
		if ld == nil {
			if !errors.Is(err, ErrNotDefinite) && !errors.As(err, &SingularError{}) {
				return fmt.Errorf("got %v for a matrix that is not definite", err)
			}
			return nil
		}
		if err != nil {
			return err
		}
		inverse := proof.InverseFactor(ctx, 20)
		o := Options{Digits: []int{1, 30, 90}[c.IntN(3)]}
		l, err := proof.Factor(ctx, o)
		if err != nil {
			return err
		}
		for k := range c.n * c.n {
			i, j := k%c.n, k/c.n
			truth, root := gaussianOf(0), precision.FromRat(ld[j][j].re, oracleBits).Sqrt(oracleBits)
			if j <= i {
				truth = ld[i][j]
			}
			overRoot := func(x *big.Rat) precision.Ball { return precision.FromRat(x, oracleBits).Div(root, oracleBits) }
			re, im := l.At(i, j)
			if !re.Overlaps(overRoot(truth.re)) || !im.Overlaps(overRoot(truth.im)) {
				return fmt.Errorf("entry (%d, %d) is %v + i·%v, want %v", i, j, re, im, overRoot(truth.re))
			}
			if i == j && !inverse.Re.At(i, i).Overlaps(overRoot(big.NewRat(1, 1))) {
				return fmt.Errorf("entry (%d, %[1]d) of the inverse is %v, want 1/%v", i, inverse.Re.At(i, i), root)
			}
			if err := checkNarrow(re, im, truth.isZero(), o.Digits); err != nil {
				return err
			}
		}
		return nil
	})
}

// These are too large for the gap theorem under the cap, or defeat partial pivoting or
// the usual scaling.
func TestSquareHardCases(t *testing.T) {
	const n = 90
	ctx, random := context.Background(), rand.New(rand.NewPCG(1, 2))
	noise := gridOf(n, n, func(_, _ int) complex128 { return complex(random.NormFloat64(), 0) })
	when := func(holds bool, x complex128) complex128 { return map[bool]complex128{true: x}[holds] }
	identity := gridOf(n, n, func(i, j int) complex128 { return when(i == j, 1) })
	for name, c := range map[string]struct {
		entry func(i, j int) complex128
		b     floatGrid
		zeros int
		det   float64
	}{
		"triangular": {func(i, j int) complex128 { return when(i == j, 1) + when(i < j, noise[i][j]/9) }, identity,
			n * (n - 1) / 2, 1},
		"its own columns": {func(i, j int) complex128 { return noise[i][j] }, noise, n * (n - 1), 0},
		"growth": {func(i, j int) complex128 { return when(i == j || j == n-1, 1) - when(i > j, 1) },
			gridOf(n, 1, func(i, _ int) complex128 { return noise[i][0] }), 0, 0x1p89},
		"steep": {func(i, j int) complex128 { return when(i == j, 1) + when(i+1 == j, 1e100) }, identity, n * (n - 1) / 2, 1},
	} {
		o := Options{MaxBits: 400}
		f, err := Factorize(ctx, gridOf(n, n, c.entry).exactly(false), o)
		if err != nil {
			t.Fatal(name, err)
		}
		if det, _ := f.Det(ctx, 120); c.det != 0 && !(det.IsExact() && det.Float64() == c.det) {
			t.Errorf("%s: the determinant is %v, want exactly %v", name, det, c.det)
		}
		x, err := f.Solve(ctx, c.b.exactly(false), o)
		if err != nil {
			t.Fatal(name, err)
		}
		zeros := 0
		for k := range n * len(c.b[0]) {
			if re, _ := x.At(k%n, k/n); re.IsZero() {
				zeros++
			}
		}
		if zeros != c.zeros || x.Unresolved > 0 {
			t.Errorf("%s: %d zeros and %d unresolved, want %d and 0", name, zeros, x.Unresolved, c.zeros)
		}
	}
}

// An entry below the cap is never called zero.
func TestSquareCap(t *testing.T) {
	ctx := context.Background()
	f, err := Factorize(ctx, floatGrid{{3, 1}, {1, 3}}.exactly(false), Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The solution is (1 + 3·2⁻⁵⁰³, −2⁻⁵⁰³).
	b := Complex{Re: Add(floatGrid{{3}, {1}}.exactly(false).Re, floatGrid{{0x1p-500}, {0}}.exactly(false).Re)}
	x, err := f.Solve(ctx, b, Options{MaxBits: 200})
	if err != nil {
		t.Fatal(err)
	}
	if tiny, _ := x.At(1, 0); !tiny.Contains(precision.FromFloat64(-0x1p-503)) || x.Unresolved == 0 && tiny.Sign() == 0 {
		t.Errorf("got %v with %d unresolved", tiny, x.Unresolved)
	}
	f, _ = Factorize(ctx, floatGrid{{3}}.exactly(false), Options{})
	if _, err := f.Solve(ctx, floatGrid{{1}}.exactly(false), Options{MaxBits: 20}); !errors.Is(err, ErrNotProved) {
		t.Errorf("got %v under a cap of 20 bits", err)
	}
}

// Radii of a few bits put the truth near their edge, where a term that is left out shows.
func TestSquareAtTheEdge(t *testing.T) {
	ctx := context.Background()
	// a is cyclic, and b = a·(1, 0, 1, 1, …) + e₁. So x₂ = ±1/det is as small as the gap
	// theorem allows, and far below the first radius.
	for _, n := range []int{3, 7, 12} {
		a := gridOf(n, n, func(i, j int) complex128 {
			return map[int]complex128{i: complex(0x1p50+float64(2*i+1), 0), (i + 1) % n: 1}[j]
		})
		b := gridOf(n, 1, func(i, _ int) (sum complex128) {
			for _, entry := range a[i] {
				sum += entry
			}
			return sum - a[i][1] + map[int]complex128{0: 1}[i]
		})
		rows, _, _ := gaussJordan(a, b)
		f, err := Factorize(ctx, a.exactly(false), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for bits := 20; bits < 60*n; bits += n {
			x, err := f.Solve(ctx, b.exactly(false), Options{Digits: 1, MaxBits: bits})
			if err != nil {
				t.Fatal(err)
			}
			if tiny, _ := x.At(1, 0); !ballHolds(tiny, rows[1][n].re) {
				t.Fatalf("of order %d under a cap of %d bits, the entry is %v", n, bits, tiny)
			}
		}
	}
}
