package verify

// Every proved field of svd, eig, pca and kpca, against decompositions that are known exactly.
// The oracle is rational arithmetic, and shares no code with the audits.

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/soak"
)

type ratVector []*big.Rat

func (x ratVector) dot(y ratVector) *big.Rat {
	sum := new(big.Rat)
	for i := range x {
		sum.Add(sum, new(big.Rat).Mul(x[i], y[i]))
	}
	return sum
}

func (x ratVector) plus(factor *big.Rat, y ratVector) (z ratVector) {
	for i := range x {
		term := new(big.Rat).Mul(factor, y[i])
		z = append(z, term.Add(term, x[i]))
	}
	return z
}

func ratVectorOf(length int, entry func(i int) float64) (x ratVector) {
	for i := range length {
		x = append(x, exactFloat(entry(i)))
	}
	return x
}

func ratFloat(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

// rationalBasis reflects the identity. If centred, its size is 9, and its last vector is constant.
func rationalBasis(rng *rand.Rand, n int, centered bool) (basis []ratVector) {
	small := func(i int) float64 { return float64(1 + rng.IntN(4)) }
	mirrors := []ratVector{ratVectorOf(n, small)}
	if centered {
		mirrors[0][n-1] = new(big.Rat)
		mirrors = append(mirrors, ratVectorOf(n, func(i int) float64 { return float64(1 - 3*(i/8)) }))
	}
	for j := range n {
		x := ratVectorOf(n, func(i int) float64 { return float64(max(1-(i-j)*(i-j), 0)) })
		for _, v := range mirrors {
			factor := new(big.Rat).Quo(v.dot(x), v.dot(v))
			x = x.plus(factor.Mul(factor, big.NewRat(-2, 1)), v)
		}
		basis = append(basis, x)
	}
	return basis
}

// nastyValues fall by gaps that are none, tiny, at the threshold of a cluster, or huge.
func nastyValues(rng *rand.Rand, count int, signed bool) ratVector {
	values := ratVector{big.NewRat(1, 1)}
	for len(values) < count {
		threshold := exactFloat(1 - 0x1p-26)
		factors := ratVector{
			big.NewRat(1, 1), big.NewRat(2, 3), big.NewRat(1, 7), new(big.Rat), exactFloat(0x1p-40), exactFloat(0x1p-300),
			new(big.Rat).Sub(big.NewRat(1, 1), exactFloat(0x1p-150)), threshold,
			new(big.Rat).Sub(threshold, exactFloat(0x1p-140)), new(big.Rat).Add(threshold, exactFloat(0x1p-140)),
		}
		values = append(values, new(big.Rat).Mul(values[len(values)-1], factors[rng.IntN(len(factors))]))
	}
	for _, v := range values {
		if signed && rng.IntN(4) == 0 {
			v.Neg(v)
		}
	}
	slices.SortFunc(values, func(a, b *big.Rat) int { return b.Cmp(a) })
	return values
}

// knownSpectrum is an input with its true answer. Either basis is complete.
type knownSpectrum struct {
	audit       spectralAuditFunc
	data        Data
	values      ratVector
	left, right []ratVector // left is nil for an eigendecomposition
}

func drawSpectrum(rng *rand.Rand) (k knownSpectrum, o SpectrumOptions) {
	kind := rng.IntN(4)
	rows, cols := 2+rng.IntN(4), 2+rng.IntN(4)
	isEig, centered := kind == 1, kind >= 2
	if centered {
		rows = 9
	}
	k = knownSpectrum{audit: []spectralAuditFunc{SVD, Eig, PCA, KernelPCA}[kind]}
	k.left, k.right = rationalBasis(rng, rows, centered), rationalBasis(rng, cols, false)
	if isEig {
		cols, k.right = rows, k.left
	}
	k.values = nastyValues(rng, min(rows, cols), isEig)
	k.data = Data{Dense: mat.NewDense(rows, cols, nil), UseExact: true}
	for i := range rows {
		row := ratVectorOf(cols, func(j int) float64 { return float64(j * (kind / 2)) }) // what centring takes off
		for j, value := range k.values {
			row = row.plus(new(big.Rat).Mul(value, k.left[j][i]), k.right[j])
		}
		for j, x := range row {
			k.data.Set(i, j, ratFloat(x))
		}
		k.data.Exact = append(k.data.Exact, row...)
	}
	if kind == 3 {
		o.Kernel.Name, k.right = "linear", k.left
		for _, v := range k.values {
			v.Mul(v, v)
		}
		k.values = append(k.values, ratVectorOf(rows-cols, func(int) float64 { return 0 })...)
	}
	if kind%2 == 1 {
		k.left = nil
	}
	return k, o
}

// roughly returns the vectors of the values, each turned towards another.
func (k knownSpectrum) roughly(rng *rand.Rand, basis []ratVector) *mat.Dense {
	x := mat.NewDense(len(basis), len(k.values), nil)
	for j := range k.values {
		turn := []float64{0, 0, 1e-12, 1e-6, 1}[rng.IntN(5)]
		other := min(j+1+rng.IntN(2), len(basis)-1)
		for i, entry := range basis[j].plus(exactFloat(turn), basis[other]) {
			x.Set(i, j, ratFloat(entry))
		}
	}
	return x
}

// squaredSine is that of column j to the subspace of the values that are chained to value j.
func (k knownSpectrum) squaredSine(x *mat.Dense, j int, basis []ratVector, gap float64) *big.Rat {
	linked := func(j int) bool {
		a, b := k.values[j], k.values[j+1]
		larger := slices.MaxFunc(ratVector{new(big.Rat).Abs(a), new(big.Rat).Abs(b)}, (*big.Rat).Cmp)
		return new(big.Rat).Sub(a, b).Cmp(larger.Mul(larger, exactFloat(gap))) <= 0
	}
	from, to := j, j+1
	for from > 0 && linked(from-1) {
		from--
	}
	for to < len(k.values) && linked(to-1) {
		to++
	}
	if k.values[j].Sign() == 0 && to == len(k.values) {
		to = len(basis)
	}
	v := ratVectorOf(len(basis), func(i int) float64 { return x.At(i, j) })
	outside := v.dot(v)
	for _, q := range basis[from:to] {
		outside.Sub(outside, new(big.Rat).Mul(v.dot(q), v.dot(q)))
	}
	return outside.Quo(outside, v.dot(v))
}

func encloses(t *testing.T, e Enclosure, x *big.Rat) bool {
	mid, midOK := new(big.Rat).SetString(e.Mid)
	rad, radOK := new(big.Rat).SetString(e.Rad)
	if !midOK || !radOK {
		t.Fatalf("%v is not an enclosure", e)
	}
	return mid.Abs(mid.Sub(mid, x)).Cmp(rad) <= 0
}

func TestPropertyEverySpectralClaimHolds(t *testing.T) {
	decided := 0
	soak.Each(t, 120, func(t *testing.T, rng *rand.Rand) {
		k, o := drawSpectrum(rng)
		o.Routes, o.MaxBits = []string{}, []int{0, 0, 115, 130, 200, 400}[rng.IntN(6)]
		o.MinDigits = []float64{3, 6, 12}[rng.IntN(3)]
		o.TrustDigits = o.MinDigits
		right := k.roughly(rng, k.right)
		o.Result = &Result{U: right}
		sides := map[*mat.Dense][]ratVector{right: k.right}
		if k.left != nil {
			left := k.roughly(rng, k.left)
			o.Result.U, o.Result.Vh, sides[left] = left, right.T(), k.left
		}
		off := []float64{0, 0, math.Pow(10, -o.MinDigits)}[rng.IntN(3)]
		for _, v := range k.values {
			o.Result.Values = append(o.Result.Values, ratFloat(v)*(1+off))
		}
		found, err := k.audit(t.Context(), k.data, o)
		if errors.Is(err, ErrNotProved) && found.Gates[0].Verdict == Undecided {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		k.checkReference(t, found)
		k.checkSaved(t, found)
		hasDigits := k.checkResult(t, found, sides)
		if verdict := found.Gates[0].Verdict; verdict != Undecided {
			decided++
			if hasDigits != (verdict == Pass) {
				t.Fatalf("UNSOUND: the gate is %+v for the values %v", found.Gates[0], k.values)
			}
		}
		if v := found.Routes[0].Verdict; v.Kind == KindRight && !hasDigits {
			t.Fatalf("UNSOUND: %s", v.Summary)
		}
	})
	if decided < 70 {
		t.Errorf("only %d gates were decided", decided)
	}
}

func (k knownSpectrum) checkReference(t *testing.T, found *Spectrum) {
	r, rank, signs := found.Reference, 0, map[int]bool{}
	for j, v := range k.values {
		rank += v.Sign() * v.Sign()
		signs[v.Sign()] = true
		wrongSign := r.Signs != nil && r.Signs[j] != "?" && r.Signs[j] != []string{"-", "0", "+"}[v.Sign()+1]
		if !encloses(t, r.Values[j], v) || wrongSign {
			t.Fatalf("UNSOUND: value %d is %v, not %v with the signs %v", j+1, v, r.Values[j], r.Signs)
		}
		variance := new(big.Rat).Mul(v, v)
		if r.ExplainedVariance != nil && !encloses(t, r.ExplainedVariance[j], variance.Quo(variance, big.NewRat(8, 1))) {
			t.Fatalf("UNSOUND: variance %d is %v, not %v", j+1, variance, r.ExplainedVariance[j])
		}
	}
	holds := map[string]bool{
		"positive definite": !signs[0] && !signs[-1], "positive semidefinite": !signs[-1],
		"negative definite": !signs[0] && !signs[1], "negative semidefinite": !signs[1],
		"indefinite": signs[1] && signs[-1], "indefinite at rounding level": signs[1] && signs[-1], "undecided": true, "": true,
	}
	if r.Rank != nil && *r.Rank != rank || !holds[r.Definiteness] {
		t.Fatalf("UNSOUND: %+v for the values %v", r, k.values)
	}
}

// checkSaved looks at the vector of each value that is not repeated.
func (k knownSpectrum) checkSaved(t *testing.T, found *Spectrum) {
	factors, err := found.Factors(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	array, basis := factors.Arrays[1], k.left
	if basis == nil {
		basis = k.right
	}
	for j, v := range k.values {
		same := func(other *big.Rat) bool { return other != v && other.Cmp(v) == 0 }
		if slices.ContainsFunc(k.values, same) || v.Sign() == 0 && len(basis) > len(k.values) {
			continue
		}
		plus, minus := true, true
		for i, x := range basis[j] {
			entry := array.Entry(i*len(k.values) + j)
			plus = plus && encloses(t, entry, x)
			minus = minus && encloses(t, entry, new(big.Rat).Neg(x))
		}
		if !plus && !minus {
			t.Fatalf("UNSOUND: saved vector %d for the values %v", j+1, k.values)
		}
	}
}

// checkResult reports whether the result truly has the digits of the gate.
func (k knownSpectrum) checkResult(t *testing.T, found *Spectrum, sides map[*mat.Dense][]ratVector) (hasDigits bool) {
	r := found.Routes[0]
	limit := new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(100), big.NewInt(int64(found.TrustDigits)), nil))
	requireNear := func(what string, got Number, squared *big.Rat) {
		if want := math.Sqrt(ratFloat(squared)); got.Defined() && math.Abs(float64(got)-want) > want/50+1e-28 {
			t.Fatalf("UNSOUND: %s is %g, not %g, for the values %v", what, want, got, k.values)
		}
	}
	hasDigits = true
	for j, c := range r.Values {
		scale := k.values[j]
		if scale.Sign() == 0 {
			scale = big.NewRat(1, 1)
		}
		worst := new(big.Rat).Sub(exactFloat(float64(c.Value)), k.values[j])
		worst.Quo(worst, scale).Mul(worst, worst)
		requireNear("a value's error", c.RelError, worst)
		if digits := -math.Log10(ratFloat(worst)) / 2; float64(c.Digits) > max(digits, 0)+1e-12 {
			t.Fatalf("UNSOUND: value %d has %g digits, not %g", j+1, digits, c.Digits)
		}
		sine := new(big.Rat)
		for x, basis := range sides {
			sine = slices.MaxFunc(ratVector{sine, k.squaredSine(x, j, basis, 0x1p-26)}, (*big.Rat).Cmp)
		}
		requireNear("a cluster's sine", c.ClusterSin, sine)
		worst = slices.MaxFunc(ratVector{worst, sine}, (*big.Rat).Cmp)
		if digits := -math.Log10(ratFloat(worst)) / 2; float64(r.Verdict.Digits) > max(digits, 0)+1e-12 {
			t.Fatalf("UNSOUND: component %d has %g digits, and the verdict says %g", j+1, digits, r.Verdict.Digits)
		}
		if hasDigits = hasDigits && worst.Cmp(limit) <= 0; !hasDigits && j < r.TrustedComponents {
			t.Fatalf("UNSOUND: component %d is trusted, for the values %v", j+1, k.values)
		}
	}
	return hasDigits
}
