package reports

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording/spectrum"
	"github.com/truedigits/truedigits/verify"
)

// prose is the one-screen report on one line.
func prose(t *testing.T, findings verify.Findings) string {
	return strings.Join(strings.Fields(report(t, findings, Text, Options{})), " ")
}

func asEig(s *verify.Spectrum, definiteness string, lastSign string) {
	s.Audit, s.Routes, s.Reference.Definiteness = "eig", s.Routes[:1], definiteness
	s.Routes[0].Name = "eig"
	s.Reference.Signs = append(slices.Repeat([]string{"+"}, 11), lastSign)
	if lastSign == "-" {
		s.Reference.Values[11].Mid = "-2.5e-3"
	}
}

func addResult(s *verify.Spectrum) {
	result := verify.SpectrumRoute{Name: "result", Values: slices.Clone(s.Routes[0].Values[:5]),
		TrustedValues: 5, TrustedComponents: 5, NotChecked: []string{"the vectors"}, Orthogonality: number.Undefined}
	for i := range result.Values {
		c := &result.Values[i]
		c.LeftSin, c.RightSin, c.ClusterSin = number.Undefined, number.Undefined, number.Undefined
	}
	s.Routes = append(s.Routes, result)
}

// In madeUp(12) the route svd keeps 7 components and gram keeps 4.
func TestSpectrumSays(t *testing.T) {
	remedies := func(all ...verify.Remedy) func(*verify.Spectrum) {
		return func(s *verify.Spectrum) { s.Remedies, s.Routes = all, s.Routes[1:] }
	}
	centre := verify.Remedy{Change: "centre first", TrustedComponents: 9, Components: 12}
	useless := verify.Remedy{Change: "use Jacobi", Flags: "--routes jacobi", TrustedComponents: 4, Components: 12}
	scale := verify.Remedy{Change: "standardise", TrustedComponents: 12, Components: 12, ChangesProblem: true}
	for name, c := range map[string]struct {
		change    func(*verify.Spectrum)
		says, not []string
	}{
		"graded": {func(*verify.Spectrum) {}, []string{
			"svd gets the first 7 of the 12 components right to 3 digits; gram gets the first 4.", "gram loses digits in forming the Gram matrix", "use the svd route", "gram 4 4 #5 #5 1.4e9 12",
			"exact rank is 12", `np.savez("mine.npz", U=U, S=S, Vh=Vh)`}, nil},
		"best remedy":      {remedies(useless, scale, centre), []string{"Remedy: centre first", "(--routes jacobi) 4 of 12 no gain"}, nil},
		"no remedy helped": {remedies(useless), []string{"No change that was tried keeps more"}, []string{"Remedy"}},
		"another problem":  {remedies(useless, scale), []string{"standardise, which changes the problem"}, nil},
		"indefinite":       {func(s *verify.Spectrum) { asEig(s, "indefinite", "-") }, []string{"really indefinite", "-2.5e-03"}, nil},
		"barely indefinite": {func(s *verify.Spectrum) { asEig(s, "indefinite at rounding level", "-") },
			[]string{"only at the level of rounding"}, []string{"really"}},
		"made indefinite": {func(s *verify.Spectrum) { asEig(s, "positive definite", "+"); s.Routes[0].SpuriousNegatives = 2 },
			[]string{"made indefinite by rounding", "2 eigenvalues falsely negative", "eigenvectors=V"}, []string{"really"}},
		"unresolved": {func(s *verify.Spectrum) {
			s.Reference.Rank, s.Reference.Unresolved, s.Reference.Values[11] = nil, 1, verify.Enclosure{Mid: "0", Rad: "3e-900"}
		}, []string{"rank is not proved", "precision cap: 1 value", "0 ± 3.1e-900"}, []string{"reference proved to 30 digits"}},
		"not proved": {func(s *verify.Spectrum) {
			s.Reference = verify.SpectrumReference{Proof: verify.Proof{Reason: "it needs more bits"}}
		},
			[]string{"NOT proved", "nothing here is certified: it needs more bits."}, []string{"components right", "Remedy", "exact rank", "trusted", "Normal"}},
		"failed route": {func(s *verify.Spectrum) { s.Routes[1] = verify.SpectrumRoute{Name: "gram", Error: "XᵀX overflows"} },
			[]string{"gram gave no answer: XᵀX overflows.", "svd is not at fault"}, nil},
		"no route": {func(s *verify.Spectrum) { s.Routes = nil }, []string{"Only the true answer"}, nil},
		"own values": {addResult, []string{"result gets the first 5 (values only)", "Not checked in result: the vectors."},
			[]string{"np.savez", "Remedy"}},
		"rounded input": {func(s *verify.Spectrum) {
			exact := slices.Clone(s.Reference.Values)
			exact[11].Mid = "8.3e-25"
			s.Rounding = &verify.Rounding{Exact: exact, Stored: s.Reference.Values, RelErrors: make([]verify.Number, 12), TrustedValues: 8}
			s.Rounding.RelErrors[11] = 119
		}, []string{"only 8 leading values", "σ12 from 8.3e-25 to 1.0e-22"}, nil},
		"pca": {func(s *verify.Spectrum) {
			s.Audit, s.Standardized, s.Routes = "pca", true, append(s.Routes, s.Routes[1])
			s.Routes[2].Name, s.Reference.ExplainedRatio = "gram-onepass", []verify.Number{0.9999, 1e-4, 1e-8}
		}, []string{"standardised", "gram-onepass gets the first 4.", "100.0%", "1.0e-6%", "m.singular_values_"}, nil},
		"kpca": {func(s *verify.Spectrum) {
			asEig(s, "positive definite", "+")
			s.Audit, s.Kernel = "kpca", &verify.KernelInfo{Name: "rbf", Gamma: 0.5, Coef0: number.Undefined, Degree: number.Undefined}
			s.Routes[0].Cause, s.Reference.Sigmas = verify.CauseForming, s.Reference.Values[:1]
		}, []string{"rbf kernel γ=0.5 not centred", "true λ √λ", "forming the kernel matrix", "m.eigenvalues_"}, []string{"degree"}},
		"gate": {func(s *verify.Spectrum) {
			s.Gates = []verify.Gate{{Name: "min-digits", Limit: 6, Route: "svd", Verdict: verify.Fail, Detail: "σ7 has 3.9 digits"}}
		}, []string{"FAIL: --min-digits 6 on svd: σ7 has 3.9 digits."}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := madeUp(12)
			c.change(s)
			checkFormats(t, s)
			text := prose(t, s)
			for _, phrase := range append(c.says, c.not...) {
				if want := slices.Contains(c.says, phrase); strings.Contains(text, phrase) != want {
					t.Errorf("says %q: %v, want %v, in\n%s", phrase, !want, want, report(t, s, Text, Options{}))
				}
			}
		})
	}
}

func TestSampleShowsWhereEachRouteFirstFails(t *testing.T) {
	for _, n := range []int{1, 6, 7, 80, 500} {
		s := madeUp(n)
		var shown []string
		for _, row := range spectrum.Describe(s).Sample.Rows {
			shown = append(shown, row[0].Text)
		}
		for _, index := range []int{1, n, s.Routes[0].TrustedComponents + 1, s.Routes[1].TrustedComponents + 1} {
			if index <= n && !slices.Contains(shown, strconv.Itoa(index)) || len(shown) != min(n, 6) {
				t.Errorf("of %d rows %v are shown, want six at most with %d", n, shown, index)
			}
		}
	}
}

func TestSpectrumCSV(t *testing.T) {
	s := madeUp(12)
	s.Routes[1].Values[4].Value = verify.Number(-math.Pi)
	s.Routes = append(s.Routes, verify.SpectrumRoute{Name: "jacobi", Error: "it overflows"})
	rows, err := csv.NewReader(strings.NewReader(report(t, s, CSV, Options{}))).ReadAll()
	must(t, err)
	if len(rows) != 1+2*12+1 {
		t.Fatalf("%d rows", len(rows))
	}
	for row, fields := range map[int]map[string]string{
		16: {"route": "gram", "index": "4", "trusted": "TRUE"},
		17: {"value": "-3.141592653589793", "true_value": s.Reference.Values[4].Mid, "sin": "", "trusted": "FALSE"},
		25: {"route": "jacobi", "index": "", "error": "it overflows", "trusted": "FALSE"},
	} {
		for name, want := range fields {
			if got := rows[row][slices.Index(rows[0], name)]; got != want {
				t.Errorf("row %d has %s %q, want %q", row, name, got, want)
			}
		}
	}
}
