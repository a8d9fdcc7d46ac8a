package verify_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

func ratsOf(values []float64) []*big.Rat {
	list := make([]*big.Rat, len(values))
	for k, x := range values {
		list[k] = new(big.Rat).SetFloat64(x)
	}
	return list
}

func ratDot(x, y []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for k := range x {
		sum.Add(sum, new(big.Rat).Mul(x[k], y[k]))
	}
	return sum
}

// ratCentered subtracts the mean.
func ratCentered(values []float64) []*big.Rat {
	list := ratsOf(values)
	mean := ratDot(list, slices.Repeat([]*big.Rat{big.NewRat(1, int64(len(list)))}, len(list)))
	for _, x := range list {
		x.Sub(x, mean)
	}
	return list
}

// ratProduct is entry (i, j) of a form in rationals, squared for "corr" and "distances".
func ratProduct(form string, a, b *mat.Dense, i, j int) *big.Rat {
	switch form {
	case "product":
		return ratDot(ratsOf(mat.Row(nil, i, a)), ratsOf(mat.Col(nil, j, b)))
	case "distances":
		x := ratsOf(mat.Row(nil, i, a))
		for k, y := range ratsOf(mat.Row(nil, j, b)) {
			x[k].Sub(x[k], y)
		}
		return ratDot(x, x)
	}
	x, y := ratCentered(mat.Col(nil, i, a)), ratCentered(mat.Col(nil, j, b))
	sum := ratDot(x, y)
	if form == "cov" {
		return sum.Quo(sum, big.NewRat(int64(len(x)-1), 1))
	}
	signed := new(big.Rat).Mul(sum, new(big.Rat).Abs(sum))
	return signed.Quo(signed, new(big.Rat).Mul(ratDot(x, x), ratDot(y, y)))
}

func ratEnds(t *testing.T, e verify.Enclosure) (low, high *big.Rat) {
	mid, midOK := new(big.Rat).SetString(e.Mid)
	rad, radOK := new(big.Rat).SetString(e.Rad)
	if !midOK || !radOK {
		t.Fatalf("%v is no enclosure", e)
	}
	return new(big.Rat).Sub(mid, rad), new(big.Rat).Add(mid, rad)
}

func TestPropertyProductsAgainstRationals(t *testing.T) {
	soak.Each(t, 60, func(t *testing.T, random *rand.Rand) {
		n, form := 2+random.IntN(4), []string{"product", "cov", "corr", "distances"}[random.IntN(4)]
		offset, scale := []float64{0, 0, 1e9}[random.IntN(3)], []float64{1, 1, 1e-140, 1e140, 1e-160}[random.IntN(5)]
		whole := random.IntN(3) == 0 && form != "corr" // has exact zeros
		matrix := func() *mat.Dense {
			var m mat.Dense
			m.Apply(func(_, _ int, _ float64) float64 {
				if whole {
					return float64(random.IntN(3) - 1)
				}
				return scale * (offset + random.NormFloat64())
			}, mat.NewDense(n, n, nil))
			return &m
		}
		a, b := matrix(), matrix()
		found, err := verify.Product(t.Context(), a, b, verify.ProductOptions{Form: form})
		if err != nil {
			t.Fatal(err)
		}
		for k, entry := range found.Reference.Arrays[0].Entries {
			want := ratProduct(form, a, b, entry.Row, entry.Col)
			low, high := ratEnds(t, entry.Enclosure)
			if form == "corr" || form == "distances" {
				low.Mul(low, new(big.Rat).Abs(low))
				high.Mul(high, new(big.Rat).Abs(high))
			}
			width := new(big.Rat).Sub(high, low)
			width.Mul(width, new(big.Rat).SetFloat64(2e29))
			if low.Cmp(want) > 0 || high.Cmp(want) < 0 || width.Cmp(new(big.Rat).Abs(want)) > 0 {
				t.Fatalf("%s: entry %d is %v, want %s", form, k, entry.Enclosure, want.FloatString(40))
			}
			if want.Sign() != 0 && (form == "product" || form == "cov") {
				checkEntryDigits(t, found, k, want)
			}
		}
		if direct := found.Routes[0]; direct.BackwardError > direct.StableLimit {
			t.Errorf("%s: the sound route has the backward error %v", form, direct.BackwardError)
		}
	})
}

// checkEntryDigits holds each route's digits to the true ones: never above, and hardly below.
func checkEntryDigits(t *testing.T, found *verify.Comparison, k int, truth *big.Rat) {
	for _, r := range found.Routes {
		if r.Error != "" {
			continue
		}
		e := r.Arrays[0].Entries[k]
		difference := new(big.Rat).SetFloat64(float64(e.Value))
		relative, _ := difference.Quo(difference.Sub(difference, truth), truth).Float64()
		want := min(max(-math.Log10(math.Abs(relative)), 0), 30)
		if got := float64(e.Digits); got > want+1e-12 || got < want-1e-4 || r.Digits > e.Digits {
			t.Errorf("%s, entry %d: %v digits of at least %v, want %v", r.Name, k, got, r.Digits, want)
		}
	}
}

func gaussianRows(rows, cols int, offset float64) *mat.Dense {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	var m mat.Dense
	m.Apply(func(_, _ int, _ float64) float64 { return offset + random.NormFloat64() }, mat.NewDense(rows, cols, nil))
	return &m
}

func mapped(m mat.Matrix, f func(i, j int, x float64) float64) *mat.Dense {
	var z mat.Dense
	z.Apply(f, m)
	return &z
}

func TestProductVerdicts(t *testing.T) {
	x, far := gaussianRows(40, 6, 0), gaussianRows(40, 6, 1e7)
	var gram, farGram, halfGram mat.Dense
	var cov, corr mat.SymDense
	gram.Mul(x.T(), x)
	farGram.Mul(far.T(), far)
	half := mapped(x, func(_, _ int, v float64) float64 {
		return math.Float64frombits((math.Float64bits(v) + 1<<44) &^ (1<<45 - 1))
	})
	halfGram.Mul(half.T(), half)
	stat.CovarianceMatrix(&cov, far, nil)
	stat.CorrelationMatrix(&corr, far, nil)
	mean := func(j int) float64 { return stat.Mean(mat.Col(nil, j, far), nil) }
	rbf := func(gamma float64) *mat.Dense {
		return mapped(mat.NewDense(40, 40, nil), func(i, j int, _ float64) float64 {
			var d mat.VecDense
			d.SubVec(x.RowView(i), x.RowView(j))
			return math.Exp(-gamma * mat.Dot(&d, &d))
		})
	}
	spoiled := func(m mat.Matrix) *mat.Dense {
		z := mat.DenseCopyOf(m)
		z.Set(1, 2, z.At(1, 2)*(1+1e-9))
		return z
	}
	covariance, kernel := verify.ProductOptions{Form: "cov"}, verify.ProductOptions{Form: "kernel", Kernel: verify.Kernel{Name: "rbf"}}
	for name, c := range map[string]struct {
		data    *mat.Dense
		options verify.ProductOptions
		result  mat.Matrix
		want    string
	}{
		"a sound product":      {x, verify.ProductOptions{}, &gram, "right"},
		"one entry off":        {x, verify.ProductOptions{}, spoiled(&gram), "wrong"},
		"bfloat16 operands":    {x, verify.ProductOptions{}, &halfGram, "avoidable precision"},
		"widened float32":      {x, verify.ProductOptions{}, mapped(&gram, func(_, _ int, v float64) float64 { return float64(float32(v)) }), "right precision"},
		"a sound covariance":   {far, covariance, &cov, "right"},
		"a spoiled covariance": {far, covariance, spoiled(&cov), "wrong"},
		"correlations":         {far, covariance, &corr, "other-problem --form corr"},
		"over n":               {far, covariance, mapped(&cov, func(_, _ int, v float64) float64 { return v * 39 / 40 }), "other-problem --divisor n"},
		"one pass":             {far, covariance, mapped(&farGram, func(i, j int, v float64) float64 { return (v - 40*mean(i)*mean(j)) / 39 }), "avoidable one-pass"},
		"another gamma":        {x, kernel, rbf(0.37), "other-problem --gamma 0.37"},
		"a spoiled kernel":     {x, kernel, spoiled(rbf(1.0 / 6)), "wrong"},
	} {
		c.options.Result = &verify.ArrayResult{Arrays: map[string]mat.Matrix{"C": c.result}}
		found, err := verify.Product(t.Context(), c.data, nil, c.options)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		v := found.Routes[0].Verdict
		if got := strings.Join(strings.Fields(string(v.Kind)+" "+string(v.Cause)+" "+strings.Join(v.Flags, " ")), " "); got != c.want {
			t.Errorf("%s: got %s, want %s: %s", name, got, c.want, v.Summary)
		}
	}
}

func TestAGramMatrixThatIsNotSemidefiniteIsNamed(t *testing.T) {
	x := mat.NewDense(1, 2, []float64{1, 1})
	for off, want := range map[float64]bool{1: false, 1 + 0x1p-50: true} {
		result := &verify.ArrayResult{Arrays: map[string]mat.Matrix{"C": mat.NewDense(2, 2, []float64{1, off, off, 1})}}
		found, err := verify.Product(t.Context(), x, nil, verify.ProductOptions{Result: result})
		if err != nil {
			t.Fatal(err)
		}
		facts := found.Routes[0].Facts
		if (len(facts) == 1) != want || want && !(facts[0].Proved && -0x1p-50 <= facts[0].Value && facts[0].Value < 0) {
			t.Errorf("off-diagonal %v: got %+v", off, facts)
		}
	}
}

func TestComplexProduct(t *testing.T) {
	a := verify.Data{Dense: mat.NewDense(2, 1, []float64{1, 3}), Imag: mat.NewDense(2, 1, []float64{2, -1})}
	for noConjugate, want := range map[bool][2]float64{false: {15, 0}, true: {5, -2}} {
		found, err := verify.Product(t.Context(), a, nil, verify.ProductOptions{NoConjugate: noConjugate})
		if err != nil {
			t.Fatal(err)
		}
		factors, err := found.Factors(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if c := factors.Arrays[0]; c.Rounded[0] != want[0] || c.Imag.Rounded[0] != want[1] || found.Routes[0].Digits != 30 {
			t.Errorf("got %v%+vi with %v digits, want %v", c.Rounded[0], c.Imag.Rounded[0], found.Routes[0].Digits, want)
		}
	}
}

func TestATermOutOfRangeExcusesNoError(t *testing.T) {
	for _, scale := range []float64{1e200, 1e-200} {
		o := verify.ProductOptions{Form: "corr"}
		o.MaxBackwardError = 10
		o.Result = &verify.ArrayResult{Arrays: map[string]mat.Matrix{"C": mat.NewDiagDense(3, []float64{1, 1, 1})}}
		x := mapped(gaussianRows(6, 3, 0), func(_, _ int, v float64) float64 { return v * scale })
		found, err := verify.Product(t.Context(), x, nil, o)
		if err != nil {
			t.Fatal(err)
		}
		if v := found.Routes[0].Verdict; found.Gates[0].Verdict != "undecided" || v.Kind != "undecided" {
			t.Errorf("the identity, for data of size %g: %+v: %s", scale, found.Gates[0], v.Summary)
		}
	}
}

func TestKernelEntriesHaveTheirDigitsOrAWarning(t *testing.T) {
	product := func(name string, x *mat.Dense) *verify.Comparison {
		found, err := verify.Product(t.Context(), x, nil, verify.ProductOptions{Form: "kernel", Kernel: verify.Kernel{Name: name}})
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	// With δ = 2⁻²⁰⁰ the values are δ³/3π and −δ/π, but for a relative δ².
	const bits = 300
	opposite := mat.NewDense(2, 2, []float64{1, 0, -1, 0x1p-200})
	reciprocal := precision.FromInt64(1).Div(precision.Pi(bits), bits)
	for name, want := range map[string]precision.Ball{
		"arccos": reciprocal.Div(precision.FromInt64(3), bits).Scale(-600),
		"ntk":    reciprocal.Neg().Scale(-200),
	} {
		checkHolds(t, product(name, opposite), "C", 1, want)
	}
	far := product("rbf", mat.NewDense(3, 1, []float64{0, 1e2, 1e10}))
	if len(far.Warnings) != 1 || !strings.HasPrefix(far.Warnings[0], "4 entries are too small") {
		t.Errorf("exp(−10²⁰) gives the warnings %q", far.Warnings)
	}
}
