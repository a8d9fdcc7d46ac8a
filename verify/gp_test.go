package verify_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// polyCase is a regression with the kernel (x·y/2 + 1)^degree, whose answers are fractions.
type polyCase struct {
	x, y, test *mat.Dense
	kernel     verify.Kernel
}

func randomPolyCase(random *rand.Rand) polyCase {
	n, features := 1+random.IntN(6), 1+random.IntN(2)
	spread := []float64{1, 1, 1e-3}[random.IntN(3)] // close points make it ill-conditioned
	draw := func(rows, cols int, scale float64) *mat.Dense {
		return mapped(mat.NewDense(rows, cols, nil), func(int, int, float64) float64 { return scale * random.NormFloat64() })
	}
	return polyCase{
		draw(n, features, spread), draw(n, 1, 1), draw(2, features, 1),
		verify.Kernel{Name: "poly", Gamma: big.NewRat(1, 2), Degree: 1 + random.IntN(5)},
	}
}

// values lists the kernel of row i of a with each row of b.
func (c polyCase) values(a *mat.Dense, i int, b *mat.Dense) (list []*big.Rat) {
	for j := range b.RawMatrix().Rows {
		base := ratDot(ratsOf(a.RawRowView(i)), ratsOf(b.RawRowView(j)))
		base.Add(base.Mul(base, c.kernel.Gamma), big.NewRat(1, 1))
		power := big.NewRat(1, 1)
		for range c.kernel.Degree {
			power.Mul(power, base)
		}
		list = append(list, power)
	}
	return list
}

// eliminate solves (K + noise·I)·z = b by Gauss and Jordan, and returns the determinant too.
func (c polyCase) eliminate(noise *big.Rat, b []*big.Rat) (z []*big.Rat, det *big.Rat) {
	var rows [][]*big.Rat
	for i, entry := range b {
		rows = append(rows, append(c.values(c.x, i, c.x), new(big.Rat).Set(entry)))
		rows[i][i].Add(rows[i][i], noise)
	}
	det = big.NewRat(1, 1)
	for k, top := range rows {
		det.Mul(det, top[k])
		for i, row := range rows {
			factor := new(big.Rat).Quo(row[k], top[k])
			for j := 0; i != k && j < len(row); j++ {
				row[j].Sub(row[j], new(big.Rat).Mul(factor, top[j]))
			}
		}
	}
	for i, row := range rows {
		z = append(z, new(big.Rat).Quo(row[len(b)], row[i]))
	}
	return z, det
}

// checkHolds demands that entry k of an array hold the truth; and to 30 digits, unless a warning says otherwise.
func checkHolds(t *testing.T, found *verify.Comparison, name string, k int, truth precision.Ball) {
	t.Helper()
	array := found.Reference.Arrays[slices.IndexFunc(found.Reference.Arrays, func(a verify.TrueArray) bool { return a.Name == name })]
	entry := array.Entries[k]
	got, err := precision.ParseBall(entry.Mid, entry.Rad)
	narrow := !truth.MaxAbs().Mul(precision.BoundOf(1e-30)).Less(got.Rad())
	if err != nil || !got.Overlaps(truth) || !narrow && found.Warnings == nil {
		t.Errorf("%s[%d] is %v, want %v", name, k, entry.Enclosure, truth)
	}
}

// oracleBits is far beyond any enclosure that is tested.
const oracleBits = 3000

func TestPropertyGaussianProcessAgainstRationals(t *testing.T) {
	soak.Each(t, 40, func(t *testing.T, random *rand.Rand) {
		c, noise := randomPolyCase(random), new(big.Rat).SetFloat64(math.Pow10(-random.IntN(16)))
		o := verify.GaussianProcessOptions{Kernel: c.kernel, Noise: noise, Test: c.test}
		if random.IntN(2) == 0 {
			o.MaxBits = 20 + random.IntN(120)
		}
		found, err := verify.GaussianProcess(t.Context(), c.x, c.y, o)
		if errors.Is(err, verify.ErrNotProved) && o.MaxBits > 0 {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		ball := func(x *big.Rat) precision.Ball { return precision.FromRat(x, oracleBits) }
		y := ratsOf(c.y.RawMatrix().Data)
		alpha, det := c.eliminate(noise, y)
		for i, a := range alpha {
			checkHolds(t, found, "alpha", i, ball(a))
		}
		logs := precision.Log(ball(det).Mul(precision.Pi(500).Scale(1).PowInt(int64(len(y)), 500), 500), 500)
		checkHolds(t, found, "log_likelihood", 0, logs.Add(ball(ratDot(y, alpha)), 500).Scale(-1).Neg())
		for i := range 2 {
			cross := c.values(c.test, i, c.x)
			weights, _ := c.eliminate(noise, cross)
			checkHolds(t, found, "mean", i, ball(ratDot(cross, alpha)))
			checkHolds(t, found, "variance", i, ball(new(big.Rat).Sub(c.values(c.test, i, c.test)[i], ratDot(cross, weights))))
		}
		if sound := found.Routes[0]; sound.BackwardError > sound.StableLimit && noise.Cmp(big.NewRat(1, 1e10)) > 0 && o.MaxBits == 0 {
			t.Errorf("the Cholesky route has the backward error %v", sound.BackwardError)
		}
	})
}

// The test point has x·y/2 + 1 near 0, so its kernel value has fewer digits than any step gives it.
func TestKernelValueThatCancelsIsNoInstability(t *testing.T) {
	x, y := mat.NewDense(1, 2, []float64{0.5896132537804508, 0.48725697382011335}), mat.NewDense(1, 1, []float64{-1.25})
	found, err := verify.GaussianProcess(t.Context(), x, y, verify.GaussianProcessOptions{
		Kernel: verify.Kernel{Name: "poly", Gamma: big.NewRat(1, 2), Degree: 4}, Noise: big.NewRat(1, 1e10),
		Test: mat.NewDense(1, 2, []float64{-2.9114513612181137, -0.63407680797238}),
	})
	if err != nil {
		t.Fatal(err)
	}
	if route := found.Routes[0]; route.Digits > 14 || !(route.BackwardError <= route.StableLimit) {
		t.Errorf("%v digits, and the backward error %v of at most %v", route.Digits, route.BackwardError, route.StableLimit)
	}
}

// The oracle at a finite time is the series (t/n)·Σ (−tK/n)ᵏ·y/(k + 1)!, and at the end a
// ridge far below every eigenvalue that is not zero.
func TestPropertyKernelFlowAgainstItsSeries(t *testing.T) {
	soak.Each(t, 20, func(t *testing.T, random *rand.Rand) {
		c := randomPolyCase(random)
		n, _ := c.x.Dims()
		rows, trace := make([][]*big.Rat, n), 0.0
		for i := range rows {
			rows[i] = c.values(c.x, i, c.x)
			own, _ := rows[i][i].Float64()
			trace += own
		}
		time := 4 * float64(n) / trace // so that the series has converged after 150 terms
		found, err := verify.KernelFlow(t.Context(), c.x, c.y, c.test, verify.KernelFlowOptions{Kernel: c.kernel, Times: []float64{0, time, math.Inf(1)}})
		if err != nil {
			t.Fatal(err)
		}
		dot := func(x []*big.Rat, y []precision.Ball) (sum precision.Ball) {
			for k := range x {
				sum = sum.Add(precision.FromRat(x[k], 500).Mul(y[k], 500), 500)
			}
			return sum
		}
		rate := precision.FromFloat64(time).Div(precision.FromInt64(int64(n)), 500)
		term, sum := make([]precision.Ball, n), make([]precision.Ball, n)
		for i := range term {
			term[i] = precision.FromFloat64(c.y.At(i, 0)).Mul(rate, 500)
		}
		for k := range 150 {
			next := make([]precision.Ball, n)
			for i := range next {
				sum[i] = sum[i].Add(term[i], 500)
				next[i] = dot(rows[i], term).Mul(rate, 500).Div(precision.FromInt64(int64(-k-2)), 500)
			}
			term = next
		}
		end, _ := c.eliminate(new(big.Rat).SetFloat64(0x1p-1000), ratsOf(c.y.RawMatrix().Data))
		for i := range 2 {
			cross := c.values(c.test, i, c.x)
			checkHolds(t, found, "predictions", i, precision.Ball{})
			checkHolds(t, found, "predictions", 2+i, dot(cross, sum).Widen(precision.Pow2(-450)))
			checkHolds(t, found, "predictions", 4+i, precision.FromRat(ratDot(cross, end), 500).Widen(precision.Pow2(-450)))
		}
	})
}

func TestAnObservedPointHasItsTargetAndNoVariance(t *testing.T) {
	x, y := gaussianRows(8, 2, 0), gaussianRows(8, 1, 0)
	found, err := verify.GaussianProcess(t.Context(), x, y, verify.GaussianProcessOptions{Kernel: verify.Kernel{Name: "matern"}, Test: x.Slice(3, 4, 0, 2)})
	if err != nil || found.Warnings != nil {
		t.Fatal(err, found.Warnings)
	}
	checkHolds(t, found, "mean", 0, precision.FromFloat64(y.At(3, 0)))
	checkHolds(t, found, "variance", 0, precision.Ball{})
}

func TestJitterIsKeptApartFromRounding(t *testing.T) {
	x, y := gaussianRows(20, 2, 0), gaussianRows(20, 1, 0)
	o := verify.GaussianProcessOptions{Kernel: verify.Kernel{Name: "rbf"}, Noise: big.NewRat(1, 1), Jitter: 1e-6}
	found, err := verify.GaussianProcess(t.Context(), x, y, o)
	if err != nil {
		t.Fatal(err)
	}
	jitter, rounding := found.Reference.Facts[0], found.Routes[0].Facts[0]
	if jitter.Name != "jitter_error" || jitter.Value < 1e-7 || jitter.Value > 1e-6 || rounding.Name != "rounding_error" || rounding.Value > 1e-14 {
		t.Errorf("got %+v and %+v", jitter, rounding)
	}
}

func TestGaussianProcessRefusals(t *testing.T) {
	x, y := mat.NewDense(3, 1, []float64{1, 2, 1}), mat.NewDense(3, 1, []float64{1, 2, 3})
	for want, o := range map[string]verify.GaussianProcessOptions{
		"not negative":          {Kernel: verify.Kernel{Name: "rbf"}, Noise: big.NewRat(-1, 2)},
		"rows 1 and 3":          {Kernel: verify.Kernel{Name: "rbf"}},
		"not positive definite": {Kernel: verify.Kernel{Name: "sigmoid", Coef0: big.NewRat(-9, 1)}, Noise: big.NewRat(1, 100)},
		"the same columns":      {Kernel: verify.Kernel{Name: "rbf"}, Test: mat.NewDense(1, 2, nil)},
	} {
		if _, err := verify.GaussianProcess(t.Context(), x, y, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAHugeAlphaIsNotStable(t *testing.T) {
	o := verify.GaussianProcessOptions{Kernel: verify.Kernel{Name: "rbf"}, Noise: big.NewRat(1, 10)}
	o.MaxBackwardError = 10
	o.Result = &verify.ArrayResult{Arrays: map[string]mat.Matrix{"alpha": mat.NewDense(3, 1, []float64{1e308, -1e308, 1e308})}}
	found, err := verify.GaussianProcess(t.Context(), gaussianRows(3, 2, 0), gaussianRows(3, 1, 0), o)
	if err != nil {
		t.Fatal(err)
	}
	if v := found.Routes[0].Verdict; found.Gates[0].Verdict != "fail" || v.Kind != "wrong" {
		t.Errorf("got %+v: %s", found.Gates[0], v.Summary)
	}
}

func TestAKernelFlowWithNoEndIsRefused(t *testing.T) {
	o := verify.KernelFlowOptions{Times: []float64{math.Inf(1)}}
	o.Kernel = verify.Kernel{Name: "poly", Degree: 1, Gamma: big.NewRat(1, 1), Coef0: big.NewRat(-1, 1)}
	column := func(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }
	// K is 0 and K* is 2, so the prediction is 2t.
	_, err := verify.KernelFlow(t.Context(), column(1), column(1), column(3), o)
	if err == nil || !strings.Contains(err.Error(), "no end") {
		t.Errorf("got %v", err)
	}
	// The zero of a repeated point does no harm. K is 3 throughout, and K* is 5.
	found, err := verify.KernelFlow(t.Context(), column(2, 2), column(1, 5), column(3), o)
	if err != nil {
		t.Fatal(err)
	}
	checkHolds(t, found, "predictions", 0, precision.FromInt64(5))
}
