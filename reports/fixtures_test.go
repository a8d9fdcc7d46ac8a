package reports

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/truedigits/truedigits/verify"
)

// madeUp returns findings shaped like those of a graded n×n matrix, with values
// from 1 down to 1e-24 and random errors of the predicted sizes.
func madeUp(n int) *verify.Spectrum {
	s := &verify.Spectrum{Header: verify.Header{
		Schema: verify.Schema, Audit: "svd", Precision: verify.Float64, TrustDigits: 3,
		Input: verify.Input{Name: "graded", Rows: n, Cols: n},
		Run:   verify.Run{Command: []string{"truedigits", "svd", "graded.csv"}, Version: "v0.1.0", Platform: "linux/amd64"},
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

func madeUpRoute(name string, values []float64, power float64, blame verify.Blame, cause verify.Cause) verify.SpectrumRoute {
	random := rand.New(rand.NewPCG(1, uint64(power)))
	r := verify.SpectrumRoute{Name: name, Algorithm: "QR iteration", Precision: verify.Float64,
		BackwardError: verify.Number(math.Pow(7e7, power-1) * 20), Orthogonality: 12, Blame: blame, Cause: cause}
	for i, value := range values {
		predicted := min(0x1p-52/math.Pow(value, power), math.Pow(0x1p-52, 1/power)/value)
		noise := func() verify.Number { return verify.Number(predicted * random.Float64()) }
		relative, sin := noise(), min(1, noise())
		r.Values = append(r.Values, verify.ComponentError{
			Value: verify.Number(value) * (1 + relative), AbsError: relative * verify.Number(value), RelError: relative,
			Digits: digitsOf(relative), PredictedRelError: verify.Number(predicted),
			LeftSin: sin, RightSin: sin * 0.9, Sin: undefined, ClusterSin: sin, ScoreError: undefined,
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
