package verify

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/soak"
)

// roundedTruth returns the first count components of the true answer as a result, with relative noise.
func roundedTruth(t *testing.T, rng *rand.Rand, found *Spectrum, count int, noise float64) *Result {
	factors, err := found.Factors(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r := &Result{}
	for _, array := range factors.Arrays {
		x := mat.NewDense(array.Shape[0], len(array.Rounded)/array.Shape[0], array.Rounded)
		x.Apply(func(_, _ int, x float64) float64 { return x * (1 + noise*rng.NormFloat64()) }, x)
		switch rows, cols := x.Dims(); array.Name {
		case "S", "eigenvalues":
			r.Values = x.RawMatrix().Data[:count]
		case "U", "eigenvectors":
			r.U = x.Slice(0, rows, 0, count)
		case "Vh":
			r.Vh = x.Slice(0, count, 0, cols)
		}
	}
	return r
}

// requireSameErrors holds each error that the full audit knows to the quick one's.
func requireSameErrors(t *testing.T, full, quick *Spectrum) {
	t.Helper()
	for j, e := range quick.Reference.Values {
		if truth := enclosedBall(t, full.Reference.Values[j]); !enclosedBall(t, e).Overlaps(truth) {
			t.Fatalf("value %d is %v, not %v", j+1, truth, e)
		}
	}
	want, got := full.Routes[0], quick.Routes[0]
	for j, w := range want.Values {
		g := got.Values[j]
		for name, pair := range map[string][2]Number{
			"error": {w.RelError, g.RelError}, "cluster sine": {w.ClusterSin, g.ClusterSin},
		} {
			if pair[0].Defined() && !(math.Abs(float64(pair[0]-pair[1])) <= float64(pair[0])/100+1e-23) {
				t.Fatalf("component %d: the %s is %v, not %v", j+1, name, pair[0], pair[1])
			}
		}
	}
	if got.Verdict.Kind != want.Verdict.Kind && want.Verdict.Kind == KindRight {
		t.Fatalf("the verdict is %s, not %s", want.Verdict.Kind, got.Verdict.Kind)
	}
	if w, g := full.Gates[0], quick.Gates[0]; w.Verdict != g.Verdict {
		t.Fatalf("the gate gives %v, not %v", w, g)
	}
}

func TestPropertyQuickErrorsAreThoseOfTheFullAudit(t *testing.T) {
	quickProofs, all := 0, 0
	soak.Each(t, 24, func(t *testing.T, rng *rand.Rand) {
		a := awkwardMatrix(t, rng)
		o := SpectrumOptions{Options: Options{Routes: []string{}}}
		audit := []spectralAuditFunc{SVD, PCA, KernelPCA, Eig}[all%4]
		switch all % 4 {
		case 1:
			o.Standardize = rng.IntN(2) == 0
		case 2:
			o.Kernel = Kernel{Name: []string{"linear", "rbf"}[rng.IntN(2)]}
		case 3:
			var gram mat.SymDense
			gram.SymOuterK(1, a)
			a = mat.DenseCopyOf(&gram)
		}
		all++
		truth, err := audit(t.Context(), a, o)
		if err != nil {
			return // one row has no PCA, and a square may overflow
		}
		count := len(truth.Reference.Values)
		if rng.IntN(2) == 0 {
			count = 1 + rng.IntN(count)
		}
		o.Result, o.MaxBackwardError = roundedTruth(t, rng, truth, count, 1e-15), 10
		full := mustAudit(t, audit, a, o)
		o.Quick = true
		quick := mustAudit(t, audit, a, o)
		requireSameErrors(t, full, quick)
		if quick.Reference.Quick {
			quickProofs++
		}
	})
	if 2*quickProofs < all {
		t.Errorf("only %d of %d audits did without the full proof", quickProofs, all)
	}
}

// spikes is a large diagonal matrix whose entries fall, with its first three pairs. The
// second vector is off by the sine.
func spikes(rows, cols int, sine float64) (*Sparse, *Result) {
	s := &Sparse{Rows: rows, Cols: cols, Starts: []int{0}}
	for i := range rows {
		if i < cols {
			s.Columns, s.Values = append(s.Columns, i), append(s.Values, 1/float64(i+1))
		}
		s.Starts = append(s.Starts, len(s.Values))
	}
	u := mat.NewDense(rows, 3, nil)
	for j := range 3 {
		u.Set(j, j, 1)
	}
	u.Set(7, 1, sine)
	return s, &Result{Values: s.Values[:3], U: u}
}

func TestALargeSparseMatrixHasOnlyTheQuickProof(t *testing.T) {
	for _, c := range []struct {
		sine  float64
		right bool
	}{{1e-15, true}, {0.01, false}} {
		a, result := spikes(30_000, 200, c.sine)
		found := mustAudit(t, SVD, a, SpectrumOptions{Options: Options{Quick: true}, Result: result})
		r := found.Routes[0]
		if got := float64(r.Values[1].LeftSin); !found.Reference.Quick || math.Abs(got/c.sine-1) > 0.01 {
			t.Errorf("the sine %v was measured as %v", c.sine, got)
		}
		if (r.Verdict.Kind == KindRight) != c.right || found.Reference.Unresolved < 190 {
			t.Errorf("sine %v: it is %s, with %d values left", c.sine, r.Verdict.Kind, found.Reference.Unresolved)
		}
	}
}

func TestAnUncentredPCAOfSparseDataIsRecognised(t *testing.T) {
	a, result := spikes(30_000, 200, 0)
	found := mustAudit(t, PCA, a, SpectrumOptions{Options: Options{Quick: true, TrustDigits: 8}, Result: result})
	if v := found.Routes[0].Verdict; v.Kind != KindOtherProblem {
		t.Errorf("the verdict is %+v", v)
	}
}

func TestValuesThatAreNotPlacedSaySo(t *testing.T) {
	a, result := spikes(17_000, 17_000, 0)
	found := mustAudit(t, Eig, a, SpectrumOptions{Options: Options{Quick: true}, Result: result})
	v := found.Routes[0].Verdict
	if v.Kind != KindUndecided || !strings.Contains(strings.Join(v.Notes, " "), "spectrum is not proved") {
		t.Errorf("the verdict is %+v", v)
	}
}

func TestBadSparseInputIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Sparse){
		"row starts":         func(s *Sparse) { s.Starts = s.Starts[1:] },
		"do not rise":        func(s *Sparse) { s.Columns[2] = s.Cols },
		"row 3, column 3":    func(s *Sparse) { s.Values[2] = math.Inf(1) },
		"entry (3, 5) is 0.": func(s *Sparse) { s.Columns[2] = 4 },
	} {
		a, result := spikes(3000, 3000, 0)
		spoil(a)
		_, err := Eig(t.Context(), a, SpectrumOptions{Options: Options{Quick: true}, Result: result})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not say %q", err, want)
		}
	}
}
