package kernel

import (
	"context"
	"math"
	"math/big"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// The third and fourth points are almost opposite and parallel to the first.
var plane = []string{"0.3", "-1.4", "1/3", "2", "-0.3", "1.400000000001", "0.6", "-2.799999999999"}

// fromMpmath is each kernel of the first point with the other three.
var fromMpmath = map[string][]string{
	Linear: {
		"-2.7",
		"-2.0500000000014",
		"4.0999999999986",
	},
	Poly: {
		"-1.348360652197386891264442284850448115754238203217795054529748407",
		"-0.7762722168242508096317896647688154627570137134218766871828096318",
		"0.5886811359455991845373073885722924089631029046539250620883273944",
	},
	RBF: {
		"0.03676626364062408024013103277169450928564162473710992642741229653",
		"0.09605280920667308669920420247845118455015089112867571139338390805",
		"0.5567080711391925249294166612799252198659535766432742289857522299",
	},
	Sigmoid: {
		"-0.8022029959595064055370281376453897984832217697330186387315917131",
		"-0.7254465576339623457049999653057243520882490197055032843245790091",
		"0.6847988563295974019709506974767328159984593585893967712487555861",
	},
	ArcCos: {
		"0.01617435598714426998667927451444551450596637908570962258677371288",
		"6.816868472695307938932966712744796175829004662043532116778175828e-40",
		"4.099999999998600000000000000000000000000170421711817731855151194",
	},
}

func named(name string) Kernel { return Kernel{name, big.NewRat(2, 7), big.NewRat(-1, 3), 3} }

func parsed(t *testing.T, entries []string) exact.Matrix {
	rats := make([]*big.Rat, len(entries))
	for k, entry := range entries {
		rats[k], _ = precision.ParseExact(entry)
	}
	m, err := exact.FromRats(len(rats)/2, 2, rats)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAgainstMpmath(t *testing.T) {
	x := parsed(t, plane)
	floats := x.Source().Enclose(t.Context(), 80).ApproxFloats()
	for name, values := range fromMpmath {
		k := named(name)
		full, cross := k.Matrix(t.Context(), x, 180), k.Pairs(t.Context(), parsed(t, plane[:2]), parsed(t, plane[2:])).Entries(180)
		m, rational := k.Exact(t.Context(), x)
		if rational != k.Rational() {
			t.Fatalf("%s: exact is %v", name, rational)
		}
		for j, text := range values {
			want, _ := precision.ParseBall(text, "1e-62")
			got := []precision.Ball{full.At(0, j+1), full.At(j+1, 0), cross(0, j)}
			if rational {
				got = append(got, m.Source().Enclose(t.Context(), 180).At(0, j+1))
			}
			for _, ball := range got {
				if !ball.Overlaps(want) || !ball.Rad().Less(precision.Pow2(-168)) {
					t.Errorf("%s, point %d: got %v, want %v", name, j+1, ball, want)
				}
			}
			for a, tolerance := range map[Arithmetic]float64{{}: 1e-14, {Expanded: true}: 1e-14, {Float32: true}: 1e-5} {
				f := k.Floats(t.Context(), floats, floats, a).At(0, j+1)
				if !(math.Abs(f-want.Float64()) < tolerance) || a.Float32 && f != float64(float32(f)) {
					t.Errorf("%s %+v, point %d: got %v, want %v", name, a, j+1, f, want)
				}
			}
		}
	}
}

func TestDistancesDoNotCancel(t *testing.T) {
	x := mat.NewDense(2, 1, []float64{1e15, 1e15 + 1})
	k := Kernel{Name: RBF, Gamma: big.NewRat(1, 1)}
	if got := k.Matrix(t.Context(), exact.FromFloats(x), 64).At(0, 1); math.Abs(got.Float64()-1/math.E) > 1e-15 {
		t.Errorf("the reference is %v, want 1/e", got)
	}
	byDifferences, expanded := k.Floats(t.Context(), x, nil, Arithmetic{}), k.Floats(t.Context(), x, nil, Arithmetic{Expanded: true})
	if math.Abs(byDifferences.At(0, 1)-1/math.E) > 1e-15 || math.Abs(expanded.At(0, 1)-1/math.E) < 0.3 || expanded.At(1, 1) != 1 {
		t.Errorf("by differences %v, expanded %v", byDifferences, expanded)
	}
}

func TestArcCosOfZeroAndParallelVectorsIsExact(t *testing.T) {
	m := named(ArcCos).Matrix(t.Context(), parsed(t, []string{"0", "0", "1", "2", "-2", "-4"}), 64)
	if !m.Radius().IsZero() || !mat.Equal(m.ApproxFloats(), mat.NewDiagDense(3, []float64{0, 5, 20})) {
		t.Errorf("got %v ± %v", m.ApproxFloats(), m.Radius())
	}
}

func TestOverflowAndCancellation(t *testing.T) {
	x := exact.FromFloats(mat.NewDense(2, 1, []float64{1e300, -1e-300}))
	huge := Kernel{Poly, big.NewRat(1, 1), big.NewRat(1, 1), 1 << 30}
	if _, ok := huge.Exact(t.Context(), x); ok || !huge.Matrix(t.Context(), x, 64).Radius().IsInf() {
		t.Error("an overflow gave an answer")
	}
	if got := named(RBF).Matrix(t.Context(), x, 64).At(0, 1); !got.MaxAbs().Less(precision.Pow2(-60)) {
		t.Errorf("distant points have the kernel %v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name := range fromMpmath {
		if !named(name).Matrix(ctx, x, 64).Radius().IsInf() {
			t.Errorf("%s ignored its context", name)
		}
	}
}

func BenchmarkMatrix(b *testing.B) {
	x := exact.FromFloats(testmatrix.Sphere(testmatrix.New(1), 500, 10))
	for _, name := range []string{RBF, ArcCos} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				named(name).Matrix(b.Context(), x, 256)
			}
		})
	}
}
