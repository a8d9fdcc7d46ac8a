package verify

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/verify/internal/certify/certifytest"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// roundedResult returns gonum's decomposition of a, as a user would bring it.
func roundedResult(a *mat.Dense, symmetric bool) *Result {
	var u, v mat.Dense
	if symmetric {
		var e mat.EigenSym
		e.Factorize(mat.NewSymDense(a.RawMatrix().Rows, a.RawMatrix().Data), true)
		e.VectorsTo(&u)
		return &Result{Values: e.Values(nil), U: &u}
	}
	var s mat.SVD
	s.Factorize(a, mat.SVDThin)
	s.UTo(&u)
	s.VTo(&v)
	return &Result{Values: s.Values(nil), U: &u, Vh: v.T()}
}

// prepared does in float64 what p says.
func prepared(a *mat.Dense, p Preparation) *mat.Dense {
	rows, _ := a.Dims()
	var z mat.Dense
	z.Apply(func(_, j int, x float64) float64 {
		mean, deviation := stat.PopMeanStdDev(mat.Col(nil, j, a), nil)
		if p.Center {
			x -= mean
		}
		if p.Standardize && deviation > 0 && !slices.Contains(p.Unscaled, j) {
			x /= deviation * math.Sqrt(float64(rows)/float64(rows-p.Ddof))
		}
		return x
	}, a)
	return &z
}

// The only vector is exact, so the value is far narrower than the proof's precision.
func TestCertificateOfOneStandardizedEntryHolds(t *testing.T) {
	a := mat.NewDense(5, 3, nil)
	a.Set(0, 2, 0x3ba4639248c5bp-51)
	o := SpectrumOptions{Options: referenceOnly, Preparation: &Preparation{Standardize: true, Unscaled: []int{0}}}
	found, err := SVD(t.Context(), a, o)
	if err != nil {
		t.Fatal(err)
	}
	certifytest.Holds(t, found.Certificate)
}

// A certificate holds under any cap and preparation, and claims what the report does.
func TestPropertyCertificatesOfResultsHold(t *testing.T) {
	soak.Each(t, 150, func(t *testing.T, rng *rand.Rand) {
		a := awkwardMatrix(t, rng)
		o := SpectrumOptions{Options: referenceOnly}
		if rng.IntN(3) == 0 {
			o.MaxBits = 120 + rng.IntN(150)
		}
		audit := SVD
		if rng.IntN(3) == 0 {
			var gram mat.Dense
			gram.Mul(a.T(), a)
			a, audit = &gram, Eig
			o.Triangle = "upper"
			o.Result = roundedResult(a, true)
		} else {
			o.Preparation = &Preparation{Center: rng.IntN(2) == 0}
			if rng.IntN(3) == 0 {
				o.Preparation.Standardize = true
				o.Preparation.Ddof = rng.IntN(2)
				o.Preparation.Unscaled = []int{0}[:rng.IntN(2)]
			}
			o.Result = roundedResult(prepared(a, *o.Preparation), false)
		}
		found, err := audit(t.Context(), a, o)
		if errors.Is(err, ErrNotProved) && o.MaxBits > 0 {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		c := certifytest.Holds(t, found.Certificate)
		if found.Reference.Unresolved > 0 {
			return
		}
		if c.Uncertified != nil || c.Claims["rank"][0][0] != strconv.Itoa(*found.Reference.Rank) {
			t.Fatalf("the rank is %v, and %q is left out", c.Claims["rank"], c.Uncertified)
		}
		for j, line := range c.Claims["values"] {
			value, reported := found.Reference.Values[j], found.Routes[0].Values[j]
			if !enclosedBall(t, Enclosure{line[0], line[1]}).Overlaps(enclosedBall(t, value)) {
				t.Fatalf("value %d is %v in the certificate and %v in the report", j+1, line, value)
			}
			if digits, _ := strconv.ParseFloat(line[3], 64); digits < min(float64(reported.Digits), 25)-0.11 {
				t.Fatalf("value %d has %v digits in the certificate and %v in the report", j+1, digits, reported.Digits)
			}
		}
		for j, reported := range found.Routes[0].Values {
			least := 25.0
			for _, lines := range [][][]string{c.Claims["left"], c.Claims["right"]} {
				if lines != nil {
					digits, _ := strconv.ParseFloat(lines[j][3], 64)
					least = min(least, digits)
				}
			}
			if want := min(-math.Log10(float64(reported.ClusterSin)), 25); least < want-0.11 {
				t.Fatalf("vector %d has %v digits in the certificate and %v in the report", j+1, least, want)
			}
		}
	})
}
