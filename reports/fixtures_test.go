package reports

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/verify"
)

// madeUp returns findings shaped like those of a graded n×n matrix, with values
// from 1 down to 1e-24 and random errors of the predicted sizes.
func madeUp(n int) *verify.Spectrum {
	s := &verify.Spectrum{Header: verify.Header{
		Schema:      verify.Schema,
		Audit:       "svd",
		Precision:   verify.Float64,
		TrustDigits: 3,
		Input:       verify.Input{Name: "graded", Rows: n, Cols: n},
		Run: verify.Run{
			Command:  []string{"truedigits", "svd", "graded.csv"},
			Version:  "v0.1.0",
			Platform: "linux/amd64",
		},
	}}
	s.Reference = verify.SpectrumReference{
		Proof: verify.Proof{Certified: true, Digits: 30, Bits: 256}, Rank: &n, MaxSin: 1e-32, Log10Condition: 24,
	}
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Pow(10, -24*float64(i)/float64(n))
		s.Reference.Values = append(s.Reference.Values,
			verify.Enclosure{Mid: fmt.Sprintf("%.33e", values[i]), Rad: fmt.Sprintf("%.0e", values[i]*1e-32)})
	}
	s.Routes = []verify.SpectrumRoute{
		madeUpRoute("svd", values, 1, verify.BlameProblem, verify.CauseSolver),
		madeUpRoute("gram", values, 2, verify.BlameAlgorithm, verify.CauseForming),
	}
	return s
}

func madeUpRoute(
	name string,
	values []float64,
	power float64,
	blame verify.Blame,
	cause verify.Cause,
) verify.SpectrumRoute {
	random := rand.New(rand.NewPCG(1, uint64(power)))
	r := verify.SpectrumRoute{Name: name, Algorithm: "QR iteration", Precision: verify.Float64,
		BackwardError: verify.Number(math.Pow(7e7, power-1) * 20), Orthogonality: 12, Blame: blame, Cause: cause}
	for i, value := range values {
		predicted := min(0x1p-52/math.Pow(value, power), math.Pow(0x1p-52, 1/power)/value)
		noise := func() verify.Number { return verify.Number(predicted * random.Float64()) }
		relative, sin := noise(), min(1, noise())
		r.Values = append(r.Values, verify.ComponentError{
			Value: verify.Number(value) * (1 + relative), AbsError: relative * verify.Number(value), RelError: relative,
			Digits: number.DigitsOf(relative), PredictedRelError: verify.Number(predicted),
			LeftSin: sin, RightSin: sin * 0.9, Sin: number.Undefined, ClusterSin: sin, ScoreError: number.Undefined,
			InputError: noise() / 100, FormingError: noise(), SolverError: noise() / 10,
		})
		if r.TrustedValues == i && relative <= 1e-3 {
			r.TrustedValues++
			if r.TrustedComponents == i && sin <= 1e-3 {
				r.TrustedComponents++
			}
		}
	}
	return r
}

func report(t testing.TB, findings verify.Findings, format Format, options Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, findings, format, options); err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return out.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// savedReports returns the JSON of each report in testdata, by its file's stem.
// They are the promise that later versions open old reports: add, but never edit.
func savedReports(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.json")
	must(t, err)
	saved := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		saved[strings.TrimSuffix(filepath.Base(path), ".json")] = string(text)
	}
	return saved
}

func read(t testing.TB, text string) verify.Findings {
	t.Helper()
	findings, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v\n(Older reports lack a new field: make it a verify.Number, a pointer or a slice, or tag it "+
			"omitempty or omitzero, and let Check accept its absence.)", err)
	}
	return findings
}

// eachSaved runs test on a fresh copy of the findings of each saved report.
func eachSaved(t *testing.T, test func(*testing.T, verify.Findings)) {
	saved := savedReports(t)
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		t.Run(name, func(t *testing.T) { test(t, read(t, saved[name])) })
	}
}

// awkwardName is a name that means something to each format.
const awkwardName = "=1+1;@A1 \x1b[31m\u009b\u202e\x00\xff\r\n</text></svg><img src=x>]]> | `a` *b* [c](d) \"it's\" 漢字漢字"

// withAwkwardNames adds a gate, a warning and a command to findings, and puts
// awkwardName before each text that may have come from the user.
func withAwkwardNames(t testing.TB, findings verify.Findings) verify.Findings {
	head := findings.Head()
	audit := head.Audit
	head.Gates = append(head.Gates, verify.Gate{Name: "top", Limit: 5, Route: "result", Verdict: verify.Fail, Detail: "short"})
	head.Input.Read += "by rows"
	head.Warnings = append(head.Warnings, strings.Repeat("w", 200))
	head.Run.Command = append(head.Run.Command, strings.Repeat("long'", 40))
	must(t, walk(findings, nil, func(v reflect.Value, _ any, _ bool) string {
		// Empty text stays empty: it may be a field that the saved report is too old to have.
		if v.Type() == reflect.TypeFor[string]() && v.String() != "" {
			if _, isNumber := number.ParseDecimal(v.String()); !isNumber {
				v.SetString(awkwardName + v.String())
			}
		}
		return ""
	}))
	head.Audit = audit
	return findings
}
