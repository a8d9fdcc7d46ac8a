package study

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify"
)

// funkHecke integrates the kernel against the Legendre polynomial of dimension d, over the angle.
func funkHecke(d, degree int) float64 {
	integral := func(f func(angle float64) float64) float64 {
		weighted := func(angle float64) float64 { return f(angle) * math.Pow(math.Sin(angle), float64(d-2)) }
		return quad.Fixed(weighted, 0, math.Pi, 80, nil, 0)
	}
	return integral(func(angle float64) float64 {
		t := math.Cos(angle)
		previous, legendre := 0.0, 1.0
		for l := range degree {
			previous, legendre = legendre, (float64(2*l+d-2)*t*legendre-float64(l)*previous)/float64(l+d-2)
		}
		return legendre * (math.Sin(angle) + t*(math.Pi-angle)) / (2 * math.Pi * float64(d))
	}) / integral(func(float64) float64 { return 1 })
}

func TestOperatorAgreesWithQuadrature(t *testing.T) {
	for _, d := range []int{3, 4, 5, 10, 11} {
		for degree := range 11 {
			got, want := operatorEigenvalue(d, degree), funkHecke(d, degree)
			if math.Abs(got.Float64()-want) > 1e-15 || got.IsZero() != (degree > 1 && degree%2 == 1) {
				t.Errorf("d = %d, degree %d: got %v, and %g by quadrature", d, degree, got, want)
			}
		}
	}
}

// The eigenvalues, each as often as it occurs, sum to K(x, x) = 1/(2d).
func TestOperatorTrace(t *testing.T) {
	for _, d := range []int{3, 4, 10} {
		trace := 0.0
		for degree := range 200 {
			trace += multiplicity(d, degree) * operatorEigenvalue(d, degree).Float64()
		}
		if missing := 1 - trace*float64(2*d); missing < 0 || missing > 1e-5 {
			t.Errorf("d = %d: the trace lacks %g of itself", d, missing)
		}
	}
}

func TestOperatorToThirtyDigits(t *testing.T) {
	list := harmonics(10, 500)
	for _, want := range []Harmonic{ // from mpmath's gamma function
		{0, 1, verify.Enclosure{Mid: "1.67301211670049085143514348725e-2", Rad: "1e-31"}},
		{2, 54, verify.Enclosure{Mid: "1.38265464190123210862408552666e-4", Rad: "1e-33"}},
		{6, 4290, verify.Enclosure{Mid: "3.27255536544670321567830893883e-8", Rad: "1e-37"}},
	} {
		got := list[want.Degree]
		outer, _ := precision.ParseBall(want.Eigenvalue.Mid, want.Eigenvalue.Rad)
		inner, err := precision.ParseBall(got.Eigenvalue.Mid, got.Eigenvalue.Rad)
		if err != nil || !outer.Contains(inner) || got.Multiplicity != want.Multiplicity {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if ratio := printedOverTrue(3); math.Abs(ratio-4) > 1e-12 {
		t.Errorf("for d = 3 equation 38 is %g times the truth, want 4", ratio)
	}
}

// With n = 4, the functions √n/σ·Φv are (1.1, 1.1), (1, −1) and (1.4, −0.2). The last two have the
// inner product 0.8, which is the largest defect.
func TestAssumptionConstant(t *testing.T) {
	modes := []verify.Mode{
		{Sigma: 2, Projection: 2, TestValues: []float64{1.1, 1.1}},
		{Sigma: 1, TestValues: []float64{0.5, -0.5}},
		{Sigma: 1, TestValues: []float64{0.7, -0.1}},
	}
	for count, want := range map[int]float64{1: 0.2, 2: 0.2, 3: 1.6} {
		if got := assumptionConstant(modes[:count], 4); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d modes: C = %g, want %g", count, got, want)
		}
	}
}

func TestSine(t *testing.T) {
	for x := -3.0; x <= 3; x += 0.125 {
		if math.Abs(sine(x)-math.Sin(x)) > 2e-15 {
			t.Errorf("sine(%g) = %g", x, sine(x))
		}
	}
}
