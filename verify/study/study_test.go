package study

// The papers' effects, on the quick runs.

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

func mustPlan(t *testing.T, s Settings, data *Data) *Plan {
	t.Helper()
	plan, err := New(s, data)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func mustRun(t *testing.T, s Settings, data *Data) *Findings {
	t.Helper()
	f, err := mustPlan(t, s, data).Run(t.Context(), Options{Jobs: runtime.GOMAXPROCS(0)})
	if err != nil || !f.Reference.Certified {
		t.Fatal(err)
	}
	return f
}

// wantStandings checks that every claim holds, but for the exceptions.
func wantStandings(t *testing.T, f *Findings, claims int, exceptions map[string]Standing) {
	t.Helper()
	if len(f.Claims) != claims {
		t.Errorf("%d claims, want %d", len(f.Claims), claims)
	}
	for _, c := range f.Claims {
		want, excepted := exceptions[c.Name]
		if !excepted {
			want = Holds
		}
		if c.Standing != want {
			t.Errorf("claim %s: %s, want %s; %+v", c.Name, c.Standing, want, c.Evidence)
		}
	}
}

// medianAt looks up the first row of a kind at x.
func medianAt(t *testing.T, f *Findings, table, kind string, x float64, quantity string) float64 {
	t.Helper()
	for _, tb := range f.Tables {
		i := slices.IndexFunc(tb.Rows, func(r Row) bool { return r.Kind == kind && float64(r.X) == x })
		if tb.Name == table && i >= 0 {
			return float64(tb.Rows[i].Values[slices.Index(tb.Quantities, quantity)].Median)
		}
	}
	t.Fatalf("the table %s has no row %q at %v", table, kind, x)
	return 0
}

// span is a range in which a median must lie.
type span struct {
	table, kind string
	x           float64
	quantity    string
	low, high   float64
}

func wantSpans(t *testing.T, f *Findings, spans ...span) {
	t.Helper()
	for _, s := range spans {
		if got := medianAt(t, f, s.table, s.kind, s.x, s.quantity); !(s.low <= got && got <= s.high) {
			t.Errorf("got %g for %+v", got, s)
		}
	}
}

func TestMartin(t *testing.T) {
	f := mustRun(t, Settings{Name: "martin", Quick: true}, nil)
	wantStandings(t, f, 7, map[string]Standing{"estimate": Fails, "svm": Fails, "soft": Fails})
	wantSpans(t, f,
		span{"graded", "", 80, "true_value", 0x1p-80, 0x1p-80},
		span{"graded", "", 80, "stored_value", 0x1p-70, 0x1p-62},
		span{"breakdown", "gram", 80, "off_10_percent_from", 24, 30},
		span{"breakdown", "svd", 80, "off_10_percent_from", 52, 58},
		span{"breakdown", "stored", 80, "off_10_percent_from", 57, 59},
		span{"breakdown", "gram", 80, "negative_eigenvalues", 20, 33},
		span{"hard-margin", "original", 60, "smo_cache32_digits", 10, 17},
		span{"hard-margin", "original", 80, "smo_cache32_digits", 0, 1},
		span{"hard-margin", "translated", 20, "kkt_alpha_digits", 2.5, 5},
		span{"soft-margin", "centred", 1e6, "kkt_digits", 8, 11},
		span{"soft-margin", "shifted", 1, "kkt_digits", 5, 8},
	)
}

func TestDeterioration(t *testing.T) {
	f := mustRun(t, Settings{Name: "deterioration", Quick: true}, nil)
	wantStandings(t, f, 11, map[string]Standing{"times": Untested, "bound": Vacuous, "window": Vacuous})
	wantSpans(t, f,
		span{"widths", "relu", 1, "final_over_best", 5, 1000},
		span{"widths", "indicator", 1, "final_over_best", 5, 1000},
		span{"widths", "relu", 2, "final_over_best", 1, 1.5},
		span{"widths", "relu", 80, "final_over_best", 1, 1.001},
		span{"paths", "relu", 1, "test_rmse", 0.97, 0.99}, // about exp(−μ₀)
	)
}

func TestSpectrum(t *testing.T) {
	f := mustRun(t, Settings{Name: "spectrum", Quick: true}, nil)
	wantStandings(t, f, 5, map[string]Standing{"formula": Fails})
	wantSpans(t, f,
		span{"spectra", "operator", 11, "eigenvalue", 0.0025, 0.0025},
		span{"spectra", "operator", 65, "eigenvalue", 1.38e-4, 1.39e-4},
		span{"spectra", "operator", 66, "eigenvalue", 8.18e-7, 8.19e-7},
		span{"spectra", "kernel", 1, "eigenvalue", 0.016, 0.018},
		span{"spectra", "gram", 1, "eigenvalue", 0.016, 0.019},
		span{"routes", "", 100, "svd_digits", 11, 17},
		span{"routes", "", 100, "gram_digits", 5, 11},
	)
}

// speckles makes sparse 8×8 images of three classes, each of which has most ink in its own rows.
func speckles(purpose string, n int) (*mat.Dense, []float64) {
	stream, images, labels := testmatrix.New(1, purpose), mat.NewDense(n, 64, nil), make([]float64, n)
	for i := range labels {
		labels[i] = float64(i % 3)
		for j := range 64 {
			if chance := stream.IntN(20); chance == 0 || chance < 5 && j/8%3 == i%3 {
				images.Set(i, j, float64(stream.IntN(256)))
			}
		}
	}
	return images, labels
}

func TestMNIST(t *testing.T) {
	var data Data
	data.X, data.Y = speckles("train", 600)
	data.TestX, data.TestY = speckles("test", 150)
	f := mustRun(t, Settings{Name: "mnist", Quick: true}, &data)
	wantStandings(t, f, 4, map[string]Standing{"plateau": Untested})
	if f.Settings.TestRows != 100 {
		t.Errorf("%d test rows, want the 100 zeros and ones", f.Settings.TestRows)
	}
}

func TestSweep(t *testing.T) {
	f := mustRun(t, Settings{Name: "sweep", Quick: true}, nil)
	wantStandings(t, f, 3, nil)
	// The Gram route loses the condition number's digits twice.
	decades := math.Log10(medianAt(t, f, "sweep", "relu", 1, "condition"))
	wantSpans(t, f,
		span{"sweep", "relu", 1, "svd_digits", 15 - decades, 17},
		span{"sweep", "relu", 1, "gram_digits", 15 - 2*decades, 19 - 2*decades},
	)
}

func TestSweepInFloat32OffTheSquare(t *testing.T) {
	f := mustRun(t, Settings{Name: "sweep", N: 30, M: []int{5, 10}, Seeds: 1, TestRows: 20, Precision: verify.Float32}, nil)
	wantSpans(t, f, span{"sweep", "relu", 10.0 / 30, "svd_digits", 4, 9})
	if f.Claims[0].Standing != Untested || f.Claims[1].Standing != Untested {
		t.Errorf("a grid that does not cross m = n gave %+v", f.Claims)
	}
}

// With all of its columns, a linear target is fitted exactly once there are as many samples.
func TestSweepOfOwnColumns(t *testing.T) {
	x, _ := speckles("train", 100)
	data := &Data{X: x}
	for i := range 100 {
		data.Y = append(data.Y, mat.Sum(x.RowView(i)))
	}
	f := mustRun(t, Settings{Name: "sweep", N: 80, M: []int{10, 64}, Features: []string{"columns", "relu"}, Seeds: 1}, data)
	wantSpans(t, f,
		span{"sweep", "columns", 0.8, "test_rmse", 0, 1e-20},
		span{"sweep", "columns", 0.125, "test_rmse", 10, 1e4},
		span{"sweep", "relu", 0.125, "test_rmse", 10, 1e4},
	)
	if s := f.Settings; s.TestRows != 20 || s.D != nil || len(s.DataSHA256) != 64 {
		t.Errorf("settings %+v", s)
	}
}
