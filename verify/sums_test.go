package verify

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/soak"
)

// tallTable has offsets, scales far apart, or a constant or repeated column.
func tallTable(random *rand.Rand, rows, cols int) *mat.Dense {
	x := mat.NewDense(rows, cols, nil)
	kind := random.IntN(6)
	for j := range cols {
		scale, offset := 1.0, 0.0
		switch kind {
		case 0:
			offset = math.Pow10(random.IntN(9))
		case 1:
			scale = math.Pow10(random.IntN(13) - 6)
		case 2:
			scale = math.Pow10(random.IntN(201) - 100)
		}
		for i := range rows {
			x.Set(i, j, offset+scale*random.NormFloat64())
		}
	}
	switch kind {
	case 3:
		x.SetCol(0, slices.Repeat([]float64{0.1}, rows))
	case 4:
		x.SetCol(0, mat.Col(nil, cols-1, x))
	}
	return x
}

// sumInParts cuts the rows at random, adds the parts in any order, and sends the sums through their text.
func sumInParts(t *testing.T, random *rand.Rand, x, y *mat.Dense) *Sums {
	t.Helper()
	rows, _ := x.Dims()
	var parts []*Sums
	for from := 0; from < rows; {
		to := from + 1 + random.IntN(rows-from)
		var targets mat.Matrix
		if y != nil {
			targets = y.Slice(from, to, 0, y.RawMatrix().Cols)
		}
		part, err := SumRows(t.Context(), x.Slice(from, to, 0, x.RawMatrix().Cols), targets)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, part)
		from = to
	}
	var all, read Sums
	for _, k := range random.Perm(len(parts)) {
		if err := all.Add(parts[k]); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := all.MarshalText()
	if err := read.UnmarshalText(text); err != nil {
		t.Fatal(err)
	}
	return &read
}

// wantSameTruths holds two lists of proved numbers to each other: they overlap, and those
// from the sums are as narrow as was asked if the others are.
func wantSameTruths(t *testing.T, what string, summed, held []Enclosure) {
	t.Helper()
	if len(summed) != len(held) {
		t.Fatalf("%s: %d from the sums, %d from the rows", what, len(summed), len(held))
	}
	number := func(text string) *big.Float {
		x, _, _ := big.ParseFloat(text, 10, 400, big.ToNearestEven)
		return x
	}
	narrow := func(e Enclosure) bool {
		mid := number(e.Mid)
		return number(e.Rad).Cmp(mid.Abs(mid.Mul(mid, big.NewFloat(1e-29)))) <= 0
	}
	for j, a := range summed {
		b := held[j]
		gap, room := number(a.Mid), number(a.Rad)
		if gap.Abs(gap.Sub(gap, number(b.Mid))).Cmp(room.Add(room, number(b.Rad))) > 0 || narrow(b) && !narrow(a) {
			t.Errorf("%s %d: %v from the sums, %v from the rows", what, j+1, a, b)
		}
	}
}

func wantSameSize(t *testing.T, what string, summed, held Number, share float64) {
	t.Helper()
	if held.Defined() && !(math.Abs(float64(summed-held)) <= share*float64(held)+1e-27) {
		t.Errorf("%s: %v from the sums, %v from the rows", what, summed, held)
	}
}

func TestPropertySumsAreExactInAnyOrder(t *testing.T) {
	soak.Each(t, 20, func(t *testing.T, random *rand.Rand) {
		x := tallTable(random, 2+random.IntN(30), 1+random.IntN(4))
		x.Set(0, 0, []float64{0, math.MaxFloat64, -math.SmallestNonzeroFloat64}[random.IntN(3)])
		summed := sumInParts(t, random, x, nil)
		one, _ := summed.MarshalText()
		if other, _ := sumInParts(t, random, x, nil).MarshalText(); !bytes.Equal(one, other) {
			t.Fatalf("two orders give\n%s\n%s", one, other)
		}
		rows, cols := x.Dims()
		entry := func(i, j int) *big.Rat {
			return new(big.Rat).SetFloat64(append([]float64{1}, x.RawRowView(i)...)[j])
		}
		for j, line := range strings.Split(string(one), "\n")[1 : cols+2] {
			for k, field := range strings.Fields(line) {
				want := new(big.Rat)
				for i := range rows {
					want.Add(want, new(big.Rat).Mul(entry(i, j), entry(i, k)))
				}
				digits, negative := strings.CutPrefix(field, "-")
				if got, _ := new(big.Rat).SetString("0x" + digits); negative != (want.Sign() < 0) || got.Cmp(want.Abs(want)) != 0 {
					t.Errorf("sum (%d, %d) is %s", j, k, field)
				}
			}
		}
	})
}

func TestPropertySumsGiveTheSpectrumOfTheRows(t *testing.T) {
	soak.Each(t, 40, func(t *testing.T, random *rand.Rand) {
		cols := 1 + random.IntN(6)
		x := tallTable(random, cols+1+random.IntN(40), cols)
		p := &Preparation{Center: random.IntN(3) > 0, Standardize: random.IntN(3) == 0, Ddof: random.IntN(2)}
		audit := SVD
		if p.Center {
			audit = PCA
		}
		// The result is that of the plain columns, so it is right for some preparations and not for others.
		var svd mat.SVD
		var v mat.Dense
		svd.Factorize(x, mat.SVDThinV)
		svd.VTo(&v)
		o := SpectrumOptions{Preparation: p, Result: &Result{Values: svd.Values(nil), Vh: v.T()}}
		o.Routes, o.MaxBackwardError = []string{}, 3
		held, err := audit(t.Context(), x, o)
		if err != nil {
			t.Fatal(err)
		}
		summed, err := audit(t.Context(), sumInParts(t, random, x, nil), o)
		if err != nil {
			t.Fatal(err)
		}
		wantSameTruths(t, "value", summed.Reference.Values, held.Reference.Values)
		wantSameTruths(t, "variance", summed.Reference.ExplainedVariance, held.Reference.ExplainedVariance)
		got, want := summed.Routes[0], held.Routes[0]
		for j, c := range got.Values {
			wantSameSize(t, "a value's error", c.RelError, want.Values[j].RelError, 0.05)
			wantSameSize(t, "a sine", c.ClusterSin, want.Values[j].ClusterSin, 0.05)
		}
		wantSameSize(t, "the backward error", got.BackwardError+1, want.BackwardError+1, 0.2)
		if got.Verdict.Kind != want.Verdict.Kind || !slices.Equal(got.Verdict.Flags, want.Verdict.Flags) {
			t.Errorf("from the sums: %s\nfrom the rows: %s", got.Verdict.Summary, want.Verdict.Summary)
		}
		if summed.Gates[0].Verdict != held.Gates[0].Verdict {
			t.Errorf("from the sums: %+v\nfrom the rows: %+v", summed.Gates[0], held.Gates[0])
		}
	})
}

func TestPropertySumsGiveTheFitOfTheRows(t *testing.T) {
	soak.Each(t, 60, func(t *testing.T, random *rand.Rand) {
		cols := 2 + random.IntN(4)
		rows := cols + 2 + random.IntN(40)
		x, y := tallTable(random, rows, cols), tallTable(random, rows, 1+random.IntN(2))
		o := LeastSquaresOptions{Intercept: random.IntN(2) == 0, Standardize: random.IntN(3) == 0, Ddof: random.IntN(2)}
		o.Routes = []string{"svd"}
		if random.IntN(3) == 0 {
			o.Ridge = big.NewRat(1, 3)
		}
		if random.IntN(3) == 0 {
			o.Omit = []string{"x2"}
		}
		first, err := LeastSquares(t.Context(), x, y, o)
		if err != nil {
			t.Fatal(err)
		}
		o.Routes, o.Result = []string{}, &FitResult{}
		for _, c := range first.Routes[0].Values {
			o.Result.Coef = append(o.Result.Coef, float64(c.Value))
		}
		held, err := first.With(t.Context(), *o.Result)
		if err != nil {
			t.Fatal(err)
		}
		summed, err := LeastSquares(t.Context(), sumInParts(t, random, x, y), nil, o)
		if err != nil {
			t.Fatal(err)
		}
		wantSameTruths(t, "coefficient", summed.Reference.Values, held.Reference.Values)
		for k, s := range held.Reference.Statistics {
			wantSameTruths(t, "standard error", summed.Reference.Statistics[k].StdErr, s.StdErr)
		}
		got, want := summed.Routes[0], held.Routes[0]
		wantSameSize(t, "the error", got.RelError, want.RelError, 0.05)
		wantSameSize(t, "the backward error", got.BackwardError, want.BackwardError, 0.05)
		// A loss that only a route shows must not become an alarm.
		untold := want.Verdict.Cause != "" && got.Verdict.Kind == KindUndecided
		if got.Verdict.Kind != want.Verdict.Kind && !untold {
			t.Errorf("from the sums: %s\nfrom the rows: %s", got.Verdict.Summary, want.Verdict.Summary)
		}
	})
}

func TestSumsShowASpoiledFit(t *testing.T) {
	x := mat.NewDense(4, 2, []float64{1, 0, 0, 1, 1, 1, 1, -1})
	s, _ := SumRows(t.Context(), x, mat.NewDense(4, 1, []float64{2, 3, 5, -1}))
	for last, want := range map[float64]Kind{3: KindRight, 3 + 1e-9: KindWrong} {
		found, err := LeastSquares(t.Context(), s, nil, LeastSquaresOptions{Result: &FitResult{Coef: []float64{2, last}}})
		if err != nil || found.Routes[0].Verdict.Kind != want {
			t.Errorf("2 and %v gave %+v, %v", last, found, err)
		}
	}
}

func TestSumsLeaveOutWhatNeedsTheRows(t *testing.T) {
	x := mat.NewDense(3, 2, []float64{3, 0, 0, 2, 0, 0})
	s, _ := SumRows(t.Context(), x, nil)
	o := SpectrumOptions{Result: &Result{Values: []float64{3, 2}, U: x, Vh: mat.NewDiagDense(2, []float64{1, 1})}}
	o.Strict = true
	found, err := SVD(t.Context(), s, o)
	if err != nil || found.Gates[0].Verdict != Fail || !slices.Equal(found.Routes[0].NotChecked, []string{"left vectors"}) {
		t.Errorf("a strict audit with left vectors gave %+v, %v", found, err)
	}
	_, ofEig := Eig(t.Context(), s, SpectrumOptions{})
	_, ofRoute := PCA(t.Context(), s, SpectrumOptions{Options: Options{Routes: []string{"gram"}}})
	_, ofTarget := LeastSquares(t.Context(), s, nil, LeastSquaresOptions{})
	_, ofNothing := SVD(t.Context(), new(Sums), SpectrumOptions{})
	for want, err := range map[string]error{
		"needs the rows": ofEig, "gram cannot run": ofRoute, "no target": ofTarget, "no rows": ofNothing,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSumsRefuseTextThatNoRowsGive(t *testing.T) {
	const layout = `{"rows":2,"columns":1,"targets":0}` + "\n"
	for text, want := range map[string]string{
		layout + "1p1\n3p0 5p0\n":        "",
		layout + "1p1\n3p0 1p2\n":        "negative variance",
		layout + "1p2\n3p0 5p0\n":        "not the number of rows",
		layout + "1p1\n3p0\n":            "row 2 of the sums has 1",
		layout + "1p1\n":                 "do not fit",
		layout + "1p1\n3p0 5p99999999\n": "entry 2 of row 2",
		"rows\n":                         "not valid",
	} {
		err := new(Sums).UnmarshalText([]byte(text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
